from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import eva_jury
from eva_jury import Study, evaluate
from eva_jury.core.errors import InputError
from eva_jury.study import field
from tests.records import noisy_field, prediction, sequence_of, target


def board(*arguments, **options):
    return evaluate(*arguments, **options).leaderboard.set_index("method")


@pytest.mark.parametrize("name", ["rs126", "cb513_nets"])
def test_real_fields_equal_their_expected_leaderboards(shared, name):
    folder = shared / "data/fields" / name
    expected = pd.read_csv(folder / "expected.tsv", sep="\t")
    found = evaluate(folder / "field.tsv", juries="winner").leaderboard
    pd.testing.assert_frame_equal(found[expected.columns], expected, atol=6e-5, rtol=0)


def test_old_jpred_files_give_the_same_rows_and_name_the_faulty_one(shared):
    expected = pd.read_csv(shared / "data/fields/rs126/expected.tsv", sep="\t", index_col=0)[:6]
    result = evaluate(shared / "data/fields/rs126/concise", juries="winner")
    found = result.leaderboard.set_index("method")
    np.testing.assert_allclose(found.loc[expected.index, expected.columns].astype(float), expected, atol=6e-5)
    assert "cons" in found.index
    assert "cons" not in result.juries[0].members
    assert ["6acn" in problem for problem in result.problems] == [True]


def test_folders_of_real_predictions_give_the_published_q3(shared):
    folder = shared / "data/fields/recent"
    expected = {
        "porter5": 80.65,
        "psipred35": 78.71,
        "psipred25": 78.47,
        "sspro4": 78.22,
        "psspred": 78.12,
        "reprof": 76.52,
    }
    found = board(folder / "observed.tsv", [folder / name for name in expected], juries="none")
    assert found.q3.to_dict() == pytest.approx(expected | {"best-per-protein": 82.01}, abs=0.005)


def test_an_archive_of_real_predictions_gives_the_published_q3(shared):
    folder = shared / "data/fields/jpred4"
    found = board(folder / "observed.tsv", folder / "predictions.tar.xz", juries="none")
    expected = {"porter5": 84.43, "psipred25": 82.39, "psipred35": 81.93, "sspro4": 81.26, "jnet": 80.60}
    assert found.q3.to_dict() == pytest.approx(expected | {"best-per-protein": 85.95}, abs=0.005)


def test_a_small_field_by_hand():
    targets = [target("a", "HHHHHHHHCC"), target("b", "EEEEC")]
    states = {"x": ("HHHHHHHHCC", "CCCEC"), "y": ("HHHHHHEECC", "EEEEC"), "z": ("CCHHHHHHCC", "EECCC")}
    predictions = [
        prediction(name, method, s) for method, pair in states.items() for name, s in zip("ab", pair, strict=True)
    ]
    found = board(targets, predictions, juries="winner")
    assert found.q3.to_dict() == {"x": 70, "y": 90, "z": 70, "jury-winner": 90, "best-per-protein": 100}
    assert found.loc["y", ["q3_pooled", "bad", "q_obs_h", "q_obs_h_n"]].tolist() == pytest.approx(
        [1300 / 15, 10, 75, 1]
    )
    assert found.loc["jury-winner", ["gap_share", "field_average", "baseline"]].tolist() == pytest.approx(
        [0, 230 / 3, 40]
    )
    assert set(found.reduction) == {"as given"}


def test_no_method_gains_by_leaving_out_the_hard_part():
    targets = [target(name, "H" * 18 + "EE") for name in "abc"]
    shy = ["H" * 18 + "??", "H" * 17 + "???"]
    predictions = [prediction(name, "bold", "H" * 20) for name in "abc"]
    result = evaluate(targets, predictions + [prediction(name, "shy", s) for name, s in zip("ab", shy, strict=True)])
    found = result.leaderboard.set_index("method")
    assert found.loc[["bold", "shy"], ["n", "q3", "n_own"]].values.tolist() == [[1, 100, 3], [1, 100, 1]]
    assert result.proteins.detail.tolist() == ["", "shy (covers 85%)", "shy"]
    bold = result.per_protein.query("method == 'bold'")
    assert bold[["id", "q3", "ranked"]].values.tolist() == [["a", 100, True], ["b", 90, False], ["c", 90, False]]
    assert result.per_protein.query("method == 'jury-winner'").id.tolist() == ["a"]


