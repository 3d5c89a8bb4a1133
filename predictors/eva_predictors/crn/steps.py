"""The passes along the chain that the solver makes for one group of blocks.

A value along the chain lies as [tile of four sites, unit, site, lane]. `size` is the number of units in a lane, and of
modes. It is even, and modes 2k and 2k + 1 are a pair.
"""

from typing import Any

import numpy as np

from eva_jury.core.jit import inlined
from eva_jury.core.states import Floats
from eva_predictors.crn.lanes import (
    LANES,
    PIECE,
    ROWS,
    TILE,
    load,
    load_piece,
    load_tile,
    rough_inverse,
    store,
    tanh_fraction,
    total,
    zero,
    zero_piece,
    zero_tile,
)

SETTLED = 24  # from this site on, the tridiagonal factors no longer change in float32
_CURVE = 0.58  # of the gain; 1 is Newton's, and less is quicker on the validation domains


@inlined
def place(site: int, size: int) -> int:
    return site // ROWS * size * TILE + site % ROWS * LANES


@inlined
def multiply(matrix: Floats, down: int, along: int, rows: int, columns: int, x: Floats, product: Floats) -> None:
    """A matrix times a tile of sites. `down` and `along` are its strides, in vectors; `rows` is even."""
    down, along = down * LANES, along * LANES
    for piece in range(0, TILE, PIECE):
        for row in range(0, rows - 3, 4):  # four rows at once hide the latency of the multiply-adds
            a = b = c = d = zero_piece()
            for column in range(columns):
                sites, at = load_piece(x, piece + column * TILE), row * down + column * along
                a += load(matrix, at) * sites
                b += load(matrix, at + down) * sites
                c += load(matrix, at + 2 * down) * sites
                d += load(matrix, at + 3 * down) * sites
            store(product, piece + row * TILE, a)
            store(product, piece + (row + 1) * TILE, b)
            store(product, piece + (row + 2) * TILE, c)
            store(product, piece + (row + 3) * TILE, d)
        if rows % 4:
            a = b = zero_piece()
            for column in range(columns):
                sites, at = load_piece(x, piece + column * TILE), (rows - 2) * down + column * along
                a += load(matrix, at) * sites
                b += load(matrix, at + down) * sites
            store(product, piece + (rows - 2) * TILE, a)
            store(product, piece + (rows - 1) * TILE, b)


@inlined
def set_field(projection: Floats, drive: Floats, size: int, spread: Floats, field: Floats, source: Floats) -> float:
    """The field is also the first source. Returns its root mean square."""
    length, inputs = drive.shape
    squares = zero_tile()
    for first in range(0, length, ROWS):
        for row in range(ROWS):
            for column in range(inputs):
                given = drive[first + row, column] if first + row < length else np.float32(0)
                store(spread, column * TILE + row * LANES, zero() + given)
        here = place(first, size)
        multiply(projection, inputs, 1, size, inputs, spread, field[here:])
        for at in range(here, here + size * TILE, TILE):
            tile = load_tile(field, at)
            store(source, at, tile)
            squares += tile * tile
    return float(np.sqrt(total(squares) / (length * size * LANES)))


@inlined
def factorise(eigenvalues: Floats, scale: float, size: int, factors: Floats) -> None:
    """The Thomas algorithm's factors, f = λ / (1 - λ × f before), as [site + 1, mode, real and imaginary, lane]."""
    for at in range(0, size * 2 * LANES, 2 * LANES):
        x, y = scale * load(eigenvalues, at), scale * load(eigenvalues, at + LANES)
        real = imaginary = zero()
        for row in range(SETTLED + 1):
            store(factors, row * size * 2 * LANES + at, real)
            store(factors, row * size * 2 * LANES + at + LANES, imaginary)
            p, q = 1 - x * real + y * imaginary, x * imaginary + y * real
            norm = p * p + q * q
            real, imaginary = (x * p - y * q) / norm, (x * q + y * p) / norm


@inlined
def _turned(factors: Floats, site: int, length: int, size: int, mode: int, a: Any, b: Any) -> Any:
    """A pair of modes times a site's factor, which is 0 beyond the chain's ends."""
    row = min(site + 1, SETTLED) if site < length else 0
    at = (row * size + mode) * 2 * LANES
    across = load(factors, at + LANES)
    return load(factors, at) * a + across * b, load(factors, at + 2 * LANES) * b - across * a


@inlined
def eliminate(
    basis: Floats, factors: Floats, size: int, filled: int, length: int, source: Floats, modes: Floats
) -> None:
    """Take the source into the modes, and eliminate up the chain. `modes` has a tile of zeros at each end."""
    stride = size * TILE
    for at in range(0, stride, TILE):
        store(modes, at, zero_tile())
        store(modes, place((length - 1) // ROWS * ROWS, size) + 2 * stride + at, zero_tile())
    for first in range(0, length, ROWS):
        here = place(first, size)
        multiply(basis, 1, size, size, filled, source[here:], modes[here + stride :])
        for mode in range(0, size, 2):
            at = here + stride + mode * TILE
            a, b = load(modes, at - stride + TILE - LANES), load(modes, at - stride + 2 * TILE - LANES)
            for row in range(ROWS):
                a, b = a + load(modes, at + row * LANES), b + load(modes, at + TILE + row * LANES)
                a, b = _turned(factors, first + row, length, size, mode, a, b)
                store(modes, at + row * LANES, a)
                store(modes, at + TILE + row * LANES, b)


@inlined
def substitute(factors: Floats, size: int, length: int, first: int, modes: Floats, coupled: Floats) -> None:
    """Go one tile down the chain. `coupled` gets the modes of β W S x: for each site, the sum of its neighbours'."""
    stride = size * TILE
    for mode in range(0, size, 2):
        at = place(first, size) + stride + mode * TILE
        a_after, b_after = load(modes, at + stride), load(modes, at + stride + TILE)
        a, b = load(modes, at + TILE - LANES), load(modes, at + 2 * TILE - LANES)
        for row in range(ROWS - 1, -1, -1):
            before = at + (row - 1) * LANES if row else at - stride + TILE - LANES
            a_before, b_before = _turned(factors, first + row - 1, length, size, mode, a, b)
            a_before, b_before = a_before + load(modes, before), b_before + load(modes, before + TILE)
            if row < 2:  # the next tile starts from these
                store(modes, before, a_before)
                store(modes, before + TILE, b_before)
            store(coupled, mode * TILE + row * LANES, a_before + a_after)
            store(coupled, mode * TILE + TILE + row * LANES, b_before + b_after)
            a_after, b_after, a, b = a, b, a_before, b_before


@inlined
def correct(size: int, here: int, shift: float, gain: float, field: Floats, source: Floats, states: Floats) -> Any:
    """Turn a tile of `states` from β W S x into states, and correct its source. Returns squares of the residual.

    States and residual are left 1 + shift times too large, which saves a product in every step.
    """
    grow, squares = 1 + shift, zero_tile()
    least, curve = grow / gain, _CURVE * max(1 / shift - 1, 0) / (grow * gain)
    for at in range(here, here + size * TILE, TILE):
        coupled, given = load_tile(states, at), load_tile(source, at)
        top, bottom = tanh_fraction(load_tile(field, at) + coupled, grow)
        residual = (top - bottom * (given + coupled)) * rough_inverse(bottom)  # rough, but 0 only at the answer
        state = given + coupled + residual
        store(source, at, given + residual * rough_inverse(least + curve * (state * state)))
        store(states, at, state)
        squares += residual * residual
    return squares
