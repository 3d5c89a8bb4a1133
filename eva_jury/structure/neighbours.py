"""Pairs of points that lie close together, in time and memory that grow with the number of points."""

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.errors import InputError
from eva_jury.core.jit import kernel

Coordinates = NDArray[np.float64]
Pairs = NDArray[np.int32]

_SIDE = 1 << 20  # cells along each axis of the grid
_PAIRS_PER_CUBED_ANGSTROM = 0.1  # six times what the core of a protein has


def close_pairs(points: Coordinates, cutoff: float) -> Pairs:
    """Rows (i, j), i < j, of the residues' points that are under `cutoff` Å apart. A row with NaN is in no pair.

    Points packed far more densely than residues can be are an InputError, since their pairs grow as a square.
    """
    present = np.flatnonzero(np.isfinite(points).all(axis=1))
    cells = np.clip(points[present] / cutoff + _SIDE // 2, 1, _SIDE - 2).astype(np.int64)
    keys = cells @ np.array([_SIDE * _SIDE, _SIDE, 1])
    by_cell = keys.argsort()
    order = present[by_cell]
    pairs = np.empty((int(len(order) * cutoff**3 * _PAIRS_PER_CUBED_ANGSTROM) + len(order) + 1, 2), np.int32)
    count = _scan(points[order], keys[by_cell], order, cutoff, pairs)
    if count < 0:
        raise InputError("the residues lie on top of each other")
    return pairs[:count]


@kernel
def _scan(points: Coordinates, keys: NDArray[np.int64], names: NDArray[np.intp], cutoff: float, pairs: Pairs) -> int:
    """Fill `pairs` from points sorted by cell, and return their number, or -1 if they do not fit.

    Three cells in a row are one run of the sorted points, and five such rows cover half of a cell's surroundings.
    """
    count, size = 0, len(keys)
    for row in (0, _SIDE, _SIDE * _SIDE - _SIDE, _SIDE * _SIDE, _SIDE * _SIDE + _SIDE):
        start = stop = 0
        for a in range(size):
            while start < size and keys[start] < keys[a] + row - 1:
                start += 1
            while stop < size and keys[stop] <= keys[a] + row + 1:
                stop += 1
            if count + stop - start >= len(pairs):
                return -1
            x, y, z = points[a, 0], points[a, 1], points[a, 2]
            for b in range(max(start, a + 1), stop):
                pairs[count, 0], pairs[count, 1] = min(names[a], names[b]), max(names[a], names[b])
                squared = (points[b, 0] - x) ** 2 + (points[b, 1] - y) ** 2 + (points[b, 2] - z) ** 2
                count += squared < cutoff * cutoff  # no branch: it would be mispredicted half the time
    return count
