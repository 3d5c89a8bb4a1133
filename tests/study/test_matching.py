import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eva_jury import Study
from eva_jury.core.states import decode
from eva_jury.study.field import Field
from eva_jury.study.placing import fit
from tests.records import prediction, sequence_of, states_of, target

SEQUENCE, STATES = sequence_of(100), states_of(100)
GAPPED = "???" + STATES[3:40] + "?????" + STATES[45:]
TAG = "MGSSHHHHHHSSGLVPRGS"


def resolved(text):
    return text[3:40] + text[45:]


def mutated(sequence, *positions):
    return "".join(("W" if letter != "W" else "A") if at in positions else letter for at, letter in enumerate(sequence))


def placed(targets, predictions):
    """Each target's states as matched, and the problems."""
    with Study() as study:
        study.add_targets(targets)
        problems = [str(problem) for problem in study.add_predictions(predictions).problems]
        panel = next(Field(study.database).batches()).panel
    states = decode(panel.tracks["m"].states) if panel.tracks else ""
    found = {name: states[a:b] for name, a, b in zip(panel.ids, panel.offsets, panel.offsets[1:], strict=False)}
    return {name: each for name, each in found.items() if each.strip("?")}, problems


@pytest.mark.parametrize("name", ["1abc_A", "1ABC:A", "1abcA", "1abc", "pdb_00001abc_A", "query"])
@pytest.mark.parametrize(
    ("sequence", "states", "expected"),
    [
        (SEQUENCE, STATES, STATES),
        (resolved(SEQUENCE), resolved(STATES), GAPPED),
        (TAG + SEQUENCE, "E" * len(TAG) + STATES, STATES),
        (TAG + resolved(SEQUENCE), "E" * len(TAG) + resolved(STATES), GAPPED),
        (mutated(SEQUENCE, 0, 20, 21, 99), STATES, STATES),
        (SEQUENCE[:60] + "X" + SEQUENCE[61:], STATES, STATES),
        (SEQUENCE[:70] + SEQUENCE[72:] + "WW", STATES[:70] + STATES[72:] + "EE", STATES[:70] + "??" + STATES[72:]),
    ],
    ids=["full", "resolved", "tagged", "tagged-resolved", "mutated", "x", "shifted"],
)
def test_a_prediction_finds_its_place_whatever_its_id(name, sequence, states, expected):
    targets = [target("1abc_A", GAPPED, SEQUENCE), target("2xyz_A", STATES)]
    assert placed(targets, [prediction(name, "m", states, sequence)]) == ({"1abc_A": expected}, [])


def test_a_full_prediction_is_placed_in_a_target_that_lacks_its_missing_residues():
    targets = [target("t", resolved(STATES), resolved(SEQUENCE))]
    assert placed(targets, [prediction("t", "m", STATES, SEQUENCE)]) == ({"t": resolved(STATES)}, [])


@pytest.mark.parametrize(("states", "expected"), [(STATES, STATES), (resolved(STATES), GAPPED)])
def test_with_no_sequence_the_id_and_the_length_must_fit(states, expected):
    assert placed([target("1abc_A", GAPPED)], [prediction("1ABC", "m", states)]) == ({"1abc_A": expected}, [])


@pytest.mark.parametrize(
    ("name", "sequence", "length", "reason"),
    [
        ("1abc_A", sequence_of(100, 5), 100, "does not fit that of the target 1abc_A"),
        ("1abc_A", mutated(SEQUENCE, *range(0, 100, 5)), 100, "does not fit"),
        ("other", mutated(SEQUENCE, *range(0, 100, 14)), 100, "no target has this id or this sequence"),
        ("other", SEQUENCE[:60], 60, "no target has this id or this sequence"),
        ("other", None, 100, "no target has this id"),
        ("1abc_a", None, 100, "no target has this id"),
        ("1abc_A", None, 99, "99 states and no sequence, but the target 1abc_A has 100 residues, 92 of them resolved"),
        ("1abc", None, 100, "could mean any of 1abc_A, 1abc_B"),
    ],
)
def test_what_cannot_be_matched_is_named_with_the_reason(name, sequence, length, reason):
    targets = [target("1abc_A", GAPPED, SEQUENCE), target("1abc_B", STATES)]
    found, [problem] = placed(targets, [prediction(name, "m", STATES[:length], sequence)])
    assert not found
    assert reason in problem


def test_a_mislabelled_prediction_goes_by_its_sequence():
    targets = [target("a", STATES, SEQUENCE), target("b", STATES)]
    assert placed(targets, [prediction("b", "m", STATES, SEQUENCE)]) == ({"a": STATES}, [])


def test_a_prediction_serves_every_copy_that_has_none_of_its_own():
    targets = [target(name, STATES, SEQUENCE) for name in "abc"]
    predictions = [prediction("query", "m", "H" * 100, SEQUENCE), prediction("b", "m", "E" * 100, SEQUENCE)]
    assert placed(targets, predictions) == ({"a": "H" * 100, "b": "E" * 100, "c": "H" * 100}, [])


def test_the_closer_of_two_rivals_wins_and_the_other_is_named():
    rivals = [
        prediction("x", "m", "H" * 100, mutated(SEQUENCE, 5, 50)),
        prediction("y", "m", STATES, mutated(SEQUENCE, 5)),
    ]
    found, [problem] = placed([target("t", STATES, SEQUENCE)], rivals)
    assert found == {"t": STATES}
    assert "m for x: t already has a different prediction" in problem


def test_a_domain_that_fits_two_repeats_is_not_guessed():
    assert fit(SEQUENCE, target("t", STATES * 2, SEQUENCE * 2), tolerance=0.1) is None


def test_targets_with_no_sequence_go_by_id_only():
    targets = [target(name, STATES, "X" * 100) for name in "ab"]
    found, problems = placed(targets, [prediction("a", "m", STATES, SEQUENCE), prediction("z", "m", STATES, "X" * 100)])
    assert (found, len(problems)) == ({"a": STATES}, 1)


@given(st.integers(0, 999), st.integers(0, 20), st.integers(0, 8), st.sets(st.integers(12, 85), max_size=4))
def test_tags_trims_and_substitutions_shift_no_residue(seed, tag, trim, changes):
    sequence = sequence_of(100, seed)
    found = fit(TAG[:tag] + mutated(sequence, *changes)[trim:], target("t", STATES, sequence), tolerance=0.1)
    placement = np.arange(100) if found.placement is None else found.placement
    np.testing.assert_array_equal(placement[20:], np.arange(20, 100) - trim + len(TAG[:tag]))
