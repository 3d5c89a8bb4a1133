import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eva_jury.core.kmers import related, sketch
from eva_jury.core.records import AMINO_ACIDS

LETTERS = np.array(list(AMINO_ACIDS))
TAG = "MGSSHHHHHHSSGLVPRGSHMASMTGGQQMGRGS"


def proteins(seed, count, length=200):
    return ["".join(row) for row in np.random.default_rng(seed).choice(LETTERS, (count, length))]


@pytest.fixture(scope="module")
def trained():
    sequences = proteins(0, 2000)
    return sequences, sketch(sequences)


@given(st.lists(st.text(AMINO_ACIDS + "XU", min_size=1, max_size=60), max_size=5))
def test_every_training_sequence_is_found_however_short_or_plain(sequences):
    assert related(sketch(sequences), sequences).tolist() == [True] * len(sequences)


def test_fragments_and_tagged_constructs_are_found(trained):
    sequences, kept = trained
    assert related(kept, [s[70:130] for s in sequences[:100]]).all()
    assert related(kept, [TAG + s[:90] + "GGS" + s[100:] for s in sequences[:100]]).all()


def test_relatives_with_a_fifth_of_their_residues_changed_are_found(trained):
    sequences, kept = trained
    random = np.random.default_rng(1)
    mutants = [np.where(random.random(200) < 0.2, random.choice(LETTERS, 200), list(s)) for s in sequences[:200]]
    assert related(kept, ["".join(mutant) for mutant in mutants]).mean() > 0.95


def test_strangers_are_not_found_even_with_the_same_tag():
    kept = sketch(TAG + s[: 150 + n % 8] for n, s in enumerate(proteins(0, 200)))
    assert not related(kept, [TAG + s for s in proteins(1, 200)] + ["A", "Q" * 5000]).any()


def test_nothing_is_related_to_an_empty_training_set():
    assert not related(sketch([]), proteins(0, 2)).any()


def test_a_sketch_takes_little_over_two_bits_a_residue(trained):
    assert trained[1].nbytes * 8 / (2000 * 200) < 2.2


def test_the_hash_does_not_change_under_the_models_that_are_already_saved():
    assert sketch(["MKVLAAGIVGLLLAQWERTY"]).tobytes().hex() == "010000006c70dd9aed430a64"
