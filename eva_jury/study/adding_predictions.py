"""Predictions into the store, each placed in the targets that it is of."""

import logging
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import compress
from typing import IO

from eva_db.store import BATCH, Pair, Store
from eva_jury.core.errors import InputError
from eva_jury.core.panel import Placed
from eva_jury.core.records import Method, Prediction, Target
from eva_jury.study import matching
from eva_jury.study.adding_targets import REPLACE_HINT, refusal
from eva_jury.study.lineup import check_name
from eva_jury.study.matching import Match, Query
from eva_jury.study.outcome import Outcome
from eva_jury.study.sources import batched

Matcher = Callable[[Store, Sequence[Query]], list[list[Match]]]


@dataclass(slots=True)
class PredictionImport:
    """Takes batches, then `finish`. Those whose id finds no target wait in `spool`, so that an id always wins.

    `revise` overwrites only where the target is unsolved. A blind prediction of a solved target is never overwritten.
    """

    store: Store
    outcome: Outcome
    spool: IO[bytes]
    overwrite: bool = False
    version: str | None = None
    cutoff: date | None = None
    revise: bool = False
    _keys: dict[tuple[str, str], int] = field(default_factory=dict)
    _served: dict[int, set[int]] = field(default_factory=lambda: defaultdict(set))  # targets, by method
    _inexact: list[str] = field(default_factory=list)

    def add(self, predictions: Sequence[Prediction]) -> None:
        for waiting in self.take(predictions, matching.by_id):
            pickle.dump(waiting, self.spool)

    def finish(self) -> None:
        strangers = []
        for batch in batched(self._waiting(), BATCH):
            strangers += self.take(self.take(batch, matching.by_id), matching.by_sequence)
        for prediction in self.take(strangers, matching.by_alignment):
            self.outcome.problems.append(refusal(prediction, matching.why_unmatched(self.store, Query.of(prediction))))
        if self._inexact:
            examples = ", ".join(self._inexact[:3]) + (", ..." if len(self._inexact) > 3 else "")
            logging.getLogger("eva_jury").info(
                "Aligned %d predictions whose sequence differs a little from the target's: %s",
                len(self._inexact),
                examples,
            )

    def _waiting(self) -> Iterator[Prediction]:
        end = self.spool.tell()
        self.spool.seek(0)
        while self.spool.tell() < end:
            yield pickle.load(self.spool)  # our own unnamed temporary file

    def take(self, predictions: Sequence[Prediction], matcher: Matcher) -> list[Prediction]:
        """Store those that match, and return the rest."""
        found = matcher(self.store, [Query.of(each) for each in predictions]) if predictions else []
        matched = [(each, matches) for each, matches in zip(predictions, found, strict=True) if matches]
        # The closest comes first, and a round holds each target and method once, so that rivals meet in the store.
        matched.sort(key=lambda each: each[1][0].fit.substitutions)
        while matched:
            matched = self._store_round(matched)
        return [each for each, matches in zip(predictions, found, strict=True) if not matches]

    def _store_round(self, matched: list[tuple[Prediction, list[Match]]]) -> list[tuple[Prediction, list[Match]]]:
        offers: dict[Pair, tuple[Pair, Placed, Target]] = {}
        now, later = [], []
        for prediction, matches in matched:
            method = self._method_key(prediction)
            pairs = [(match.key, method) for match in matches]
            if any(pair in offers for pair in pairs):
                later.append((prediction, matches))
                continue
            now.append((prediction, matches, pairs))
            for pair, match in zip(pairs, matches, strict=True):
                offers[pair] = pair, _placed(prediction, match), match.target
        same = dict(zip(offers, self.store.same_as_stored([*offers.values()]), strict=True))
        differing = {pair: offers[pair][2] for pair in offers if same[pair] is False}
        blind = self.store.blind_pairs({key for key, _ in differing})
        replaceable = {
            pair
            for pair, target in differing.items()
            if pair not in blind and (self.overwrite or (self.revise and target.observed is None))
        }
        written: list[Pair] = []
        for prediction, matches, pairs in now:
            free = [same[p] is None or (p in replaceable and p[0] not in self._served[p[1]]) for p in pairs]
            written += compress(pairs, free)
            self._inexact += [
                f"{prediction.target} to {m.target.id}" for m in compress(matches, free) if m.fit.substitutions
            ]
            if not any(free) and not any(same[pair] for pair in pairs):
                twice = pairs[0][0] in self._served[pairs[0][1]]
                advice = (
                    "is this another method, or another version?"
                    if twice
                    else f"{REPLACE_HINT}, another version keeps both"
                )
                advice = "it was made blind, and is never replaced" if pairs[0] in blind else advice
                problem = f"{matches[0].target.id} already has a different prediction by this method; {advice}"
                self.outcome.problems.append(refusal(prediction, problem))
            for pair in pairs:
                self._served[pair[1]].add(pair[0])
        replaced = [pair for pair in written if same[pair] is False]
        self.store.remove_predictions(replaced)
        self.store.add_predictions([offers[pair] for pair in written])
        self.outcome.added += len(written) - len(replaced)
        self.outcome.updated += len(replaced)
        self.outcome.unchanged += sum(map(bool, same.values()))
        return later

    def _method_key(self, prediction: Prediction) -> int:
        identity = prediction.method, prediction.version if self.version is None else self.version
        if identity not in self._keys:
            check_name(prediction.method)
            if any(jury.name == prediction.method for jury in self.store.juries()):
                raise InputError(f"{prediction.method} is a jury's name; give the method another, as NAME=PATH")
            self._keys[identity] = self.store.method_key(Method(*identity, self.cutoff), seated=prediction.seated)
        return self._keys[identity]


def _placed(prediction: Prediction, match: Match) -> Placed:
    target, placement = match.target, match.fit.placement
    if prediction.sequence is None:
        prediction = replace(prediction, sequence=target.sequence if placement is None else target.resolved_sequence())
    return prediction, placement
