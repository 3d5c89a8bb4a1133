"""The equation of state, x[i] = tanh(β W (x[i-1] + x[i+1]) + field[i]), by symmetric over-relaxation.

W is block diagonal, so each block is a small system of its own. Eight blocks of like size form a group, one in each
lane, and a group converges alone, in cache. The chain is folded like a hairpin: row n holds site n in the low half
of a vector and site L-1-n in the high half, so one load of a weight serves two sites, and a sweep has half the steps.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.jit import kernel
from eva_jury.core.states import Floats
from eva_predictors.crn.lanes import HALF, LANES, load, load_halves, splat, store, store_halves, tanh, total

MOST_SWEEPS = 20_000


@kernel
def solve(
    sizes: NDArray[np.int64], weights: Floats, field: Floats, scratch: Floats, omega: float, tolerance: float
) -> int:
    """Replace `field` by the states. Returns the multiply-adds spent on W, or -1 if a group did not converge.

    Group g has sizes[g] units (an even number) in each lane. Its weights lie as [pair of rows, column, row, lane], and
    its columns of `field` as [unit, lane]. It has converged when the RMS residual of a sweep is under `tolerance`.
    """
    length, width = field.shape
    rows = (length + 1) // 2
    first_weight = first_column = work = 0
    for size in sizes:
        row = size * LANES
        drive = (rows + 3) * row  # scratch holds: a row of sums, the rows of states between two borders, the field
        for n in range(rows):
            for unit in range(size):
                low, high = n * width, (length - 1 - n) * width
                column = first_column + unit * HALF
                store(scratch, drive + n * row + unit * LANES, load_halves(field, low + column, high + column))
        for at in range(0, drive, LANES):
            store(scratch, at, splat(0.0))
        sweeps = _relax(weights, first_weight, scratch, size, length, omega, tolerance)
        if sweeps < 0:
            return -1
        for n in range(rows):
            for unit in range(size):
                low, high = n * width, (length - 1 - n) * width
                column = first_column + unit * HALF
                store_halves(field, low + column, high + column, load(scratch, (n + 2) * row + unit * LANES))
        first_weight += size * size * HALF
        first_column += size * HALF
        work += sweeps * rows * size * row
    return work


def scratch_size(largest_group: int, length: int) -> int:
    return (length + 4) * largest_group * LANES


@kernel
def _relax(weights: Floats, first: int, x: Floats, size: int, length: int, omega: float, tolerance: float) -> int:
    rows, row = (length + 1) // 2, size * LANES
    to_drive = (rows + 1) * row
    before = np.inf
    for sweep in range(MOST_SWEEPS):
        squares = splat(0.0)
        for step in range(rows):
            n = rows - 1 - step if sweep % 2 else step
            here = (n + 2) * row
            rate = splat(omega)
            if n == rows - 1:  # at the bend, the next site lies in the other half
                across = here - length % 2 * row
                for at in range(0, row, LANES):
                    store(x, here + row + at, load_halves(x, across + at + HALF, across + at))
                rate = splat(1.0)
            for at in range(0, row, LANES):
                store(x, at, load(x, here - row + at) + load(x, here + row + at))
            at, w = here, first
            for _ in range(size // 4):  # four rows at once hide the latency of the multiply-adds
                a, b = load(x, at + to_drive), load(x, at + to_drive + LANES)
                c, d = load(x, at + to_drive + 2 * LANES), load(x, at + to_drive + 3 * LANES)
                for column in range(size):
                    both, upper, lower = load(x, column * LANES), w + column * LANES, w + row + column * LANES
                    a += load_halves(weights, upper, upper) * both
                    b += load_halves(weights, upper + HALF, upper + HALF) * both
                    c += load_halves(weights, lower, lower) * both
                    d += load_halves(weights, lower + HALF, lower + HALF) * both
                squares = _update(x, at + LANES, b, rate, _update(x, at, a, rate, squares))
                squares = _update(x, at + 3 * LANES, d, rate, _update(x, at + 2 * LANES, c, rate, squares))
                at, w = at + 4 * LANES, w + 2 * row
            if size % 4:
                a, b = load(x, at + to_drive), load(x, at + to_drive + LANES)
                for column in range(size):
                    both, upper = load(x, column * LANES), w + column * LANES
                    a += load_halves(weights, upper, upper) * both
                    b += load_halves(weights, upper + HALF, upper + HALF) * both
                squares = _update(x, at + LANES, b, rate, _update(x, at, a, rate, squares))
        residual = total(squares) / (rows * row)
        if residual < tolerance * tolerance:
            return sweep + 1
        if sweep % 8 == 7:
            if residual > before:  # over-relaxation is not sure to converge, and plain relaxation is
                omega = (omega + 1) / 2
            before = residual
    return -1


@kernel
def _update(x: Floats, at: int, argument: Any, rate: Any, squares: Any) -> Any:
    old = load(x, at)
    residual = tanh(argument) - old
    store(x, at, old + rate * residual)
    return squares + residual * residual
