"""A field: some methods of a study on its targets, served in batches so that memory stays flat."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from datetime import date
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eva_db.database import Database
from eva_db.store import BATCH, StoredMethod
from eva_jury.core.errors import InputError, StoreError
from eva_jury.core.memory import no_collections
from eva_jury.core.panel import Panel, observed_track, offsets_of, predicted_track
from eva_jury.core.records import Target
from eva_jury.core.states import reduction_table
from eva_jury.study.sources import batched

_KEPT_IN_MEMORY = 5_000  # a field of up to so many targets is read from the store once, however often it is walked


@dataclass(frozen=True, slots=True, eq=False)
class Batch:
    targets: Sequence[Target]
    panel: Panel
    trained_on: Mapping[str, NDArray[np.bool_]]  # by method, a flag per protein


def labelled(methods: Sequence[StoredMethod]) -> dict[str, StoredMethod]:
    """Methods by the label that users see: the name, or `name@version` where several versions stand together."""
    versions = Counter(each.method.name for each in methods)
    return {each.method.names[bool(each.method.version) and versions[each.method.name] > 1]: each for each in methods}


def find_methods(methods: Sequence[StoredMethod], name: str) -> list[StoredMethod]:
    """Those that a label means; else all versions of a name; else that `name@version`."""
    labels = labelled(methods)
    found = [labels[name]] if name in labels else []
    found = found or [each for each in methods if name in each.method.names]
    if not found:
        raise InputError(f"no method is named {name!r}; the study has {', '.join(labels) or 'none'}")
    return found


class Field:
    """`methods` holds the chosen methods by label, in order. With `solved`, only solved targets take part.

    `witnesses` are those of the methods that a learned jury consults, but that are members of no jury.
    """

    def __init__(
        self,
        database: Database,
        names: Sequence[str] = (),
        *,
        witnesses: Sequence[str] = (),
        reduction: str = "standard",
        solved: bool = True,
        since: date | None = None,
        until: date | None = None,
    ) -> None:
        reduction_table(reduction)
        self.database, self.reduction = database, reduction
        self.solved, self.since, self.until = solved, since, until
        with database.reading() as store:
            stored, counts = store.methods(), store.prediction_counts()
            self._keys = store.target_keys(solved=solved, since=since, until=until)
        self.size = len(self._keys)
        chosen = [each for name in ([*names, *witnesses] if names else ()) for each in find_methods(stored, name)]
        # A predictor that has only ever failed would leave no protein in common.
        self.methods = labelled([*dict.fromkeys(chosen)] or [each for each in stored if each.key in counts])
        self.witnesses = [*dict.fromkeys(map(self.label, witnesses))]
        self._kept: list[Batch] | None = None

    @property
    def members(self) -> list[str]:
        """The default jury: one version of each method, the last added, and no row that is itself a consensus."""
        newest = {each.method.name: label for label, each in sorted(self.methods.items(), key=lambda item: item[1].key)}
        for witness in self.witnesses:
            newest.pop(self.methods[witness].method.name, None)
        return [label for label, each in self.methods.items() if each.seated and label in newest.values()]

    def label(self, name: str) -> str:
        """The label of the one method that a name means: the last added, if it has several versions."""
        newest = max(find_methods([*self.methods.values()], name), key=lambda each: each.key)
        return next(label for label, each in self.methods.items() if each is newest)

    def only(self, positions: Sequence[int]) -> Self:
        """The same field on some of its targets, given by their positions in rising order."""
        if len(positions) == self.size:
            return self
        part = copy(self)
        part._keys, part.size, part._kept = [self._keys[at] for at in positions], len(positions), None
        return part

    def part(self, keys: Sequence[int], labels: Sequence[str]) -> Self:
        """Some of its methods, under the same labels, on some of its targets, given by their keys in rising order."""
        part = copy(self)
        part._keys, part.size, part._kept = list(keys), len(keys), None
        part.methods = {label: each for label, each in self.methods.items() if label in labels}
        return part

    @property
    def keys(self) -> Sequence[int]:
        return self._keys

    def batches(self) -> Iterator[Batch]:
        if self.size > _KEPT_IN_MEMORY:
            return self._read()
        if self._kept is None:
            self._kept = list(self._read())
        return iter(self._kept)

    def targets(self) -> Iterator[Target]:
        return (target for keyed in self._target_batches() for target in keyed.values())

    def _read(self) -> Iterator[Batch]:
        return map(self._batch, self._target_batches())

    def _target_batches(self) -> Iterator[dict[int, Target]]:
        for keys in batched(self._keys, BATCH):
            with self.database.reading() as store:
                keyed = store.targets_with_keys(keys)
            if len(keyed) < len(keys):
                raise StoreError("targets were removed from the study while it was being read; try again")
            yield keyed

    @no_collections()
    def _batch(self, keyed: Mapping[int, Target]) -> Batch:
        targets = [*keyed.values()]
        offsets = offsets_of([len(target.sequence) for target in targets])
        with self.database.reading() as store:
            stored = store.predictions(keyed, [*self.methods.values()])
        tracks, trained_on = {}, {}
        for label, method in self.methods.items():
            answers = [stored.get((key, method.key)) for key in keyed]
            tracks[label] = predicted_track(
                [each and (each[0].reduced(self.reduction), each[1]) for each in answers], offsets
            )
            trained_on[label] = np.array([each is not None and each[0].trained_on for each in answers])
        observed = observed_track(targets, offsets, self.reduction) if self.solved else None
        panel = Panel([each.id for each in targets], [each.sequence for each in targets], offsets, tracks, observed)
        return Batch(targets, panel, trained_on)
