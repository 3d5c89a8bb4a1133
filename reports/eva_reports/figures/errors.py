"""What kind of errors each method makes, and how its accuracy spreads over proteins."""

import altair as alt
import pandas as pd

from eva_reports.figure import Figure
from eva_reports.glossary import term
from eva_reports.theme import AS_FIRST_SEEN, BLUE, INK, ROWS, SHADES, in_order, numbered, panels, tips


def confusion(table: pd.DataFrame) -> Figure:
    """method, observed, predicted, residues, share (of the observed state)."""
    order = in_order(table, "observed")
    base = ROWS.encode(
        alt.X("predicted:N", scale=order, title="Predicted", axis=alt.Axis(labelAngle=0)),
        alt.Y("observed:N", scale=order, title="Observed"),
        tooltip=tips(table),
    )
    shade = alt.Color("share:Q", scale=alt.Scale(domain=[0, 100], range=SHADES), legend=None)
    cells = base.mark_rect(stroke="white", strokeWidth=2).encode(shade) + base.mark_text().encode(text="share_text:N")
    drawing = panels(cells.properties(width=150, height=96), table, "method", across=5)
    caption = "Percentage of each observed state's residues, pooled over proteins: a row adds up to 100."
    return Figure("confusion", "Confusion matrices", caption, table, drawing.resolve_scale(x="independent"), wide=True)


def segment_lengths(table: pd.DataFrame) -> Figure:
    """state, method, length, share, and the observed share in share_observed."""
    longest = int(table["length"].max())
    x = alt.X("length:Q", title="Length (residues)", scale=alt.Scale(nice=False, domain=[0, longest + 1]))
    y = alt.Y("share_observed:Q", axis=alt.Axis(tickCount=2, title=None, labelExpr="datum.label + '%'"))
    base = ROWS.encode(x, tooltip=tips(table))
    observed = base.mark_area(interpolate="step", color="#cfd5dd").encode(y)
    predicted = base.mark_line(interpolate="step", color=BLUE, strokeWidth=1.5).encode(y="share:Q")
    header = alt.Header(labelAngle=0, labelAlign="left", labelFontWeight="normal")
    drawing = (
        (observed + predicted)
        .properties(width=250, height=60)
        .facet(
            row=alt.Row("method:N", sort=AS_FIRST_SEEN, title=None, header=header),
            column=alt.Column("state:N", sort=AS_FIRST_SEEN, title=None),
            spacing={"row": 16, "column": 20},
        )
    )
    caption = (
        "Percentage of a state's segments that have each length: predicted as a blue line, observed as a grey area. "
        f"Segments of more than {longest} residues count as {longest}."
    )
    return Figure("segment-lengths", "Segment lengths", caption, table, numbered(drawing), wide=True)


def histograms(table: pd.DataFrame, score: str) -> Figure:
    """method, bin_low, bin_high, proteins, mean."""
    heading = term(score).heading
    bars = ROWS.mark_bar(color=SHADES[1], binSpacing=1).encode(
        alt.X("bin_low:Q", bin="binned", title=heading, axis=alt.Axis(tickCount=4)),
        alt.X2("bin_high:Q"),
        alt.Y("proteins:Q", title="Proteins", axis=alt.Axis(tickCount=4, tickMinStep=1)),
        tooltip=tips(table.drop(columns="mean")),
    )
    mean = ROWS.mark_rule(color=INK, strokeDash=[3, 2]).encode(x="max(mean):Q")
    several = table["method"].nunique() > 1
    size = {"width": 150, "height": 96} if several else {"width": 360, "height": 180}
    drawing = panels((bars + mean).properties(**size), table, "method", across=5)
    name, caption = f"{score.replace('_', '-')}-histograms", "The dashed line is the mean."
    drawing = drawing.resolve_axis(x="independent")
    return Figure(name, f"{heading} by protein", caption, table, drawing, (score,), table["method"].nunique() > 2)
