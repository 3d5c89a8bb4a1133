"""Weighted residue frequencies of an alignment's columns, as PSI-BLAST counts them.

Altschul et al. (1997) and Schäffer et al. (2001): near-identical rows count once, and each column weighs its rows by
Henikoff's position-based rule over the block of columns that all of them cover.
"""

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.jit import kernel

Codes = NDArray[np.uint8]
Reals = NDArray[np.float64]
Integers = NDArray[np.int64]

OTHER, GAP, ABSENT = 20, 21, 22  # after the amino acids: X and its like; a gap; outside the row's aligned parts

_NEAR_IDENTITY = 0.94
_LONG_GAP = 10  # a gap this long parts a row in two
_BLOCK_REACH = 500  # columns to either side; keeps the cost linear in the length


@kernel
def mark_absent(codes: Codes) -> None:
    """Turn the gaps at the ends of each row, and long ones, into ABSENT."""
    length = codes.shape[1]
    for row in range(len(codes)):
        start = 0
        for column in range(length + 1):
            if column == length or codes[row, column] != GAP:
                if start == 0 or column == length or column - start >= _LONG_GAP:
                    codes[row, start:column] = ABSENT
                start = column + 1


@kernel
def mark_distinct(codes: Codes, kept: NDArray[np.bool_]) -> None:
    """Clear `kept` for rows that add nothing: those equal to the query, or nearly equal to an earlier row."""
    for row in range(1, len(codes)):
        mine = codes[row]
        for earlier in range(row):
            if kept[earlier]:
                theirs = codes[earlier]
                same = own = np.int32(0)
                for column in range(len(mine)):
                    counted = (mine[column] < OTHER) & (theirs[column] != OTHER)
                    own = np.int32(own + counted)
                    same = np.int32(same + (counted & (mine[column] == theirs[column])))
                if same >= own * (_NEAR_IDENTITY if earlier else 1.0):
                    kept[row] = False
                    break


@kernel
def _weigh_block(codes: Codes, rows: Integers, start: int, stop: int, weights: Reals) -> float:
    """Fill `weights`, and return the mean number of amino acids in the more varied half of the block's columns."""
    counts = np.zeros((stop - start, ABSENT + 1))
    for row in rows:
        for column in range(start, stop):
            counts[column - start, codes[row, column]] += 1
    columns_by_variety = np.zeros(OTHER + 1, np.int64)
    for column in range(stop - start):
        variety = kinds = 0
        for code in range(ABSENT):
            kinds += counts[column, code] > 0
            variety += counts[column, code] > 0 and code < OTHER
        columns_by_variety[variety] += 1
        for code in range(ABSENT):
            counts[column, code] = 1 / (kinds * counts[column, code])
    for row in rows:
        weight = 0.0
        for column in range(start, stop):
            weight += counts[column - start, codes[row, column]]
        weights[row] = weight / (stop - start)
    half = left = (stop - start + 1) // 2
    total = 0
    for variety in range(OTHER, -1, -1):
        taken = min(left, columns_by_variety[variety])
        total, left = total + taken * variety, left - taken
    return total / half


@kernel
def count_columns(codes: Codes, frequencies: Reals, variety: Reals, depth: Reals) -> None:
    """Fill each column's weighted share of each code, the variety of its block, and its number of rows."""
    size, length = codes.shape
    starts, stops, present = np.zeros(size, np.int64), np.zeros(size, np.int64), np.zeros(size, np.int64)
    weights = np.zeros(size)
    block, block_variety = (0, 0), 0.0
    for column in range(length):
        count, start, stop, changed = 0, 0, length, False
        for row in range(size):
            if codes[row, column] != ABSENT:
                if stops[row] <= column:
                    starts[row] = stops[row] = column
                    while stops[row] < length and codes[row, stops[row]] != ABSENT:
                        stops[row] += 1
                start, stop = max(start, starts[row]), min(stop, stops[row])
                changed |= present[count] != row
                present[count] = row
                count += 1
        if changed or column >= block[1] or count != depth[column - 1]:
            block = max(start, column - _BLOCK_REACH), min(stop, column + _BLOCK_REACH)
            block_variety = _weigh_block(codes, present[:count], block[0], block[1], weights)
        variety[column], depth[column] = block_variety, count
        for row in present[:count]:
            frequencies[column, codes[row, column]] += weights[row]
