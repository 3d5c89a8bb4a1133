"""Families of homologous sequences, found through an index of spaced words instead of all against all."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from eva_jury.core.panel import offsets_of
from eva_jury.core.records import AMINO_ACIDS
from eva_jury.core.residues import OTHER, residue_codes
from eva_jury.study.learning.alignment import WINDOW, Chains, Integers, Seeds, drop_repeats, find_families
from eva_jury.study.sources import batched
from eva_predictors.novelty.tags import untagged
from eva_predictors.profiles.blosum import BLOSUM62

_CLASSES = ("A", "ST", "C", "DN", "EQKR", "FWY", "G", "H", "ILMV", "P")
_SPACINGS = ((0, 1, 2, 3), (0, 1, 3, 7), (0, 2, 5, 6), (0, 3, 4, 8))
_CLASS_OF = np.array([next(n for n, group in enumerate(_CLASSES) if a in group) for a in AMINO_ACIDS] + [15], np.uint8)
_WORDS = len(_CLASSES) ** 4  # of each spacing
_SCORES = np.pad(np.rint(BLOSUM62), (0, 1), constant_values=-1).astype(np.int64)
_SEARCHED_TOGETHER = 1_000


class Families:
    """Distinct sequences, each with the number of its family. Two that align significantly are of one family."""

    def __init__(self, sequences: Sequence[str], numbers: Integers) -> None:
        self.sequences, self.numbers = sequences, numbers
        self._relatives = {sequence: numbers[k : k + 1] for k, sequence in enumerate(sequences)}

    @classmethod
    def of(cls, sequences: Sequence[str]) -> Self:
        """Cluster by single linkage. Families are numbered from 0, in the order in which they first appear."""
        numbers = np.arange(len(sequences))
        families = cls(sequences, numbers)
        chains, seeds = families._index
        for k in range(len(sequences)):
            joined = find_families(chains, k, chains, seeds, k, numbers, _SCORES)
            joined[k] = True
            numbers[joined[numbers]] = joined.argmax()
        numbers[:] = np.unique(numbers, return_inverse=True)[1]
        return families

    def __len__(self) -> int:
        return int(self.numbers.max(initial=-1)) + 1

    def related_to(self, sequences: Sequence[str]) -> list[Integers]:
        """For each sequence, the families in which it has a homologue."""
        new = [sequence for sequence in dict.fromkeys(sequences) if sequence not in self._relatives]
        for batch in batched(new, _SEARCHED_TOGETHER):
            queries = _chains(batch)
            for k, sequence in enumerate(batch):
                found = find_families(queries, k, *self._index, len(self.sequences), self.numbers, _SCORES)
                self._relatives[sequence] = np.flatnonzero(found)
        return [self._relatives[sequence] for sequence in sequences]

    @cached_property
    def _index(self) -> tuple[Chains, Seeds]:
        chains = _chains(self.sequences)
        seeded, _ = np.nonzero(chains.words >= 0)
        words = chains.words[chains.words >= 0].astype(np.uint16)  # which numpy sorts in linear time
        places = seeded[words.argsort(kind="stable")].astype(np.int32)
        owners = np.repeat(np.arange(len(self.sequences), dtype=np.int32), np.diff(chains.offsets))
        starts = offsets_of(np.bincount(words, minlength=_WORDS * len(_SPACINGS)))
        return chains, Seeds(starts, places, owners[places], chains.masks[places])


def deal(sizes: Integers, folds: int) -> Integers:
    """Each family's fold. From the largest down, it joins the one that has the fewest proteins.

    >>> deal(np.array([1, 5, 2, 2]), 2).tolist()
    [1, 0, 1, 1]
    """
    dealt, loads = np.zeros_like(sizes), np.zeros(folds, np.int64)
    for family in np.argsort(-sizes, kind="stable"):
        dealt[family] = loads.argmin()
        loads[dealt[family]] += sizes[family]
    return dealt


def _chains(sequences: Sequence[str]) -> Chains:
    # The gap keeps seeds and masks from reaching into the next sequence.
    spaced = [untagged(sequence) + "X" * WINDOW for sequence in sequences]
    codes = residue_codes(*spaced)
    classes = _CLASS_OF[codes]
    words = np.empty((len(codes), len(_SPACINGS)), np.int32)
    digits = np.where(codes == OTHER, np.int32(-_WORDS * len(_SPACINGS)), classes)
    for k, spacing in enumerate(_SPACINGS):
        words[:, k] = k * _WORDS + sum(np.roll(digits, -at) * len(_CLASSES) ** n for n, at in enumerate(spacing))
    drop_repeats(words, _WORDS * len(_SPACINGS))
    # Bit b of the classes of a window's residues is one half of a mask; each step doubles the window.
    planes = (np.roll(classes, WINDOW // 2 - 4) >> np.arange(4, dtype=np.uint8)[:, None] & 1).astype(np.uint32)
    for width in (1, 2, 4, 8, 16):
        planes |= np.roll(planes, -width, axis=1) << width
    masks = np.ascontiguousarray(planes.T).view(np.uint64)
    return Chains(codes, offsets_of([*map(len, spaced)]), words, masks)
