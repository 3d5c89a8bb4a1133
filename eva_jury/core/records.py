"""The nouns: Target, Method and Prediction. Each is frozen, and checked once."""

from collections.abc import Mapping, Sized
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import compress
from typing import Self

import numpy as np

from eva_jury.core.errors import InputError
from eva_jury.core.states import UNKNOWN, Floats, States, encode, has_eight_states, reduce_probabilities, reduce_states

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"  # PSI-BLAST's column order
RELIABILITY_STEPS = 63_000  # exact for ninths and thousandths, and fits 16 bits


@dataclass(frozen=True, slots=True)
class Source:
    """Where a record came from: a file's name and SHA-256, or a command or address."""

    name: str = ""
    sha256: str = ""


@dataclass(frozen=True, slots=True)
class Method:
    """A named, versioned source of predictions. `cutoff` is the newest release date in its training data."""

    name: str
    version: str = ""
    cutoff: date | None = None

    @property
    def names(self) -> tuple[str, str]:
        """What users may call it: its name, or `name@version`."""
        return self.name, f"{self.name}@{self.version}"


@dataclass(frozen=True, slots=True, eq=False)
class Target:
    """A chain: its full sequence in capitals and, once solved, its observed structure.

    `observed` is UNKNOWN, and `cn` and `rwco` are NaN, at unresolved residues. `eight_state` is false where
    the states came already reduced. `profile` holds PSI-BLAST log-odds, a column for each of AMINO_ACIDS.
    `annotations` are the user's own columns, and facts from a structure's header.
    """

    id: str
    sequence: str
    observed: States | None = None
    eight_state: bool = False
    cn: Floats | None = None
    rwco: Floats | None = None
    profile: Floats | None = None
    released: date | None = None
    annotations: Mapping[str, str] = field(default_factory=dict)
    source: Source = Source()

    def __post_init__(self) -> None:
        _check_lengths(
            self.id, len(self.sequence), observed=self.observed, cn=self.cn, rwco=self.rwco, profile=self.profile
        )

    @property
    def has_sequence(self) -> bool:
        """A file that gives only states leaves the sequence all X."""
        return bool(self.sequence.strip("X"))

    def resolved_sequence(self) -> str:
        """The sequence less its unresolved residues."""
        if self.observed is None or UNKNOWN not in self.observed.tobytes():
            return self.sequence
        return "".join(compress(self.sequence, (self.observed != UNKNOWN).tolist()))


@dataclass(frozen=True, slots=True, eq=False)
class Prediction:
    """One method's answer for one target. A jury's verdict is one more.

    `states` holds three states, and UNKNOWN where the method is silent. `from_eight` says that they are only the
    standard reduction of `states8`, so that another reduction may take their place.
    `probabilities` has the columns of THREE and `probabilities8` those of EIGHT; rows sum to 1.
    `reliability` runs from 0 to 1: the method's own index, else the gap between its two best probabilities.
    Numbers are NaN where the method is silent. `sequence` is None where the file had none.
    `trained_on` marks a target that the method was trained on, or a close relative of one.
    `seated` is false for a row that is itself a consensus of the other methods, and so sits on no jury.
    """

    target: str
    method: str
    states: States
    reliability: Floats | None = None
    sequence: str | None = None
    probabilities: Floats | None = None
    states8: States | None = None
    probabilities8: Floats | None = None
    from_eight: bool = False
    cn: Floats | None = None
    rwco: Floats | None = None
    version: str = ""
    trained_on: bool = False
    seated: bool = True
    source: Source = Source()

    def __post_init__(self) -> None:
        _check_lengths(
            self.target,
            len(self.states),
            sequence=self.sequence,
            reliability=self.reliability,
            probabilities=self.probabilities,
            states8=self.states8,
            probabilities8=self.probabilities8,
            cn=self.cn,
            rwco=self.rwco,
        )
        if has_eight_states(self.states):
            raise InputError(f"{self.target}: `states` holds only H, E and C; eight states go in `states8`")
        if self.reliability is None and self.probabilities is not None:
            object.__setattr__(self, "reliability", probability_gap(self.probabilities))

    @classmethod
    def from_letters(cls, target: str, method: str, letters: str, sequence: str | None = None) -> Self:
        """A prediction from a string of three or eight states."""
        states = encode(letters)
        if not has_eight_states(states):
            return cls(target, method, states, sequence=sequence)
        return cls(target, method, reduce_states(states), sequence=sequence, states8=states, from_eight=True)

    def reduced(self, reduction: str) -> Self:
        """The three-state answer under a reduction. A method's own three-state answer stands as it is."""
        if not self.from_eight or self.states8 is None or reduction == "standard":
            return self
        states = reduce_states(self.states8, reduction)
        if self.probabilities8 is None:
            return replace(self, states=states, probabilities=None)
        probabilities = reduce_probabilities(self.probabilities8, reduction)
        return replace(self, states=states, probabilities=probabilities, reliability=None)


@dataclass(frozen=True, slots=True)
class Jury:
    """A rule over members, which are method names in their order of precedence. `model` is a learned jury's weights."""

    name: str
    rule: str
    members: tuple[str, ...]
    model: bytes | None = None


Record = Target | Prediction


def probability_gap(probabilities: Floats) -> Floats:
    """The gap between each row's two best of three probabilities."""
    helix, strand, coil = probabilities.T
    high, low = np.maximum(helix, strand), np.minimum(helix, strand)
    gap: Floats = np.abs(high - np.maximum(low, coil))
    return gap


def _check_lengths(name: str, length: int, **columns: Sized | None) -> None:
    if not length:
        raise InputError(f"{name} has no residues")
    for column, values in columns.items():
        if values is not None and len(values) != length:
            raise InputError(f"{name} has {length} residues, but {len(values)} in its {column}")
