"""Where one method's errors lie: beside other methods' errors, and by kind of residue and of protein."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eva_jury.core.panel import Offsets
from eva_jury.core.states import UNKNOWN, States
from eva_jury.scores.measures import CLASSES, percent, structural_classes
from eva_jury.study.evaluation import Evaluation

Flags = NDArray[np.bool_]

_STATES = ("helix", "strand", "coil")
LENGTH_EDGES = (1, 100, 200, 400)
LENGTHS = (*(f"{low} to {high - 1}" for low, high in pairwise(LENGTH_EDGES)), f"{LENGTH_EDGES[-1]} or more")


def tables(
    evaluation: Evaluation, method: str, others: Sequence[str], shown: Mapping[str, str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The overlap of errors with `others`, and the accuracy of the `shown` rows by kind. Residues are pooled."""
    scorecard, first = evaluation.scorecard, 0
    classes = structural_classes(scorecard.cards[method].counts)[0]
    errors = np.zeros((len(others), 3), np.int64)
    hits: dict[tuple[str, str], NDArray[np.int64]] = defaultdict(lambda: np.zeros(1 + len(shown), np.int64))
    for judged in evaluation.judged():
        offsets, proteins = judged.panel.offsets, slice(first, first := first + len(judged.panel.ids))
        truth = np.where(np.repeat(scorecard.ranked[proteins], np.diff(offsets)), judged.truth, np.uint8(UNKNOWN))
        scored = truth != UNKNOWN
        wrong = {row: scored & (track.states != truth) for row, track in judged.panel.tracks.items()}
        errors += [np.count_nonzero([wrong[method], wrong[o], wrong[method] & wrong[o]], axis=1) for o in others]
        counted = np.array([scored, *(scored & ~wrong[row] for row in shown.values())])
        for kind, these in _kinds(truth, offsets, classes[proteins]):
            hits[kind] += np.count_nonzero(counted & these, axis=1)
    own, theirs, both = errors.T
    overlap = {
        "other": others,
        "shared": percent(both, own),
        "mended": percent(theirs - both, theirs),
        "both_wrong": both,
    }
    rows = [(*kind, counts[0], *percent(counts[1:], counts[:1])) for kind, counts in hits.items() if counts[0]]
    return pd.DataFrame(overlap), pd.DataFrame(rows, columns=["by", "group", "residues", *shown])


def _kinds(truth: States, offsets: Offsets, classes: NDArray[np.int8]) -> Iterator[tuple[tuple[str, str], Flags]]:
    lengths = np.diff(offsets)
    boundary = np.concatenate([[True], truth[1:] != truth[:-1], [True]])
    boundary[offsets] = True
    end = boundary[:-1] | boundary[1:]  # a segment's first and last residue
    for code, state in enumerate(_STATES):
        yield ("state", state), truth == code
    for code, state in enumerate(_STATES[:2]):
        yield ("segment", f"{state} ends"), (truth == code) & end
        yield ("segment", f"{state} cores"), (truth == code) & ~end
    for by, names, codes in (
        ("length", LENGTHS, np.digitize(lengths, LENGTH_EDGES) - 1),
        ("class", CLASSES, classes),
    ):
        for code, name in enumerate(names):
            yield (by, name), np.repeat(codes == code, lengths)
