"""What becomes of targets whose entries are modified, or made obsolete."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from eva_db.store import Rejection, Store
from eva_jury.core.errors import EvaJuryError
from eva_jury.core.ids import entry_and_chain
from eva_jury.core.records import Target
from eva_jury.study.adding_targets import add_targets, refusal
from eva_jury.study.matching import Query, place
from eva_jury.study.outcome import Outcome
from eva_jury.study.weekly.filters import Objection
from eva_jury.study.weekly.run import Run
from eva_predictors.names import split_name

_OBSOLETE = "obsolete"


@dataclass(frozen=True, slots=True)
class Revisions:
    """Solved targets by key: each with its chain as it now is, or gone from its entry."""

    pairs: Mapping[int, tuple[Target, Target]]
    gone: Mapping[int, Target]

    @property
    def ids(self) -> set[str]:
        return {new.id for _, new in self.pairs.values()}


def holds_coordinates(file: str) -> bool:
    return split_name(file)[1] in ("pdb", "ent", "cif", "mmcif")


def find_revisions(store: Store, chains: Sequence[Target]) -> Revisions:
    """A chain revises the target of its id; else one of its sequence that its file no longer has, being renamed."""
    arriving = {chain.id: chain for chain in chains}
    solved = {
        key: each for key, each in store.targets_of_entries(entries_of(chains)).items() if each.observed is not None
    }
    pairs = {key: (old, arriving[old.id]) for key, old in solved.items() if old.id in arriving}
    files = {_file(chain) for chain in chains if holds_coordinates(chain.source.name)}
    gone = {key: old for key, old in solved.items() if key not in pairs and _file(old) in files}
    taken = {old.id for old in store.targets_named(arriving).values()}
    heirs = {(_file(chain), chain.sequence): chain for chain in reversed(chains) if chain.id not in taken}
    for key, old in list(gone.items()):
        if heir := heirs.pop((_file(old), old.sequence), None):
            pairs[key] = gone.pop(key), heir
    return Revisions(pairs, gone)


def revise(run: Run, store: Store, revisions: Revisions) -> None:
    """The predictions stay, and are scored against the new structure."""
    withdrawn = {
        each.id: each.reason for each in store.rejections(entries_of([old for old, _ in revisions.pairs.values()]))
    }
    for key, (old, new) in revisions.pairs.items():
        if withdrawn.get(old.id) == _OBSOLETE:
            continue
        if place(Query.of(new), old) is None:
            complain(run, store, new, [refusal(new, f"this id is taken by another sequence, from {old.source.name}")])
            continue
        new = replace(new, released=new.released or old.released)
        if not overwrite(run, store, key, old, new) and old.id not in withdrawn:
            continue
        if objection := run.configuration.filters.objection(new):
            withdraw(run, store, {key: new}, objection)
        else:
            reinstate(store, key, old, new)
            run.update.revised += 1
    withdraw(run, store, revisions.gone, ("modified", "its entry no longer has this chain"))


def overwrite(run: Run, store: Store, key: int, old: Target, new: Target) -> bool:
    """Whether anything changed."""
    if new.id != old.id:
        store.rename_target(key, new.id)
    add_targets(store, [new], outcome := Outcome(), overwrite=True)
    complain(run, store, new, outcome.problems)
    return bool(outcome.updated) or new.id != old.id


def reinstate(store: Store, key: int, old: Target, new: Target) -> None:
    store.set_withdrawn([key], False)
    store.remove_rejections({old.id, new.id})


def withdraw(run: Run, store: Store, targets: Mapping[int, Target], objection: Objection) -> None:
    """They keep their predictions, and their relatives are still not new; but they are no longer scored."""
    days = store.target_days(targets)
    live = {key: targets[key] for key in days}
    store.set_withdrawn(live, True)
    store.add_rejections(
        [Rejection(t.id, None if t.observed is None else days[k], *objection) for k, t in live.items()]
    )
    run.update.withdrawn += sum(each.observed is not None for each in live.values())


def withdraw_obsolete(run: Run, entries: Collection[str]) -> None:
    with run.database.reading() as store:
        targets = store.targets_of_entries(entries)
        if not store.target_days(targets):
            return
    with run.database.writing() as store:
        withdraw(run, store, targets, (_OBSOLETE, "its entry was made obsolete"))


def complain(run: Run, store: Store, chain: Target, problems: Sequence[EvaJuryError]) -> None:
    run.update.problems += problems
    store.set_problems(f"target {chain.id}", [*map(str, problems)])


def entries_of(chains: Collection[Target]) -> set[str]:
    return {entry_and_chain(chain.id)[0] for chain in chains}


def _file(chain: Target) -> tuple[str, str]:
    return entry_and_chain(chain.id)[0], chain.source.name.rpartition("/")[2]
