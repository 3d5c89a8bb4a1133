"""The paper's random networks, and their layout for the solver."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.errors import EvaJuryError
from eva_jury.core.states import Floats
from eva_predictors.crn.lanes import LANES
from eva_predictors.crn.solver import solve

Matrix = NDArray[np.float64]
Drawn = tuple[list[Matrix], Matrix]  # the orthogonal blocks of W, and V with the bias in its last column

_PART = 16  # groups that are solved in one call


class ConvergenceError(EvaJuryError, ArithmeticError):
    def __str__(self) -> str:
        return "the equation of state did not converge; β above 0.5 or a tolerance under 1e-6 can cause that"


def draw(units: int, inputs: int, blocks: tuple[int, int], seed: int) -> Drawn:
    """The last block is cut to fit."""
    random = np.random.RandomState(seed)  # the Mersenne twister, as in the paper
    couplings, left = [], units
    while left:
        size = min(left, random.randint(blocks[0], blocks[1] + 1))
        u, _, vt = np.linalg.svd(random.standard_normal((size, size)))
        couplings.append(u @ vt)
        left -= size
    return couplings, random.uniform(-1, 1, (units, inputs + 1))


@dataclass(frozen=True, slots=True, eq=False)
class Network:
    """The blocks of one or more networks, by size in groups of LANES. A block that is smaller is filled up with zeros.

    Unit k of the paper's networks, one after another, is unit `columns[k] // LANES` in lane `columns[k] % LANES`.
    """

    sizes: NDArray[np.int64]  # each group's units in a lane
    bases: Floats  # [group, unit and mode; lane]
    eigenvalues: Floats  # [group and mode, real and imaginary, lane]
    projection: Floats  # αV, as [group and unit, input, lane]
    shares: Floats  # weights of the states in the outputs, likewise, and filled up to an even number of outputs
    columns: NDArray[np.int64]

    def __post_init__(self) -> None:
        sizes, units = self.sizes, self.sizes.sum()  # the solver checks no bounds
        shapes = {
            "bases": ((sizes * sizes).sum(), LANES),
            "eigenvalues": (units, 2, LANES),
            "projection": (units, self.projection.shape[1], LANES),
            "shares": (units, self.shares.shape[1] // 2 * 2, LANES),
        }
        even = 0 < sizes.min() <= sizes.max() <= len(self.projection) and not (sizes % 2).any()
        if not even or any(getattr(self, name).shape != shape for name, shape in shapes.items()):
            raise ValueError("a network's arrays do not fit each other")
        for name in shapes:
            object.__setattr__(self, name, _aligned(getattr(self, name)))

    @classmethod
    def arrange(cls, networks: Sequence[Drawn], alpha: float) -> Self:
        """With no shares yet. Networks that are arranged together leave fewer lanes empty."""
        couplings, v = [block for blocks, _ in networks for block in blocks], np.vstack([v for _, v in networks])
        starts = np.cumsum([0, *map(len, couplings)])
        order = sorted(range(len(couplings)), key=lambda block: -len(couplings[block]))
        columns = np.empty(len(v), np.int64)
        sizes: list[int] = []
        bases, eigenvalues = [], []
        for group in (order[first : first + LANES] for first in range(0, len(order), LANES)):
            size = (len(couplings[group[0]]) + 1) // 2 * 2
            basis, values = np.zeros((size, size, LANES)), np.zeros((size, 2, LANES))
            for lane, block in enumerate(group):
                k = len(couplings[block])
                basis[:k, :k, lane], values[:k, :, lane] = _modes(couplings[block])
                columns[starts[block] : starts[block + 1]] = (sum(sizes) + np.arange(k)) * LANES + lane
            sizes.append(size)
            bases.append(basis.reshape(-1, LANES))
            eigenvalues.append(values)
        projection = _in_lanes(alpha * v, columns, sum(sizes))
        return cls(np.array(sizes), np.vstack(bases), np.vstack(eigenvalues), projection, projection[:, :0], columns)

    def sharing(self, weights: Matrix) -> Self:
        """The same with shares, given as [unit of the paper's networks, output]."""
        even = np.pad(weights, ((0, 0), (0, weights.shape[1] % 2)))
        shares = _in_lanes(even, self.columns, len(self.projection))
        return type(self)(self.sizes, self.bases, self.eigenvalues, self.projection, shares, self.columns)

    @property
    def parts(self) -> list[slice]:
        """Runs of groups, for threads to share out."""
        return [slice(first, first + _PART) for first in range(0, len(self.sizes), _PART)]

    def settle(self, drive: Floats, beta: float, tolerance: float, part: slice = slice(0, None)) -> tuple[Floats, int]:
        """What a part adds to the outputs, or with no shares its states, and the multiply-adds that it took.

        The rows of `drive` end in a column of ones.
        """
        if drive.shape[1] != self.projection.shape[1]:
            raise ValueError("a network has another number of inputs")
        sizes, before = self.sizes[part], self.sizes[: part.start]
        eigenvalues, projection, shares = (a[before.sum() :] for a in (self.eigenvalues, self.projection, self.shares))
        results = np.empty((len(drive), self.shares.shape[1] or sizes.sum() * LANES), np.float32)
        work = solve(
            sizes, self.bases[before @ before :], eigenvalues, projection, shares, drive, beta, tolerance, results
        )
        if work < 0:
            raise ConvergenceError
        return results, work

    def states(self, drive: Floats, beta: float, tolerance: float) -> Floats:
        """The fixed point of a network with no shares, in the paper's order."""
        return self.settle(drive, beta, tolerance)[0].take(self.columns, axis=1)


def _modes(block: Matrix) -> tuple[Matrix, Matrix]:
    """An orthogonal matrix's real Schur basis and eigenvalues, with the complex pairs first."""
    from scipy.linalg import schur

    form, basis = schur(block)
    below = np.diag(form, -1)
    imaginary = np.r_[0, below] - np.r_[below, 0]
    order = np.argsort(imaginary == 0, kind="stable")
    return basis[:, order], np.stack([np.diag(form), imaginary], axis=1)[order]


def _in_lanes(rows: Matrix, columns: NDArray[np.int64], units: int) -> Floats:
    laid = np.zeros((units, rows.shape[1], LANES), np.float32)
    laid[columns // LANES, :, columns % LANES] = rows
    return laid


def _aligned(array: NDArray[Any]) -> Floats:
    """A copy that starts on a cache line."""
    raw = np.empty(array.size + LANES, np.float32)
    start = -raw.ctypes.data % 64 // 4
    copy = raw[start : start + array.size].reshape(array.shape)
    copy[:] = array
    return copy
