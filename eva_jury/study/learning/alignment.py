"""The compiled part of the search for homologues: seeds, two quick filters, then a banded local alignment.

A seed is four residues at set spacings, spelt in classes of amino acids. Where two sequences share one, the 32
residues around it are compared as bit masks; the few that pass are extended without gaps, and the best are aligned.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.jit import kernel
from eva_jury.core.panel import Offsets

Codes = NDArray[np.uint8]
Integers = NDArray[np.int64]
Masks = NDArray[np.uint64]

WINDOW = 32  # residues in a mask
_ALIKE = 14  # of them must be in the same class
_UNGAPPED, _DROP = 41, 16  # the score that earns an alignment, and the fall that ends an extension
_BAND = 32  # residues on either side of the seed's diagonal
_OPEN, _EXTEND = 12, 1  # BLAST's usual gap costs: 11, and 1 for each residue
_LAMBDA, _K = 0.267, 0.041  # of BLOSUM62 with those costs
_CHANCE = 1e-5  # that a pair of strangers scores as well


class Chains(NamedTuple):
    """Sequences end to end. `words` is [residue, spacing], negative where there is no seed; `masks` is [residue, 2]."""

    codes: Codes
    offsets: Offsets
    words: NDArray[np.int32]
    masks: Masks


class Seeds(NamedTuple):
    """Word w is at `places[starts[w]:starts[w + 1]]`, in order. Masks and owners are repeated, to be read in order."""

    starts: Integers
    places: NDArray[np.int32]
    owners: NDArray[np.int32]
    masks: Masks


@kernel
def drop_repeats(words: NDArray[np.int32], vocabulary: int) -> None:
    """A word that has just occurred is no new seed, so that a run of one residue costs no more than any other."""
    last = np.full(vocabulary, -WINDOW)
    for at in range(len(words)):
        for spacing in range(words.shape[1]):
            word = words[at, spacing]
            if word >= 0:
                if at - last[word] < WINDOW:
                    words[at, spacing] = -1
                last[word] = at


@kernel
def find_families(
    queries: Chains, query: int, known: Chains, seeds: Seeds, first: int, families: Integers, scores: Integers
) -> NDArray[np.bool_]:
    """Flags for the families in which a query has a relative, among the `first` known sequences."""
    found, tried = np.zeros(len(families), np.bool_), np.full(len(families), 1 << 40)
    start, end = queries.offsets[query], queries.offsets[query + 1]
    limit, starts, places, masks = known.offsets[first], seeds.starts, seeds.places, seeds.masks
    sequence = queries.codes[start:end]
    for at in range(start, end):
        low, high = queries.masks[at, 0], queries.masks[at, 1]
        for spacing in range(queries.words.shape[1]):
            word = queries.words[at, spacing]
            if word < 0:
                continue
            for entry in range(np.uintp(starts[word]), np.uintp(starts[word + 1])):
                if places[entry] >= limit:
                    break
                if _differences((low ^ masks[entry, 0]) | (high ^ masks[entry, 1])) > WINDOW - _ALIKE:
                    continue
                owner = seeds.owners[entry]
                place = places[entry] - known.offsets[owner]
                diagonal = place - (at - start)
                if found[families[owner]] or abs(diagonal - tried[owner]) < _BAND // 2:
                    continue
                other = known.codes[known.offsets[owner] : known.offsets[owner + 1]]
                if _ungapped(sequence, other, at - start, diagonal, scores) >= _UNGAPPED:
                    tried[owner] = diagonal
                    needed = np.log(_K * len(sequence) * len(other) / _CHANCE) / _LAMBDA
                    found[families[owner]] = _aligns(sequence, other, at - start, diagonal, scores, needed)
    return found


@kernel
def _differences(bits: np.uint64) -> int:
    """The places that are set in either half of a word. LLVM turns this loop into one instruction."""
    bits, count = (bits | bits >> np.uint64(WINDOW)) & np.uint64(2**WINDOW - 1), 0
    while bits:
        bits, count = bits & (bits - np.uint64(1)), count + 1
    return count


@kernel
def _ungapped(one: Codes, other: Codes, seed: int, diagonal: int, scores: Integers) -> int:
    total = 0
    for at, step in ((seed, 1), (seed - 1, -1)):
        best = score = 0
        while 0 <= at < len(one) and 0 <= at + diagonal < len(other) and score > best - _DROP:
            score += scores[one[at], other[at + diagonal]]
            best, at = max(best, score), at + step
        total += best
    return total


@kernel
def _aligns(one: Codes, other: Codes, seed: int, diagonal: int, scores: Integers, needed: float) -> bool:
    """Whether a Smith-Waterman alignment near the seed reaches the needed score."""
    # Cell k of a row lies k - _BAND off the diagonal: the cell above it is k + 1 of the row before.
    row, gaps_above = np.zeros(2 * _BAND + 2, np.int64), np.zeros(2 * _BAND + 2, np.int64)
    for at in range(max(seed - 4 * _BAND, 0), min(seed + 4 * _BAND, len(one))):
        left, against = at + diagonal - _BAND, scores[one[at]]
        gap_left = best = 0
        for k in range(np.uintp(max(-left, 0)), np.uintp(max(min(2 * _BAND + 1, len(other) - left), 0))):
            above = k + np.uintp(1)
            gaps_above[k] = max(gaps_above[above] - _EXTEND, row[above] - _OPEN)
            score = max(row[k] + against[other[np.uintp(left) + k]], gaps_above[k], 0)
            row[k], best = max(score, gap_left), max(best, score)
            gap_left = max(gap_left - _EXTEND, score - _OPEN)
        if best >= needed:
            return True
    return False
