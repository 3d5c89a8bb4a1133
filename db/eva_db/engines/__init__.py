"""What differs between SQLite and PostgreSQL."""

import re
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from sqlalchemy import Connection, Engine

from eva_db.engines.sqlite import Sqlite
from eva_jury.core.errors import StoreError

_SCHEME = re.compile(r"\s*([a-z][\w+]+)(?::/|//(?=.*@))", re.IGNORECASE)  # a mistyped URL must not become a file's name


class Backend(Protocol):
    """`name` holds no password. A transaction of the engine's writes if its option `write` is set."""

    name: str
    engine: Engine

    def preparing(self) -> AbstractContextManager[Connection]:
        """A transaction in which tables may be made or migrated."""

    def back_up(self, connection: Connection, revision: str) -> str:
        """Copy the study as it stands, and say where to."""

    def alone(self) -> AbstractContextManager[bool]:
        """Whether the study's one lock was free. It is let go at the end, or when the process dies."""

    def without_secrets(self, message: str) -> str: ...


def backend_for(location: str | Path | None) -> Backend:
    text = "" if location is None else str(location)
    if text.startswith("sqlite:///"):
        return Sqlite(text.removeprefix("sqlite:///"))
    scheme = _SCHEME.match(text)
    if scheme and scheme[1].lower().startswith("postgres"):
        from eva_db.engines.postgres import Postgres

        return Postgres(text.strip())
    if scheme or re.search(r"password\s*=", text, re.IGNORECASE):
        raise StoreError("a study is a file, or a URL such as postgresql://user:password@host/database")
    return Sqlite(location)
