"""Hashed k-mer sketches, which tell whether a model was trained on a chain or on a close relative of it.

A sketch keeps a 16-bit hash of every eighth word of six residues, in order, and a checksum of each whole sequence:
two bits a residue. Words are spelt in seven classes of amino acids, so that common substitutions leave them whole.
A query is related if three of its words meet kept ones at the same spacing, and chance does not explain that.
"""

import math
import re
import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Sketch = NDArray[np.uint8]

_CLASSES = ("AST", "CILMV", "DN", "EKRQH", "FWY", "G", "P")
_CLASS_OF = bytes(next((n for n, group in enumerate(_CLASSES) if chr(byte) in group), 0) for byte in range(256))
_WORD, _STRIDE, _HASHES = 6, 8, 1 << 16
_MAX_SPAN = 1000  # residues from the first of the three words to the last
_HIS_TAG = re.compile(r"^.{0,20}H{5,}.{0,25}|.{15}H{5,}.{0,10}$")  # with its linker, which strangers share
_MAX_SHARE = 1e-3  # a word that is more common, as in a repeat, is no evidence
_MAX_EXPECTED = 0.1  # chance matches as good, by a bound that is far above the true rate


def sketch(sequences: Iterable[str]) -> Sketch:
    """The sketch of a training set: the number of sequences, their checksums, then the words' hashes."""
    distinct = sorted(set(sequences))
    checksums = np.array([len(distinct), *map(_checksum, distinct)], "<u4")
    hashes = _hashes("".join(distinct), _STRIDE).astype("<u2")
    return np.concatenate([checksums.view(np.uint8), hashes.view(np.uint8)])


def related(training: Sketch, sequences: Sequence[str]) -> NDArray[np.bool_]:
    """For each sequence, whether it or a close relative is in the sketch. One call indexes the sketch once."""
    end = 4 + 4 * int(training[:4].view("<u4")[0])
    checksums = set(training[4:end].view("<u4").tolist())
    index = _Index(training[end:].view("<u2"))
    return np.array([_checksum(sequence) in checksums or index.matches(sequence) for sequence in sequences], bool)


class _Index:
    """The places of each hash in a sketch."""

    def __init__(self, hashes: NDArray[np.uint16]) -> None:
        counts = np.bincount(hashes, minlength=_HASHES)
        self.places = hashes.argsort(kind="stable") * _STRIDE
        self.starts = counts.cumsum() - counts
        self.shares = counts / max(len(hashes), _HASHES)
        self.counts = np.where(self.shares > _MAX_SHARE, 0, counts)

    def matches(self, sequence: str) -> bool:
        words = _hashes(_HIS_TAG.sub("", sequence), 1)
        counts = self.counts[words]
        positions = np.repeat(np.arange(len(words)), counts)
        entries = np.arange(len(positions)) + np.repeat(self.starts[words] - (counts.cumsum() - counts), counts)
        width = len(words) + _MAX_SPAN
        hits = np.sort((self.places[entries] - positions) * width + positions)  # by diagonal, then along it
        first = np.flatnonzero(hits[2:] - hits[:-2] < _MAX_SPAN)
        triples = hits[first[:, None] + np.arange(3)]
        ways = len(words) * len(self.places) * ((triples[:, 2] - triples[:, 0]) / _STRIDE) ** 2
        return bool((ways * self.shares[words[triples % width]].prod(axis=1) < _MAX_EXPECTED).any())


def _checksum(sequence: str) -> int:
    return zlib.crc32(sequence.encode())


def _hashes(sequence: str, stride: int) -> NDArray[np.int64]:
    classes = np.frombuffer(sequence.encode().translate(_CLASS_OF), np.uint8)
    count = max(len(classes) - _WORD + 1, 0)
    words = np.zeros(math.ceil(count / stride), np.int64)
    for offset in range(_WORD):
        words = words * len(_CLASSES) + classes[offset : offset + count : stride]
    return (words * 0x9E3779B1 >> 16) % _HASHES  # Knuth's multiplicative hash
