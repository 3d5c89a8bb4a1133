import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from eva_jury import evaluate
from eva_jury.study import field
from eva_reports.parts import Facts, Lines, Prose
from tests.records import noisy_field, prediction, target
from tests.reports.fields import VOTING, full_field, odd_evaluations


def parts(evaluation):
    return {part.name: part for part in evaluation.page.parts() if hasattr(part, "name")}


@pytest.fixture(scope="module")
def full():
    return evaluate(*full_field(), juries=VOTING)


def test_the_best_three_are_those_of_the_command_line_and_are_marked(full):
    board = parts(full)["leaderboard"]
    found = board.table.set_index("method")
    asked = evaluate(*full_field(), juries=[f"{rule}:best3" for rule in VOTING]).leaderboard.set_index("method")
    juries = asked.index[asked["kind"] == "jury"]
    pd.testing.assert_frame_equal(found.loc[juries, ["q3", "sov", "bad"]], asked.loc[juries, ["q3", "sov", "bad"]])
    assert found.loc[juries, "rank"].isna().all()
    assert all("(good, fair, poor) were picked on these same" in board.footnotes[board.marks[row]] for row in juries)


def test_the_best_three_are_scored_on_the_proteins_of_every_other_row_and_get_the_extra_scores():
    targets, predictions = full_field()
    field = targets, [each for each in predictions if (each.target, each.method) != ("p3", "bad")]
    found = parts(evaluate(*field, juries="winner", extra=["sov94"]))["leaderboard"].table.set_index("method")
    asked = evaluate(*field, juries="winner:best3", extra=["sov94"]).leaderboard.set_index("method")
    asked = asked.assign(margin=asked["q3_high"] - asked["q3"])
    row, columns = "jury-winner:best3", ["q3", "margin", "sov94", "mcc_e", "gap_share", "coverage"]
    assert set(found["n"]) == {11}
    assert found.loc[row, columns].tolist() == pytest.approx(asked.loc[row, columns].tolist())


def test_no_jury_is_added_where_none_was_wanted():
    assert not parts(evaluate(*full_field(), juries="none"))["leaderboard"].table["method"].str.contains("jury").any()


def test_the_jury_figures_hold_each_proteins_scores(full):
    q3 = full.per_protein.pivot(index="id", columns="method", values="q3")
    members, jury = q3[["good", "fair", "poor", "bad"]], q3[q3[[f"jury-{rule}" for rule in VOTING]].mean().idxmax()]
    points = parts(full)["jury-per-protein"].table.set_index("id").loc[q3.index]
    np.testing.assert_allclose(points[["jury", "average", "best"]].T, [jury, members.mean(axis=1), members.max(axis=1)])
    curve = parts(full)["jury-cumulative"].table.query("against == 'best member per protein'")
    expected = [100 * (jury - members.max(axis=1) <= step + 1e-9).mean() for step in curve["difference"]]
    np.testing.assert_allclose(curve["proteins_share"], expected)
    assert (expected[0], expected[-1]) == (0, 100)


def test_residue_tables_count_only_the_scored_residues_of_ranked_proteins():
    targets = [target("a", "HHHHE?CC", "ACDEFGHI"), target("copy", "HHHHE?CC", "ACDEFGHI")]
    ratings = np.float32([1, 1, 1, 0, 0.5, 1, 0.5, 0])
    found = parts(evaluate(targets, [prediction(t.id, "m", "HHHEEECH", reliability=ratings) for t in targets]))
    assert found["confusion"].table["residues"].tolist() == [3, 1, 0, 0, 1, 0, 1, 0, 1]
    assert found["accuracy-coverage"].table["accuracy"].iloc[[0, -1]].tolist() == pytest.approx([100, 500 / 7])
    segments = found["segment-lengths"].table.set_index(["state", "length"])
    assert segments.query("share > 0")["share"].to_dict() == {
        ("helix", 1): 50, ("helix", 3): 50, ("strand", 2): 100, ("coil", 1): 100,
    }  # fmt: skip
    assert [*segments.query("share_observed > 0").index] == [("helix", 4), ("strand", 1), ("coil", 2)]


def test_tables_do_not_depend_on_the_size_of_batches(full, monkeypatch):
    monkeypatch.setattr(field, "BATCH", 5)
    for name, part in parts(evaluate(*full_field(), juries=VOTING)).items():
        pd.testing.assert_frame_equal(part.table, parts(full)[name].table)


def test_only_probabilities_are_calibrated_and_never_a_votes_agreement(full):
    assert set(parts(full)["calibration"].table["method"]) == {"good"}
    summary = parts(full)["reliability"]
    pooled = full.leaderboard.set_index("method")["q3_pooled"]["good"]
    assert summary.table.set_index("method")["ece"].dropna().to_dict() == {
        "good": pytest.approx(pooled / 100 - 0.8, abs=1e-4)
    }
    assert "agreement" in summary.footnotes[summary.marks["jury-weighted"]]


