"""One pass over observed and predicted states, which counts all that the secondary-structure scores need."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.jit import kernel
from eva_jury.core.panel import Offsets
from eva_jury.core.states import UNKNOWN, States

# SOV99 (Zemla et al. 1999), SOV94 (Rost, Sander and Schneider 1994) and SOV_refine (Liu and Wang 2018).
SOV_VERSIONS = ("sov", "sov94", "sov_refine")
_SOV99, _SOV94, _SOV_REFINE = range(3)


@dataclass(frozen=True, slots=True, eq=False)
class Tally:
    """Counts with a row per protein. They add up, so a pooled score is the score of their sum."""

    confusion: NDArray[np.int32]  # [protein, observed state, predicted state]
    overlap: NDArray[np.float64]  # [protein, state]: SOV's numerator
    extent: NDArray[np.int32]  # [protein, state]: SOV's denominator

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__slots__))

    def __getitem__(self, proteins: NDArray[Any]) -> "Tally":
        return Tally(self.confusion[proteins], self.overlap[proteins], self.extent[proteins])

    def pooled(self) -> "Tally":
        return Tally(*(getattr(self, name).sum(axis=0, keepdims=True) for name in self.__slots__))


def tally(observed: States, predicted: States, offsets: Offsets, *, states: int = 3, sov: str = "sov") -> Tally:
    """Count each protein. A residue unknown in either string counts nowhere, and ends the segment in both."""
    proteins = len(offsets) - 1
    if not len(observed) == len(predicted) == offsets[-1]:
        raise ValueError("observed, predicted and offsets differ in length")
    result = Tally(
        np.zeros((proteins, states, states), np.int32),
        np.zeros((proteins, states)),
        np.zeros((proteins, states), np.int32),
    )
    _count(
        _read_only(observed),
        _read_only(predicted),
        offsets,
        SOV_VERSIONS.index(sov),
        result.confusion,
        result.overlap,
        result.extent,
    )
    return result


def _read_only(states: States) -> States:
    view = np.ascontiguousarray(states).view()
    view.flags.writeable = False  # one array type, so one compilation
    return view


@kernel
def _count(
    observed: States,
    predicted: States,
    offsets: Offsets,
    version: int,
    confusion: NDArray[np.int32],
    overlap: NDArray[np.float64],
    extent: NDArray[np.int32],
) -> None:
    # Step from one segment end to the next, in either string. Each step with equal states is one pair's overlap.
    for protein in range(len(offsets) - 1):
        at, end = offsets[protein], offsets[protein + 1]
        slack = _refine_slack(observed, predicted, at, end) if version == _SOV_REFINE else 0.0
        observed_end = predicted_end = at
        observed_length = predicted_length = pairs = 0
        while at < end:
            state, guess = observed[at], predicted[at]
            if state == UNKNOWN or guess == UNKNOWN:
                at += 1
                continue
            if at >= observed_end:
                observed_end = _segment_end(observed, predicted, at, end)
                observed_length, pairs = observed_end - at, 0
                extent[protein, state] += observed_length
            if at >= predicted_end:
                predicted_end = _segment_end(predicted, observed, at, end)
                predicted_length = predicted_end - at
            shared = min(observed_end, predicted_end) - at
            confusion[protein, state, guess] += shared
            if state == guess:
                union = observed_length + predicted_length - shared
                if version == _SOV99:
                    allowance = float(min(shared, observed_length // 2, predicted_length // 2))
                elif version == _SOV94:
                    allowance = float(min(shared, observed_length // 2))
                else:
                    allowance = slack * observed_length * shared / union
                overlap[protein, state] += observed_length * min(union, shared + allowance) / union
                if pairs and version != _SOV94:
                    extent[protein, state] += observed_length
                pairs += 1
            at += shared


@kernel
def _segment_end(states: States, other: States, start: int, end: int) -> int:
    at = start + 1
    # Unsigned indices spare numba's check for negative ones.
    while at < end and states[np.uintp(at)] == states[np.uintp(start)] and other[np.uintp(at)] != UNKNOWN:
        at += 1
    return at


@kernel
def _refine_slack(observed: States, predicted: States, at: int, end: int) -> float:
    """SOV_refine's allowance for the whole string, with lambda = 1, per residue."""
    residues = squares = seen = kinds = 0
    while at < end:
        if observed[at] == UNKNOWN or predicted[at] == UNKNOWN:
            at += 1
            continue
        length = _segment_end(observed, predicted, at, end) - at
        kinds += not seen & (1 << observed[at])
        seen |= 1 << observed[at]
        residues += length
        squares += length * length
        at += length
    return kinds * residues / max(squares, 1)
