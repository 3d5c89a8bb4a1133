"""What all queries share."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self, TypeVar

from sqlalchemy import Connection, Select, Table, bindparam

from eva_db.packing import Row

BATCH = 1_000  # rows looked up at once; well under the databases' limits on parameters

Pair = tuple[int, int]  # the keys of a target and of a method
Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Tries:
    """How often something has failed, and when it last did."""

    count: int
    last: datetime


class Queries:
    """`now` stamps all that the transaction writes."""

    def __init__(self, connection: Connection, now: datetime) -> None:
        self._connection, self._execute, self.now = connection, connection.execute, now

    def at(self, time: datetime) -> Self:
        """The same transaction, for records that reached the study earlier and have waited since."""
        return type(self)(self._connection, time)

    def _rows(self, query: Select[*tuple[Any, ...]]) -> list[Row]:
        result = self._execute(query)
        names = [str(name) for name in result.keys()]  # noqa: SIM118 (a Result iterates over rows)
        return [dict(zip(names, row, strict=True)) for row in result.all()]  # far quicker to index than mappings

    def _insert(self, table: Table, rows: Sequence[Row]) -> None:
        if rows:
            self._execute(table.insert(), rows)

    def _delete(self, table: Table, keys: Collection[Sequence[Any]], columns: Sequence[str] = ()) -> None:
        """Each of `keys` holds a row's values of `columns`, or else of the primary key."""
        if keys:
            names = columns or [column.name for column in table.primary_key]
            this = (table.c[name] == bindparam(name) for name in names)
            self._execute(table.delete().where(*this), [dict(zip(names, key, strict=True)) for key in keys])

    def _put(self, table: Table, rows: Sequence[Row]) -> None:
        """Insert, in place of any rows with the same primary keys."""
        latest = {tuple(row[column.name] for column in table.primary_key): row for row in rows}
        self._delete(table, latest)
        self._insert(table, [*latest.values()])


def chunks(values: Collection[Value]) -> Iterator[list[Value]]:
    """As many at a time as one query may name."""
    listed = list(values)
    return (listed[start : start + BATCH] for start in range(0, len(listed), BATCH))
