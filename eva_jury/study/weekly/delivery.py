"""Predictions from files into their targets. One that comes before its target waits, and keeps its time stamp."""

from collections.abc import Collection, Sequence
from io import BytesIO

from eva_db.store import BATCH, Store
from eva_jury.core.errors import InputError
from eva_jury.core.records import Prediction, Target
from eva_jury.study import matching
from eva_jury.study.adding_predictions import PredictionImport
from eva_jury.study.adding_targets import refusal
from eva_jury.study.lineup import check_name
from eva_jury.study.outcome import Outcome
from eva_jury.study.sources import batched
from eva_jury.study.weekly.run import Run


def deliver(store: Store, predictions: Sequence[Prediction]) -> tuple[Outcome, int]:
    """Returns also how many matched no target. Until a target is solved, a method may revise its answer."""
    outcome, unmatched = Outcome(), 0
    by_id = PredictionImport(store, outcome, BytesIO(), revise=True)
    # Another chain's answer for the same sequence fills a gap, but contradicts nothing.
    by_sequence = PredictionImport(store, lent := Outcome(), BytesIO(), revise=True)
    try:
        for name in {each.method for each in predictions}:
            check_name(name)
        for batch in batched(predictions, BATCH // 4):
            strangers = by_id.take(batch, matching.by_id)
            misfits = _misfits(store, by_sequence.take(strangers, matching.by_sequence))
            outcome.problems += [refusal(each, why) for each, why in misfits.items() if why]
            unmatched += sum(not why for why in misfits.values())
            store.add_waiting([each for each in strangers if not misfits.get(each)])
    except InputError as error:
        outcome.problems.append(refusal(predictions[0], str(error)))
    outcome.added += lent.added
    outcome.updated += lent.updated
    return outcome, unmatched


def deliver_waiting(run: Run, store: Store, chains: Collection[Target]) -> None:
    """To targets that have just come. No other waiting prediction is looked at, so those cost nothing."""
    for time, predictions in store.take_waiting(chains).items():
        outcome, _ = deliver(store.at(time), predictions)
        run.update.predicted += outcome.added + outcome.updated
        run.update.problems += outcome.problems
        for problem in outcome.problems:
            store.set_problems(str(problem)[:500], [str(problem)])


def _misfits(store: Store, left: Sequence[Prediction]) -> dict[Prediction, str]:
    """For each that is left, why it cannot be of the target that it names; nothing if there is no such target yet."""
    taken = {target.id for target in store.targets_named({each.target for each in left}).values()}
    return {
        each: matching.why_unmatched(store, matching.Query.of(each)) if each.target in taken else "" for each in left
    }
