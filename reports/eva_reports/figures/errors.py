"""What kind of errors each method makes, and how its accuracy spreads over proteins."""

import altair as alt
import pandas as pd

from eva_reports.figure import Figure
from eva_reports.glossary import term
from eva_reports.theme import BLUE, INK, PALE, ROWS, Cast, in_order, panels, tips


def confusion(table: pd.DataFrame) -> Figure:
    """method, observed, predicted, residues, share (of the observed state)."""
    order = in_order(table, "observed")
    base = ROWS.encode(
        alt.X("predicted:N", scale=order, title="Predicted", axis=alt.Axis(labelAngle=0)),
        alt.Y("observed:N", scale=order, title="Observed"),
        tooltip=tips(table),
    )
    shade = alt.Color("share:Q", scale=alt.Scale(domain=[0, 100], range=["#f4f7fa", "#5aa7d8"]), legend=None)
    cells = base.mark_rect(stroke="white", strokeWidth=2).encode(shade) + base.mark_text().encode(text="share_text:N")
    drawing = panels(cells.properties(width=132, height=96), table, "method", across=_across(table, 6))
    caption = "Percentage of each observed state's residues, pooled over proteins: a row adds up to 100."
    return Figure("confusion", "Confusion matrices", caption, table, drawing.resolve_scale(x="independent"), wide=True)


def segment_lengths(table: pd.DataFrame, cast: Cast) -> Figure:
    """state, method, length, share, and the observed share in share_observed."""
    longest = int(table["length"].max())
    x = alt.X("length:Q", title="Length (residues)", scale=alt.Scale(nice=False, zero=True))
    observed = (
        ROWS.transform_aggregate(share="max(share_observed)", groupby=["length"])
        .mark_area(interpolate="step", color=PALE, line={"color": "#b9c0ca", "strokeWidth": 1})
        .encode(x, alt.Y("share:Q", title="Segments (%)"))
    )
    predicted = ROWS.mark_line(strokeWidth=1.5).encode(x, alt.Y("share:Q"), tooltip=tips(table), **cast.looks(table))
    drawing = panels((observed + predicted).properties(width=300, height=190), table, "state", across=3)
    caption = f"The grey area is the observed structure. Segments of more than {longest} residues count as {longest}."
    return Figure("segment-lengths", "Segment lengths", caption, table, drawing, wide=True)


def histograms(table: pd.DataFrame, score: str) -> Figure:
    """method, bin_low, bin_high, proteins, mean."""
    heading = term(score).heading
    bars = ROWS.mark_bar(color=BLUE, binSpacing=1).encode(
        alt.X("bin_low:Q", bin="binned", title=heading, axis=alt.Axis(tickCount=4)),
        alt.X2("bin_high:Q"),
        alt.Y("proteins:Q", title="Proteins", axis=alt.Axis(tickCount=4, tickMinStep=1)),
        tooltip=tips(table.drop(columns="mean")),
    )
    mean = ROWS.mark_rule(color=INK, strokeDash=[3, 2]).encode(x="max(mean):Q")
    several = table["method"].nunique() > 1
    size = {"width": 160, "height": 96} if several else {"width": 360, "height": 180}
    drawing = panels((bars + mean).properties(**size), table, "method", across=_across(table, 5))
    name, caption = f"{score.replace('_', '-')}-histograms", "The dashed line is the mean."
    drawing = drawing.resolve_axis(x="independent")
    return Figure(name, f"{heading} by protein", caption, table, drawing, (score,), table["method"].nunique() > 2)


def _across(table: pd.DataFrame, most: int) -> int:
    """As few panels side by side as fill the same number of rows."""
    count = table["method"].nunique()
    return -(-count // -(-count // most))
