from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pytest

from eva_jury import Method, PredictionError, Study, Target
from eva_jury.core.errors import InputError
from tests.records import noisy_field, prediction, sequence_of, states_of, target
from tests.stores import rows_of

STATES = states_of(40)


@pytest.fixture
def study(location):
    with Study(location) as study:
        study.add_targets([target("a", STATES), target("b", STATES)])
        yield study


def q3(study, method="m"):
    return study.scores().leaderboard.set_index("method").q3[method]


def test_repeating_an_import_changes_nothing(study, tmp_path):
    (tmp_path / "m.tsv").write_text(f"id\tstates\na\t{STATES}\nstranger\tHHH\n")
    first = study.add_predictions(tmp_path / "m.tsv")
    before = rows_of(study)
    again, targets = study.add_predictions(tmp_path / "m.tsv"), study.add_targets([target("a", STATES)])
    assert (first.added, again.added, again.unchanged, targets.unchanged, len(again.problems)) == (1, 0, 1, 1, 1)
    assert rows_of(study) == before


def test_a_mended_file_clears_its_problem(study, tmp_path):
    for name, problems in (("stranger", 1), ("a", 0)):
        (tmp_path / "m.tsv").write_text(f"id\tstates\n{name}\t{STATES}\n")
        study.add_predictions(tmp_path / "m.tsv")
        assert len(study.list("problems")) == problems


def test_an_interrupted_import_leaves_nothing(study):
    def interrupt(task, done, total):
        if done == total:
            raise KeyboardInterrupt

    before, study.progress = rows_of(study), interrupt
    with pytest.raises(KeyboardInterrupt):
        study.add_predictions([prediction("a", "m", STATES)])
    assert rows_of(study) == before


def test_a_different_prediction_is_refused_unless_replaced_or_versioned(study):
    study.add_predictions([prediction("a", "m", STATES)])
    other = [prediction("a", "m", "C" * 40)]
    assert "--replace" in str(study.add_predictions(other).problems[0])
    assert q3(study) == 100
    assert study.add_predictions(other, version="2").added == 1
    assert (q3(study, "m"), q3(study, "m@2")) == (100, 100 * STATES.count("C") / 40)
    assert study.add_predictions(other, replace=True).updated == 1
    assert q3(study) == q3(study, "m@2")


def test_two_answers_in_one_import_do_not_replace_each_other(study):
    outcome = study.add_predictions([prediction("a", "m", STATES), prediction("a", "m", "C" * 40)], replace=True)
    assert (outcome.added, len(outcome.problems), q3(study)) == (1, 1, 100)


def test_only_the_last_version_sits_on_a_jury(study):
    for method, version in (("m", "1"), ("n", ""), ("m", "2")):
        study.add_predictions([prediction("a", method, STATES)], version=version)
    assert study.scores().juries[0].members == ("n", "m@2")
    assert study.scores("m@1").leaderboard.version.tolist() == ["1"]


def test_a_structure_fills_in_an_unsolved_target_but_never_overwrites_one(study):
    study.add_targets(Target("c", sequence_of(40)))
    study.add_predictions([prediction("c", "m", STATES)])
    assert study.add_targets(target("c", STATES, sequence_of(40))).updated == 1
    for rival in (target("c", "C" * 40, sequence_of(40)), target("c", STATES, sequence_of(40, 1))):
        assert "--replace" in str(study.add_targets(rival).problems[0])
    assert q3(study) == 100


def test_replacing_a_sequence_moves_its_predictions_or_is_refused(study):
    study.add_predictions([prediction("a", "m", STATES)])
    longer = target("a", "???" + STATES, "GSH" + target("a", STATES).sequence)
    assert study.add_targets(longer, replace=True).updated == 1
    assert "does not fit" in str(study.add_targets(target("a", STATES, sequence_of(40)), replace=True).problems[0])
    assert q3(study) == 100


@dataclass
class Helix:
    """Predicts all helix, and fails on `b`."""

    methods = (Method("helix", "1", date(2020, 1, 1)),)
    shown: list

    def predict(self, targets):
        self.shown += targets
        for each in targets:
            failure = PredictionError("helix", each.id, "exit status 3", "out of memory")
            yield failure if each.id == "b" else prediction(each.id, "helix", "H" * len(each.sequence))


def test_a_predictor_runs_on_what_it_lacks_sees_no_structure_and_may_fail(study):
    profile = np.arange(800, dtype=np.float32).reshape(40, 20)
    assert study.add_profiles(Target("other name", target("a", STATES).sequence, profile=profile)).updated == 1
    predictor = Helix([])
    assert [(each.added, len(each.problems)) for each in (study.run(predictor), study.run(predictor))] == [
        (1, 1),
        (0, 1),
    ]
    assert [(each.id, each.observed) for each in predictor.shown] == [("a", None), ("b", None), ("b", None)]
    np.testing.assert_array_equal(predictor.shown[0].profile, profile)
    assert study.list("problems").values.tolist() == [["helix on b: exit status 3", "out of memory"]]
    assert study.list("methods").values.tolist() == [["helix", "1", 1, date(2020, 1, 1), 0]]


def test_a_profile_of_another_sequence_is_refused(study):
    changed = "W" + target("a", STATES).sequence[1:]
    [problem] = study.add_profiles(Target("a", changed, profile=np.zeros((40, 20), np.float32))).problems
    assert "residues differ from those of the target a" in str(problem)


def test_a_profile_that_lacks_a_tag_is_filled_with_blosum62(study):
    study.add_targets(target("tagged", "???" + STATES, "GSH" + sequence_of(40)))
    study.add_profiles(Target("x", sequence_of(40), profile=np.ones((40, 20), np.float32)))
    study.run(predictor := Helix([]))
    assert predictor.shown[-1].profile.max(axis=1).tolist() == [6, 4, 8] + [1] * 40


def test_a_stored_jury_joins_the_leaderboard_and_guards_its_members(location):
    targets, predictions = noisy_field(5, {"x": 0.1, "y": 0.2, "z": 0.3})
    with Study(location) as study:
        study.add_targets(targets)
        study.add_predictions(predictions)
        study.add_jury("pair", ["y", "x"], rule="winner")
        assert q3(study, "pair") == q3(study, "y")
        for refused in (
            lambda: study.remove("methods", "x"),
            lambda: study.add_jury("pair", ["z"]),
            lambda: study.add_jury("x", ["z"]),
            lambda: study.remove("targets", ["p0", "nope"]),
        ):
            with pytest.raises(InputError):
                refused()
        study.remove("juries", "pair")
        study.remove("methods", "x")
        study.remove("targets", "p1")
        assert study.list("methods")[["method", "predictions"]].values.tolist() == [["y", 4], ["z", 4]]


def test_a_method_cannot_take_a_jurys_row(study):
    with pytest.raises(InputError, match="kept for a row"):
        study.add_predictions([replace(prediction("a", "m", STATES), method="jury-winner")])
