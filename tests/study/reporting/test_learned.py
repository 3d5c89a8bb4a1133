from dataclasses import replace

import numpy as np
import pytest

import eva_jury
from eva_jury.core.states import decode
from eva_reports.parts import Prose, Proteins
from tests.records import noisy_field
from tests.reports.fields import learned_field


def parts(page):
    return {part.name: part for part in page.parts() if hasattr(part, "name")}


def section(page, name):
    return next(each for each in page.sections if each.name == name)


@pytest.fixture(scope="module")
def evaluation():
    return eva_jury.evaluate(*learned_field(), juries=["learned", "weighted"], witnesses=["seer"])


def test_trust_is_drawn_from_the_most_trusted_down_and_a_witness_is_marked(evaluation):
    found, trust = parts(evaluation.page), evaluation.trust.set_index(["method", "place"])
    drawn = found["learned-trust"].table.set_index(["method", "place"])
    assert drawn["weight"].to_dict() == trust["weight"].to_dict()
    assert [*drawn.index.unique("method")] == ["seer", "good", "poor"]
    disputes = found["learned-disputes"]
    assert disputes.table["right"].tolist() == [trust["right"][row, "everywhere"] for row in ("seer", "good", "poor")]
    assert [*disputes.marks] == ["seer"]
    [paragraph] = [part.text for part in evaluation.page.parts() if isinstance(part, Prose)]
    assert "with seer as further evidence" in paragraph


def test_calibration_stands_beside_the_members_and_never_holds_a_vote(evaluation):
    found = parts(evaluation.page)
    assert set(found["learned-calibration"].table["method"]) == {"jury-learned", "good"}
    # The member gives 0.7 to every state that it predicts.
    error = evaluation.leaderboard.set_index("method")["q3_pooled"]["good"] / 100 - 0.7
    assert found["learned-calibration"].table.query("method == 'good'")["surplus"].item() == pytest.approx(100 * error)
    assert f"best-calibrated member, good, {error:.3f}" in section(evaluation.page, "learned").introduction


def test_each_protein_has_its_expected_accuracy_in_the_chart_and_the_table(evaluation):
    own = evaluation.per_protein.query("method == 'jury-learned'")
    points = parts(evaluation.page)["learned-expected"].table
    assert points.to_numpy().tolist() == own[["id", "expected_q3", "q3"]].to_numpy().tolist()
    [table] = [part for part in evaluation.page.parts() if isinstance(part, Proteins)]
    [cells] = [column["cells"] for column in table.columns if column["heading"] == "Expected Q3"]
    assert cells == [f"{value:.1f}" for value in own["expected_q3"]]


def test_a_learned_jury_has_its_own_contacts_where_a_vote_only_repeats_a_member(evaluation):
    assert set(parts(evaluation.page)["contacts"].table["method"]) == {"jury-learned", "good"}


def test_there_is_no_section_where_the_jury_declined():
    assert not section(eva_jury.evaluate(*noisy_field(5, {"a": 0.1, "b": 0.2})).page, "learned").parts


def test_a_learned_consensus_gives_its_expected_accuracy_and_speaks_of_no_agreement(evaluation, tmp_path):
    evaluation.save_jury(tmp_path / "saved.jury")
    guesses = [replace(each, cn=None) for each in learned_field()[1] if each.target in ("p0", "p1")]
    result = eva_jury.consensus(guesses, jury=tmp_path / "saved.jury")
    result.report(tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert f"expects a Q3 of {np.mean([100 * each.reliability.mean() for each in result.predictions]):.1f}." in page
    assert "Agreement is the winning share" not in page
    assert [decode(each.members["good"].states) for each in result] == [decode(each.states) for each in guesses[:2]]
