"""A linear map from the thousands of numbers that a language model has for a residue to the few that a CRN takes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from eva_jury.core.states import Floats
from eva_predictors.crn.features import windows

SUPERVISED = 64  # the first columns, where labels are given: most telling first
COLUMNS = 208
_NEIGHBOURS = 4  # on either side, whose labels a residue's state must also tell
_RIDGE = 0.1
_PRINCIPAL_SIZE = 0.5  # beside the supervised columns
_BATCH = 8192


def fit_narrowing(chains: Iterable[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The matrix and the offset, from each chain's states and labels (NaN where unknown; perhaps no columns).

    First come the directions that best predict the labels by ridge regression, then the principal components.
    """
    mean, covariance, width = _moments(chains)
    spread = np.sqrt(covariance.diagonal()[:width] + 1e-8)
    correlation = covariance[:width, :width] / spread / spread[:, None]
    variances, axes = eigh(correlation)
    regression = axes @ (axes.T @ (covariance[:width, width:] / spread[:, None]) / (variances[:, None] + _RIDGE))
    explained, mixtures = np.linalg.eigh(regression.T @ correlation @ regression)
    supervised = _leading(explained, regression @ mixtures, SUPERVISED)
    principal = _PRINCIPAL_SIZE * _leading(variances, axes, COLUMNS - supervised.shape[1])
    matrix = np.hstack([supervised, principal]) / spread[:, None]
    return matrix.astype(np.float32), (-mean[:width] @ matrix).astype(np.float32)


def _leading(variances: NDArray[Any], directions: NDArray[Any], count: int) -> Floats:
    """The directions of most variance, scaled to unit variance."""
    scaled: Floats = directions / np.sqrt(variances.clip(1e-4))
    return scaled[:, ::-1][:, :count]


def _moments(chains: Iterable[tuple[Floats, Floats]]) -> tuple[NDArray[np.float64], NDArray[np.float64], int]:
    """The mean and the covariance of the states and the labels side by side, and how many columns are states."""
    waiting: list[Floats] = []
    count, total, products = 0, np.zeros(1), np.zeros(1)

    def add() -> None:
        nonlocal count, total, products
        rows = np.concatenate(waiting)
        count, total, products = count + len(rows), total + rows.sum(axis=0), products + rows.T @ rows
        waiting.clear()

    for states, labels in chains:
        if sum(map(len, waiting)) >= _BATCH:
            add()
        waiting.append(np.hstack([states, windows(np.nan_to_num(labels), _NEIGHBOURS) if labels.size else labels]))
    add()
    mean = total / count
    return mean, products / count - np.outer(mean, mean), states.shape[1]
