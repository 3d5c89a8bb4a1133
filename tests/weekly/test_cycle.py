"""The cycle on a drop folder."""

import re
import sys
from dataclasses import replace
from datetime import date, timedelta

import pandas as pd
import pytest

import eva_jury
from eva_jury import Study, encode
from eva_jury.core.errors import FormatError, InputError
from eva_jury.study.weekly import TEMPLATE
from eva_jury.study.weekly.configuration import BUILT_IN, Configuration, configure
from tests.records import sequence_of
from tests.stores import rows_of
from tests.weekly.drop import Drop, made_up, wednesday

VOTING = ["winner", "simple", "weighted"]


@pytest.fixture
def drop(tmp_path, location):
    return Drop(tmp_path, location)


def reasons(drop):
    return drop.list("rejections").set_index("id").reason.to_dict()


def relative_of(target, name, **fields):
    """Every third residue differs."""
    other = sequence_of(len(target.sequence), 99)
    sequence = "".join(b if k % 3 == 0 else a for k, (a, b) in enumerate(zip(target.sequence, other, strict=True)))
    return replace(target, id=name, sequence=sequence, **fields)


def test_a_second_run_changes_nothing(drop):
    drop.week(0)
    first = drop.update()
    assert (first.admitted, first.predicted, first.problems) == (6, 18, [])
    with Study(drop.location) as study:
        before = rows_of(study)
        assert str(drop.update()) == "Chains: 0 admitted. Predictions: 0 added."
        assert rows_of(study) == before


def test_a_year_of_weeks_scores_as_one_batch_of_the_admitted(tmp_path):
    drop, admitted, answers = Drop(tmp_path), [], []
    for week in range(52):
        targets, predictions = drop.week(week, chains=20)
        drop.release(f"old{week}", [relative_of(targets[0], f"twin{week}", released=wednesday(week) + timedelta(1))])
        admitted, answers = admitted + targets, answers + predictions
        assert week % 10 == 5 or not drop.update().problems  # some weeks are missed
    batch = eva_jury.evaluate(admitted, sorted(answers, key=lambda each: each.method), juries=VOTING).leaderboard
    assert reasons(drop) == {f"twin{week}": "novelty" for week in range(52)}
    same = ["n", "q3", "sov", "bad", "mcc_h", "mcc_e", "rank"]
    pd.testing.assert_frame_equal(drop.scores(juries=VOTING)[same], batch.set_index("method")[same])


def test_each_rejection_is_stored_with_its_reason(drop):
    (drop.root / "known.fasta").write_text(f">old\n{made_up(0)[0][5].sequence}\n")
    drop.configure('since = 2024-01-01\n[filter]\nexperiments = ["x-ray"]\n[novelty]\nreference = "known.fasta"')
    kept, blurred, nmr, short, early, known = made_up(0)[0]
    short = replace(short, sequence=short.sequence[:29], observed=short.observed[:29])
    chains = [relative_of(kept, "a-twin"), kept, blurred, nmr, short, replace(early, released=date(2023, 1, 4))]
    drop.release(
        "week",
        [*chains, relative_of(known, "seen")],
        resolution=[2.5, 1.5, 3.1, "", 2, 2, 2],
        experiment=["X-RAY DIFFRACTION"] * 3 + ["SOLUTION NMR"] + ["x-ray"] * 3,
    )
    drop.update()
    assert drop.list("targets").id.tolist() == [kept.id]
    expected = {blurred.id: "resolution", nmr.id: "experiment", short.id: "length", early.id: "date"}
    assert reasons(drop) == expected | {"a-twin": "novelty", "seen": "novelty"}


def test_weeks_that_come_together_are_judged_oldest_first(drop):
    [first] = made_up(0, 1)[0]
    drop.release("a", [relative_of(first, "later", released=wednesday(3))], resolution=1.0)
    drop.release("b", [first], resolution=2.9)
    drop.update()
    assert reasons(drop) == {"later": "novelty"}


def test_a_prediction_is_blind_only_if_it_came_before_the_structure_and_then_stays(drop):
    targets, predictions = made_up(0)
    early, late = ([each for each in predictions if each.method == name] for name in ("good", "fair"))
    drop.announce("coming", targets)
    drop.hand_in("week", [replace(each, states=encode("C" * 60)) for each in early])
    assert drop.update().announced == 6
    drop.hand_in("week", early)  # it may think again until the release
    drop.update()
    drop.release("out", [replace(each, released="") for each in targets])
    drop.hand_in("week", late)
    assert drop.update().admitted == 6
    assert drop.list("methods").set_index("method").blind.to_dict() == {"good": 6, "fair": 0}
    honest = drop.scores().q3["good"]
    assert honest == eva_jury.evaluate(targets, early).leaderboard.q3[0]

    cribbed = [replace(each, states=target.observed) for each, target in zip(early, targets, strict=True)]
    drop.hand_in("week", cribbed)
    assert len(drop.update().problems) == 6
    with Study(drop.location) as study:
        assert "blind" in str(study.add_predictions(cribbed, replace=True).problems[0])
    assert drop.scores().q3["good"] == honest


