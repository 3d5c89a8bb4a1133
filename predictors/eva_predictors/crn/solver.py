"""The equation of state, x[i] = tanh(β W (x[i-1] + x[i+1]) + field[i]), by symmetric over-relaxation.

W is block diagonal, so each block is a small system of its own. Eight blocks of like size form a group, one in each
lane, and a group converges alone, in cache. The chain is folded like a hairpin: row n holds site n in the low half
of a vector and site L-1-n in the high half, so one load of a weight serves two sites, and a sweep has half the steps.
"""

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

    Group g has sizes[g] units in each lane. Its weights lie as [pair of rows, column, row, lane], and
    its columns of `field` as [unit, lane]. It has converged when the RMS residual of a sweep is under `tolerance`.
    """
    length, width = field.shape
    rows = (length + 1) // 2
    first_weight = first_column = work = 0
    for size in sizes:
        row = size * LANES
        drive = (rows + 4) * row  # scratch holds: two working rows, the states between borders, the field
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
                store_halves(field, low + column, high + column, load(scratch, (n + 3) * row + unit * LANES))
        first_weight += (size + 1) // 2 * row
        first_column += size * HALF
        work += sweeps * rows * size * row
    return work


def scratch_size(largest_group: int, length: int) -> int:
    return (length + 5) * largest_group * LANES


@kernel
def _relax(weights: Floats, first: int, x: Floats, size: int, length: int, omega: float, tolerance: float) -> int:
    """Sweep from the ends to the bend and back, until the residual is small. Returns the number of sweeps, or -1."""
    rows, row = (length + 1) // 2, size * LANES
    before = np.inf
    for sweep in range(MOST_SWEEPS):
        squares, step = splat(0.0), -row if sweep % 2 else row
        here = (rows + 2 if sweep % 2 else 3) * row
        for count in range(rows):
            at_bend = here == (rows + 2) * row
            if at_bend:  # the next site lies in the other half
                across = here - length % 2 * row
                for at in range(0, row, LANES):
                    store(x, here + row + at, load_halves(x, across + at + HALF, across + at))
            if at_bend or not count:
                for at in range(0, row, LANES):
                    store(x, at, load(x, here - row + at) + load(x, here + row + at))
            _multiply(weights, first, x, size, here + (rows + 1) * row)
            rate = splat(1.0 if at_bend else omega)
            for at in range(0, row, LANES):
                old = load(x, here + at)
                residual = tanh(load(x, row + at)) - old
                new = old + rate * residual
                squares += residual * residual
                store(x, here + at, new)
                store(x, at, new + load(x, here + 2 * step + at))  # the neighbours of the next row
            here += step
        error = total(squares) / (rows * row)
        if error < tolerance * tolerance:
            return sweep + 1
        if sweep % 8 == 7:
            if error > before:  # over-relaxation may diverge where plain relaxation does not
                omega = (omega + 1) / 2
            before = error
    return -1


@kernel
def _multiply(weights: Floats, w: int, x: Floats, size: int, field: int) -> None:
    """Row 1 of `x` becomes W times row 0, plus the field."""
    row = at = size * LANES
    field -= row
    for _ in range(size // 4):  # four units at once hide the latency of the multiply-adds
        a, b = load(x, field + at), load(x, field + at + LANES)
        c, d = load(x, field + at + 2 * LANES), load(x, field + at + 3 * LANES)
        for column in range(0, row, LANES):
            both, upper, lower = load(x, column), w + column, w + row + column
            a += load_halves(weights, upper, upper) * both
            b += load_halves(weights, upper + HALF, upper + HALF) * both
            c += load_halves(weights, lower, lower) * both
            d += load_halves(weights, lower + HALF, lower + HALF) * both
        store(x, at, a)
        store(x, at + LANES, b)
        store(x, at + 2 * LANES, c)
        store(x, at + 3 * LANES, d)
        at, w = at + 4 * LANES, w + 2 * row
    if size & 2:
        a, b = load(x, field + at), load(x, field + at + LANES)
        for column in range(0, row, LANES):
            a += load_halves(weights, w + column, w + column) * load(x, column)
            b += load_halves(weights, w + column + HALF, w + column + HALF) * load(x, column)
        store(x, at, a)
        store(x, at + LANES, b)
        at, w = at + 2 * LANES, w + row
    if size & 1:
        a = load(x, field + at)
        for column in range(0, row, LANES):
            a += load_halves(weights, w + column, w + column) * load(x, column)
        store(x, at, a)
