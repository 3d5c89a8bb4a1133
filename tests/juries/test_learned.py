"""The learned jury: what it gains, and that it gains nothing by cheating."""

import itertools
import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import eva_jury
from eva_jury import FormatError, Study, decode
from eva_jury.core.errors import InputError
from eva_jury.core.records import AMINO_ACIDS
from eva_jury.juries.learned.decoding import LEANING, decode_segments
from eva_jury.scores.reliability import calibration, rated_counts
from eva_jury.study.learning import juryfile, training
from eva_jury.study.learning.families import Families
from tests.records import noisy_field, sequence_of

LEARNED = "jury-learned"
TARGETS, PREDICTIONS = noisy_field(60, {"x": 0.2, "y": 0.3, "z": 0.4, "sage": 0.05, "dice": 2 / 3})


def of(*methods):
    return [each for each in PREDICTIONS if each.method in methods]


def board(targets, predictions, **options):
    return eva_jury.evaluate(targets, predictions, **options).leaderboard.set_index("method")


def mutated(sequence, share, seed):
    random = np.random.default_rng(seed)
    return "".join(random.choice([*AMINO_ACIDS]) if random.random() < share else each for each in sequence)


@pytest.fixture(scope="module")
def plain():
    return eva_jury.evaluate(TARGETS, of("x", "y", "z"))


@pytest.fixture(scope="module")
def plain_q3(plain):
    return plain.leaderboard.set_index("method").q3[LEARNED]


def test_it_is_a_default_jury_that_beats_voting_and_trusts_the_best_member_most(plain, plain_q3):
    found = plain.leaderboard.set_index("method")
    assert plain_q3 > found.q3.drop(LEARNED).max() + 3
    assert plain.trust.query("place == 'everywhere'").sort_values("weight").method.tolist() == ["z", "y", "x"]


@pytest.mark.parametrize("field", ["made up", "rs126"])
def test_it_knows_how_often_it_is_right(field, request):
    if field == "made up":
        evaluation = eva_jury.evaluate(*noisy_field(300, {"x": 0.2, "y": 0.3}), juries="learned")
    else:
        evaluation = eva_jury.evaluate(request.getfixturevalue("shared") / "data/fields/rs126/field.tsv")
    [judged], row = evaluation.judged(), evaluation.leaderboard.set_index("method").loc[LEARNED]
    verdict = judged.panel.tracks[LEARNED]
    assert calibration(rated_counts(judged.truth, verdict.states, verdict.reliability)).error < 0.02
    assert row.expected_q3 == pytest.approx(row.q3, abs=2)


def test_with_shuffled_labels_it_scores_at_chance():
    labels = np.random.default_rng(0).permutation(np.concatenate([each.observed for each in TARGETS]))
    shuffled = [replace(each, observed=part) for each, part in zip(TARGETS, labels.reshape(60, -1), strict=True)]
    chance = 100 * np.bincount(labels).max() / len(labels)
    assert board(shuffled, of("x", "y", "z")).q3[LEARNED] == pytest.approx(chance, abs=2.5)


def test_a_useless_member_gains_it_nothing(plain_q3):
    blind = [replace(each, reliability=None) for each in of("dice")]
    assert board(TARGETS, of("x", "y", "z") + blind).q3[LEARNED] == pytest.approx(plain_q3, abs=0.7)


def test_duplicates_gain_it_nothing(plain_q3):
    copies = [replace(each, id=f"{each.id}copy") for each in TARGETS]
    answers = [replace(each, target=f"{each.target}copy") for each in of("x", "y", "z")]
    assert board(TARGETS + copies, of("x", "y", "z") + answers).q3[LEARNED] == pytest.approx(plain_q3)


@pytest.mark.parametrize("most_residues", [300_000, 1])
def test_a_verdict_owes_nothing_to_the_structures_of_its_protein_or_its_homologues(monkeypatch, most_residues):
    monkeypatch.setattr(training, "MOST_RESIDUES", most_residues)  # with 1, it trains on a sample
    monkeypatch.setattr(training, "_LEAST_SAMPLE", 45)
    family = [replace(TARGETS[0], id=f"kin{k}", sequence=mutated(TARGETS[0].sequence, 0.3, k)) for k in range(9)]
    answers = of("x", "y") + [replace(p, target=t.id, sequence=t.sequence) for t in family for p in of("x", "y")[::60]]

    def verdicts(shift):
        changed = [replace(each, observed=(each.observed + shift) % 3) for each in (TARGETS[0], *family)]
        [judged] = eva_jury.evaluate(changed + TARGETS[1:], answers, juries="learned").judged()
        return judged.panel.tracks[LEARNED].probabilities.reshape(69, -1)

    same = (verdicts(0) == verdicts(1)).all(axis=1)
    assert same[:10].all()
    assert not same[10:].all()


def test_with_too_few_families_it_declines_and_says_why():
    kin = [replace(each, sequence=mutated(TARGETS[k % 5].sequence, 0.2, k)) for k, each in enumerate(TARGETS)]
    answers = [replace(each, sequence=None) for each in of("x", "y")]
    evaluation = eva_jury.evaluate(kin, answers)
    assert LEARNED not in set(evaluation.leaderboard.method)
    assert "these 60 are homologues of only 5" in " ".join(evaluation.notes)
    with pytest.raises(InputError, match="needs 30 unrelated solved proteins, and there are only 9"):
        eva_jury.evaluate(TARGETS[:9], of("x", "y"), juries="learned")


