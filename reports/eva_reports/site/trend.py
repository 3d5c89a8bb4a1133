"""Accuracy week by week."""

import altair as alt
import pandas as pd

from eva_reports.figure import Figure
from eva_reports.theme import BLUE, ROWS, panels

_FEW_WEEKS = 26
_CAPTION = "Each week's mean Q3 with its 95% interval. Weeks differ in difficulty, so methods rise and fall together."


def trend(table: pd.DataFrame) -> Figure:
    """A panel for each method, from: week, method, q3, q3_low, q3_high."""
    several, few = table["method"].nunique() > 1, table["week"].nunique() <= _FEW_WEEKS
    # A week of two proteins has an interval that would flatten all the others.
    floor, ceiling = max(table["q3"].min() - 10, 0), min(table["q3"].max() + 10, 100)
    rows = table[["week", "method", "q3"]].assign(
        week=table["week"].map(str), low=table["q3_low"].clip(lower=floor), high=table["q3_high"].clip(upper=ceiling)
    )
    axis = alt.Axis(format="%-d %b %y" if few else "%b %Y", tickCount=4 if several else 8, grid=False)
    base = ROWS.encode(alt.X("week:T", title=None, scale=alt.Scale(type="utc", padding=10), axis=axis))
    y = alt.Y("q3:Q", title="Q3 (%)", scale=alt.Scale(domain=[floor, ceiling]))
    intervals = base.mark_rule(color="#9cc7e4", strokeWidth=3) if few else base.mark_area(color="#cfe4f2")
    layers = (
        intervals.encode(y="low:Q", y2="high:Q")
        + base.mark_line(color=BLUE, strokeWidth=1.5).encode(y)
        + base.mark_point(color=BLUE, filled=True, size=30 if few else 8).encode(y)
    )
    drawing = layers.properties(width=300 if several else 760, height=150 if several else 240)
    drawing = panels(drawing, rows, "method", across=3) if several else drawing
    return Figure("trend", "Q3 week by week", _CAPTION, rows, drawing, wide=True)
