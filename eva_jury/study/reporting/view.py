"""What the sections of a report share: the order of rows, and all that one walk over the residues gathers."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eva_jury.core.states import UNKNOWN, States, own_probability
from eva_jury.scores.reliability import RatedCounts, rated_counts
from eva_jury.scores.segments import segment_lengths
from eva_jury.study.evaluation import Evaluation
from eva_jury.study.judging import Judged
from eva_jury.study.lineup import SeatedJury
from eva_jury.study.reporting.best_three import BestThree
from eva_reports.theme import Cast
from eva_reports.tracks import Tracks

LONGEST_SEGMENT = 30


def _totals() -> dict[str, NDArray[np.int64]]:
    return defaultdict(lambda: np.zeros((), np.int64))


@dataclass(slots=True)
class Residues:
    """Counts by row, over the scored residues of ranked proteins; and the tracks of all proteins.

    `digests` has the SHA-256 of each row's states on those residues, and under None that of the observed ones.
    """

    tracks: Tracks
    best_three: BestThree
    reliability: dict[str, RatedCounts] = field(default_factory=_totals)
    probability: dict[str, RatedCounts] = field(default_factory=_totals)
    segments: dict[str, NDArray[np.int64]] = field(default_factory=_totals)
    observed_segments: NDArray[np.int64] = field(default_factory=lambda: np.zeros((3, LONGEST_SEGMENT), np.int64))
    digests: dict[str | None, "hashlib._Hash"] = field(default_factory=lambda: defaultdict(hashlib.sha256))

    def add(self, judged: Judged, ranked: NDArray[np.bool_]) -> None:
        offsets = judged.panel.offsets
        scored = np.repeat(ranked, np.diff(offsets)) & (judged.truth != UNKNOWN)

        def masked(states: States) -> States:
            return np.where(scored, states, np.uint8(UNKNOWN))

        truth = masked(judged.truth)
        self.tracks.add(judged.panel, marks={"unscored": judged.truth == UNKNOWN})
        self.best_three.add(judged)
        self.observed_segments += segment_lengths(truth, offsets, LONGEST_SEGMENT)
        self.digests[None].update(truth[scored].tobytes())
        for row, track in judged.panel.tracks.items():
            self.digests[row].update(track.states[scored].tobytes())
            self.segments[row] = self.segments[row] + segment_lengths(masked(track.states), offsets, LONGEST_SEGMENT)
            if track.reliability is not None:
                self.reliability[row] = self.reliability[row] + rated_counts(truth, track.states, track.reliability)
            if track.probabilities is not None:
                chances = own_probability(track.states, track.probabilities)
                self.probability[row] = self.probability[row] + rated_counts(truth, track.states, chances)


class View:
    """`board` is the leaderboard from the best down; `rows` are its methods and juries, in that order."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.scorecard = evaluation, evaluation.scorecard
        self.board = evaluation.leaderboard.sort_values(["q3", "q3_own"], ascending=False, kind="stable")
        self.kinds: dict[str, str] = dict(zip(self.board["method"], self.board["kind"], strict=True))
        self.rows = [row for row, kind in self.kinds.items() if kind != "ceiling"]
        self.juries = [row for row in self.rows if self.kinds[row] == "jury"]
        self.methods = [row for row in self.rows if row not in self.juries]
        self.learned = [jury.name for jury in evaluation.juries if jury.learned]
        self.cast = Cast(self.methods, self.juries, next(iter(self.learned), None))
        self.size = int(self.scorecard.ranked.sum())

    @property
    def lead_jury(self) -> SeatedJury | None:
        """The one that the verdict names: the best whose members were not picked on these proteins."""
        fair = {jury.name: jury for jury in self.evaluation.juries if not jury.picked_on_scored}
        return next((fair[row] for row in self.juries if row in fair), None)

    @cached_property
    def ranked(self) -> pd.DataFrame:
        """The proteins that count, in the order of `scorecard.q3`."""
        return self.evaluation.proteins[self.scorecard.ranked]

    @cached_property
    def residues(self) -> Residues:
        kinds = dict.fromkeys(self.juries, "jury") | dict.fromkeys(self.methods, "method")
        gathered, done = Residues(Tracks(kinds), BestThree(self.evaluation, self.rows)), 0
        for judged in self.evaluation.judged():
            gathered.add(judged, self.scorecard.ranked[done : (done := done + len(judged.panel.ids))])
            self.evaluation.progress("Drawing", done, self.evaluation.field.size)
        return gathered
