import sqlite3

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import create_engine

from eva_db import schema
from eva_db.database import Database
from eva_db.migrations import upgrade
from eva_jury.core.errors import StoreError
from eva_jury.core.panel import in_steps
from eva_jury.core.records import Method, Source
from tests.records import prediction, states_of, target


def test_the_migrations_build_the_schema():
    with create_engine("sqlite://").begin() as connection:
        upgrade(connection)
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.REVISION
        assert compare_metadata(context, schema.metadata) == []


@pytest.mark.parametrize(
    ("statement", "message"),
    [("UPDATE alembic_version SET version_num = '9999'", "newer"), ("DROP TABLE alembic_version", "other program")],
)
def test_a_database_that_is_not_ours_to_read_is_left_untouched(tmp_path, statement, message):
    path = tmp_path / "study.db"
    Database(path).close()
    connection = sqlite3.connect(path, isolation_level=None)
    connection.execute(statement)
    connection.close()
    before = path.read_bytes()
    with pytest.raises(StoreError, match=message):
        Database(path)
    assert path.read_bytes() == before


def test_a_file_that_is_no_database_is_named(tmp_path):
    (tmp_path / "notes.txt").write_text("my notes\n" * 100)
    with pytest.raises(StoreError, match=r"notes\.txt: file is not a database"):
        Database(tmp_path / "notes.txt")


@given(st.integers(1, 30), st.integers(0, 99))
def test_a_prediction_comes_back_as_it_went_in(length, seed):
    random = np.random.default_rng(seed)
    numbers = {
        "reliability": np.where(random.random(length) < 0.2, np.nan, random.random(length)).astype(np.float32),
        "probabilities": random.dirichlet(np.ones(3), length).astype(np.float32),
        "probabilities8": random.dirichlet(np.ones(8), length).astype(np.float32),
        "cn": random.uniform(0, 60, length).astype(np.float32),
    }
    chain = target("t", states_of(length))
    sent = prediction("t", "m", "G" * length, chain.sequence, source=Source("m.ss8", "ab" * 32), version="2", **numbers)
    with Database(None).writing() as store:
        store.add_targets([chain])
        store.add_predictions([((1, store.method_key(Method("m", "2"))), (sent, None), chain)])
        [(back, _)] = store.predictions(store.targets_with_keys([1]), store.methods()).values()
    for name in ("states", "states8", *numbers):
        np.testing.assert_allclose(getattr(back, name), getattr(sent, name), atol=0.51 / 63_000)
    np.testing.assert_array_equal(in_steps(back.reliability), in_steps(sent.reliability))
    assert (back.sequence, back.source, back.version, back.from_eight) == (chain.sequence, sent.source, "2", True)
