"""A batch made ready for scoring: the juries' verdicts added, and the residues on which all are compared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.panel import Panel, Track, only_in, per_protein_sum
from eva_jury.core.states import UNKNOWN, States
from eva_jury.scores.measures import Values, ratio
from eva_jury.study.field import Batch
from eva_jury.study.lineup import SeatedJury
from eva_jury.study.matching import MIN_COVERAGE


@dataclass(frozen=True, slots=True, eq=False)
class Judged:
    """`panel` has a track for each method and jury, silent in the proteins where it counts as missing.

    `truth` is the observed states, masked wherever a method that takes part in that protein is silent.
    `coverage` is, by method and protein, the share of the resolved residues that it predicts.
    """

    batch: Batch
    panel: Panel
    observed: Track
    truth: States
    resolved: NDArray[np.int64]
    coverage: Mapping[str, Values]


def judge(batch: Batch, juries: Sequence[SeatedJury]) -> Judged:
    offsets, observed = batch.panel.offsets, batch.panel.observed
    assert observed is not None
    known = observed.states != UNKNOWN
    resolved = per_protein_sum(known, offsets)
    truth, tracks, coverage = observed.states.copy(), {}, {}
    for label, track in batch.panel.tracks.items():
        omitted = known & (track.states == UNKNOWN)
        coverage[label] = ratio(resolved - (per_protein_sum(omitted, offsets) if omitted.any() else 0), resolved)
        present = coverage[label] >= MIN_COVERAGE
        truth[omitted & np.repeat(present, np.diff(offsets))] = UNKNOWN
        tracks[label] = only_in(track, present, offsets)
    members = replace(batch.panel, tracks=tracks, observed=None)  # a jury is shown no structure
    verdicts = {jury.name: jury.decide(members) for jury in juries}
    panel = replace(batch.panel, tracks=tracks | verdicts)
    return Judged(batch, panel, observed, truth, resolved.astype(np.int64), coverage)
