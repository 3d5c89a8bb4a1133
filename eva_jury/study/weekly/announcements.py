"""Sequences that come before their structures: targets for blind prediction, until a chain takes each over."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from eva_db.store import Store
from eva_jury.core.ids import entry_and_chain
from eva_jury.core.records import Target
from eva_jury.study.matching import MIN_COVERAGE, Query, place
from eva_jury.study.weekly.revisions import entries_of, overwrite, reinstate, withdraw
from eva_jury.study.weekly.run import Run

Announced = dict[int, Target]


def find_announcements(store: Store, chains: Sequence[Target]) -> dict[str, Announced]:
    """By each chain's id, the unsolved targets that it could be, the likeliest first."""
    by_entry: dict[str, Announced] = defaultdict(dict)
    by_sequence: dict[str, Announced] = defaultdict(dict)
    near = store.targets_of_entries(entries_of(chains)) | store.targets_with_sequences({c.sequence for c in chains})
    for key, target in near.items():
        if target.observed is None:
            by_entry[entry_and_chain(target.id)[0]][key] = by_sequence[target.sequence][key] = target
    found = {}
    for chain in chains:
        kin = {key: each for key, each in by_entry[entry_and_chain(chain.id)[0]].items() if _covers(each, chain)}
        ranks = {
            k: (t.id != chain.id, t.sequence != chain.sequence, k not in kin)
            for k, t in (kin | by_sequence[chain.sequence]).items()
        }
        found[chain.id] = {key: near[key] for key in sorted(ranks, key=ranks.__getitem__)}
    return found


def take_over(run: Run, store: Store, chains: Sequence[Target], announced: Mapping[str, Announced]) -> list[Target]:
    """Solve the targets that these chains were announced as. Returns the chains that were not announced."""
    claims: dict[int, Target] = {}
    others = []
    for chain in chains:
        if free := [key for key in announced[chain.id] if key not in claims]:
            claims[free[0]] = chain
        else:
            others.append(chain)
    # An announcement's number is no chain id, but a chain may go by that number.
    for key, target in store.targets_named({chain.id for chain in chains}).items():
        if key not in claims or claims[key].id != target.id:
            store.rename_target(key, f"{target.id}~{key}")
    for key, old in store.targets_with_keys(claims).items():
        overwrite(run, store, key, old, claims[key])
        reinstate(store, key, old, claims[key])
    return others


def close_announcements(run: Run, store: Store, entries: Collection[str]) -> None:
    """Those that are still unsolved now that their entries are out. A later chain may yet take one over."""
    unsolved = {key: each for key, each in store.targets_of_entries(entries).items() if each.observed is None}
    withdraw(run, store, unsolved, ("unsolved", "its entry came out, but no chain of this sequence was admitted"))


def _covers(announced: Target, chain: Target) -> bool:
    fit = place(Query.of(announced), chain)
    return fit is not None and fit.paired >= MIN_COVERAGE * len(chain.resolved_sequence())
