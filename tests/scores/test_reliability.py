from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eva_jury.core.panel import offsets_of
from eva_jury.core.states import encode, own_probability
from eva_jury.scores.reliability import accuracy_at_coverage, calibration, rated_counts
from eva_jury.scores.segments import segment_lengths

residues = st.lists(st.tuples(st.integers(0, 9), st.booleans()), min_size=1, max_size=40)


def counts_of(rated):
    digits, right = np.array(rated).T
    return rated_counts(np.zeros(len(rated), np.uint8), (1 - right).astype(np.uint8), np.float32(digits / 9))


@given(residues)
def test_coverage_gives_each_residue_of_a_tie_the_mean_of_its_tie(rated):
    fair = [np.mean([right for other, right in rated if other == digit]) for digit, _ in sorted(rated, reverse=True)]
    kept = np.arange(1, len(rated) + 1)
    found = accuracy_at_coverage(counts_of(rated), kept / len(rated))
    np.testing.assert_allclose(found, 100 * np.cumsum(fair) / kept, atol=1e-9)


@given(residues, residues)
def test_counts_of_batches_add_up(first, second):
    np.testing.assert_array_equal(counts_of(first) + counts_of(second), counts_of(first + second))


def test_calibration_error_weighs_each_bin_by_its_residues():
    ratings = np.float32([0.95, 0.95, 0.85, 1, 0.3, 0.3])
    found = calibration(rated_counts(encode("HHHHHH"), encode("HEHHEE"), ratings))
    assert found.residues.tolist() == [0, 0, 0, 2, 0, 0, 0, 0, 1, 3]
    assert found.error == pytest.approx((2 * 0.3 + 0.15 + 3 * (2.9 / 3 - 2 / 3)) / 6)


def test_each_digit_has_a_bin_of_its_own():
    assert calibration(counts_of([(digit, True) for digit in range(10)])).residues.tolist() == [1] * 10


def test_residues_that_are_unknown_or_unrated_count_nowhere():
    counts = rated_counts(encode("?HH"), encode("H?H"), np.float32([1, 1, np.nan]))
    assert not counts.any()
    assert np.isnan(accuracy_at_coverage(counts, np.array([1.0]))).all()
    assert np.isnan(calibration(counts).error)


def test_own_probability_is_that_of_the_predicted_state_even_if_another_is_higher():
    chances = np.float32([[0.5, 0.25, 0.25], [0.75, 0.125, 0.125]])
    assert own_probability(encode("HE"), chances).tolist() == [0.5, 0.125]


@given(st.lists(st.text("HEC?", min_size=1, max_size=12), min_size=1, max_size=4))
def test_segments_are_the_runs_within_each_protein(proteins):
    expected = np.zeros((3, 3), int)
    for state, run in (each for protein in proteins for each in groupby(protein) if each[0] != "?"):
        expected["HEC".index(state), min(len(list(run)), 3) - 1] += 1
    found = segment_lengths(encode("".join(proteins)), offsets_of([*map(len, proteins)]), 3)
    np.testing.assert_array_equal(found, expected)
