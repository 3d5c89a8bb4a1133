import sqlite3
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from eva_jury import Method, PredictionError, Study, Target
from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import Jury, Source
from tests.records import noisy_field, prediction, sequence_of, states_of, target


class Failing:
    methods = (Method("failing", "0"),)

    def predict(self, targets):
        return (PredictionError("failing", each.id, "crashed", "stderr") for each in targets)


def tables(path):
    """Every row, in any order. A record that came from no file takes the export's as its source."""
    with sqlite3.connect(path) as connection:
        for table in ("targets", "predictions"):
            connection.execute(
                f"UPDATE {table} SET source_name = '', source_sha256 = x'' WHERE source_name LIKE '%.json'"
            )
        return sorted(connection.iterdump())


@pytest.fixture
def exported(tmp_path):
    random, states = np.random.default_rng(0), states_of(30)
    targets, predictions = noisy_field(3, {"z": 0.2, "../x": 0.3})
    cn, profile = random.random(30, np.float32), random.random((30, 20), np.float32)
    eight = random.dirichlet(np.ones(8), 33).astype(np.float32)
    with Study(tmp_path / "first.db") as study:
        study.add_targets([*targets, Target("=1+1", sequence_of(30), profile=profile), Target("open", "ACD")])
        study.add_predictions(predictions, version="1", cutoff=date(2001, 2, 3))
        study.add_predictions([replace(predictions[0], seated=False)], version="2")
        study.add_predictions(
            [
                prediction(
                    "q",
                    "z",
                    "G" * 33,
                    "GSH" + sequence_of(30),
                    probabilities8=eight,
                    trained_on=True,
                    source=Source("q.ss8", "ab" * 32),
                )
            ]
        )
        study.add_targets(target("=1+1", states, sequence_of(30), cn=cn, annotations={"fold": "β"}))
        study.add_targets(tmp_path / "absent.pdb")
        study.run(Failing())
        with study.database.writing() as store:
            store.add_jury(Jury("mine", "learned", ("z@1", "../x"), b"\0weights"))
            store.set_withdrawn([2], True)
        study.export(tmp_path / "out")
    return tmp_path / "out"


def test_an_export_is_read_back_without_loss(exported, tmp_path):
    with Study(tmp_path / "second.db") as study:
        assert study.add_study(exported).problems == []
        assert study.add_study(exported).added == 0
    assert tables(tmp_path / "second.db") == tables(tmp_path / "first.db")


def test_its_records_are_read_as_any_others(exported):
    with Study() as study:
        study.add_targets(exported / "targets")
        study.add_predictions(exported / "predictions")
        assert study.list().predictions.sum() == 8


def test_an_earlier_export_is_overwritten_only_when_asked(exported):
    (exported / "notes.txt").write_text("mine")
    with Study() as study:
        with pytest.raises(InputError, match="--force"):
            study.export(exported)
        study.export(exported, force=True)
    assert sorted(path.name for path in exported.rglob("*") if path.is_file()) == [
        "history.jsonl",
        "notes.txt",
        "study.json",
    ]


@pytest.mark.parametrize("name", ["study.json", "history.jsonl"])
def test_a_damaged_export_adds_nothing(exported, name):
    (exported / name).write_text((exported / name).read_text()[:-9])
    with Study() as study:
        with pytest.raises(FormatError, match=name):
            study.add_study(exported)
        assert study.list("targets").empty
