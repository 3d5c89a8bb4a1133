"""Which juries sit on a field, from what the user asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from eva_jury.core.errors import InputError
from eva_jury.core.panel import Panel, Track, only_in, speaks
from eva_jury.core.records import Jury
from eva_jury.juries.voting import VOTING_RULES, vote
from eva_jury.study.field import Field

BEST_PER_PROTEIN = "best-per-protein"
BEST_THREE = "best3"
RULES = VOTING_RULES


@dataclass(frozen=True, slots=True)
class SeatedJury:
    """`picked_on_scored` says that the members were chosen on the very proteins that score it."""

    name: str
    members: tuple[str, ...]
    decide: Callable[[Panel], Track]
    picked_on_scored: bool = False


def check_name(name: str) -> None:
    if not name.strip():
        raise InputError("a name cannot be empty")
    if name == BEST_PER_PROTEIN or name.partition(":")[0] in [f"jury-{rule}" for rule in (*RULES, "learned")]:
        raise InputError(f"the name {name} is kept for a row of the leaderboard; give another, as NAME=PATH")


def line_up(field: Field, wishes: Sequence[str | Jury] | None, ranking: Callable[[], Sequence[str]]) -> list[SeatedJury]:
    """A wish is `RULE`, `RULE:best3`, `RULE:MEMBER,MEMBER...`, a Jury or a stored one's name, or `none`.

    With no wishes, each rule sits over all methods, beside the stored juries whose members are in the field.
    `ranking` gives the methods from the best down.
    """
    with field.database.reading() as store:
        stored = {jury.name: jury for jury in store.juries()}
    if wishes is None:
        present = {name for each in field.methods.values() for name in each.method.names}
        complete = [name for name, jury in stored.items() if present.issuperset(jury.members)]
        wishes = [*(RULES if len(field.members) > 1 else ()), *complete]
    juries = (
        seat(field, stored[wish]) if wish in stored else _wished(field, wish, ranking)
        for wish in wishes
        if wish != "none"
    )
    return [*{jury.name: jury for jury in juries}.values()]


def seat(field: Field, jury: Jury, *, picked_on_scored: bool = False) -> SeatedJury:
    members = tuple(map(field.label, jury.members))
    if not members:
        raise InputError(f"{jury.name} has no members")
    if len(set(members)) < len(members):
        raise InputError(f"{jury.name} names a member twice")
    return SeatedJury(jury.name, members, partial(_voted, members, jury.rule), picked_on_scored)


def _wished(field: Field, wish: str | Jury, ranking: Callable[[], Sequence[str]]) -> SeatedJury:
    if isinstance(wish, Jury):
        return seat(field, wish)
    rule, _, chosen = wish.removeprefix("jury-").partition(":")
    rule = rule.lower()
    if rule not in RULES:
        raise InputError(f"unknown jury {wish!r}; give a rule ({', '.join(RULES)}), a stored jury's name, or none")
    members = field.members
    if chosen == BEST_THREE:
        best = [label for label in ranking() if label in members][:3]
        members = [label for label in members if label in best]
    elif chosen:
        members = [name.strip() for name in chosen.split(",")]
    name = f"jury-{rule}:{chosen}" if chosen else f"jury-{rule}"
    return seat(field, Jury(name, rule, tuple(members)), picked_on_scored=chosen == BEST_THREE)


def _voted(members: Sequence[str], rule: str, panel: Panel) -> Track:
    tracks = [panel.tracks[member] for member in members]
    complete = np.all([speaks(track, panel.offsets) for track in tracks], axis=0)
    return only_in(vote(tracks, panel.offsets, rule), complete, panel.offsets)