def test_copies_count_once_and_equal_sequences_are_resampled_together():
    chain = sequence_of(4)
    targets = [target("a", "HHHH", chain), target("b", "HHHH", chain), target("c", "HHHC", chain), target("d", "CCCC")]
    result = evaluate(targets, [prediction(each.id, "m", "HHHH") for each in targets])
    assert result.leaderboard[["n", "q3"]].values.tolist() == [[3, pytest.approx(175 / 3)]]
    assert result.resampled.groups == 2
    assert result.notes == ["1 protein not ranked: a copy of another target.", "m predicts only one state."]


def test_a_method_is_not_ranked_on_what_it_could_have_seen():
    with Study() as study:
        study.add_targets([target(f"t{day}", "HHHC", released=date(2020, 1, day)) for day in (1, 2, 3)])
        study.add_predictions([prediction(f"t{day}", "m", "HHCC") for day in (1, 2, 3)], cutoff=date(2020, 1, 2))
        assert study.scores().proteins.left_out.tolist() == ["cutoff", "cutoff", ""]
        assert study.scores(ignore_cutoffs=True, since=date(2020, 1, 2)).leaderboard.n[0] == 2


def test_reductions_apply_to_both_sides_but_not_to_three_given_states():
    eight = [prediction("a", "eight", "HGEBC"), prediction("a", "three", "HHEEC")]
    found = board(target("a", "HGEBT"), eight, reduction="strict", extra="q8")
    assert found.loc[["eight", "three"], "q3"].tolist() == [100, 60]
    np.testing.assert_array_equal(found.loc[["eight", "three"], "q8"], [80, np.nan])
    with pytest.raises(InputError, match="needs eight observed states"):
        evaluate(target("a", "HHEEC"), eight, reduction="strict")


def test_methods_that_cannot_be_told_apart_share_a_rank():
    result = evaluate(*noisy_field(40, {"good": 0.2, "twin": 0.2, "poor": 0.3}), juries="none")
    assert result.leaderboard["rank"].tolist() == [1, 1, 3, pd.NA]
    assert "(not significant)" in result.verdict
    assert result.pairwise.query("significant and difference > 0").other.tolist() == ["poor", "poor"]


def test_the_best_three_are_marked_as_picked_and_get_no_rank():
    rates = {"d": 0.5, "b": 0.2, "a": 0.1, "c": 0.3}
    result = evaluate(*noisy_field(10, rates), juries=["weighted:best3", "weighted:b,a,c"])
    picked, named = result.leaderboard.query("kind == 'jury'").to_dict("records")
    assert (picked["members"], picked["q3"], picked["rank"]) == ("b,a,c", named["q3"], None)
    assert (picked["picked_on_scored"], named["picked_on_scored"]) == (True, False)
    assert "picked on these same proteins" in result.notes[0]


def test_storing_and_batching_change_no_verdict(monkeypatch):
    targets, predictions = noisy_field(7, {"x": 0.3, "y": 0.3, "z": 0.4, "w": 0.4})
    monkeypatch.setattr(field, "BATCH", 3)
    scores = evaluate(targets, predictions).per_protein
    for rule in ("winner", "simple", "weighted"):
        verdicts = [eva_jury.jury(predictions[k::7], rule).states for k in range(7)]
        expected = [100 * np.mean(states == each.observed) for states, each in zip(verdicts, targets, strict=True)]
        assert scores[scores.method == f"jury-{rule}"].q3.tolist() == pytest.approx(expected)


def test_contact_numbers_are_scored_and_averaged_by_juries():
    cn = np.array([10, 20, 30, 40], np.float32)
    offsets = {"high": 10, "low": -10}
    predictions = [prediction("a", method, "HHHC", cn=cn + offset) for method, offset in offsets.items()]
    found = board(target("a", "HHHC", "AAAA", cn=cn), [*predictions, prediction("a", "none", "HHHC")], juries="winner")
    expected = [[1, 10 / cn.std(), 75], [1, 0, 100], [np.nan] * 3]
    np.testing.assert_allclose(
        found.loc[["high", "jury-winner", "none"], ["cn_cor", "cn_deva", "cn_q2"]], expected, rtol=1e-6
    )


def test_training_overlap_is_flagged():
    targets, predictions = noisy_field(3, {"m": 0.2})
    assert evaluate(targets, [replace(predictions[0], trained_on=True), *predictions[1:]]).notes == [
        "m was trained on 1 of these proteins, or on close relatives."
    ]


def test_with_no_common_protein_nothing_is_ranked():
    result = evaluate(
        [target("a", "HHC"), target("b", "HHC")], [prediction("a", "x", "HHC"), prediction("b", "y", "HCC")]
    )
    assert result.leaderboard[["q3", "rank"]].isna().all(axis=None)
    assert result.leaderboard.q3_own[:2].tolist() == pytest.approx([100, 200 / 3])
    assert "nothing is ranked" in result.verdict
