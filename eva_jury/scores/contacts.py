"""Scores of contact numbers and contact orders (Kinjo and Nishikawa 2005). NaN residues count nowhere."""

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.panel import Offsets, per_protein_sum
from eva_jury.core.residues import RESIDUE_TYPES
from eva_jury.core.states import Floats
from eva_jury.scores.measures import Values, ratio


def cor_and_deva(observed: Floats, predicted: Floats, offsets: Offsets) -> tuple[Values, Values]:
    """Per protein, Pearson's correlation, and the RMS error over the observed standard deviation.

    Both are NaN where the observed values do not vary. A constant prediction has a correlation of 0.
    """
    known = np.isfinite(observed) & np.isfinite(predicted)
    values = np.where(known, np.array([observed, predicted], np.float64), 0)
    means = per_protein_sum(values, offsets) / np.maximum(per_protein_sum(known, offsets), 1)
    centred = (values - np.repeat(means, np.diff(offsets), axis=1)) * known
    observed_spread, predicted_spread = per_protein_sum(centred**2, offsets)
    scale = np.sqrt(observed_spread * np.where(predicted_spread > 0, predicted_spread, 1))
    cor = ratio(per_protein_sum(centred[0] * centred[1], offsets), scale)
    return cor, np.sqrt(ratio(per_protein_sum((values[0] - values[1]) ** 2, offsets), observed_spread))


def totals_by_type(observed: Floats, types: NDArray[np.uint8]) -> Values:
    """The sum and the count of known values for each residue type. Over a set, their ratio is Q2's threshold."""
    known = np.isfinite(observed)
    return np.array([np.bincount(types[known], weights, RESIDUE_TYPES) for weights in (observed[known], None)])


def two_state_counts(observed: Floats, predicted: Floats, thresholds: Values, offsets: Offsets) -> Values:
    """Per protein: the residues above their threshold in both, in the observed, in the predicted; and all."""
    known = np.isfinite(observed) & np.isfinite(predicted)
    buried, called = known & (observed > thresholds), known & (predicted > thresholds)
    return per_protein_sum(np.array([buried & called, buried, called, known]), offsets).T


def q2(counts: Values) -> Values:
    both, buried, called, residues = counts.T
    return 100 * ratio(residues - buried - called + 2 * both, residues)
