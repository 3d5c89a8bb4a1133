"""Studies that outlive a release, and that several people use at once."""

import shutil
import threading

import pytest
from sqlalchemy import make_url

from eva_db import migrations, schema
from eva_db.database import Database
from eva_jury import Study
from eva_jury.core.errors import StoreError
from tests.records import noisy_field, target
from tests.stores import execute, rows_of

NEXT_REVISION = """
from alembic import op
from sqlalchemy import Column, Text

revision, down_revision = "9000", "{current}"

def upgrade():
    rebuilt = "always" if op.get_bind().dialect.name == "sqlite" else "auto"
    with op.batch_alter_table("targets", recreate=rebuilt) as table:
        table.add_column(Column("novel", Text))
    {ending}
"""


@pytest.fixture
def filled(location):
    targets, predictions = noisy_field(3, {"x": 0.1, "y": 0.2})
    with Study(location) as study:
        study.add_targets(targets)
        study.add_predictions(predictions)
        return rows_of(study)


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    def install(ending="pass"):
        scripts = shutil.copytree(migrations.SCRIPTS, tmp_path / "migrations")
        (scripts / "versions/v9000_next.py").write_text(NEXT_REVISION.format(current=schema.REVISION, ending=ending))
        monkeypatch.setattr(migrations, "SCRIPTS", scripts)
        monkeypatch.setattr(schema, "REVISION", "9000")

    return install


def test_an_older_study_is_backed_up_and_then_migrated_whole(location, filled, next_release):
    old = schema.REVISION
    next_release()
    with Study(location) as study:
        assert rows_of(study) == filled
    assert execute(location, "SELECT novel FROM targets") == [(None,)] * 3
    copy, prefix = (location, f"backup_{old}_1_") if "://" in location else (f"{location}.{old}.bak", "")
    assert execute(copy, f"SELECT version_num FROM {prefix}alembic_version") == [(old,)]
    assert execute(copy, f"SELECT count(*) FROM {prefix}predictions") == [(6,)]


def test_a_migration_that_fails_leaves_the_old_study(location, filled, next_release, monkeypatch):
    next_release("op.execute('SELECT nothing FROM nowhere')")
    with pytest.raises(StoreError):
        Database(location)
    monkeypatch.undo()
    with Study(location) as study:
        assert rows_of(study) == filled


def test_a_newer_study_is_refused_untouched(location, filled):
    execute(location, "UPDATE alembic_version SET version_num = '9000'")
    with pytest.raises(StoreError, match="newer eva-jury"):
        Database(location)
    execute(location, f"UPDATE alembic_version SET version_num = '{schema.REVISION}'")
    with Study(location) as study:
        assert rows_of(study) == filled


def test_a_reader_is_not_blocked_by_a_writer_and_sees_none_of_its_work(location, filled):
    with Study(location) as writer, writer.database.writing() as store:
        store.add_targets([target(f"new{k}", "H" * 2000) for k in range(700)])  # more than SQLite's cache holds
        with Study(location) as reader:
            assert reader.scores(juries="none").leaderboard.n.tolist() == [3, 3, 3]
            assert len(reader.list("targets")) == 3


def test_writers_that_make_one_study_at_once_take_turns(location):
    together = threading.Barrier(4)

    def add(number):
        together.wait()
        with Study(location) as study:
            study.add_targets([target("common", "HHHHCC"), target(f"own{number}", "CCEEEC")])

    threads = [threading.Thread(target=add, args=[number]) for number in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    with Study(location) as study:
        assert sorted(study.list("targets").id) == ["common", "own0", "own1", "own2", "own3"]


def test_a_password_shows_nowhere(postgres, cli, tmp_path):
    password = make_url(postgres).password
    targets, predictions = noisy_field(3, {"x": 0.1, "y": 0.2})
    with Study(postgres) as study:
        study.add_targets(targets)
        study.add_predictions(predictions)
    (tmp_path / "drop").mkdir()
    runs = [cli(*verb.split(), "--db", postgres) for verb in ("report --out r.html", "update --source drop", "export")]
    assert [each.status for each in runs] == [0, 0, 0]
    spoilt = [postgres.replace(password, password + extra) for extra in ("x", "@x", "/x")]
    spoilt += [postgres.replace("://", "//"), postgres.replace("/postgres?", "/none?"), f"password={password}"]
    failures = [cli("list", "--db", url) for url in spoilt]
    assert [each.status for each in failures] == [1] * len(spoilt)
    files = [f"{path} {path.read_text(errors='replace')}" for path in tmp_path.rglob("*") if path.is_file()]
    assert not [text for text in (*files, *(each.out + each.err for each in runs + failures)) if password in text]
