"""CN and RWCO: a ridge regression that corrects the members' mean."""

from collections.abc import Sequence

import numpy as np

from eva_jury.core.panel import Panel
from eva_jury.core.states import HELIX, STRAND, Floats
from eva_jury.juries.learned.chains import Chains
from eva_jury.juries.voting import mean_of

CONTACTS = ("cn", "rwco")
_FEWEST_RESIDUES = 1_000  # to train on; with fewer the plain mean stands
_RIDGE = 50  # in residues, on standardised terms


def contact_terms(panel: Panel, voices: Sequence[str], name: str) -> Floats | None:
    """As [residue, term], with the mean first, which is NaN where nobody gives a number. None if nobody ever does."""
    tracks = [panel.tracks[voice] for voice in voices]
    columns: list[Floats | None] = [getattr(track, name) for track in tracks]
    if (mean := mean_of(columns)) is None:
        return None
    chains, given = Chains(panel.offsets), np.isfinite(mean)
    departures = np.nan_to_num([0 * mean if column is None else column - mean for column in columns])
    filled, present = np.where(given, mean, 0)[None], given.astype(np.float32)[None]
    levels = [
        average(filled) / np.maximum(average(present), 1e-6)
        for average in (chains.means, lambda values: chains.smoothed(values, 2))
    ]
    votes = [np.mean([track.states == state for track in tracks], axis=0) for state in (HELIX, STRAND)]
    return np.vstack([mean, departures, chains.means(departures), *levels, *votes], dtype=np.float32).T


def fit_contacts(terms: Floats, observed: Floats, weights: Floats) -> Floats:
    """A weight for each term, then the intercept."""
    known = np.isfinite(observed) & np.isfinite(terms[:, 0])
    inputs, weights, width = terms[known].astype(np.float64), weights[known], terms.shape[1]
    plain: Floats = np.eye(1, width + 1, dtype=np.float32)[0]
    if len(inputs) < _FEWEST_RESIDUES:
        return plain
    errors = observed[known] - inputs[:, 0]
    centre, scale = np.average(inputs, axis=0, weights=weights), np.maximum(inputs.std(axis=0), 1e-3)
    standard = (inputs - centre) / scale
    slopes = np.linalg.solve(standard.T * weights @ standard + _RIDGE * np.eye(width), standard.T @ (weights * errors))
    intercept = np.average(errors, weights=weights) - centre @ (slopes / scale)
    return plain + np.array([*slopes / scale, intercept], np.float32)
