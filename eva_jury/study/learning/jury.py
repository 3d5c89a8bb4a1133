"""A trained jury: several stackers, and the families of proteins that each of them saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.panel import Panel, Track
from eva_jury.core.records import Method
from eva_jury.juries.learned.stacking import Stacker, joint_verdict
from eva_jury.study.field import Field
from eva_jury.study.learning import Declined
from eva_jury.study.learning.families import Families


@dataclass(frozen=True, slots=True)
class Voice:
    """A member or a witness: its label in a field, the method behind it, and whether its eight states count."""

    label: str
    method: Method
    witness: bool
    eight_state: bool


@dataclass(frozen=True, slots=True, eq=False)
class LearnedJury:
    """`saw` is [stacker, family]. A protein is judged by the stackers that saw no family in which it has a homologue.

    So the one object is cross-validated on its training set, and an ensemble on new proteins.
    """

    voices: Sequence[Voice]
    reduction: str
    stackers: Sequence[Stacker]
    families: Families
    saw: NDArray[np.bool_]

    @property
    def members(self) -> tuple[str, ...]:
        return tuple(voice.label for voice in self.voices if not voice.witness)

    @property
    def witnesses(self) -> tuple[str, ...]:
        return tuple(voice.label for voice in self.voices if voice.witness)

    def decide(self, panel: Panel, *, scored: bool = True) -> Track:
        """The verdict. Where every stacker may have seen a homologue there is none, unless it will not be `scored`."""
        allowed = np.array([~self.saw[:, each].any(axis=1) for each in self.families.related_to(panel.sequences)]).T
        allowed &= np.array([bool(sequence.strip("X")) for sequence in panel.sequences])
        if not scored:
            allowed |= ~allowed.any(axis=0)
        labels = [voice.label for voice in self.voices]
        return joint_verdict(self.stackers, allowed, panel, labels, [v.label for v in self.voices if v.eight_state])

    def on(self, field: Field, name: str) -> Self:
        """The jury with its voices under that field's labels. It declines any but those that it was trained on."""
        if field.reduction != self.reduction:
            raise Declined(f"{name} learned the {self.reduction} reduction, so it needs --reduction {self.reduction}")
        labels = [_label_in(field, voice.method) for voice in self.voices]
        if None in labels or len(set(labels)) < len(labels):
            trained = ", ".join(_named(voice.method) for voice in self.voices)
            given = ", ".join(_named(each.method) for each in field.methods.values()) or "none"
            raise Declined(f"{name} was trained on {trained}, but the methods are {given}; NAME=PATH names a method")
        return replace(
            self, voices=[replace(v, label=str(label)) for v, label in zip(self.voices, labels, strict=True)]
        )


def _label_in(field: Field, method: Method) -> str | None:
    """Files seldom state a version, so an unstated one matches any other."""
    versions = {each.method.version: label for label, each in field.methods.items() if each.method.name == method.name}
    stand_in = versions.get("") if method.version else next(reversed(versions.values()), None)
    return versions.get(method.version, stand_in)


def _named(method: Method) -> str:
    return method.names[bool(method.version)]
