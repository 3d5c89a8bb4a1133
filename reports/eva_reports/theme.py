"""The look that all charts share. The colours are Okabe and Ito's, which colour-blind readers tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, product
from math import ceil
from typing import Any

import altair as alt
import pandas as pd

from eva_reports.glossary import term

DATASET = "rows"
ROWS = alt.Chart(alt.NamedData(DATASET))
GUIDE = alt.Chart(alt.sequence(0, 1))  # one row, for a line that is no data
# A list of names would become an expression, in which Vega fails on a name such as "constructor".
AS_FIRST_SEEN = alt.EncodingSortField("row_number", op="min")

INK, GREY, PALE = "#1c2430", "#7b8594", "#e6e9ee"
BLUE, ORANGE, VERMILION = "#0072b2", "#e69f00", "#d55e00"
SHADES = ["#f4f7fa", "#5aa7d8"]  # pale enough for dark text
WIDTH, HEIGHT, ROW = 380, 270, 24

_METHOD_COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", VERMILION, "#999933")
_METHOD_DASHES = ([1, 0], [8, 3], [2, 2])
_JURY_LOOKS = [(colour, dash) for dash in ([6, 3], [2, 2], [8, 2, 2, 2]) for colour in (INK, GREY)]
_TEXT = {"labelColor": INK, "titleColor": INK, "labelFontSize": 12, "titleFontSize": 12, "labelLimit": 220}

CONFIG = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "background": "white",
    "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": HEIGHT},
    "axis": _TEXT | {"titleFontWeight": "normal", "titlePadding": 8, "gridColor": PALE, "domainColor": GREY},
    "axisQuantitative": {"tickCount": 6, "tickColor": GREY, "labelFlush": False},
    "axisDiscrete": {"ticks": False, "domain": False, "labelPadding": 6},
    "legend": _TEXT | {"orient": "bottom", "columns": 3, "title": None, "titleFontWeight": "normal"},
    "header": _TEXT | {"title": None, "labelFontWeight": "bold", "labelPadding": 4},
    "mark": {"opacity": 1, "aria": False},  # translucent marks make a PDF fifty times larger
    "point": {"opacity": 1},
    "text": {"fontSize": 11, "color": INK},
}


@dataclass(frozen=True, slots=True)
class Cast:
    """The methods and juries of a page, so that each looks the same in every chart.

    Juries are grey or black, and dashed but for the one that is `learned`.
    """

    methods: Sequence[str]
    juries: Sequence[str] = ()
    learned: str | None = None

    def looks(self, table: pd.DataFrame) -> dict[str, Any]:
        """The colour and dash channels for a table's `method` column."""
        method_looks = [(colour, dash) for dash, colour in product(_METHOD_DASHES, _METHOD_COLOURS)]
        looks = dict(zip(self.methods, cycle(method_looks))) | ({self.learned: (INK, [1, 0])} if self.learned else {})
        looks |= dict(zip([jury for jury in self.juries if jury != self.learned], cycle(_JURY_LOOKS)))
        present = set(table["method"])
        names = [name for name in looks if name in present]
        colours, dashes = ([looks[name][k] for name in names] for k in range(2))
        legend = alt.Legend(symbolType="stroke", symbolSize=500, symbolStrokeWidth=2.5)
        return {
            "color": alt.Color("method:N", scale=alt.Scale(domain=names, range=colours), legend=legend),
            "strokeDash": alt.StrokeDash("method:N", scale=alt.Scale(domain=names, range=dashes), legend=legend),
        }


def lines(table: pd.DataFrame, cast: Cast, x: alt.X, y: alt.Y, *, dots: bool = True) -> Any:
    """A line for each method. A click on the legend picks one out."""
    picked, looks = alt.selection_point(name="picked", fields=["method"], bind="legend"), cast.looks(table)
    base = ROWS.encode(x, y, opacity=alt.when(picked).then(alt.value(1)).otherwise(alt.value(0.12)))
    line = base.mark_line(strokeWidth=1.8, strokeJoin="round").encode(**looks).add_params(picked)
    points = base.mark_point(filled=True, size=22 if dots else 0, stroke="transparent", strokeWidth=8)
    return line + points.encode(color=looks["color"], tooltip=tips(table))


def diagonal(x: tuple[float, float], y: tuple[float, float]) -> Any:
    return GUIDE.mark_rule(color=GREY, strokeWidth=1).encode(
        x=alt.datum(x[0]), x2=alt.datum(x[1]), y=alt.datum(y[0]), y2=alt.datum(y[1])
    )


def zero_line() -> Any:
    return GUIDE.mark_rule(color=GREY).encode(x=alt.datum(0))


def in_order(table: pd.DataFrame, column: str) -> alt.Scale:
    """A scale of a column's values as they first appear."""
    return alt.Scale(domain=table[column].unique().tolist())


def panels(chart: Any, table: pd.DataFrame, column: str, *, across: int) -> Any:
    """Small copies of a chart, one for each value of a column, in even rows of up to `across`; fewer on a phone."""
    count = max(table[column].nunique(), 1)
    columns = ceil(count / ceil(count / across))
    return numbered(chart.facet(alt.Facet(f"{column}:N", sort=AS_FIRST_SEEN, title=None), columns=columns))


def numbered(chart: Any) -> Any:
    """A chart whose panels can be sorted `AS_FIRST_SEEN`."""
    return chart.transform_window(row_number="row_number()")


def tips(table: pd.DataFrame) -> list[alt.Tooltip]:
    """A tooltip of the whole row."""
    return [
        alt.Tooltip(f"{name}_text:N" if table[name].dtype.kind == "f" else f"{name}:N", title=term(name).heading)
        for name in table.columns
    ]