def test_a_histogram_holds_every_protein_and_its_bins_their_upper_edge():
    targets = [target(name, "H" * 20) for name in "abc"]
    guesses = [
        prediction(name, "m", "H" * right + "C" * (20 - right)) for name, right in zip("abc", (0, 14, 20), strict=True)
    ]
    table = parts(evaluate(targets, guesses))["q3-histograms"].table
    assert table[["bin_low", "bin_high", "proteins"]].to_numpy().tolist() == [[0, 5, 1], [65, 70, 1], [95, 100, 1]]


def test_contacts_go_by_scop_class_where_given_and_by_content_elsewhere(full):
    own = full.per_protein.query("method == 'good'")
    table = parts(full)["contacts-by-class"].table
    assert table[["method", "class", "n"]].to_numpy().tolist() == [["good", "a: all-α", 4], ["good", "b: all-β", 8]]
    np.testing.assert_allclose(table.iloc[0][["cn_cor", "cn_deva"]].tolist(), own[["cn_cor", "cn_deva"]][::3].mean())
    targets, predictions = full_field()
    plain = parts(evaluate([replace(each, annotations={}) for each in targets], predictions, juries="none"))
    by_content = own["class_observed"].value_counts().loc[lambda counts: counts > 0]
    assert plain["contacts-by-class"].table.set_index("class")["n"].to_dict() == by_content.to_dict()


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["x", "y", "x", ""] * 3, {"x": 6, "y": 3, "not given": 3}),
        (["10", "9"] * 6, {"9": 6, "10": 6}),
        ([*map(str, range(1, 13))], {"1 to 3": 3, "above 3 to 6": 3, "above 6 to 9": 3, "above 9 to 12": 3}),
        (["x", "x", *"abcdefghij"], {"x": 2, "all others": 10}),
        ([*"abcdefghijkl"], None),
        (["same"] * 12, None),
    ],
)
def test_a_users_column_is_split_into_groups_that_tell_something(values, expected):
    targets, predictions = noisy_field(12, {"m": 0.2})
    targets = [replace(each, annotations={"kind": value}) for each, value in zip(targets, values, strict=True)]
    evaluation = evaluate(targets, predictions)
    if expected is None:
        assert "by-kind" not in evaluation.figures
        return
    table = evaluation.figures["by-kind"].table
    assert [*zip(table["group"], table["n"], strict=True)] == [*expected.items()]
    assert np.average(table["q3"], weights=table["n"]) == pytest.approx(evaluation.leaderboard["q3"][0])


def test_a_method_that_saw_the_proteins_is_marked_with_its_juries():
    targets, predictions = noisy_field(3, {"seen": 0.1, "blind": 0.2})
    predictions[0] = replace(predictions[0], trained_on=True)
    board = parts(evaluate(targets, predictions, juries="winner"))["leaderboard"]
    assert {row for row, mark in board.marks.items() if "trained" in board.footnotes[mark]} == {"seen", "jury-winner"}


def test_the_report_says_what_was_left_out_and_how_it_was_scored():
    targets = [target("a", "HHHGEBCT"), target("b", "HHHGEBSS")]
    guesses = [prediction("a", "x", "HHHHEECC", version="2"), *(prediction(id, "y", "HHHCECCC") for id in "ab")]
    page = evaluate(targets, guesses, reduction="strict").page
    assert any("b: not predicted by every method (x)" in part.lines for part in page.parts() if isinstance(part, Lines))
    [paragraph] = [part.text for part in page.parts() if isinstance(part, Prose)]
    for words in ("x 2 and y", "1 protein chain (8 residues)", "H counted as helix, E as strand", "1 did not count"):
        assert words in paragraph


def test_the_report_fingerprints_the_states_that_it_scored():
    page = evaluate([target("a", "HH?EC")], [prediction("a", "m", "HCCEC")]).page
    facts = {name: fact for part in page.parts() if isinstance(part, Facts) for name, fact in part.facts.items()}
    for name, codes in (("Observed", [0, 0, 1, 2]), ("m", [0, 2, 1, 2])):
        assert facts[name].endswith(hashlib.sha256(bytes(codes)).hexdigest()[:12])


def test_odd_fields_show_only_what_makes_sense():
    found = {name: parts(evaluation) for name, evaluation in odd_evaluations().items()}
    assert not {"q3-intervals", "q3-histograms", "jury-sizes"} & {*found["one protein"]}
    assert "jury-per-protein" in found["one protein"]
    assert not {"pairwise", "jury-per-protein"} & {*found["one method"]}
    assert [*found["no common protein"]] == ["leaderboard"]
    assert found["no common protein"]["leaderboard"].table["q3_own"].dropna().tolist() == [90, 90]


def test_a_notebook_shows_the_verdict_a_table_and_charts_with_no_script(full):
    html = full._repr_html_()
    assert all(part in html for part in ("On 12 proteins", "<table", "<svg"))
    assert "<script" not in html


def test_every_figure_is_valid_vega_lite(full):
    assert all(figure.chart.to_dict()["datasets"]["rows"] for figure in full.figures.values())
