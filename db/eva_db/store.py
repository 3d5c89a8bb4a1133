"""The queries, inside one transaction."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, bindparam, func, or_, select

from eva_db.packing import Row, answer_row, placed_of, provenance_row, sequence_key, target_of, target_row
from eva_db.schema import failures, juries, methods, predictions, problems, targets
from eva_jury.core.errors import PredictionError
from eva_jury.core.panel import Placed
from eva_jury.core.records import Jury, Method, Target

BATCH = 1_000  # rows looked up at once; well under the databases' limits on parameters

Pair = tuple[int, int]  # the keys of a target and of a method


@dataclass(frozen=True, slots=True)
class StoredMethod:
    key: int
    method: Method
    seated: bool


class Store:
    """Targets are passed about as {key: Target}, where the key is the row's own and gives the order of adding."""

    def __init__(self, connection: Connection) -> None:
        self._execute = connection.execute

    # Targets

    def targets_named(self, names: Collection[str]) -> dict[int, Target]:
        return self._targets(select(targets).where(targets.c.name.in_(names)))

    def targets_with_keys(self, keys: Collection[int], *, profiles: bool = False) -> dict[int, Target]:
        return self._targets((select(targets) if profiles else _WITHOUT_PROFILE).where(targets.c.id.in_(keys)))

    def targets_of_entries(self, entries: Collection[str]) -> dict[int, Target]:
        return self._targets(_WITHOUT_PROFILE.where(targets.c.entry.in_(entries)))

    def targets_with_sequences(self, sequences: Collection[str]) -> dict[int, Target]:
        """Targets whose full sequence, or whose resolved residues, may be one of these."""
        keys = [sequence_key(sequence) for sequence in sequences]
        return self._targets(
            _WITHOUT_PROFILE.where(or_(targets.c.sequence_key.in_(keys), targets.c.resolved_key.in_(keys)))
        )

    def target_batches(self, *, profiles: bool = False) -> Iterator[dict[int, Target]]:
        query, last = select(targets) if profiles else _WITHOUT_PROFILE, 0
        while batch := self._targets(query.where(targets.c.id > last).limit(BATCH)):
            yield batch
            last = max(batch)

    def target_keys(self, *, solved: bool = False, since: date | None = None, until: date | None = None) -> list[int]:
        """All targets, or the solved ones, or those released from `since` to `until`, both included."""
        query = select(targets.c.id).order_by(targets.c.id)
        query = query.where(targets.c.observed.is_not(None)) if solved else query
        query = query.where(targets.c.released >= since) if since else query
        query = query.where(targets.c.released <= until) if until else query
        return list(self._execute(query).scalars())

    def keys_lacking(self, method: Method) -> list[int]:
        """The targets that a method has not predicted."""
        answered = (
            select(1).select_from(predictions.join(methods)).where(predictions.c.target_id == targets.c.id, _is(method))
        )
        return list(self._execute(select(targets.c.id).where(~answered.exists()).order_by(targets.c.id)).scalars())

    def has_targets(self) -> bool:
        return self._execute(select(targets.c.id).limit(1)).first() is not None

    def add_targets(self, new: Sequence[Target]) -> None:
        now = _now()
        self._insert(targets, [target_row(target) | {"added_at": now} for target in new])

    def update_target(self, key: int, target: Target) -> None:
        self._execute(targets.update().where(targets.c.id == key).values(target_row(target)))

    def remove_target(self, name: str) -> bool:
        return self._execute(targets.delete().where(targets.c.name == name)).rowcount > 0

    # Methods

    def methods(self) -> list[StoredMethod]:
        rows = self._execute(select(methods).order_by(methods.c.id))
        return [StoredMethod(row.id, Method(row.name, row.version, row.cutoff), row.seated) for row in rows]

    def method_key(self, method: Method, *, seated: bool = True) -> int:
        """The key of a method, which is added if new. A cut-off date that is given is recorded."""
        if (row := self._execute(select(methods).where(_is(method))).first()) is None:
            values = {"name": method.name, "version": method.version, "cutoff": method.cutoff, "seated": seated}
            return int(self._execute(methods.insert().values(values).returning(methods.c.id)).scalar_one())
        if method.cutoff not in (None, row.cutoff):
            self._execute(methods.update().where(_is(method)).values(cutoff=method.cutoff))
        return int(row.id)

    def remove_method(self, key: int) -> None:
        self._execute(methods.delete().where(methods.c.id == key))

    # Predictions

    def predictions(self, of: Mapping[int, Target], by: Sequence[StoredMethod]) -> dict[Pair, Placed]:
        known = {each.key: each for each in by}
        return {
            (target, method): placed_of(row, of[target], known[method].method, known[method].seated)
            for (target, method), row in self._prediction_rows(of, known).items()
        }

    def same_as_stored(self, offers: Sequence[tuple[Pair, Placed, Target]]) -> list[bool | None]:
        """Whether each offer says what the stored prediction says; None where there is none."""
        stored = self._prediction_rows({pair[0] for pair, *_ in offers}, {pair[1] for pair, *_ in offers})
        return [
            answer_row(placed, target).items() <= stored[pair].items() if pair in stored else None
            for pair, placed, target in offers
        ]

    def add_predictions(self, offers: Sequence[tuple[Pair, Placed, Target]]) -> None:
        now = _now()
        rows = [
            {"target_id": pair[0], "method_id": pair[1], "added_at": now}
            | answer_row(placed, target)
            | provenance_row(placed[0])
            for pair, placed, target in offers
        ]
        self._insert(predictions, rows)

    def remove_predictions(self, pairs: Collection[Pair]) -> None:
        self._delete_pairs(predictions, pairs)

    def move_prediction(self, pair: Pair, placed: Placed, target: Target) -> None:
        """Place a prediction anew in a target whose sequence changed. Its provenance stays."""
        this = (predictions.c.target_id == pair[0]) & (predictions.c.method_id == pair[1])
        self._execute(predictions.update().where(this).values(answer_row(placed, target)))

    def prediction_counts(self) -> dict[int, int]:
        rows = self._execute(select(predictions.c.method_id, func.count()).group_by(predictions.c.method_id))
        return {row[0]: row[1] for row in rows}

    # What went wrong

    def failures(self) -> list[PredictionError]:
        """Those that no prediction has since made good."""
        columns = methods.c.name, targets.c.name, failures.c.problem, failures.c.detail
        mended = select(1).where(
            predictions.c.target_id == failures.c.target_id, predictions.c.method_id == failures.c.method_id
        )
        query = select(*columns).select_from(failures.join(methods).join(targets)).where(~mended.exists())
        return [PredictionError(*row) for row in self._execute(query.order_by(methods.c.id, targets.c.id))]

    def add_failures(self, errors: Mapping[Pair, PredictionError]) -> None:
        self._delete_pairs(failures, errors)
        rows = [
            {"target_id": target, "method_id": method, "problem": e.problem, "detail": e.detail, "added_at": _now()}
            for (target, method), e in errors.items()
        ]
        self._insert(failures, rows)

    def problems(self, origin: str | None = None) -> list[str]:
        query = select(problems.c.message).order_by(problems.c.id)
        return list(self._execute(query if origin is None else query.where(problems.c.origin == origin)).scalars())

    def remove_problems(self) -> None:
        self._execute(problems.delete())

    def set_problems(self, origin: str, messages: Sequence[str]) -> None:
        if self.problems(origin) != list(messages):
            self._execute(problems.delete().where(problems.c.origin == origin))
            self._insert(problems, [{"origin": origin, "message": message} for message in messages])

    # Juries

    def juries(self) -> list[Jury]:
        rows = self._execute(select(juries).order_by(juries.c.id))
        return [Jury(row.name, row.rule, tuple(row.members), row.model) for row in rows]

    def add_jury(self, jury: Jury) -> None:
        self._insert(juries, [{"name": jury.name, "rule": jury.rule, "members": jury.members, "model": jury.model}])

    def remove_jury(self, name: str) -> bool:
        return self._execute(juries.delete().where(juries.c.name == name)).rowcount > 0

    def _targets(self, query: Select[*tuple[Any, ...]]) -> dict[int, Target]:
        return {row["id"]: target_of(row) for row in self._rows(query.order_by(targets.c.id))}

    def _prediction_rows(self, target_keys: Collection[int], method_keys: Collection[int]) -> dict[Pair, Row]:
        these = predictions.c.target_id.in_(target_keys) & predictions.c.method_id.in_(method_keys)
        return {(row["target_id"], row["method_id"]): row for row in self._rows(select(predictions).where(these))}

    def _rows(self, query: Select[*tuple[Any, ...]]) -> list[Row]:
        result = self._execute(query)
        names = [str(name) for name in result.keys()]  # noqa: SIM118 (a Result iterates over rows)
        return [dict(zip(names, row, strict=True)) for row in result.all()]  # far quicker to index than mappings

    def _insert(self, table: Table, rows: Sequence[Row]) -> None:
        if rows:
            self._execute(table.insert(), rows)

    def _delete_pairs(self, table: Table, pairs: Collection[Pair]) -> None:
        if pairs:
            this = (table.c.target_id == bindparam("target")) & (table.c.method_id == bindparam("method"))
            self._execute(
                table.delete().where(this), [{"target": target, "method": method} for target, method in pairs]
            )


_WITHOUT_PROFILE = select(*(column for column in targets.c if column.name != "profile"))


def _is(method: Method) -> ColumnElement[bool]:
    return (methods.c.name == method.name) & (methods.c.version == method.version)


def _now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
