"""A study on a PostgreSQL server, in the first schema of the search path. As in a file, one writer writes at a time."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import count

from sqlalchemy import Connection, create_engine, event, inspect, make_url
from sqlalchemy.exc import ArgumentError

from eva_jury.core.errors import StoreError

# With an @ or a / out of place, part of a password would be taken for the host, and shown in the error.
_PLAIN_URL = re.compile(r"[\w+]+://([^@/?]*@)?[^@/?]*(/[^@?]*)?(\?[^@]*)?")
_SECRET_OPTIONS = ("password", "sslpassword")
_WRITER, _UPDATER = 0x45564131, 0x45564132  # advisory locks, of which each schema has its own
_BACKUP = "backup_"


class Postgres:
    def __init__(self, location: str) -> None:
        try:
            if not _PLAIN_URL.fullmatch(location):
                raise ValueError
            url = make_url(location).set(drivername="postgresql+psycopg")
            options = {} if "connect_timeout" in url.query else {"connect_timeout": 30}
            # A predictor may run for hours between two transactions, and a connection may not last as long.
            self.engine = create_engine(url, connect_args=options, pool_pre_ping=True)
        except (ArgumentError, ValueError):
            raise StoreError(
                "the study's URL must read postgresql://user:password@host:port/database; "
                "in a password, write @ as %40, / as %2F and ? as %3F"
            ) from None
        except ImportError:
            raise StoreError(
                'PostgreSQL needs psycopg; in a clone of eva-jury, run pip install ".[postgres]"'
            ) from None
        user, port = f"{url.username}@" if url.username else "", f":{url.port}" if url.port else ""
        self.name = f"postgresql://{user}{url.host or ''}{port}/{url.database or ''}"
        given = (value for option in _SECRET_OPTIONS for value in url.normalized_query.get(option, ()))
        self._secrets = [secret for secret in (url.password, *given) if secret]
        event.listen(self.engine, "begin", _begin)

    def preparing(self) -> AbstractContextManager[Connection]:
        return self.engine.execution_options(write=True).begin()

    def back_up(self, connection: Connection, revision: str) -> str:
        """Tables beside the study's own, which needs no further privilege and no client program."""
        tables, quote = inspect(connection).get_table_names(), connection.dialect.identifier_preparer.quote
        prefixes = (f"{_BACKUP}{revision}_{number}_" for number in count(1))
        prefix = next(each for each in prefixes if not any(table.startswith(each) for table in tables))
        for table in tables:
            if not table.startswith(_BACKUP):
                connection.exec_driver_sql(f"CREATE TABLE {quote(prefix + table)} AS TABLE {quote(table)}")
        return f"the tables {prefix}*"

    @contextmanager
    def alone(self) -> Iterator[bool]:
        with self.engine.connect() as connection:
            connection.detach()  # the lock goes with the session, so the pool must not keep that open
            lock = f"SELECT pg_try_advisory_lock({_UPDATER}, hashtext(current_schema()))"
            free = bool(connection.exec_driver_sql(lock).scalar())
            connection.commit()
            yield free

    def without_secrets(self, message: str) -> str:
        for secret in self._secrets:
            message = message.replace(secret, "***")
        return message


def _begin(connection: Connection) -> None:
    if connection.get_execution_options().get("write"):
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITER}, hashtext(current_schema()))")
    else:
        connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
