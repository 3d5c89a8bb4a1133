"""What the weekly cycle has read, what waits to be judged or matched, and what it turned away."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple

from sqlalchemy import func, or_, select

from eva_db import schema
from eva_db.packing import chain_row, prediction_of, provenance_row, residues_row, sequence_key, target_of
from eva_db.queries.base import Queries, Tries, chunks
from eva_db.queries.targets import LIVE
from eva_db.schema import arrivals, facts, items, problems, rejections, targets, waiting
from eva_jury.core.ids import entry_and_chain
from eva_jury.core.records import Method, Prediction, Target

_WAITING_KEY = ("entry", "name", "method", "version", "source_name")


@dataclass(frozen=True, slots=True)
class Item:
    """A file, an entry or a week. `tries` is None once it has been read."""

    stamp: str = ""
    digest: str = ""
    records: bytes = b""
    tries: Tries | None = None


class Arrival(NamedTuple):
    key: int
    chain: Target
    arrived_at: datetime

    @property
    def day(self) -> date | None:
        return _day(self.chain, self.arrived_at)


class Rejection(NamedTuple):
    """`day` is None for a sequence that was only announced. `reason` is one word, which `detail` explains."""

    id: str
    day: date | None
    reason: str
    detail: str


class IntakeQueries(Queries):
    def items(self, prefix: str) -> dict[str, Item]:
        """Those whose names start so, by the rest of their names."""
        rows = self._execute(select(items).where(items.c.name.startswith(prefix, autoescape=True)))
        return {
            name[len(prefix) :]: Item(stamp, digest, records, Tries(tries, last) if tries else None)
            for name, stamp, digest, records, tries, last in rows
        }

    def set_items(self, prefix: str, changed: Mapping[str, Item]) -> None:
        rows = [
            {"name": prefix + name, "stamp": item.stamp, "digest": item.digest, "records": item.records}
            | {"tries": item.tries.count if item.tries else 0, "tried_at": item.tries.last if item.tries else self.now}
            for name, item in changed.items()
        ]
        self._put(items, rows)

    def add_arrivals(self, chains: Sequence[Target]) -> None:
        rows = [chain_row(chain) | {"day": _day(chain, self.now), "added_at": self.now} for chain in chains]
        self._insert(arrivals, rows)

    def first_arrival_day(self) -> date | None:
        day: date | None = self._execute(select(func.min(arrivals.c.day))).scalar()
        return day

    def arrivals(self, until: date | None) -> list[Arrival]:
        """The solved chains up to that day; with none, the bare sequences."""
        query = select(arrivals).where(arrivals.c.day <= until if until else arrivals.c.day.is_(None))
        return [Arrival(row["id"], target_of(row), row["added_at"]) for row in self._rows(query.order_by("id"))]

    def remove_arrivals(self, keys: Collection[int]) -> None:
        self._delete(arrivals, [(key,) for key in keys])

    def rejections(self, entries: Collection[str] | None = None) -> list[Rejection]:
        """All, or those of some entries; by day, with the announced last."""
        query = select(*(rejections.c[name] for name in ("name", *Rejection._fields[1:])))
        queries = [query] if entries is None else [query.where(rejections.c.entry.in_(c)) for c in chunks(entries)]
        found = (Rejection(*row) for each in queries for row in self._execute(each))
        return sorted(found, key=lambda each: (each.day or date.max, each.id))

    def add_rejections(self, new: Sequence[Rejection]) -> None:
        rows = [
            {"name": each.id, "entry": entry_and_chain(each.id)[0], "day": each.day}
            | {"reason": each.reason, "detail": each.detail}
            for each in new
        ]
        self._put(rejections, rows)

    def remove_rejections(self, names: Collection[str]) -> None:
        self._delete(rejections, [(name,) for name in names])

    def add_waiting(self, early: Sequence[Prediction]) -> None:
        """Each takes the place of any that its method gave for the same id, in the same file."""
        rows = [
            {"name": each.target, "entry": entry_and_chain(each.target)[0], "sequence": each.sequence}
            | {"sequence_key": each.sequence and sequence_key(each.sequence), "added_at": self.now}
            | {"method": each.method, "version": each.version, "seated": each.seated}
            | residues_row(each)
            | provenance_row(each)
            for each in early
        ]
        self._delete(waiting, [[row[name] for name in _WAITING_KEY] for row in rows], _WAITING_KEY)
        self._insert(waiting, rows)

    def take_waiting(self, chains: Collection[Target]) -> dict[datetime, list[Prediction]]:
        """Remove the predictions that may be of these chains, and return them by their time, oldest first."""
        taken: dict[int, dict[str, Any]] = {}
        for chunk in chunks(chains):
            entries = {entry_and_chain(chain.id)[0] for chain in chunk}
            keys = {sequence_key(each) for chain in chunk for each in (chain.sequence, chain.resolved_sequence())}
            alike = or_(waiting.c.entry.in_(entries), waiting.c.sequence_key.in_(keys))
            taken |= {row["id"]: row for row in self._rows(select(waiting).where(alike))}
        self._delete(waiting, [(key,) for key in taken])
        by_time: dict[datetime, list[Prediction]] = {}
        for row in sorted(taken.values(), key=lambda row: (row["added_at"], row["id"])):
            method = Method(row["method"], row["version"])
            prediction = prediction_of(row, row["name"], row["sequence"], method, row["seated"])
            by_time.setdefault(row["added_at"], []).append(prediction)
        return by_time

    def problems(self, origin: str | None = None) -> list[str]:
        query = select(problems.c.message).order_by(problems.c.id)
        return list(self._execute(query if origin is None else query.where(problems.c.origin == origin)).scalars())

    def remove_problems(self) -> None:
        self._execute(problems.delete())

    def set_problems(self, origin: str, messages: Sequence[str]) -> None:
        if self.problems(origin) != list(messages):
            self._execute(problems.delete().where(problems.c.origin == origin))
            self._insert(problems, [{"origin": origin, "message": message} for message in messages])

    def fact(self, name: str) -> Any:
        return self._execute(select(facts.c.value).where(facts.c.name == name)).scalar()

    def set_fact(self, name: str, value: Any) -> None:
        if self.fact(name) != value:
            self._put(facts, [{"name": name, "value": value}])

    def fingerprint(self) -> str:
        """Text that changes whenever something does that the site shows."""
        summaries = [
            select(func.count(), func.max(targets.c.added_at), func.count(targets.c.revealed_at)).where(LIVE),
            select(func.count(), func.max(schema.predictions.c.added_at)),
            select(func.count(), func.max(schema.failures.c.tried_at)),
            select(rejections.c.reason, func.count()).group_by(rejections.c.reason).order_by(rejections.c.reason),
            select(func.count()).select_from(problems),
            select(schema.methods).order_by("id"),
            select(schema.juries).order_by("id"),
        ]
        return repr([tuple(row) for query in summaries for row in self._execute(query)])


def _day(chain: Target, arrived_at: datetime) -> date | None:
    return None if chain.observed is None else chain.released or arrived_at.date()
