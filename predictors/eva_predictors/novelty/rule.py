"""When two chains are relatives: their alignment reaches the HSSP curve (Rost 1999), and is significant."""

import math
from dataclasses import dataclass

from eva_jury.core.errors import InputError


@dataclass(frozen=True, slots=True)
class Rule:
    """`hssp` is the lowest HSSP value of a relative. `e_value` is per 1,000 chains, however many are searched."""

    hssp: float = 0.0
    e_value: float = 1e-3

    def __post_init__(self) -> None:
        if not -100 <= self.hssp <= 100:
            raise InputError("the HSSP cut-off must lie between -100 and 100")
        if not 0 < self.e_value < math.inf:
            raise InputError("the E-value must be above 0")


@dataclass(frozen=True, slots=True)
class Relative:
    """A known chain, and its alignment with a candidate: `length` pairs of residues, `identity` per cent the same."""

    id: str
    where: str
    identity: float
    length: int

    @property
    def hssp(self) -> float:
        return self.identity - hssp_curve(self.length)

    def __str__(self) -> str:
        alignment = f"{self.identity:.0f}% identical over {self.length} residues, HSSP value {self.hssp:.1f}"
        return f"related to {self.id} ({self.where}): {alignment}"


def hssp_curve(length: int) -> float:
    """The percentage of identical residues from which on so many aligned pairs imply the same structure.

    >>> round(hssp_curve(100), 3)
    28.983
    """
    if length <= 11:
        return 100.0
    if length > 450:
        return 19.5
    return 480 * math.pow(length, -0.32 * (1 + math.exp(-length / 1000)))
