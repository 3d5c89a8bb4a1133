"""Whether a method can tell where it is right."""

import altair as alt
import pandas as pd

from eva_reports.figure import Figure
from eva_reports.theme import Cast, diagonal, lines

_ACCURACY = alt.Y("accuracy:Q", title="Residues in the right state (%)", scale=alt.Scale(zero=False))


def against_coverage(table: pd.DataFrame, cast: Cast) -> Figure:
    """method, residues_share, accuracy."""
    x = alt.X("residues_share:Q", title="Best-rated residues kept (%)", scale=alt.Scale(domain=[0, 100]))
    caption = (
        "Each row keeps only the residues that it rates highest; equal ratings count in proportion. "
        "Higher is better, whatever the scale of its index."
    )
    drawing = lines(table, cast, x, _ACCURACY, dots=False)
    return Figure("accuracy-coverage", "Accuracy against coverage", caption, table, drawing, ("accuracy",))


def against_reliability(table: pd.DataFrame, cast: Cast, fewest: int) -> Figure:
    """method, reliability, accuracy, residues."""
    x = alt.X("reliability:Q", title="Reliability, or a voting jury's agreement", scale=alt.Scale(domain=[0, 1]))
    caption = f"Residues in ten bins, as in figure 1C of Rost et al. A bin of fewer than {fewest} is not drawn."
    caption += " A learned jury's reliability is its probability of being right." if cast.learned else ""
    drawing, terms = lines(table, cast, x, _ACCURACY), ("reliability", "accuracy")
    return Figure("accuracy-reliability", "Accuracy against reliability", caption, table, drawing, terms)


def calibration(table: pd.DataFrame, cast: Cast) -> Figure:
    """method, probability, accuracy, residues."""
    x = alt.X("probability:Q", title="Probability given to the predicted state")
    floor = min(table["probability"].min() // 0.1 / 10, 0.3)
    caption = "On the diagonal, a probability can be taken at its word. Below it, the method is too sure of itself."
    drawing = diagonal((floor, 1), (100 * floor, 100)) + lines(table, cast, x.scale(zero=False), _ACCURACY)
    return Figure("calibration", "Calibration", caption, table, drawing, ("probability", "accuracy"))
