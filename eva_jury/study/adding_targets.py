"""Targets into the store. A second record of a target fills in what the first lacked, and contradicts nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from eva_db.store import BATCH, Store
from eva_jury.core.errors import EvaJuryError, FormatError, InputError
from eva_jury.core.records import Record, Target
from eva_jury.core.states import Floats
from eva_jury.study import matching
from eva_jury.study.outcome import Outcome
from eva_jury.study.sources import batched

REPLACE_HINT = "`add --replace` overwrites it"
_FACTS = ("observed", "cn", "rwco", "profile", "released")


def refusal(record: Record, problem: str) -> EvaJuryError:
    """An error that names the record's file, where it came from one."""
    if isinstance(record, Target):
        problem = f"target {record.id}: {problem}"
    else:
        problem = f"{record.method} for {record.target}: {problem}"
    return FormatError(record.source.name, None, problem) if record.source.name else InputError(problem)


def add_targets(store: Store, targets: Sequence[Target], outcome: Outcome, *, overwrite: bool) -> None:
    stored = {target.id: (key, target) for key, target in store.targets_named({each.id for each in targets}).items()}
    new: dict[str, Target] = {}
    for target in targets:
        try:
            if target.id in new:
                new[target.id] = _merged(new[target.id], target, overwrite=False)
                outcome.unchanged += 1
            elif target.id in stored:
                key, old = stored[target.id]
                stored[target.id] = key, _update(store, key, old, target, outcome, overwrite)
            else:
                new[target.id] = target
        except InputError as error:
            outcome.problems.append(refusal(target, str(error)))
    store.add_targets([*new.values()])
    outcome.added += len(new)


def add_profiles(store: Store, records: Iterable[Record | EvaJuryError], outcome: Outcome, *, overwrite: bool) -> None:
    """Give each profile to the targets that it is of."""
    profiled = False
    for batch in batched(records, BATCH):
        outcome.problems += [each for each in batch if isinstance(each, EvaJuryError)]
        profiles = [(each, each.profile) for each in batch if isinstance(each, Target) and each.profile is not None]
        profiled |= bool(profiles)
        queries = [matching.Query.of(each) for each, _ in profiles]
        found = zip(matching.by_id(store, queries), matching.by_sequence(store, queries), strict=True)
        for (record, profile), query, (named, alike) in zip(profiles, queries, found, strict=True):
            try:
                if not (named or alike):
                    raise InputError(matching.why_unmatched(store, query))
                for match in named or alike:
                    old = store.targets_named([match.target.id])[match.key]
                    offer = Target(old.id, old.sequence, profile=_placed_profile(profile, match))
                    _update(store, match.key, old, offer, outcome, overwrite)
            except InputError as error:
                outcome.problems.append(refusal(record, str(error)))
    if not profiled and not outcome.problems:
        raise InputError("no profile was found; give PSSMs, .mtx files or alignments")


def _placed_profile(profile: Floats, match: matching.Match) -> Floats:
    """Residues that the profile lacks, such as a tag, get the scores that PSI-BLAST gives where it has no hits."""
    if match.fit.substitutions:
        raise InputError(f"the profile's residues differ from those of the target {match.target.id}")
    if (rows := match.fit.placement) is None:
        return profile
    from eva_predictors.profiles.log_odds import lone_profile

    return np.where(rows[:, None] >= 0, profile[rows], lone_profile(match.target.sequence))


def _update(store: Store, key: int, old: Target, new: Target, outcome: Outcome, overwrite: bool) -> Target:
    merged = _merged(old, new, overwrite=overwrite)
    if merged is old:
        outcome.unchanged += 1
        return old
    if merged.sequence != old.sequence:
        _move_predictions(store, key, old, merged)
    store.update_target(key, merged)
    outcome.updated += 1
    return merged


def _merged(old: Target, new: Target, *, overwrite: bool) -> Target:
    """`old` itself where `new` adds nothing."""
    if new.sequence != old.sequence:
        if not overwrite:
            raise InputError(
                f"this id is taken by another sequence, from {old.source.name or 'before'}; {REPLACE_HINT}"
            )
        return new
    changes: dict[str, Any] = {
        name: value
        for name in _FACTS
        if (value := getattr(new, name)) is not None and not _same(value, getattr(old, name))
    }
    clashes = [name for name in changes if getattr(old, name) is not None]
    clashes += [name for name, value in new.annotations.items() if old.annotations.get(name, value) != value]
    if clashes and not overwrite:
        raise InputError(f"its `{clashes[0]}` differs from that in {old.source.name or 'the study'}; {REPLACE_HINT}")
    if "observed" in changes:  # the old structure's contacts do not belong to the new one
        changes |= {"eight_state": new.eight_state, "source": new.source, "cn": new.cn, "rwco": new.rwco}
    if not new.annotations.items() <= old.annotations.items():
        changes["annotations"] = {**old.annotations, **new.annotations}
    return replace(old, **changes) if changes else old


def _same(new: Any, old: Any) -> bool:
    if old is None or not isinstance(new, np.ndarray):
        return bool(old is not None and new == old)
    return np.allclose(
        new, old, rtol=1e-5, atol=1e-5, equal_nan=True
    )  # contacts differ in the last bit between machines


def _move_predictions(store: Store, key: int, old: Target, new: Target) -> None:
    moves = {}
    for pair, (prediction, _) in store.predictions({key: old}, store.methods()).items():
        if (placed := matching.place(matching.Query.of(prediction), new)) is None:
            raise InputError(f"{prediction.method}'s prediction does not fit the new sequence; remove the target first")
        moves[pair] = prediction, placed.placement
    for pair, move in moves.items():
        store.move_prediction(pair, move, new)
