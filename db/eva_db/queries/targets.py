"""Targets are passed about as {key: Target}, where the key is the row's own and gives the order of adding."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date, datetime, time
from typing import Any

from sqlalchemy import ColumnElement, Select, or_, select

from eva_db.packing import sequence_key, target_of, target_row
from eva_db.queries.base import BATCH, Queries, chunks
from eva_db.schema import targets
from eva_jury.core.ids import entry_and_chain
from eva_jury.core.records import Target

LIVE = ~targets.c.withdrawn
SOLVED = targets.c.revealed_at.is_not(None)

_WITHOUT_PROFILE = select(*(column for column in targets.c if column.name != "profile"))


class TargetQueries(Queries):
    """Withdrawn targets are found when asked for by name, key, entry or sequence, but are in no list."""

    def targets_named(self, names: Collection[str]) -> dict[int, Target]:
        return self._targets_in(select(targets), targets.c.name, names)

    def targets_with_keys(self, keys: Collection[int], *, profiles: bool = False) -> dict[int, Target]:
        return self._targets_in(select(targets) if profiles else _WITHOUT_PROFILE, targets.c.id, keys)

    def targets_of_entries(self, entries: Collection[str]) -> dict[int, Target]:
        return self._targets_in(_WITHOUT_PROFILE, targets.c.entry, entries)

    def targets_with_sequences(self, sequences: Collection[str]) -> dict[int, Target]:
        """Targets whose full sequence, or whose resolved residues, may be one of these."""
        found: dict[int, Target] = {}
        for keys in chunks([sequence_key(sequence) for sequence in sequences]):
            alike = or_(targets.c.sequence_key.in_(keys), targets.c.resolved_key.in_(keys))
            found |= self._targets(_WITHOUT_PROFILE.where(alike))
        return dict(sorted(found.items()))

    def target_batches(self, *, profiles: bool = False) -> Iterator[dict[int, Target]]:
        query, last = select(targets) if profiles else _WITHOUT_PROFILE, 0
        while batch := self._targets(query.where(LIVE, targets.c.id > last).limit(BATCH)):
            yield batch
            last = max(batch)

    def target_keys(self, *, solved: bool = False, since: date | None = None, until: date | None = None) -> list[int]:
        """All targets, or the solved ones, or those released from `since` to `until`, both included."""
        query = select(targets.c.id).where(LIVE).order_by(targets.c.id)
        query = query.where(SOLVED) if solved else query
        query = query.where(targets.c.released >= since) if since else query
        query = query.where(targets.c.released <= until) if until else query
        return list(self._execute(query).scalars())

    def target_days(self, keys: Collection[int]) -> dict[int, date]:
        """For each that is not withdrawn, the day of its release; failing that, of its solving; or of its adding."""
        query = select(targets.c.id, targets.c.released, targets.c.revealed_at, targets.c.added_at).where(LIVE)
        rows = sorted(row for chunk in chunks(keys) for row in self._execute(query.where(targets.c.id.in_(chunk))))
        return {key: released or (revealed or added).date() for key, released, revealed, added in rows}

    def unsolved_sequences(self) -> dict[str, str]:
        return self._sequences(LIVE & ~SOLVED)

    def solved_sequences(self) -> dict[str, str]:
        """Withdrawn ones too: their structures were public."""
        return self._sequences(SOLVED)

    def keys_unsearched(self) -> list[int]:
        """The targets that have no profile, and for which none has been sought."""
        query = select(targets.c.id).where(LIVE, ~targets.c.searched, targets.c.profile.is_(None))
        return list(self._execute(query.order_by(targets.c.id)).scalars())

    def has_targets(self) -> bool:
        return self._execute(select(targets.c.id).limit(1)).first() is not None

    def add_targets(self, new: Sequence[Target]) -> None:
        fresh = {"added_at": self.now, "withdrawn": False, "searched": False}
        self._insert(targets, [target_row(each) | fresh | {"revealed_at": self._revealed(each)} for each in new])

    def update_target(self, key: int, target: Target) -> None:
        """What has been revealed stays so, whatever the new record says."""
        old = self._execute(select(targets.c.revealed_at, targets.c.sequence).where(targets.c.id == key)).one()
        times = [each for each in (old.revealed_at, self._revealed(target)) if each]
        changes = {"revealed_at": min(times) if times and target.observed is not None else None, "added_at": self.now}
        self._update([key], **target_row(target), **changes)
        if target.sequence != old.sequence:
            self._update([key], searched=False)

    def rename_target(self, key: int, name: str) -> None:
        self._update([key], name=name, entry=entry_and_chain(name)[0], added_at=self.now)

    def mark_searched(self, keys: Collection[int]) -> None:
        self._update(keys, searched=True)

    def set_withdrawn(self, keys: Collection[int], withdrawn: bool) -> None:
        self._update(keys, withdrawn=withdrawn)

    def remove_target(self, name: str) -> bool:
        return self._execute(targets.delete().where(targets.c.name == name)).rowcount > 0

    def _revealed(self, target: Target) -> datetime | None:
        """The wwPDB releases at midnight, UTC."""
        if target.observed is None:
            return None
        return min(self.now, datetime.combine(target.released or date.max, time.min))

    def _update(self, keys: Collection[int], **values: Any) -> None:
        for chunk in chunks(keys):
            self._execute(targets.update().where(targets.c.id.in_(chunk)).values(values))

    def _sequences(self, condition: ColumnElement[bool]) -> dict[str, str]:
        rows = self._execute(select(targets.c.name, targets.c.sequence).where(condition).order_by(targets.c.id))
        return {row.name: row.sequence for row in rows}

    def _targets_in(
        self, query: Select[*tuple[Any, ...]], column: ColumnElement[Any], values: Collection[Any]
    ) -> dict[int, Target]:
        found = (each for chunk in chunks(values) for each in self._targets(query.where(column.in_(chunk))).items())
        return dict(sorted(found, key=lambda each: each[0]))

    def _targets(self, query: Select[*tuple[Any, ...]]) -> dict[int, Target]:
        return {row["id"]: target_of(row) for row in self._rows(query.order_by(targets.c.id))}
