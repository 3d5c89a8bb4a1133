import shutil

import numpy as np
import pytest
from Bio.Align import substitution_matrices
from hypothesis import given
from hypothesis import strategies as st

from eva_jury.core.records import AMINO_ACIDS
from eva_predictors.profiles.log_odds import MAX_ROWS, lone_profile, profile_of
from tests.profiles.oracle import agreement, psiblast_profile
from tests.profiles.samples import family


def ragged(rows):
    """Fragments, with a short gap each."""
    cut = ["-" * (3 * n % 40) + row[3 * n % 40 : 60 + n] + "---" + row[63 + n :] for n, row in enumerate(rows[1:])]
    return [rows[0], *cut]


@pytest.mark.skipif(not shutil.which("psiblast"), reason="psiblast is not installed")
@pytest.mark.parametrize("size", [2, 10, 50])
def test_profiles_are_on_psiblasts_scale(size):
    rows = ragged(family(size, size))
    ours, theirs = profile_of(rows), psiblast_profile(rows)
    slope, offset, correlation, equal = agreement([ours], [theirs])
    assert (slope, offset) == pytest.approx((1, 0), abs=0.03)
    assert correlation > 0.99
    assert equal > 0.9


def test_a_lone_sequence_scores_as_blosum62():
    blosum = substitution_matrices.load("BLOSUM62")
    expected = [[blosum[a][b] for b in AMINO_ACIDS] for a in AMINO_ACIDS] + [[-1] * 20]
    np.testing.assert_array_equal(lone_profile(AMINO_ACIDS + "X"), expected)


@pytest.mark.parametrize("others", [[], ["MKVLADEW"], ["--VLAD--", "mkvlxdew"], ["--------"]])
def test_rows_that_only_repeat_the_query_give_no_profile(others):
    assert profile_of(["MKVLADEW", *others]) is None


def test_copies_of_a_row_add_nothing_even_past_the_limit_of_rows():
    query, relative = family(0, 1)
    np.testing.assert_array_equal(profile_of([query] + [relative] * 2 * MAX_ROWS), profile_of([query, relative]))


def test_a_conserved_column_scores_higher_than_a_varied_one():
    rows = family(0)
    conserved = profile_of(["W" + row for row in rows])
    varied = profile_of([(("W" + AMINO_ACIDS) * 2)[number] + row for number, row in enumerate(rows)])
    assert conserved[0, AMINO_ACIDS.index("W")] >= 11 > 5 > varied[0, AMINO_ACIDS.index("W")]


@given(st.lists(st.text("ACWXu-.", min_size=14, max_size=14), min_size=1, max_size=6))
def test_any_alignment_gives_a_bounded_row_for_each_residue_of_the_query(rows):
    rows = ["M" + rows[0], "L" + rows[-1], *("-" + row for row in rows[1:])]
    profile = profile_of(rows)
    assert profile.shape == (sum(map(str.isalpha, rows[0])), 20)
    assert abs(profile).max() < 30
