import pytest

import eva_jury
from eva_jury import Target, decode
from eva_jury.core.errors import InputError
from tests.records import noisy_field, prediction, sequence_of

SEQUENCE = sequence_of(20)


def test_the_verdict_is_the_same_as_with_a_structure():
    _, predictions = noisy_field(4, {"x": 0.3, "y": 0.3, "z": 0.3})
    verdicts = eva_jury.consensus(predictions).predictions
    assert [decode(each.states) for each in verdicts] == [
        decode(eva_jury.jury(predictions[k::4]).states) for k in range(4)
    ]


def test_members_meet_by_sequence_and_disputes_are_marked():
    members = [
        prediction("q", "bare", "H" * 10 + "C" * 10),
        prediction("q", "a", "H" * 12 + "C" * 8, SEQUENCE),
        prediction("job17", "b", "EEE" + "H" * 11 + "C" * 9, "GSH" + SEQUENCE),
    ]
    [protein] = eva_jury.consensus(members, jury="winner").proteins
    assert (protein.verdict.sequence, decode(protein.verdict.states)) == (SEQUENCE, "H" * 11 + "C" * 9)
    assert protein.disputed.nonzero()[0].tolist() == [10, 11]


def test_two_proteins_under_one_id_are_never_mixed():
    members = [prediction("q", "a", "H" * 20, SEQUENCE), prediction("q", "b", "H" * 20, sequence_of(20, 1))]
    with pytest.raises(InputError, match="has no verdict: it lacks a prediction by"):
        eva_jury.consensus(members)


def test_a_protein_that_lacks_a_member_is_named_and_the_rest_go_on():
    _, predictions = noisy_field(2, {"x": 0.3, "y": 0.3})
    result = eva_jury.consensus(predictions[:3])
    assert ([each.target for each in result.predictions], result.problems) == (
        ["p0"],
        ["p1 has no verdict: it lacks a prediction by y"],
    )


def test_given_sequences_serve_files_that_have_none():
    result = eva_jury.consensus([prediction("q", m, "H" * 20) for m in "ab"], sequences=Target("q", SEQUENCE))
    assert result.predictions[0].sequence == SEQUENCE


def test_files_larger_than_a_batch_keep_each_member_with_its_protein(monkeypatch):
    for module in ("consensus", "field"):
        monkeypatch.setattr(f"eva_jury.study.{module}.BATCH", 2)
    _, predictions = noisy_field(5, {"x": 0.3, "y": 0.3})
    result = eva_jury.consensus({"x": predictions[:5], "y": predictions[:4:-1][:-1]})
    found = {(each.target, each.method): decode(each.states) for p in result for each in p.members.values()}
    assert found == {(each.target, each.method): decode(each.states) for each in predictions if each.target != "p0"}


def test_a_notebook_shows_the_verdict_and_each_protein():
    html = eva_jury.consensus([prediction("<q>", m, "H" * 15 + "C" * 5, SEQUENCE) for m in "ab"])._repr_html_()
    assert all(words in html for words in ("For &lt;q&gt;", "75% helix", "<table"))


def test_one_method_is_no_consensus():
    with pytest.raises(InputError, match="at least two methods"):
        eva_jury.consensus([prediction("q", "a", "H" * 20, SEQUENCE)])
