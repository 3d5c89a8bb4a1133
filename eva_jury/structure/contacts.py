"""Contact number and residue-wise contact order, as Kinjo and Nishikawa (2005) define them."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eva_jury.core.jit import kernel
from eva_jury.core.states import Floats
from eva_jury.structure.neighbours import Coordinates, Pairs, close_pairs

RADIUS = 12.0  # Å
SHARPNESS = 3.0  # per Å
_REACH = 18.0  # a pair further apart weighs under 2e-8


def contacts(betas: ArrayLike) -> tuple[Floats, Floats]:
    """CN and RWCO of one chain, from a row of Cβ coordinates (Cα for glycine) per position of its full sequence.

    With C = 1 / (1 + exp(3 (r − 12 Å))), CN sums C and RWCO sums |i − j| C, both over |i − j| > 2.
    An unresolved residue is a row of NaN: it counts in |i − j|, touches nothing, and gets NaN.
    """
    points = np.ascontiguousarray(betas, np.float64)
    sums = np.zeros((2, len(points)))
    _add_contacts(points, close_pairs(points, _REACH), sums)
    sums[:, ~np.isfinite(points).all(axis=1)] = np.nan
    cn, rwco = sums.astype(np.float32)
    return cn, rwco


def beta_carbons(atoms: Coordinates, glycine: NDArray[np.bool_]) -> Coordinates:
    """From N, CA, C, O and CB of each residue: Cα for glycine, and an ideal Cβ where the file has none."""
    points: Coordinates = np.where(glycine[:, None], atoms[:, 1], atoms[:, 4])
    if (missing := np.isnan(points[:, 0])).any():
        n, alpha, c = atoms[missing, :3].swapaxes(0, 1)
        before, after = alpha - n, c - alpha
        points[missing] = alpha + 0.5680 * before - 0.5407 * after - 0.5827 * np.cross(before, after)
    return points


@kernel
def _add_contacts(points: Coordinates, pairs: Pairs, sums: Coordinates) -> None:
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        if j - i > 2:
            squared = 0.0
            for axis in range(3):
                squared += (points[i, axis] - points[j, axis]) ** 2
            contact = 1 / (1 + math.exp(SHARPNESS * (math.sqrt(squared) - RADIUS)))
            for residue in (i, j):
                sums[0, residue] += contact
                sums[1, residue] += (j - i) * contact
