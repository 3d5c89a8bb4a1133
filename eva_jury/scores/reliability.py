"""Can a method tell where it is right? Accuracy against coverage, and calibration.

A rating is any number from 0 to 1 that a method gives each residue: a reliability, or a probability.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.records import RELIABILITY_STEPS
from eva_jury.core.states import UNKNOWN, Floats, States
from eva_jury.scores.measures import Values, percent, ratio

RatedCounts = NDArray[np.int64]  # [step of the rating, wrong or right]; those of several batches add up


class Calibration(NamedTuple):
    """For each bin of ratings: its residues, their mean rating, and the share that is right. NaN in an empty bin."""

    residues: Values
    rating: Values
    right: Values

    @property
    def error(self) -> float:
        """Expected calibration error: the mean over residues of the gap between rating and share right."""
        return float(ratio(np.nansum(self.residues * np.abs(self.rating - self.right)), self.residues.sum()))


def rated_counts(observed: States, predicted: States, rating: Floats) -> RatedCounts:
    """Count the residues that are observed, predicted and rated."""
    known = (observed != UNKNOWN) & (predicted != UNKNOWN) & np.isfinite(rating)
    steps = np.rint(rating[known].clip(0, 1) * RELIABILITY_STEPS).astype(np.intp)
    cells = 2 * steps + (observed == predicted)[known]
    return np.bincount(cells, minlength=2 * (RELIABILITY_STEPS + 1)).reshape(-1, 2)


def accuracy_at_coverage(counts: RatedCounts, shares: NDArray[Any]) -> Values:
    """Percentage right among the best-rated residues, for each share (0 to 1) of them; NaN if none is rated.

    Where the cut falls among equal ratings, they count in proportion, so the order of residues never matters.

    >>> counts = rated_counts(np.zeros(4, np.uint8), np.uint8([0, 0, 1, 1]), np.float32([1, 0.5, 0.5, 0]))
    >>> accuracy_at_coverage(counts, np.array([0.25, 0.5, 1])).tolist()
    [100.0, 75.0, 50.0]
    """
    wrong, right = np.cumsum(np.vstack([[0, 0], counts[counts.any(axis=1)][::-1]]), axis=0).T
    taken = shares * (wrong[-1] + right[-1])
    return percent(np.interp(taken, wrong + right, right), taken)


def calibration(counts: RatedCounts, bins: int = 10) -> Calibration:
    """Ratings in bins of equal width; the last holds 1 too. Of ten bins, each digit over 9 has its own."""
    steps, residues = np.arange(len(counts)), counts.sum(axis=1)
    bin_of = np.minimum(steps * bins // RELIABILITY_STEPS, bins - 1)
    total, rating, right = (
        np.bincount(bin_of, weights, bins).astype(np.float64)
        for weights in (residues, residues * steps / RELIABILITY_STEPS, counts[:, 1])
    )
    return Calibration(total, ratio(rating, total), ratio(right, total))