def test_it_judges_proteins_that_a_member_lacks():
    gappy = of("x", "y") + of("z")[:40]
    scores = eva_jury.evaluate(TARGETS, gappy).per_protein.pivot(index="id", columns="method", values="q3")
    lacking = scores[scores["z"].isna()]
    assert (len(lacking), lacking[LEARNED].count(), lacking["jury-weighted"].count()) == (20, 20, 0)
    assert lacking[LEARNED].mean() > lacking["x"].mean()


def test_it_weighs_and_rescales_contact_numbers():
    random = np.random.default_rng(0)
    targets = [replace(each, cn=random.uniform(5, 40, 80).astype("f")) for each in TARGETS]
    answers = [
        replace(answer, cn=(target.cn + 6 + random.normal(0, noise, 80)).astype("f"))
        for method, noise in (("x", 2), ("y", 10))
        for target, answer in zip(targets, of(method), strict=True)
    ]
    found = board(targets, answers)
    assert found.cn_cor[LEARNED] > found.cn_cor["jury-weighted"] + 0.05
    assert found.cn_deva[LEARNED] < found.cn_deva["x"] / 2


def test_a_witness_helps_the_jury_but_is_no_member(plain, plain_q3):
    found, before = board(TARGETS, of("x", "y", "z"), witnesses=of("sage")), plain.leaderboard.set_index("method")
    assert found.q3[LEARNED] > max(plain_q3 + 2, found.q3["sage"])
    assert (found.kind["sage"], found.witnesses[LEARNED], found.members[LEARNED]) == ("witness", "sage", "x,y,z")
    for row in ("best-per-protein", "jury-weighted"):
        assert found.q3[row] == before.q3[row]


def test_targets_that_a_witness_was_trained_on_are_flagged():
    witness = [replace(each, trained_on=k < 7) for k, each in enumerate(of("sage"))]
    found = board(TARGETS, of("x", "y"), witnesses=witness).trained_on
    assert (found["sage"], found[LEARNED], found["jury-weighted"]) == (7, 7, 0)


def test_a_saved_jury_judges_new_proteins_and_refuses_other_members(plain, plain_q3, tmp_path, cli):
    plain.save_jury(path := tmp_path / "mine.jury")
    targets, answers = noisy_field(70, {"x": 0.2, "y": 0.3, "z": 0.4}, seed=1)
    for name in "xyz":
        rows = [f"{a.target}\t{a.sequence}\t{decode(a.states)}\n" for a in answers if a.method == name][60:]
        (tmp_path / f"{name}.tsv").write_text("".join(["id\tsequence\tstates\n", *rows]))
    finished = cli("consensus", "x.tsv", "y.tsv", "z.tsv", "--jury", path, "--to", "json")
    verdicts = "".join(each["states"] for each in json.loads(finished.out))
    assert np.mean(eva_jury.encode(verdicts) == np.concatenate([each.observed for each in targets[60:]])) > 0.88
    refused = cli("consensus", "x.tsv", "y.tsv", "w=z.tsv", "--jury", path)
    assert (refused.status, "was trained on x, y, z" in refused.err) == (1, True)
    # On the proteins that it learned from, it is still cross-validated.
    assert board(TARGETS, of("x", "y", "z"), juries=path).q3["mine.jury"] == plain_q3


def test_a_jury_that_is_kept_in_a_study_is_cross_validated_too(location, plain_q3):
    with Study(location) as study:
        study.add_targets(TARGETS)
        study.add_predictions(of("x", "y", "z"))
        study.add_jury("kept", ["x", "y", "z"], rule="learned")
    with Study(location) as study:
        assert study.scores(juries="kept").leaderboard.set_index("method").q3["kept"] == plain_q3


def test_a_damaged_or_newer_jury_file_is_refused(plain, monkeypatch):
    [jury] = [each.learned for each in plain.juries if each.learned]
    content = juryfile.dumps(jury)
    with pytest.raises(FormatError, match="not a usable saved jury"):
        juryfile.loads(content[: len(content) // 2], "half")
    monkeypatch.setattr(juryfile, "FORMAT_VERSION", 0)
    with pytest.raises(FormatError, match="it is in format 1"):
        juryfile.loads(content, "newer")


@given(st.integers(1, 7), st.integers(0, 999))
def test_decoding_finds_the_best_states_with_no_helix_under_three(length, seed):
    shares = np.random.default_rng(seed).dirichlet([2, 1, 1], length).astype("f")

    def worth(states):
        return (shares + LEANING)[np.arange(length), [*states]].sum()

    paths = (
        p for p in itertools.product(range(3), repeat=length) if not re.search("(?<!0)00?(?!0)", "".join(map(str, p)))
    )
    assert tuple(decode_segments(shares, np.array([0, length]))) == max(paths, key=worth)


@given(st.integers(0, 999))
def test_families_join_homologues_fragments_and_fusions_but_not_tagged_strangers(seed):
    a, b, c, d = (sequence_of(120, [seed, k]) for k in range(4))
    tag = "MGSSHHHHHHSSGLVPRGSH"
    sequences = [a, mutated(a, 0.4, seed), a[30:90], b, tag + c, tag + d, b[:70] + c[50:]]
    assert Families.of(sequences).numbers.tolist() == [0, 0, 0, 1, 1, 2, 1]
