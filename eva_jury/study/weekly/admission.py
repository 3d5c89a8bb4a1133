"""Judging the chains that have arrived: a week at a time, oldest first, and then the bare sequences."""

from collections.abc import Mapping, Sequence
from datetime import date

from eva_db.store import Arrival, Rejection, Store
from eva_jury.core.ids import entry_and_chain
from eva_jury.core.records import Target
from eva_jury.study.adding_targets import add_targets
from eva_jury.study.outcome import Outcome
from eva_jury.study.weekly.announcements import Announced, close_announcements, find_announcements, take_over
from eva_jury.study.weekly.dates import end_of_week
from eva_jury.study.weekly.delivery import deliver_waiting
from eva_jury.study.weekly.filters import resolution_of
from eva_jury.study.weekly.revisions import complain, entries_of, find_revisions, revise
from eva_jury.study.weekly.run import Run
from eva_predictors.novelty import screen


def admit_solved(run: Run) -> None:
    while arrivals := _next_arrivals(run, solved=True):
        _admit_solved(run, arrivals)


def admit_announced(run: Run) -> None:
    while arrivals := _next_arrivals(run, solved=False):
        _admit_announced(run, arrivals)


def _next_arrivals(run: Run, *, solved: bool) -> list[Arrival]:
    """Each id once: a second record of a chain waits for the next round, in which it revises the first."""
    with run.database.reading() as store:
        day = store.first_arrival_day() if solved else None
        arrivals = [] if solved and not day else store.arrivals(day and end_of_week(day))
    return sorted({each.chain.id: each for each in reversed(arrivals)}.values(), key=lambda each: each.key)


def _admit_solved(run: Run, arrivals: Sequence[Arrival]) -> None:
    chains = [each.chain for each in arrivals]
    with run.database.reading() as store:
        revisions = find_revisions(store, chains)
        revised = revisions.ids
        new = [each for each in arrivals if each.chain.id not in revised]
        announced = find_announcements(store, [each.chain for each in new])
        earlier = store.solved_sequences()
    new.sort(key=lambda each: _precedence(each, announced[each.chain.id]))
    admitted, rejections = _judged(run, new, earlier)
    with run.database.writing() as store:
        # The structures were known from the time that they were read, however long they have waited since.
        as_read = store.at(min(each.arrived_at for each in arrivals))
        revise(run, store, revisions)
        as_read.add_targets(take_over(run, as_read, admitted, announced))
        close_announcements(run, store, entries_of(chains))
        _conclude(run, store, arrivals, admitted, rejections)
    run.update.admitted += len(admitted)


def _admit_announced(run: Run, arrivals: Sequence[Arrival]) -> None:
    chains = [each.chain for each in arrivals]
    with run.database.reading() as store:
        kin = store.targets_of_entries(entries_of(chains)).values()
        rejected = store.rejections(entries_of(chains))
        earlier = store.solved_sequences() | store.unsolved_sequences()
    known = {each.id for each in kin}
    released = entries_of([each for each in kin if each.observed is not None])
    released |= {entry_and_chain(each.id)[0] for each in rejected if each.day}
    new = [each for each in arrivals if each.chain.id not in known and entries_of([each.chain]).isdisjoint(released)]
    admitted, rejections = _judged(run, sorted(new, key=lambda each: _precedence(each, {})), earlier)
    with run.database.writing() as store:
        store.add_targets(admitted)
        for chain in chains:
            if chain.id in known and chain.profile is not None:
                add_targets(store, [chain], outcome := Outcome(), overwrite=False)
                complain(run, store, chain, outcome.problems)
        _conclude(run, store, arrivals, admitted, rejections)
    run.update.announced += len(admitted)


def _precedence(arrival: Arrival, announced: Announced) -> tuple[date, bool, float, int, str]:
    """Of relatives, the first released is kept; then one that was predicted blind, the sharpest, and the longest."""
    chain = arrival.chain
    return arrival.day or date.max, not announced, resolution_of(chain), -len(chain.resolved_sequence()), chain.id


def _judged(run: Run, arrivals: Sequence[Arrival], earlier: Mapping[str, str]) -> tuple[list[Target], list[Rejection]]:
    configuration = run.configuration
    objections = {each.key: configuration.filters.objection(each.chain) for each in arrivals}
    if rule := configuration.novelty:
        fit = {each.key: each.chain for each in arrivals if not objections[each.key]}
        relatives = screen(
            [*fit.values()], earlier, configuration.reference, rule=rule, threads=run.threads, progress=run.progress
        )
        objections |= {key: ("novelty", str(each)) for key, each in zip(fit, relatives, strict=True) if each}
    rejections = [Rejection(each.chain.id, each.day, *why) for each in arrivals if (why := objections[each.key])]
    return [each.chain for each in arrivals if not objections[each.key]], rejections


def _conclude(
    run: Run, store: Store, arrivals: Sequence[Arrival], admitted: Sequence[Target], rejections: Sequence[Rejection]
) -> None:
    store.remove_rejections([chain.id for chain in admitted])
    store.add_rejections(rejections)
    store.remove_arrivals([each.key for each in arrivals])
    deliver_waiting(run, store, admitted)
    run.update.rejected += len(rejections)
    if admitted and arrivals[0].day:  # the site says how novelty was checked, which may differ from week to week
        store.set_fact("novelty", sorted({run.configuration.novelty_check, *(store.fact("novelty") or ())}))
