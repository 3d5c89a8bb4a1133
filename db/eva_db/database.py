"""Opening a study's database, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, StaticPool, create_engine, event, inspect, select
from sqlalchemy.exc import DBAPIError

from eva_db import schema
from eva_db.store import BATCH, Store
from eva_jury.core.errors import StoreError

WAIT_FOR_WRITER_S = 600


class Database:
    """An SQLite file, made on first use. With no location, a temporary one that vanishes when closed."""

    def __init__(self, location: str | Path | None) -> None:
        self.name = "the temporary study" if location is None else str(location)
        self._engine = _engine(location)
        with self._connection(write=False) as connection:
            revision = self._revision(connection)
        if revision != schema.REVISION:
            self._prepare()

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """One consistent view, which no writer blocks."""
        with self._connection(write=False) as connection:
            yield Store(connection)

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """One transaction: all of it is kept, or none."""
        with self._connection(write=True) as connection:
            yield Store(connection)

    def copy(self) -> "Database":
        """A temporary copy, to try changes on."""
        copy = Database(None)
        with self._connection(write=False) as source, copy._connection(write=True) as sink:
            for table in schema.metadata.sorted_tables:
                for rows in source.execute(select(table).execution_options(yield_per=BATCH)).mappings().partitions():
                    sink.execute(table.insert(), rows)
        return copy

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _connection(self, *, write: bool) -> Iterator[Connection]:
        try:
            with self._engine.execution_options(write=write).begin() as connection:
                yield connection
        except (DBAPIError, sqlite3.Error) as error:
            raise StoreError(f"{self.name}: {getattr(error, 'orig', error)}") from error

    def _revision(self, connection: Connection) -> str | None:
        """The schema's revision; None for an empty database."""
        tables = inspect(connection).get_table_names()
        if not tables:
            return None
        if not {schema.alembic_version.name, schema.predictions.name} <= set(tables):
            raise StoreError(f"{self.name} is a database of some other program; it was left untouched")
        revision: str = connection.execute(select(schema.alembic_version)).scalar_one()
        if revision > schema.REVISION:
            raise StoreError(f"{self.name} comes from a newer eva-jury; it was left untouched. Upgrade to open it")
        return revision

    def _prepare(self) -> None:
        with self._engine.connect() as connection:
            sqlite = connection.connection.driver_connection
            if isinstance(sqlite, sqlite3.Connection):
                # Both settings persist, and neither can be made inside a transaction.
                sqlite.execute("PRAGMA page_size = 32768")  # rows of a few kilobytes waste much of a small page
                sqlite.execute("PRAGMA journal_mode = WAL")
        with self._connection(write=True) as connection:
            if self._revision(connection) is None:
                schema.metadata.create_all(connection)
                schema.alembic_version.create(connection)
                connection.execute(schema.alembic_version.insert().values(version_num=schema.REVISION))
            else:
                from eva_db.migrations import upgrade

                upgrade(connection)


def _engine(location: str | Path | None) -> Engine:
    if location is None:  # SQLite keeps a database with an empty name in memory until it grows large
        engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(""), poolclass=StaticPool)
    else:
        url = URL.create("sqlite", database=str(Path(location).absolute()))
        engine = create_engine(url, connect_args={"timeout": WAIT_FOR_WRITER_S})

    @event.listens_for(engine, "connect")
    def configure(sqlite: sqlite3.Connection, _: Any) -> None:
        sqlite.isolation_level = None  # the driver would leave reads and DDL outside transactions
        sqlite.execute("PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer takes its lock at once: SQLite does not wait for one that a reader asks for later.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("write") else "BEGIN")

    return engine
