"""The equation of state, x = tanh(β W S x + field), where S adds a site's two neighbours.

It is split into a linear and a pointwise part, which are solved in turn (Peaceman and Rachford 1955):

    (1 + shift - β W S) x = source
    source += gain(x) × (tanh(β W S x + field) - x)

The first is solved exactly. W is orthogonal, so in its real Schur basis it only turns pairs of modes, and each pair is
a tridiagonal system along the chain. The near-critical modes, which hold relaxation back, cost no more than the others.

W is also block diagonal. Sixteen blocks of like size form a group, one in each lane, and a group converges alone, in
cache.
"""

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.jit import inlined, kernel
from eva_jury.core.states import Floats
from eva_predictors.crn.lanes import LANES, ROWS, TILE, load, load_tile, store, total, zero_tile
from eva_predictors.crn.steps import SETTLED, correct, eliminate, factorise, multiply, place, set_field, substitute

# numba's cache watches this file alone, so a test keeps here a digest of what else is compiled in: d56451ac

MOST_STEPS = 2000
_GAIN = 1.48  # 2 is the undamped method


@kernel
def solve(
    sizes: NDArray[np.int64],
    bases: Floats,
    eigenvalues: Floats,
    projection: Floats,
    shares: Floats,
    drive: Floats,
    beta: float,
    tolerance: float,
    results: Floats,
) -> int:
    """Fill `results` with the states times `shares` or, if those have no column, with the states.

    The arrays are those of `Network`, from some group on. A group has converged when the RMS residual is under
    `tolerance`. Returns the multiply-adds spent on matrices, or -1 if a group did not converge.
    """
    length, inputs = drive.shape
    tiles, largest, outputs = -(-length // ROWS), sizes.max(), shares.shape[1]
    span = (tiles + 2) * largest * TILE
    field, source, modes = _aligned(span), _aligned(span), _aligned(span)
    factors, spare = _aligned((SETTLED + 1) * 2 * largest * LANES), _aligned(max(largest, inputs, outputs) * TILE)
    sums = _aligned(tiles * outputs * TILE)
    sums[:] = 0
    unit = corner = work = 0
    for size in sizes:
        shift = _shift(set_field(projection[unit:], drive, size, spare, field, source), beta)
        factorise(eigenvalues[unit:], beta / (1 + shift), size, factors)
        filled = size if eigenvalues[unit + size - 1].any() else size - 1  # odd blocks end in an empty unit and mode
        states = modes[2 * size * TILE :]  # each tile overwrites modes that are done with, and still in cache
        steps, gain, error = 0, _GAIN, np.inf
        while not error < tolerance * tolerance:
            if (steps := steps + 1) > MOST_STEPS:
                return -1
            eliminate(bases[corner:], factors, size, filled, length, source, modes)
            squares = zero_tile()
            for first in range((tiles - 1) * ROWS, -1, -ROWS):
                substitute(factors, size, length, first, modes, spare)
                multiply(bases[corner:], size, 1, size, filled, spare, states[place(first, size) :])
                squares += correct(filled, place(first, size), shift, gain, field, source, states)
                if first + ROWS > length:  # the first tile taken may reach past the chain
                    store(spare, 0, squares)
                    spare[(length - first) * LANES : TILE] = 0
                    squares = load_tile(spare, 0)
            before, error = error, total(squares) / (length * size * LANES * (1 + shift) ** 2)
            if error > before:
                gain = max(0.8 * gain, 0.2)
        if outputs:
            _add_shares(shares[unit:], size, tiles, states, 1 / (1 + shift), spare, sums)
        else:
            _copy_states(states, 1 / (1 + shift), size, unit, results)
        unit, corner = unit + size, corner + size * size
        work += (2 * steps * filled + inputs + outputs) * size * length * LANES
    for site in range(length):
        for output in range(outputs):
            results[site, output] = total(load(sums, place(site, outputs) + output * TILE))
    return work


@inlined
def _shift(field: float, beta: float) -> float:
    """Any shift gives the same answer. The quickest grows with the field, and with the distance from β = 0.5."""
    return min(0.045 + 0.5 * field + max(0, 1 - 2 * beta), 1) + max(0, 2 * beta - 1)


@inlined
def _add_shares(
    shares: Floats, size: int, tiles: int, states: Floats, scale: float, spare: Floats, sums: Floats
) -> None:
    outputs = shares.shape[1]
    for tile in range(tiles):
        multiply(shares, 1, outputs, outputs, size, states[tile * size * TILE :], spare)
        for output in range(outputs):
            at = (tile * outputs + output) * TILE
            store(sums, at, load_tile(sums, at) + scale * load_tile(spare, output * TILE))


@inlined
def _copy_states(states: Floats, scale: float, size: int, first_unit: int, results: Floats) -> None:
    length, width = results.shape
    for site in range(length):
        for unit in range(size):
            state = scale * load(states, place(site, size) + unit * TILE)
            store(results, site * width + (first_unit + unit) * LANES, state)


@inlined
def _aligned(size: int) -> Floats:
    """Floats that start on a cache line: a load that straddles two lines costs double."""
    raw = np.empty(size + LANES, np.float32)
    return raw[(LANES - np.int64(raw.ctypes.data) // 4) % LANES :]
