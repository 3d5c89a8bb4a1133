"""Is a difference real? A seeded, paired bootstrap over groups of proteins.

The bootstrap gives each standard error, and Student's t with one degree of freedom fewer than there are groups gives
intervals and p-values. Percentiles of the resamples would cover too little on small sets.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtr, stdtrit

Values = NDArray[np.float64]

LEVEL = 0.05
FEWEST_GROUPS = 6  # with fewer, even a clean sweep is too likely by chance
RESAMPLES = 2_000
MAX_BLOCKS = 2_000  # more groups than this are pooled at random into as many blocks, which bounds the cost


@dataclass(frozen=True, slots=True, eq=False)
class Estimate:
    """Values with their standard errors. All that follows from the errors is NaN below two groups."""

    value: Values
    error: Values
    groups: int

    @property
    def margin(self) -> Values:
        """Half the width of the 95% interval."""
        margin: Values = stdtrit(max(self.groups - 1, 1), 1 - LEVEL / 2) * self.error
        return margin

    @property
    def p(self) -> Values:
        """Two-sided p-value against zero; never below what the signs of so many groups can show."""
        t = np.abs(self.value) / np.maximum(self.error, 1e-9)
        p: Values = np.maximum(2 * stdtr(max(self.groups - 1, 1), -t), 2.0 ** (1 - min(self.groups, 1000)))
        return p

    @property
    def enlargement(self) -> Values:
        """How many times more proteins would show a value of this size, four times out of five. NaN for zero."""
        size = np.where(np.abs(self.value) > 1e-9, np.abs(self.value), np.nan)
        needed: Values = ((ndtri(1 - LEVEL / 2) + ndtri(0.8)) * self.error / size) ** 2
        return np.maximum(needed, FEWEST_GROUPS / max(self.groups, 1))


@dataclass(frozen=True, slots=True, eq=False)
class Bootstrap:
    """The mean of each column of scores, with the covariance of those means over resamples."""

    mean: Values
    covariance: Values
    groups: int

    def means(self) -> Estimate:
        return Estimate(self.mean, np.sqrt(self.covariance.diagonal()), self.groups)

    def differences(self) -> Estimate:
        """At [a, b], the mean of column a less that of column b."""
        variance = self.covariance.diagonal()
        error = np.sqrt(np.maximum(variance[:, None] + variance - 2 * self.covariance, 0))
        return Estimate(self.mean[:, None] - self.mean, error, self.groups)


def bootstrap(scores: Values, groups: NDArray[Any], *, seed: int = 0) -> Bootstrap:
    """Resample `scores` [protein, column]. Proteins with the same label in `groups` stay together."""
    labels, block = np.unique(groups, return_inverse=True)
    columns = scores.shape[1]
    mean = scores.mean(axis=0) if len(scores) else np.full(columns, np.nan)
    if len(labels) < 2:
        return Bootstrap(mean, np.full((columns, columns), np.nan), len(labels))
    random = np.random.default_rng(seed)
    blocks = min(len(labels), MAX_BLOCKS)
    if blocks < len(labels):
        block = random.permutation(len(labels))[block] % blocks
    sums = np.zeros((blocks, columns))
    np.add.at(sums, block, scores - mean)
    drawn = np.array([np.bincount(row, minlength=blocks) for row in random.integers(blocks, size=(RESAMPLES, blocks))])
    shifts = (drawn.astype(np.float64) @ sums) / (drawn @ np.bincount(block))[:, None]
    return Bootstrap(mean, shifts.T @ shifts / RESAMPLES * blocks / (blocks - 1), blocks)


def holm(p: Values) -> Values:
    """A symmetric matrix of p-values, corrected for the number of pairs (Holm 1979)."""
    upper = np.triu_indices(len(p), 1)
    order = np.argsort(p[upper])
    corrected = np.ones_like(p)
    stepped = np.minimum(np.maximum.accumulate(p[upper][order] * np.arange(len(order), 0, -1)), 1)
    corrected[upper[0][order], upper[1][order]] = corrected[upper[1][order], upper[0][order]] = stepped
    return corrected


def shared_ranks(mean: Values, differs: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Going down from the best, each joins the group above unless it differs from that group's leader.

    >>> shared_ranks(np.array([70.0, 80.0, 79.9]), np.array([[0, 1, 1], [1, 0, 0], [1, 0, 0]], bool)).tolist()
    [3, 1, 1]
    """
    order = np.argsort(-mean, kind="stable")
    ranks = np.zeros(len(mean), np.int64)
    leader = 0
    for place, column in enumerate(order):
        if differs[order[leader], column]:
            leader = place
        ranks[column] = leader + 1
    return ranks


def eva_threshold(scores: Values) -> Values:
    """EVA's rule: each column's standard deviation over the root of the number of proteins. It is no 5% test."""
    if len(scores) < 2:
        return np.full(scores.shape[1], np.nan)
    threshold: Values = scores.std(axis=0, ddof=1) / np.sqrt(len(scores))
    return threshold
