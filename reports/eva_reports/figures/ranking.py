"""Who is ahead, and where."""

from typing import Any, Literal

import altair as alt
import pandas as pd

from eva_reports.figure import Figure
from eva_reports.theme import BLUE, GREY, INK, ROW, ROWS, VERMILION, in_order, tips, zero_line

_KINDS = {"method": (BLUE, "circle"), "jury": (INK, "diamond"), "ceiling": (GREY, "triangle-up")}


def intervals(table: pd.DataFrame) -> Figure:
    """method, kind, q3, q3_low, q3_high."""
    kinds = [kind for kind in _KINDS if kind in set(table["kind"])]
    colours, shapes = (alt.Scale(domain=kinds, range=[_KINDS[kind][k] for kind in kinds]) for k in range(2))
    base = ROWS.encode(alt.Y("method:N", scale=in_order(table, "method"), title=None), tooltip=tips(table))
    x = alt.X("q3:Q", scale=alt.Scale(zero=False, padding=12), title="Q3 (%)")
    bars = base.mark_rule(color=GREY, strokeWidth=1.5).encode(x="q3_low:Q", x2="q3_high:Q")
    dots = base.mark_point(filled=True, size=80).encode(
        x, alt.Color("kind:N", scale=colours), alt.Shape("kind:N", scale=shapes)
    )
    caption = "Two intervals may overlap though the difference is real: the paired test looks at the same proteins."
    drawing = (bars + dots).properties(width=300, height=alt.Step(ROW))
    return Figure("q3-intervals", "Q3 with its 95% interval", caption, table, drawing, ("q3",))


def pairwise(table: pd.DataFrame) -> Figure:
    """method, other, difference, low, high, p, significant."""
    order = in_order(table, "method")
    base = ROWS.encode(
        alt.X("other:N", scale=order, title=None, axis=alt.Axis(orient="top", labelAngle=-40, labelAlign="left")),
        alt.Y("method:N", scale=order, title=None),
        tooltip=tips(table),
    )
    shade = (
        alt.when(alt.datum.significant).then(_diverging(table, "difference", "sqrt")).otherwise(alt.value("#f4f5f7"))
    )
    text = base.transform_calculate(label="datum.difference_text + (datum.significant ? '*' : '')").mark_text()
    drawing = base.mark_rect(stroke="white", strokeWidth=2).encode(color=shade) + text.encode(text="label:N")
    caption = (
        "The row's Q3 less the column's. A starred, coloured cell is significant at 5% by a paired bootstrap, "
        "after Holm's correction for the number of pairs."
    )
    drawing = drawing.properties(width=alt.Step(46), height=alt.Step(ROW))
    wide = table["method"].nunique() > 8
    return Figure("pairwise", "Pairwise differences", caption, table, drawing, ("difference",), wide)


def by_group(name: str, title: str, caption: str, table: pd.DataFrame) -> Figure:
    """group, n, method, q3, difference (from the methods' mean in that group)."""
    labels = (table["group"] + "\n(" + table["n"].map("{:,}".format) + ")").unique().tolist()
    axis = alt.Axis(orient="top", labelAngle=0, labelLimit=76, labelExpr="split(datum.value, '\\n')", labelPadding=20)
    base = ROWS.transform_calculate(label="datum.group + '\\n(' + format(datum.n, ',') + ')'").encode(
        alt.X("label:N", scale=alt.Scale(domain=labels), title=None, axis=axis),
        alt.Y("method:N", scale=in_order(table, "method"), title=None),
        tooltip=tips(table),
    )
    cells = base.mark_rect(stroke="white", strokeWidth=2).encode(color=_diverging(table, "difference"))
    step = 80 if table["group"].str.len().max() > 9 else 62
    drawing = cells + base.mark_text().encode(text="q3_text:N")
    caption += " Blue is above the methods' mean in that column, and orange below. Proteins are counted in brackets."
    drawing = drawing.properties(width=alt.Step(step), height=alt.Step(ROW))
    return Figure(name, title, caption.strip(), table, drawing, ("q3",), len(labels) * step > 400)


def differences(name: str, title: str, caption: str, table: pd.DataFrame, *, label: str, axis: str) -> Figure:
    """The column named by `label`, difference, low, high."""
    base = ROWS.encode(alt.Y(f"{label}:N", scale=in_order(table, label), title=None), tooltip=tips(table))
    bars = base.mark_rule(color=GREY, strokeWidth=1.5).encode(x="low:Q", x2="high:Q")
    colour = alt.when(alt.datum.difference >= 0).then(alt.value(BLUE)).otherwise(alt.value(VERMILION))
    x = alt.X("difference:Q", title=axis, scale=alt.Scale(padding=12))
    dots = base.mark_point(filled=True, size=80).encode(x, color=colour)
    drawing = (zero_line() + bars + dots).properties(width=300, height=alt.Step(1.4 * ROW))
    return Figure(name, title, caption, table, drawing, ("difference",))


def _diverging(table: pd.DataFrame, column: str, kind: Literal["linear", "sqrt"] = "linear") -> Any:
    """Pale enough at both ends for dark text. By `sqrt`, a small gap still shows beside a large one."""
    reach = max([1.0, *table[column].abs().dropna()])
    scale = alt.Scale(type=kind, domain=[-reach, 0, reach], range=["#f0a35e", "#f4f5f7", "#6db3e0"], interpolate="lab")
    return alt.Color(f"{column}:Q", scale=scale, legend=None)
