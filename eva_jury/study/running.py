"""Running a predictor on the targets that lack its prediction."""

import logging
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from eva_db.database import Database
from eva_jury.core.errors import PredictionError
from eva_jury.core.progress import Progress
from eva_jury.core.records import Method, Prediction, Target
from eva_jury.core.wording import counted
from eva_jury.study.matching import Query, place
from eva_jury.study.outcome import Outcome
from eva_jury.study.sources import batched
from eva_predictors.plugins import Deferred, Predictor

if TYPE_CHECKING:
    from eva_jury.study.executors import Executor

_ASKED_TOGETHER = 500
_SAVED_TOGETHER, _SAVED_EVERY_S = 50, 10  # an interrupted run loses no more than these

Answers = dict[int, Prediction | PredictionError]


def run_predictor(
    database: Database,
    predictor: Predictor,
    outcome: Outcome,
    progress: Progress,
    executor: "Executor",
    keys: Sequence[int] | None = None,
) -> set[str]:
    """On these targets, or else all that it lacks. Returns the names that it answered under.

    No lock is held while it computes.
    """
    own, methods = predictor.methods[0], {method.name: method for method in predictor.methods}
    if keys is None:
        with database.reading() as store:
            keys = store.keys_lacking(own)
    answered: set[str] = set()
    done, deferred = 0, 0
    for asked in batched(keys, _ASKED_TOGETHER):
        with database.reading() as store:
            stored = store.targets_with_keys(asked, profiles=True)
        progress(f"Running {own.name}", done, len(keys))
        # A predictor is shown no structure.
        targets = {key: Target(t.id, t.sequence, profile=t.profile) for key in asked if (t := stored.get(key))}
        answers = executor.predict(predictor, [*targets.values()])
        for batch in _in_time(zip(targets, answers, strict=True)):
            final = {key: answer for key, answer in batch.items() if not isinstance(answer, Deferred)}
            answered |= {answer.method for answer in final.values() if isinstance(answer, Prediction)}
            deferred += len(batch) - len(final)
            _save(database, final, targets, methods, outcome)
            progress(f"Running {own.name}", done := done + len(batch), len(keys))
    if deferred:
        message = "%s has yet to answer for %s; the next run asks again."
        logging.getLogger("eva_jury").info(message, own.name, counted(deferred, "target"))
    return answered


def _in_time(answers: Iterable[tuple[int, Prediction | PredictionError]]) -> Iterator[Answers]:
    """In batches, which are smaller where answers come slowly."""
    batch: Answers = {}
    start = time.monotonic()
    for key, answer in answers:
        batch[key] = answer
        if len(batch) == _SAVED_TOGETHER or time.monotonic() - start > _SAVED_EVERY_S:
            yield batch
            batch, start = {}, time.monotonic()
    if batch:
        yield batch


def _save(
    database: Database, answers: Answers, targets: Mapping[int, Target], methods: Mapping[str, Method], outcome: Outcome
) -> None:
    own = next(iter(methods.values()))
    with database.writing() as store:
        keys = {
            name: store.method_key(methods.get(name, own)) for name in dict.fromkeys(a.method for a in answers.values())
        }
        offers, failures = [], {}
        for key, target in store.targets_with_keys(answers).items():
            if target.sequence != targets[key].sequence:  # it was replaced meanwhile
                continue
            answer = answers[key]
            pair = key, keys[answer.method]
            if isinstance(answer, PredictionError):
                failures[pair] = answer
            elif placed := place(Query.of(answer), targets[key]):
                offers.append((pair, (answer, placed.placement), target))
            else:
                failures[pair] = PredictionError(answer.method, target.id, "its answer is for another sequence")
        new = [offer for offer, same in zip(offers, store.same_as_stored(offers), strict=True) if same is None]
        store.add_predictions(new)
        store.add_failures(failures)
    outcome.added += len(new)
    outcome.unchanged += len(offers) - len(new)
    outcome.problems += failures.values()
