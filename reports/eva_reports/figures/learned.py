"""Whom a learned jury trusts, and whether it knows how well it does."""

import altair as alt
import pandas as pd

from eva_reports.figure import Figure
from eva_reports.figures.juries import dot_size
from eva_reports.theme import BLUE, GREY, GUIDE, ROW, ROWS, SHADES, WIDTH, Cast, diagonal, in_order, lines, tips


def trust(name: str, table: pd.DataFrame, jury: str, remark: str) -> Figure:
    """method, place, residues, weight."""
    axis = alt.Axis(orient="top", labelAngle=0, labelExpr="split(datum.value, ' ')", labelPadding=20)
    base = ROWS.encode(
        alt.X("place:N", scale=in_order(table, "place"), title=None, axis=axis),
        alt.Y("method:N", scale=in_order(table, "method"), title=None),
        tooltip=tips(table),
    )
    shade = alt.Color("weight:Q", scale=alt.Scale(zero=True, range=SHADES), legend=None)
    cells = base.mark_rect(stroke="white", strokeWidth=2).encode(shade) + base.mark_text().encode(text="weight_text:N")
    drawing = cells.properties(width=alt.Step(66), height=alt.Step(1.25 * ROW))
    caption = f"A column adds up to 100. States and segments are those of the jury's own verdict. {remark}"
    return Figure(name, f"Whom {jury} trusts, and where", caption.strip(), table, drawing, ("weight",))


def calibration(name: str, table: pd.DataFrame, jury: str, cast: Cast) -> Figure:
    """method, probability, accuracy, residues, surplus (of the accuracy over the probability, in points)."""
    x = alt.X("probability:Q", title="Probability given to the predicted state", scale=alt.Scale(zero=False))
    y = alt.Y("surplus:Q", title="Accuracy less the probability (points)")
    drawing = GUIDE.mark_rule(color=GREY).encode(y=alt.datum(0)) + lines(table, cast, x, y)
    caption = "At zero, a probability can be taken at its word. Below it, the method is too sure of itself."
    title = f"Calibration of {jury} and its members"
    return Figure(name, title, caption, table, drawing, ("probability", "accuracy"))


def expectation(name: str, table: pd.DataFrame, jury: str) -> Figure:
    """id, expected_q3, q3."""
    floor = min(10 * (table[["expected_q3", "q3"]].min().min() // 10), 90)
    scale = alt.Scale(domain=[floor, 100], zero=False)
    points = ROWS.mark_point(size=dot_size(table), filled=True, fillOpacity=0.7, color=BLUE, cursor="pointer").encode(
        alt.X("expected_q3:Q", scale=scale, title="Expected Q3 (%)"),
        alt.Y("q3:Q", scale=scale, title=f"Q3 of {jury} (%)"),
        tooltip=tips(table),
    )
    drawing = (diagonal((floor, 100), (floor, 100)) + points).properties(width=WIDTH, height=320)
    caption = "A mark for each protein. Below the diagonal, the jury did worse than it expected."
    return Figure(name, f"What {jury} expected, by protein", caption, table, drawing, ("expected_q3",))
