"""A study in a file. With a write-ahead log, readers and the writer never wait for each other."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, StaticPool, create_engine, event

WAIT_FOR_WRITER_S = 600


class Sqlite:
    """With no location, a temporary database that vanishes when closed."""

    def __init__(self, location: str | Path | None) -> None:
        self.name = "the temporary study" if location is None else str(location)
        self._path = None if location is None else Path(location).resolve()
        if location is None:  # SQLite keeps a database with an empty name in memory until it grows large
            self.engine = create_engine("sqlite://", creator=lambda: sqlite3.connect(""), poolclass=StaticPool)
        else:
            url = URL.create("sqlite", database=str(self._path))
            self.engine = create_engine(url, connect_args={"timeout": WAIT_FOR_WRITER_S})
        event.listen(self.engine, "connect", _configure)
        event.listen(self.engine, "begin", _begin)

    @contextmanager
    def preparing(self) -> Iterator[Connection]:
        with self.engine.execution_options(write=True).connect() as connection:
            sqlite = connection.connection.driver_connection
            assert sqlite is not None
            # None of these can be set inside a transaction.
            sqlite.execute("PRAGMA page_size = 32768")  # rows of a few kilobytes waste much of a small page
            _use_log(sqlite)
            sqlite.execute("PRAGMA foreign_keys = OFF")  # a migration that rebuilds a table would empty its dependants
            try:
                with connection.begin():
                    yield connection
            finally:
                sqlite.execute("PRAGMA foreign_keys = ON")

    def back_up(self, connection: Connection, revision: str) -> str:
        """No earlier copy is overwritten, and a copy gets its name only once it is whole."""
        names = (Path(f"{self._path}.{revision}{f'-{number}' if number > 1 else ''}.bak") for number in count(1))
        copy, partial = next(name for name in names if not name.exists()), Path(f"{self._path}.partial")
        partial.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(str(self._path))) as source:
                source.execute("VACUUM INTO ?", [str(partial)])
            partial.chmod(Path(str(self._path)).stat().st_mode)
            partial.replace(copy)
        finally:
            partial.unlink(missing_ok=True)
        return str(copy)

    @contextmanager
    def alone(self) -> Iterator[bool]:
        from filelock import FileLock, Timeout

        with ExitStack() as stack:
            free = True
            try:
                if self._path:
                    stack.enter_context(FileLock(f"{self._path}.lock", timeout=0))
            except Timeout:
                free = False
            yield free

    def without_secrets(self, message: str) -> str:
        return message


def _configure(sqlite: sqlite3.Connection, _: Any) -> None:
    sqlite.isolation_level = None  # the driver would leave reads and DDL outside transactions
    sqlite.execute("PRAGMA foreign_keys = ON")


def _begin(connection: Connection) -> None:
    # A writer takes its lock at once: SQLite does not wait for one that a reader asks for later.
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("write") else "BEGIN")


def _use_log(sqlite: sqlite3.Connection) -> None:
    """SQLite does not wait for this lock, which another process that is making the same study may hold."""
    deadline = time.monotonic() + WAIT_FOR_WRITER_S
    while True:
        try:
            sqlite.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
