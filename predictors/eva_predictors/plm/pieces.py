"""A chain longer than the language model's window goes through in overlapping pieces."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from eva_jury.core.states import Floats

WINDOW = 1022  # the longest sequence that ESM-2 was trained on
_OVERLAP = 200


def pieces(length: int) -> list[slice]:
    """The fewest pieces of one size that cover a chain, and overlap by _OVERLAP or more."""
    if length <= WINDOW:
        return [slice(0, length)]
    count = math.ceil((length - _OVERLAP) / (WINDOW - _OVERLAP))
    size = math.ceil((length - _OVERLAP) / count) + _OVERLAP
    starts = ((length - size) * i // (count - 1) for i in range(count))
    return [slice(start, start + size) for start in starts]


def cut(sequences: Iterable[str]) -> list[str]:
    return [sequence[piece] for sequence in sequences for piece in pieces(len(sequence))]


def blend(length: int, parts: Sequence[Floats]) -> Floats:
    """Join the rows of each of `pieces(length)`. A piece counts for less toward its ends, where it lacks context."""
    total, weights = np.zeros((length, parts[0].shape[1]), np.float32), np.zeros((length, 1), np.float32)
    for piece, part in zip(pieces(length), parts, strict=True):
        rising = np.arange(1, len(part) + 1, dtype=np.float32)[:, None]
        weight = np.minimum(rising, rising[::-1])
        total[piece] += weight * part
        weights[piece] += weight
    return total / weights
