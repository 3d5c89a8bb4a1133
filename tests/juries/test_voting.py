from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eva_jury.core.errors import InputError
from eva_jury.core.panel import offsets_of, predicted_track
from eva_jury.core.records import Prediction
from eva_jury.core.states import decode, encode
from eva_jury.juries.voting import VOTING_RULES, jury, vote


def member(states, reliability=None, **numbers):
    columns = {name: np.array(values, np.float32) for name, values in numbers.items()}
    return Prediction("p", "m", encode(states), reliability and np.array(reliability, np.float32), **columns)


def verdict(members, rule):
    return decode(jury(members, rule).states)


def test_verdicts_equal_rosts_program_on_untied_residues():
    vectors = pd.read_csv(Path(__file__).parents[1] / "vectors/jury_vectors.tsv", sep="\t")
    checked = 0
    for row in vectors.itertuples():
        states = row.states.split(";")
        rates = np.array([each.split(",") for each in row.reliabilities.split(";")], float)
        sizes = {"winner": np.ones_like(rates), "simple": rates, "weighted": rates / rates.mean(axis=1)[:, None]}
        letters = np.array([[*each] for each in states])
        totals = np.sort([(sizes[row.mode] * (letters == state)).sum(axis=0) for state in "HEC"], axis=0)
        untied = totals[2] - totals[1] > 1e-6
        result = jury([member(*each) for each in zip(states, rates.tolist(), strict=True)], row.mode)
        np.testing.assert_array_equal(result.states[untied], encode(row.jury)[untied])
        np.testing.assert_allclose(result.reliability, np.array(row.jury_reliability.split(","), float), atol=0.00501)
        checked += untied.sum()
    assert len(vectors) == 120
    assert checked > 6000


def test_hand_example():
    members = [member("HH", [0.3, 0.1]), member("EC", [0.6, 1.0]), member("EH", [0.2, 0.6])]
    assert [verdict(members, rule) for rule in VOTING_RULES] == ["EH", "EC", "HH"]
    assert jury(members).reliability == pytest.approx([1.5 / 2.75, 2 / 3.25])


def test_a_tie_goes_to_the_earliest_member_that_voted_for_a_tied_state():
    assert verdict(["HCE", "ECH", "EEH", "CHC", "CEC"], "winner") == "ECH"
    assert verdict([member("E", [0.3]), member("H", [0.1]), member("H", [0.2])], "simple") == "E"


def test_a_member_without_reliability_or_with_only_zeros_votes_one():
    others = [member("EE", [0.4, 0.6]), member("EE", [0.4, 0.6])]
    assert verdict([*others, member("HH")], "simple") == verdict([*others, member("HH", [0, 0])], "simple") == "HE"


def test_where_all_votes_are_zero_the_majority_wins():
    members = [member("HC", [0, 1]), member("EC", [0, 1]), member("EC", [0, 1])]
    assert verdict(members, "weighted") == "EC"
    assert jury(members).reliability[0] == pytest.approx(2 / 3)


def test_a_silent_member_casts_no_vote():
    result = jury(["?H?", "?E?", "CE?"])
    assert decode(result.states) == "CE?"
    np.testing.assert_allclose(result.reliability, [1, 2 / 3, np.nan])


def test_eight_states_are_reduced_before_they_vote():
    assert verdict(["C", "G", "I"], "winner") == "H"


def test_contact_numbers_are_averaged_over_the_members_that_give_them():
    result = jury([member("HH", cn=[1, np.nan]), member("HH", cn=[3, 4]), member("HH")])
    assert (result.cn.tolist(), result.rwco) == ([2, 4], None)


def test_mean_reliability_is_taken_over_the_whole_prediction():
    offsets = offsets_of([1])
    overhanging = predicted_track([(member("HH", [0.5, 0.1]), np.array([0], np.int32))], offsets)
    assert decode(vote([predicted_track([(member("E", [0.9]), None)], offsets), overhanging], offsets).states) == "H"


@pytest.mark.parametrize(("members", "rule"), [([], "winner"), (["H", "HH"], "winner"), (["H"], "majority")])
def test_what_is_no_jury_is_refused(members, rule):
    with pytest.raises(InputError):
        jury(members, rule)


residues = st.lists(st.tuples(st.sampled_from("HEC"), st.integers(0, 9)), min_size=8, max_size=8)


@given(st.lists(residues, min_size=1, max_size=5))
def test_the_weighted_jury_ignores_each_members_scale(rows):
    def field(scales):
        pairs = zip(rows, scales, strict=False)
        return [member("".join(s for s, _ in row), [d / scale for _, d in row]) for row, scale in pairs]

    assert verdict(field([9] * 5), "weighted") == verdict(field([10, 9, 20, 100, 18]), "weighted")
