"""The paper's random networks, and their layout for the solver."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.errors import EvaJuryError
from eva_jury.core.states import Floats
from eva_predictors.crn import solver
from eva_predictors.crn.lanes import HALF, LANES

Matrix = NDArray[np.float64]


class ConvergenceError(EvaJuryError, ArithmeticError):
    def __str__(self) -> str:
        return "the equation of state did not converge; β above 0.5 or a tolerance under 1e-6 can cause that"


def draw(units: int, inputs: int, blocks: tuple[int, int], seed: int) -> tuple[list[Matrix], Matrix]:
    """The orthogonal blocks of W, and V with the bias in its last column. The last block is cut to fit."""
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
    """βW and αV in the solver's layout. Unit k of the paper's network is column `columns[k]`; the others stay 0."""

    sizes: NDArray[np.int64]
    weights: Floats
    projection: Floats
    columns: NDArray[np.int64]
    beta: float

    def __post_init__(self) -> None:
        sizes = self.sizes  # the solver checks no bounds
        needed = ((sizes + 1) // 2 * sizes).sum() * LANES, sizes.sum() * HALF
        if not 0 < sizes.min() <= sizes.max() <= self.width or needed != (self.weights.size, self.width):
            raise ValueError("a network's arrays do not fit each other")
        weights = _aligned(self.weights.size)
        weights[:] = self.weights
        object.__setattr__(self, "weights", weights)

    @classmethod
    def arrange(cls, couplings: list[Matrix], v: Matrix, alpha: float, beta: float) -> Self:
        starts = np.cumsum([0, *map(len, couplings)])
        order = sorted(range(len(couplings)), key=lambda block: -len(couplings[block]))
        columns = np.empty(len(v), np.int64)
        sizes: list[int] = []
        weights = []
        for group in (order[first : first + HALF] for first in range(0, len(order), HALF)):
            size = len(couplings[group[0]])
            w = np.zeros((size + size % 2, size, HALF), np.float32)
            for lane, block in enumerate(group):
                k = len(couplings[block])
                w[:k, :k, lane] = beta * couplings[block]
                columns[starts[block] : starts[block + 1]] = (sum(sizes) + np.arange(k)) * HALF + lane
            weights.append(w.reshape(-1, 2, size, HALF).transpose(0, 2, 1, 3).ravel())
            sizes.append(size)
        projection = np.zeros((v.shape[1], sum(sizes) * HALF), np.float32)
        projection[:, columns] = alpha * v.T
        return cls(np.array(sizes, np.int64), np.concatenate(weights), projection, columns, beta)

    @property
    def width(self) -> int:
        return int(self.projection.shape[1])

    def states(self, drive: Floats, tolerance: float) -> Floats:
        """The fixed point for input rows that end in a column of ones."""
        field = drive @ self.projection
        self.settle(field, tolerance)
        return field

    def settle(self, field: Floats, tolerance: float) -> int:
        """Replace a field by its states, and return the multiply-adds spent on W."""
        scratch = _aligned(solver.scratch_size(int(self.sizes.max()), len(field)))
        omega = 2 / (1 + (1 - 0.92 * min(2 * self.beta, 1) ** 2) ** 0.5)  # Young's optimum, at the mean slope of tanh
        work = solver.solve(self.sizes, self.weights, field, scratch, omega, tolerance)
        if work < 0:
            raise ConvergenceError
        return work


def _aligned(size: int) -> NDArray[Any]:
    """Floats that start on a cache line: a load that straddles two lines costs double."""
    raw = np.empty(size + LANES, np.float32)
    start = -raw.ctypes.data % 64 // 4
    return raw[start : start + size]