def test_a_structure_with_a_past_date_makes_nothing_blind(drop):
    targets, predictions = made_up(0)
    drop.announce("coming", targets)
    drop.hand_in("week", predictions)
    drop.update()
    drop.release("out", targets)
    drop.update()
    assert drop.list("methods")[["predictions", "blind"]].values.tolist() == [[6, 0]] * 3


def test_a_prediction_waits_for_its_target(drop):
    targets, predictions = made_up(0)
    drop.hand_in("week", predictions)
    assert drop.update().unmatched == 18
    drop.release("week", targets)
    assert drop.update().predicted == 18


def test_a_method_is_not_ranked_on_targets_up_to_its_cutoff(drop):
    drop.configure(f"[cutoffs]\ngood = {wednesday(1)}")
    for week in range(3):
        drop.week(week)
    drop.update()
    assert (drop.scores().n["good"], drop.scores(ignore_cutoffs=True).n["good"]) == (6, 18)


def test_a_misspelt_cutoff_holds_back_the_site(drop):
    drop.configure(f"[cutoffs]\ngod = {wednesday(1)}\ncoming = {wednesday(1)}")
    drop.week(0)
    (drop.root / "inbox/coming@1").mkdir()
    [problem] = drop.update(site=True).problems
    assert ("[cutoffs] names god" in str(problem), drop.site.exists()) == (True, False)


def test_modified_and_obsolete_entries(drop):
    targets, predictions = drop.week(0)
    drop.update()
    truths = [replace(t, observed=p.states) for t, p in zip(targets, predictions[:6], strict=True)]
    drop.release("week00", truths)
    assert (drop.update().revised, drop.scores().q3["good"]) == (6, 100)
    (drop.root / "source/obsolete.dat").write_text(
        f" LIST OF OBSOLETE ENTRIES\nOBSLTE    31-JUL-24 {targets[0].id} 9XYZ\n"
    )
    assert (drop.update().withdrawn, drop.scores().n["good"]) == (1, 5)
    assert reasons(drop) == {targets[0].id: "obsolete"}


def test_a_bad_file_is_named_once_and_stops_nothing(drop):
    drop.week(0)
    (bad := drop.root / "source/bad.tsv").write_text("id\tsequence\tobserved\nx\tAAAA\tHHZH\n")
    first = drop.update()
    assert (first.admitted, [str(each).partition(": ")[0] for each in first.problems]) == (6, [f"{bad}:2"])
    assert (drop.update().problems, len(drop.list("problems"))) == ([], 1)


def test_configured_predictors_run_on_what_they_lack_and_failures_are_kept(drop):
    script = (
        "import sys; s = open(sys.argv[1]).read().split()[1]; assert s[0] < 'M'; print('>x', s, 'H' * 60, sep='\\n')"
    )
    (drop.root / "helix.py").write_text(script)
    command = [sys.executable, str(drop.root / "helix.py"), "{input}"]
    drop.configure(f"[predictor.helix]\narguments = {command}", models=["crn-single"])
    targets, _ = drop.week(0)
    failing = sum(each.sequence[0] >= "M" for each in targets)
    assert drop.update().failed == failing > 0
    counts = drop.list("methods").set_index("method").predictions
    assert (counts["crn-single"], counts["helix"]) == (6, 6 - failing)


def test_with_no_configuration_the_built_in_models_run(cli, tmp_path):
    Drop(tmp_path).week(0)
    assert cli("update", "--source", "source", "--no-site").status == 0
    assert cli("list", "methods", "--format", "tsv").table.predictions["crn-single"] == 6
    forgetful = cli("update")  # this would otherwise go to the network
    assert (forgetful.status, "was last updated with --source" in forgetful.err) == (1, True)


def test_the_template_shows_the_defaults(cli, tmp_path):
    assert (cli("init").status, cli("init").status) == (0, 0)
    path = tmp_path / TEMPLATE.name
    as_written = configure(path, None, True)
    assert as_written == Configuration(path, site=tmp_path / "eva-jury-site", models=BUILT_IN)
    path.write_text(re.sub(r"^# (\w+ = (?!.*# example))", r"\1", path.read_text(), flags=re.MULTILINE))
    assert replace(configure(path, None, True), wwpdb={}) == as_written
    assert (cli("init").status, "read only when named" in cli("update").err) == (1, True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [("sinse = 2024-01-01", "sinse"), ("[filter]\nresolution = 0", "above 0"), ("[cutoffs]\nx = 3", "date")],
)
def test_a_wrong_setting_is_named(tmp_path, settings, message):
    with pytest.raises(FormatError, match=rf"cycle\.toml.*{message}"):
        Drop(tmp_path, settings=settings).update()


def test_a_missing_reference_is_no_reason_to_admit_everything(tmp_path):
    with pytest.raises(InputError, match="is not a file"):
        Drop(tmp_path, settings='[novelty]\nreference = "none.fasta"').update()


def test_a_run_that_finds_another_at_work_does_nothing(drop):
    drop.week(0)
    with Study(drop.location) as other, other.database.alone():
        assert (drop.update().ran, len(drop.list("targets"))) == (False, 0)
    assert drop.update().admitted == 6
