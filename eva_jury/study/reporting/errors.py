"""Errors by state and by segment, and the spread of accuracy over proteins."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from eva_jury.scores.measures import Values, percent
from eva_jury.study.reporting.view import LONGEST_SEGMENT, View
from eva_reports.figures import errors as figures
from eva_reports.parts import Part, Section, Table

_STATES = ("helix", "strand", "coil")
_BY_STATE = [f"{score}_{state}" for score in ("q_obs", "q_prd", "mcc", "sov") for state in "hec"]
_WHOLE_CHAIN = ["info_obs", "content_error_h", "content_error_e", "class_agreement"]


def section(view: View) -> Section:
    parts: list[Part] = []
    if view.size:
        board = view.board[view.board["method"].isin(view.rows)]
        caption = "As Table 2 of Kinjo and Nishikawa (2005). H is helix, E strand and C coil."
        parts += [
            Table("per-state", "Scores by state", caption, board[["method", *_BY_STATE]], kinds=view.kinds),
            figures.confusion(_confusion(view)),
            figures.segment_lengths(_segments(view)),
        ]
        if view.size > 1:
            q3 = dict(zip(view.rows, view.scorecard.q3(view.rows).T, strict=True))
            parts.append(figures.histograms(histograms(q3, np.arange(0, 101, 5.0)), "q3"))
        parts.append(Table("content", "Whole chains", "", board[["method", *_WHOLE_CHAIN]], kinds=view.kinds))
    return Section("errors", "Errors", "", parts)


def histograms(scores: Mapping[str, Values], edges: Values) -> pd.DataFrame:
    """Each row's proteins by bin. As in Kinjo and Nishikawa, a bin holds its upper edge; the first holds both."""
    tables = []
    for row, values in scores.items():
        known = values[np.isfinite(values)]
        counts = np.bincount(np.searchsorted(edges[1:-1], known.round(9)), minlength=len(edges) - 1)
        bins = {"bin_low": edges[:-1], "bin_high": edges[1:], "proteins": counts}
        tables.append(pd.DataFrame({"method": row, **bins, "mean": known.mean()})[counts > 0])
    return pd.concat(tables)


def _confusion(view: View) -> pd.DataFrame:
    cards, ranked = view.scorecard.cards, view.scorecard.ranked
    counts = np.array([cards[row].counts.confusion[ranked].sum(axis=0) for row in view.rows])
    cells = pd.MultiIndex.from_product([view.rows, _STATES, _STATES], names=["method", "observed", "predicted"])
    shares = percent(counts, counts.sum(axis=2, keepdims=True))
    return pd.DataFrame({"residues": counts.ravel(), "share": shares.ravel()}, cells).reset_index()


def _segments(view: View) -> pd.DataFrame:
    counts = np.array([view.residues.observed_segments, *(view.residues.segments[row] for row in view.rows)])
    observed, *predicted = percent(counts, counts.sum(axis=2, keepdims=True))
    lengths = range(1, LONGEST_SEGMENT + 1)
    cells = pd.MultiIndex.from_product([view.rows, _STATES, lengths], names=["method", "state", "length"])
    shares = {"share": np.ravel(predicted), "share_observed": np.tile(observed.ravel(), len(view.rows))}
    return pd.DataFrame(shares, cells).reset_index()
