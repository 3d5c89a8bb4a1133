"""Looking along the chain, never past its ends. Values are [row, residue], with the proteins end to end."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.panel import Offsets, per_protein_sum
from eva_jury.core.states import Floats, States


class Chains:
    """`before` and `after` count each residue's neighbours within its protein."""

    def __init__(self, offsets: Offsets) -> None:
        self.offsets, self.lengths = offsets, np.diff(offsets)
        self._residues = np.arange(offsets[-1])
        self.before, self.after = self._places(offsets)

    def neighbours(self, values: Floats, *steps: int) -> Iterator[Floats]:
        """For each step, the values so many residues further on; 0 beyond the ends."""
        for step in steps:
            yield np.roll(values, -step, axis=-1) * ((self.after if step > 0 else self.before) >= abs(step))

    def smoothed(self, values: Floats, reach: int) -> Floats:
        """The mean within `reach` residues on either side."""
        totals = np.zeros((len(values), len(self._residues) + 1))
        np.cumsum(values, axis=1, dtype=np.float64, out=totals[:, 1:])
        low, high = self._residues - np.minimum(self.before, reach), self._residues + np.minimum(self.after, reach) + 1
        means: Floats = ((totals.take(high, axis=1) - totals.take(low, axis=1)) / (high - low)).astype(np.float32)
        return means

    def means(self, values: Floats) -> Floats:
        """The protein's mean, at each of its residues."""
        return (per_protein_sum(values, self.offsets) / self.lengths).astype(np.float32).repeat(self.lengths, axis=-1)

    def in_segment(self, states: States) -> tuple[Floats, Floats]:
        """How many residues of its own segment lie before each residue, and how many after."""
        starts = np.flatnonzero((states != np.roll(states, 1)) | (self.before == 0))
        before, after = self._places(np.append(starts, len(states)))
        return before.astype(np.float32), after.astype(np.float32)

    def _places(self, bounds: Offsets) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        lengths = np.diff(bounds)
        return self._residues - bounds[:-1].repeat(lengths), bounds[1:].repeat(lengths) - 1 - self._residues
