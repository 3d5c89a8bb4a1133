"""EVA's secondary-structure scores, from a tally. A score that is undefined is NaN, never 0, 1 or 100."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.states import HELIX, STRAND
from eva_jury.scores.tally import Tally

Values = NDArray[np.float64]
CLASSES = ("all-alpha", "all-beta", "alpha-beta", "other")


def measures(tally: Tally) -> dict[str, Values]:
    """Every default score, with a value for each row of a three-state tally."""
    # Proteins go last, so that each operation runs along one contiguous array.
    confusion = np.ascontiguousarray(tally.confusion.transpose(1, 2, 0), np.float64)
    overlap, extent = np.ascontiguousarray(tally.overlap.T), np.ascontiguousarray(tally.extent.T)
    observed, predicted = confusion.sum(axis=1), confusion.sum(axis=0)
    hits, residues = confusion[[0, 1, 2], [0, 1, 2]], observed.sum(axis=0)
    observed_entropy, predicted_entropy = _entropy(observed, residues), _entropy(predicted, residues)
    information = np.maximum(observed_entropy + predicted_entropy - _entropy(confusion.reshape(9, -1), residues), 0)
    content_error = percent(np.abs(observed - predicted), residues)
    return {
        "q3": percent(hits.sum(axis=0), residues),
        "sov": percent(overlap.sum(axis=0), extent.sum(axis=0)),
        "bad": percent(confusion[HELIX, STRAND] + confusion[STRAND, HELIX], residues),
        **_by_state("mcc", matthews(hits, observed, predicted, residues)),
        **_by_state("sov", percent(overlap, extent)),
        **_by_state("q_obs", percent(hits, observed)),
        **_by_state("q_prd", percent(hits, predicted)),
        "info_obs": ratio(information, observed_entropy),
        "info_prd": ratio(information, predicted_entropy),
        "content_error_h": content_error[HELIX],
        "content_error_e": content_error[STRAND],
    }


def scored_residues(tally: Tally) -> NDArray[np.int32]:
    residues: NDArray[np.int32] = np.einsum("pab->p", tally.confusion)
    return residues


def accuracy(tally: Tally) -> Values:
    """Percentage of residues in the right state: Q3, or Q8 of an eight-state tally."""
    return percent(np.einsum("paa->p", tally.confusion), scored_residues(tally))


def segment_overlap(tally: Tally) -> Values:
    """SOV over all states, in the version that was tallied."""
    return percent(tally.overlap.sum(axis=1), tally.extent.sum(axis=1))


def matthews(hits: Values, observed: Values, predicted: Values, residues: Values) -> Values:
    """Matthews' correlation of one state against the rest.

    NaN if the state is observed nowhere or everywhere; 0 if it is predicted nowhere or everywhere.
    """
    observed_spread, predicted_spread = observed * (residues - observed), predicted * (residues - predicted)
    return ratio(hits * residues - observed * predicted, np.sqrt(observed_spread * np.maximum(predicted_spread, 1)))


def structural_classes(tally: Tally) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
    """Each protein's observed and predicted class by content, as indices into CLASSES."""
    return _class_of(np.einsum("pab->ap", tally.confusion)), _class_of(np.einsum("pab->bp", tally.confusion))


def _class_of(counts: NDArray[np.int32]) -> NDArray[np.int8]:
    residues = counts[0] + counts[1] + counts[2]
    helix, strand = 100 * counts[:2] // np.maximum(residues, 1)
    rules = [residues <= 60, (helix > 45) & (strand < 5), (helix < 5) & (strand > 45), (helix > 30) & (strand > 20)]
    return np.select(rules, [3, 0, 1, 2], 3).astype(np.int8)


def ratio(part: NDArray[Any] | float, whole: NDArray[Any]) -> Values:
    """part / whole, and NaN where the whole is nothing."""
    quotient: Values = part / np.where(whole > 0, whole, np.nan)
    return quotient


def percent(part: NDArray[Any], whole: NDArray[Any]) -> Values:
    return ratio(100.0 * part, whole)


def _entropy(counts: Values, residues: Values) -> Values:
    """Shannon entropy times the number of residues; exactly 0 where one cell holds them all."""
    entropy: Values = residues * np.log(np.maximum(residues, 1)) - (counts * np.log(np.maximum(counts, 1))).sum(axis=0)
    return entropy


def _by_state(name: str, values: Values) -> dict[str, Values]:
    return {f"{name}_{state}": row for state, row in zip("hec", values, strict=True)}
