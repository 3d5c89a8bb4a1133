"""The search for a chain's relatives. HMMER says which hits are significant, and Smith-Waterman how identical.

The HSSP curve was drawn for pairwise local alignments. HMMER's own run on through weaker stretches, and fall below it.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices
from numpy.typing import NDArray
from pyhmmer.easel import AA, Alphabet, DigitalSequence, DigitalSequenceBlock, TextSequence
from pyhmmer.plan7 import Background, Builder, OptimizedProfile, Pipeline

from eva_jury.core.records import AMINO_ACIDS
from eva_predictors.novelty.rule import Relative, Rule
from eva_predictors.novelty.tags import untagged

DATABASE_SIZE = 1000  # for E-values: it is fixed, so that the verdict on a pair depends on that pair alone
BLOCK = 5000  # pieces searched at once; the first block with a relative ends the search
PIECE, OVERLAP = 1500, 500  # an alignment's memory grows as the product of its two lengths
_WORD = 8  # residues, which are read as one 64-bit number
_SHORTLIST = 5
_PLACES_PER_WORD = 50

_AMINO = Alphabet.amino()
_PLAIN = bytes(byte if chr(byte) in AMINO_ACIDS else ord("X") for byte in range(256))
_ALIGNER = PairwiseAligner(  # BLAST's scores
    mode="local", substitution_matrix=substitution_matrices.load("BLOSUM62"), open_gap_score=-12, extend_gap_score=-1
)


class Chains:
    """Known chains, ready to be searched. Of those with one sequence, the first stands for all."""

    def __init__(self, where: str, chains: Iterable[tuple[str, str]] = ()) -> None:
        self.where = where
        self.ids: dict[str, str] = {}  # by sequence
        self.pieces: list[DigitalSequence[AA]] = []
        self.blocks: list[DigitalSequenceBlock[AA]] = []
        self.sources: list[tuple[str, str]] = []  # each piece's id and residues; its name is its place here
        for name, sequence in chains:
            self.add(name, sequence)

    def add(self, name: str, sequence: str) -> None:
        if sequence in self.ids:
            return
        self.ids[sequence] = name
        for piece in _pieces(sequence):
            if len(self.pieces) % BLOCK == 0:
                self.blocks.append(DigitalSequenceBlock(_AMINO))
            self.pieces.append(_digital(str(len(self.pieces)), piece))
            self.blocks[-1].append(self.pieces[-1])
            self.sources.append((name, piece))


class Shortlists:
    """Finds the chains that share most words with a query. Most new entries have a near copy among the old."""

    def __init__(self, chains: Chains) -> None:
        self._chains = chains
        whole_words = [piece[: len(piece) // _WORD * _WORD] for _, piece in chains.sources]
        words = np.frombuffer("".join(whole_words).encode(), np.uint64)
        owners = np.repeat(np.arange(len(whole_words), dtype=np.int32), [len(each) // _WORD for each in whole_words])
        order = words.argsort(kind="stable")
        self._words, self._owners = words[order], owners[order]

    def __getitem__(self, sequence: str) -> "DigitalSequenceBlock[AA]":
        words = _all_words(sequence)
        starts = self._words.searchsorted(words)
        ends = np.minimum(self._words.searchsorted(words, "right"), starts + _PLACES_PER_WORD)
        shared = Counter(chain.from_iterable(self._owners[a:b].tolist() for a, b in zip(starts, ends, strict=True)))
        return DigitalSequenceBlock(_AMINO, [self._chains.pieces[at] for at, _ in shared.most_common(_SHORTLIST)])


class Query:
    """One candidate, for one thread at a time."""

    def __init__(self, sequence: str, rule: Rule) -> None:
        self.sequence, self._rule = sequence, rule

    def relatives(self, chains: Chains, shortlists: Shortlists | None = None) -> Iterator[Relative]:
        """Found as they are asked for, and some twice. A shortlist changes only their order."""
        if self.sequence in chains.ids:
            yield Relative(chains.ids[self.sequence], chains.where, 100.0, len(self.sequence))
        first = [shortlists[untagged(self.sequence)]] if shortlists else []
        for block in filter(None, [*first, *chains.blocks]):
            for piece, profile in self._profiles:
                pipeline = Pipeline(_AMINO, Z=DATABASE_SIZE, E=self._rule.e_value)
                for hit in pipeline.search_hmm(profile, block).reported:
                    name, other = chains.sources[int(hit.name)]
                    relative = Relative(name, chains.where, *_identity_and_length(piece, other))
                    if relative.hssp >= self._rule.hssp:
                        yield relative

    @cached_property
    def _profiles(self) -> "Sequence[tuple[str, OptimizedProfile[AA]]]":
        """Calibrating one costs as much as searching a million residues."""
        pieces = [piece for piece in _pieces(untagged(self.sequence)) if piece.strip("X")]
        return [(piece, Builder(_AMINO).build(_digital("query", piece), Background(_AMINO))[2]) for piece in pieces]


def _pieces(sequence: str) -> list[str]:
    plain = sequence.encode().translate(_PLAIN).decode()
    return [plain[start : start + PIECE] for start in range(0, max(len(plain) - OVERLAP, 1), PIECE - OVERLAP)]


def _digital(name: str, sequence: str) -> "DigitalSequence[AA]":
    return TextSequence(name=name, sequence=sequence).digitize(_AMINO)


def _all_words(sequence: str) -> NDArray[np.uint64]:
    return np.ndarray(max(len(sequence) - _WORD + 1, 0), np.uint64, sequence.encode(), strides=[1]).copy()


def _identity_and_length(first: str, second: str) -> tuple[float, int]:
    """Of the best local alignment. Gaps do not count, nor do unknown residues."""
    rows = next(iter(_ALIGNER.align(first, second)), ("", ""))
    same = [a == b for a, b in zip(rows[0], rows[1], strict=True) if a not in "-X" and b not in "-X"]
    return 100 * sum(same) / max(len(same), 1), len(same)
