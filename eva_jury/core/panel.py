"""Many proteins laid end to end, so that juries and scores are a few operations on long arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.states import Floats, States

Offsets = NDArray[np.int64]  # protein k owns the residues offsets[k]:offsets[k + 1]


@dataclass(frozen=True, slots=True, eq=False)
class Track:
    """One method's or jury's three-state answers along a panel.

    Where it is silent, states are UNKNOWN and numbers are NaN. A column that it never gives is None.
    `mean_reliability` has one value per protein, taken over the whole prediction, which may overhang the target.
    """

    states: States
    reliability: Floats | None = None
    mean_reliability: NDArray[np.float64] | None = None
    probabilities: Floats | None = None
    states8: States | None = None
    probabilities8: Floats | None = None
    cn: Floats | None = None
    rwco: Floats | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Panel:
    """Proteins with each method's track and, where they are solved, the observed one."""

    ids: Sequence[str]
    sequences: Sequence[str]
    offsets: Offsets
    tracks: Mapping[str, Track]
    observed: Track | None = None


def offsets_of(lengths: Sequence[int] | NDArray[np.integer[Any]]) -> Offsets:
    """
    >>> offsets_of([2, 3]).tolist()
    [0, 2, 5]
    """
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def per_protein_sum(values: NDArray[Any], offsets: Offsets) -> NDArray[np.float64]:
    """Sum along the last axis within each protein. No protein may be empty."""
    sums: NDArray[np.float64] = np.add.reduceat(values, offsets[:-1], axis=-1, dtype=np.float64)
    return sums
