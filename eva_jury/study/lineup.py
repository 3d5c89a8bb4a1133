"""Which juries sit on a field, from what the user asked for."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eva_db.database import Database
from eva_jury.core.errors import InputError
from eva_jury.core.panel import Panel, Track, only_in, speaks
from eva_jury.core.progress import Progress, silent
from eva_jury.core.records import Jury
from eva_jury.juries.voting import VOTING_RULES, vote
from eva_jury.study.field import Field
from eva_jury.study.learning import Declined

if TYPE_CHECKING:
    from eva_jury.study.learning.jury import LearnedJury

BEST_PER_PROTEIN = "best-per-protein"
BEST_THREE = "best3"
LEARNED = "learned"
RULES = (*VOTING_RULES, LEARNED)


@dataclass(frozen=True, slots=True)
class SeatedJury:
    """`picked_on_scored` says that the members were chosen on the very proteins that score it."""

    name: str
    members: tuple[str, ...]
    decide: Callable[[Panel], Track]
    picked_on_scored: bool = False
    learned: "LearnedJury | None" = None

    @property
    def witnesses(self) -> tuple[str, ...]:
        return self.learned.witnesses if self.learned else ()


Wish = str | os.PathLike[str] | Jury | SeatedJury


def check_name(name: str) -> None:
    if not name.strip():
        raise InputError("a name cannot be empty")
    if name == BEST_PER_PROTEIN or name.partition(":")[0] in [f"jury-{rule}" for rule in RULES]:
        raise InputError(f"the name {name} is kept for a row of the leaderboard; give another, as NAME=PATH")


def line_up(
    field: Field, wishes: Sequence[Wish], ranking: Callable[[], Sequence[str]], progress: Progress = silent
) -> list[SeatedJury]:
    """A wish is `RULE`, `RULE:best3`, `RULE:MEMBER,MEMBER...`, a Jury, a stored one's name, a jury file, or `none`.

    `ranking` gives the methods from the best down.
    """
    juries = (_wished(field, wish, ranking, progress) for wish in dict.fromkeys(wishes) if wish != "none")
    return [*{jury.name: jury for jury in juries}.values()]


def default_line_up(field: Field, progress: Progress = silent) -> tuple[list[SeatedJury], list[str]]:
    """Each rule over all members, and the stored juries whose members are in the field; and why any declined."""
    with field.database.reading() as store:
        stored = store.juries()
    members, present = tuple(field.members), {name for each in field.methods.values() for name in each.method.names}
    rules = RULES if len(members) > 1 else (LEARNED,) if members and field.witnesses else ()
    complete = [jury for jury in stored if present.issuperset(jury.members)]
    juries, reasons = [], []
    for jury in (*(Jury(f"jury-{rule}", rule, members) for rule in rules), *complete):
        try:
            juries.append(seat(field, jury, progress=progress))
        except Declined as reason:
            reasons.append(f"There is no row {jury.name}: {reason}.")
    return juries, reasons


def rule_in(wish: str) -> str | None:
    """The rule that a wish names, if it names one."""
    rule = wish.removeprefix("jury-").partition(":")[0].lower()
    return rule if rule in RULES else None


def saved_jury(database: Database | None, wish: str | os.PathLike[str]) -> Jury:
    """The stored jury of that name, else the jury in that file."""
    if database:
        with database.reading() as store:
            if stored := [jury for jury in store.juries() if jury.name == wish]:
                return stored[0]
    if not os.path.isfile(wish):  # noqa: PTH113 (Path.is_file raises on an overlong name)
        raise InputError(
            f"unknown jury {os.fspath(wish)!r}; give a rule ({', '.join(RULES)}), a stored jury's name or a jury file"
        )
    from eva_jury.study.learning.juryfile import read_jury

    return read_jury(Path(wish))


def seat(field: Field, jury: Jury, *, picked_on_scored: bool = False, progress: Progress = silent) -> SeatedJury:
    """A learned jury with no model is trained on the field, with the field's witnesses."""
    if jury.name in field.methods:
        raise Declined(f"{jury.name} names both a method and a jury")
    if jury.rule != LEARNED:
        members = _members(field, jury)
        return SeatedJury(jury.name, members, partial(_voted, members, jury.rule), picked_on_scored)

    from eva_jury.study.learning import juryfile, training

    if jury.model:
        learned = juryfile.loads(jury.model, jury.name).on(field, jury.name)
    elif field.solved:
        learned = training.train(field, _members(field, jury), field.witnesses, progress=progress)
    else:
        raise InputError(
            "a jury learns from solved structures: train one with evaluate --save-jury FILE, and give that"
        )
    return SeatedJury(
        jury.name, learned.members, partial(learned.decide, scored=field.solved), picked_on_scored, learned
    )


def _members(field: Field, jury: Jury) -> tuple[str, ...]:
    members = tuple(map(field.label, jury.members))
    if not members:
        raise InputError(f"{jury.name} has no members")
    if len(set(members)) < len(members):
        raise InputError(f"{jury.name} names a member twice")
    if both := [member for member in members if member in field.witnesses]:
        raise Declined(f"{both[0]} is a witness, so it cannot be a member of {jury.name}")
    return members


def _wished(field: Field, wish: Wish, ranking: Callable[[], Sequence[str]], progress: Progress) -> SeatedJury:
    if isinstance(wish, SeatedJury):
        return wish
    if not isinstance(wish, str) or not (rule := rule_in(wish)):
        return seat(field, wish if isinstance(wish, Jury) else saved_jury(field.database, wish), progress=progress)
    members, chosen = field.members, wish.partition(":")[2]
    if chosen == BEST_THREE:
        best = [label for label in ranking() if label in members][:3]
        members = [label for label in members if label in best]
    elif chosen:
        members = [name.strip() for name in chosen.split(",")]
    name = f"jury-{rule}:{chosen}" if chosen else f"jury-{rule}"
    return seat(field, Jury(name, rule, tuple(members)), picked_on_scored=chosen == BEST_THREE, progress=progress)


def _voted(members: Sequence[str], rule: str, panel: Panel) -> Track:
    tracks = [panel.tracks[member] for member in members]
    complete = np.all([speaks(track, panel.offsets) for track in tracks], axis=0)
    return only_in(vote(tracks, panel.offsets, rule), complete, panel.offsets)
