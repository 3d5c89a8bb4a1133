"""What a study knows beyond its records, such as when each came, by names instead of keys."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from typing import Any

from sqlalchemy import Column, Date, DateTime, Table, bindparam, select

from eva_db.packing import Row
from eva_db.queries.base import BATCH, Queries
from eva_db.schema import failures, methods, predictions, problems, rejections, targets

# The first two tables' rows are made by the records, and only updated from here.
_KEPT = {
    "target": (targets, ("name", "added_at", "revealed_at", "withdrawn", "searched")),
    "prediction": (predictions, ("added_at",)),
    "failure": (failures, ("problem", "detail", "tries", "tried_at")),
    "rejection": (rejections, ("name", "entry", "day", "reason", "detail")),
    "problem": (problems, ("origin", "message")),
}
_OWNERS = targets.c.name.label("target"), methods.c.name.label("method"), methods.c.version


class HistoryQueries(Queries):
    def all_target_keys(self) -> list[int]:
        """Withdrawn ones too."""
        return list(self._execute(select(targets.c.id).order_by(targets.c.id)).scalars())

    def history(self) -> Iterator[Row]:
        """Plain values, with the `kind` of each row; times are in ISO format."""
        for kind, (table, names) in _KEPT.items():
            query = select(*(table.c[name] for name in names)).order_by(*table.primary_key)
            if _is_owned(table):
                query = query.add_columns(*_OWNERS).select_from(table.join(targets).join(methods))
            for row in self._execute(query.execution_options(yield_per=BATCH)).mappings():
                yield {"kind": kind} | {str(k): v.isoformat() if isinstance(v, date) else v for k, v in row.items()}

    def restore_history(self, kind: str, rows: Sequence[Row]) -> None:
        """Into a study that has been given the same records, and nothing else."""
        table, names = _KEPT[kind]
        values = [{name: _parsed(table.c[name], row[name]) for name in names} for row in rows]
        keys: dict[str, Any] = {}
        if _is_owned(table):
            values = [
                each | {f"its_{o.name}": row[o.name] for o in _OWNERS} for each, row in zip(values, rows, strict=True)
            ]
            method = (methods.c.name == bindparam("its_method")) & (methods.c.version == bindparam("its_version"))
            keys["target_id"] = select(targets.c.id).where(targets.c.name == bindparam("its_target")).scalar_subquery()
            keys["method_id"] = select(methods.c.id).where(method).scalar_subquery()
        if table is targets:
            values = [each | {"its_name": each["name"]} for each in values]
            self._execute(targets.update().where(targets.c.name == bindparam("its_name")), values)
        elif table is predictions:
            self._execute(predictions.update().where(*(table.c[name] == key for name, key in keys.items())), values)
        else:
            self._execute(table.insert().values(keys) if keys else table.insert(), values)


def _is_owned(table: Table) -> bool:
    return "method_id" in table.c


def _parsed(column: Column[Any], value: Any) -> Any:
    if value is not None and isinstance(column.type, Date | DateTime):
        return (date if isinstance(column.type, Date) else datetime).fromisoformat(value)
    return value
