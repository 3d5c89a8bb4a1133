"""Which targets a prediction, or a profile, is of: by id, then by sequence, then by alignment."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from eva_db.store import Store
from eva_jury.core.ids import entry_and_chain
from eva_jury.core.records import Record, Target
from eva_jury.core.states import UNKNOWN
from eva_jury.study.placing import Fit, fit, fit_by_length

# The share of paired residues that may differ. A stranger's id is no evidence, so its sequence must be closer.
TOLERANCE_WITH_ID = 0.10
TOLERANCE_WITHOUT_ID = 0.05
MIN_COVERAGE = 0.9  # of the resolved residues; a prediction that covers less counts as missing
_SEED = 12  # residues that a sequence must share with a target to be aligned to it


@dataclass(frozen=True, slots=True)
class Query:
    id: str
    sequence: str | None
    length: int

    @classmethod
    def of(cls, record: Record) -> Self:
        name, length = (
            (record.id, len(record.sequence)) if isinstance(record, Target) else (record.target, len(record.states))
        )
        return cls(name, record.sequence if (record.sequence or "").strip("X") else None, length)


@dataclass(frozen=True, slots=True)
class Match:
    key: int
    target: Target
    fit: Fit


def by_id(store: Store, queries: Sequence[Query]) -> list[list[Match]]:
    """The one target that each id names, however it is spelled, provided that the sequence fits."""
    matches = []
    for query, chains in zip(queries, _chains_of_entries(store, queries), strict=True):
        named = _named(query, chains)
        matches.append(_fitting(query, named, TOLERANCE_WITH_ID) if len(named) == 1 else [])
    return matches


def by_sequence(store: Store, queries: Sequence[Query]) -> list[list[Match]]:
    """Every target with this sequence, in full or in its resolved residues, and close chains of the same entry."""
    index: dict[str | None, dict[int, Target]] = defaultdict(dict)
    for key, target in store.targets_with_sequences({query.sequence for query in queries if query.sequence}).items():
        index[target.sequence][key] = index[target.resolved_sequence()][key] = target
    matches = []
    for query, chains in zip(queries, _chains_of_entries(store, queries), strict=True):
        if query.sequence is None:  # an entry's id alone will do where all its chains are alike
            alike = len({target.sequence for target in _named(query, chains).values()}) == 1
            matches.append(_fitting(query, _named(query, chains), 0) if alike else [])
        else:
            near = _closest(_fitting(query, chains, TOLERANCE_WITH_ID))
            same = _fitting(query, index[query.sequence], 0)
            matches.append(_closest([*same, *(match for match in near if match.key not in index[query.sequence])]))
    return matches


def by_alignment(store: Store, queries: Sequence[Query]) -> list[list[Match]]:
    """The closest targets that each sequence covers, tags and a few differing residues apart. One scan of the study."""
    seeds = defaultdict(list)
    for number, query in enumerate(queries):
        sequence = query.sequence or ""
        for start in range(0, len(sequence) - _SEED + 1, _SEED // 2):
            if len(set(seed := sequence[start : start + _SEED])) > 4:  # tags and linkers would link everything
                seeds[seed].append(number)
    matches: list[list[Match]] = [[] for _ in queries]
    for batch in store.target_batches() if seeds else ():
        for key, target in batch.items():
            words = {target.sequence[at : at + _SEED] for at in range(len(target.sequence) - _SEED + 1)}
            hits = np.array([number for word in seeds.keys() & words for number in seeds[word]], int)
            for number, count in zip(*np.unique(hits, return_counts=True), strict=True):
                # 5% of differences spoil at most 60% of the seeds.
                if count >= len(target.resolved_sequence()) // (5 * _SEED // 2):
                    matches[number] += _fitting(queries[number], {key: target}, TOLERANCE_WITHOUT_ID)
    return [_closest(each) for each in matches]


def place(query: Query, target: Target, tolerance: float = TOLERANCE_WITH_ID) -> Fit | None:
    """By sequence; by length only where one of the two has no sequence."""
    if query.sequence and target.has_sequence:
        return fit(query.sequence, target, tolerance=tolerance)
    return fit_by_length(query.length, target)


def why_unmatched(store: Store, query: Query) -> str:
    named = list(_named(query, _chains_of_entries(store, [query])[0]).values())
    if query.sequence is not None:
        if named:
            return f"its sequence does not fit that of the target {named[0].id}, nor any other target's"
        return "no target has this id or this sequence"
    if len(named) == 1:
        lengths = f"{len(named[0].sequence)} residues, {len(named[0].resolved_sequence())} of them resolved"
        return f"it has {query.length} states and no sequence, but the target {named[0].id} has {lengths}"
    if named:
        return f"it has no sequence, and its id could mean any of {', '.join(target.id for target in named)}"
    return "it has no sequence, and no target has this id; put its FASTA file beside it"


def _chains_of_entries(store: Store, queries: Sequence[Query]) -> list[dict[int, Target]]:
    entries = [entry_and_chain(query.id)[0] for query in queries]
    chains: dict[str, dict[int, Target]] = defaultdict(dict)
    for key, target in store.targets_of_entries(set(entries)).items():
        chains[entry_and_chain(target.id)[0]][key] = target
    return [chains[entry] for entry in entries]


def _named(query: Query, chains: dict[int, Target]) -> dict[int, Target]:
    if exact := {key: target for key, target in chains.items() if target.id == query.id}:
        return exact
    chain = entry_and_chain(query.id)[1]
    return {key: target for key, target in chains.items() if not chain or entry_and_chain(target.id)[1] == chain}


def _fitting(query: Query, targets: dict[int, Target], tolerance: float) -> list[Match]:
    fits = {key: place(query, target, tolerance) for key, target in targets.items()}
    return [Match(key, targets[key], each) for key, each in fits.items() if each is not None]


def _closest(matches: list[Match]) -> list[Match]:
    covering = [match for match in matches if _covers(match)]
    fewest = min((match.fit.substitutions for match in covering), default=0)
    return [match for match in covering if match.fit.substitutions == fewest]


def _covers(match: Match) -> bool:
    if match.fit.placement is None:
        return True
    observed, placed = match.target.observed, match.fit.placement >= 0
    wanted = placed if observed is None else placed[observed != UNKNOWN]
    return bool(wanted.sum() >= MIN_COVERAGE * len(wanted))
