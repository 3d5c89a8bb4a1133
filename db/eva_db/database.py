"""Opening a study's database, and its transactions."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, inspect, select
from sqlalchemy.exc import DBAPIError

from eva_db import schema
from eva_db.engines import backend_for
from eva_db.store import BATCH, Store
from eva_jury.core.errors import StoreError


class Database:
    """An SQLite file or a PostgreSQL URL, made on first use. With no location, a temporary one.

    `name` is the location less any password. A study from an older release is backed up, then migrated.
    """

    def __init__(self, location: str | Path | None) -> None:
        self._backend = backend_for(location)
        self.name = self._backend.name
        try:
            with self._connection(write=False) as connection:
                revision = self._revision(connection)
            if revision != schema.REVISION:
                self._prepare()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """One consistent view, which no writer blocks."""
        with self._connection(write=False) as connection:
            yield Store(connection, now())

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """One transaction: all of it is kept, or none."""
        with self._connection(write=True) as connection:
            yield Store(connection, now())

    @contextmanager
    def alone(self) -> Iterator[bool]:
        """Whether no other block like this one is under way on the study. It keeps no reader or writer waiting."""
        with self._store_errors(), self._backend.alone() as free:
            yield free

    def copy(self) -> "Database":
        """A temporary copy, to try changes on."""
        copy = Database(None)
        with self._connection(write=False) as source, copy._connection(write=True) as sink:
            for table in schema.metadata.sorted_tables:
                for rows in source.execute(select(table).execution_options(yield_per=BATCH)).mappings().partitions():
                    sink.execute(table.insert(), [*map(dict, rows)])
        return copy

    def close(self) -> None:
        self._backend.engine.dispose()

    @contextmanager
    def _connection(self, *, write: bool) -> Iterator[Connection]:
        with self._store_errors(), self._backend.engine.execution_options(write=write).begin() as connection:
            yield connection

    @contextmanager
    def _store_errors(self) -> Iterator[None]:
        try:
            yield
        except (DBAPIError, sqlite3.Error) as error:
            problem = self._backend.without_secrets(" ".join(str(getattr(error, "orig", error)).split()))
            if "readonly database" in problem:
                problem += " (even a reader needs to write in the study's folder); work on a copy"
            raise StoreError(f"{self.name}: {problem}") from None  # the driver's own error was not made safe

    def _revision(self, connection: Connection) -> str | None:
        """The schema's revision; None for an empty database."""
        tables = inspect(connection).get_table_names()
        if not tables:
            return None
        if not {schema.alembic_version.name, schema.predictions.name} <= set(tables):
            raise StoreError(f"{self.name} is a database of some other program; it was left untouched")
        revision: str = connection.execute(select(schema.alembic_version)).scalar() or ""
        if not revision.isdigit() or revision > schema.REVISION:
            raise StoreError(f"{self.name} comes from a newer eva-jury; it was left untouched. Upgrade to open it")
        return revision

    def _prepare(self) -> None:
        with self._store_errors(), self._backend.preparing() as connection:
            revision = self._revision(connection)  # again, now that no other process can change it
            if revision is None:
                schema.metadata.create_all(connection, checkfirst=False)
                schema.alembic_version.create(connection)
                connection.execute(schema.alembic_version.insert().values(version_num=schema.REVISION))
            elif revision != schema.REVISION:
                from eva_db.migrations import upgrade

                copy = self._backend.back_up(connection, revision)
                logging.getLogger("eva_jury").info("Migrating %s, which was backed up to %s.", self.name, copy)
                upgrade(connection)


def now() -> datetime:
    """In UTC, as the store keeps all times."""
    return datetime.now(UTC).replace(tzinfo=None)
