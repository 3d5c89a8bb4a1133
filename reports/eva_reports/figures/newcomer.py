"""One method against its rivals."""

import altair as alt
import pandas as pd

from eva_reports.figure import Figure
from eva_reports.figures.juries import dot_size
from eva_reports.theme import BLUE, INK, ROWS, VERMILION, WIDTH, diagonal, in_order, tips


def head_to_head(table: pd.DataFrame, name: str, rival: str) -> Figure:
    """id, q3, q3_other."""
    floor = min(10 * (table[["q3", "q3_other"]].to_numpy().min() // 10), 90)
    scale = alt.Scale(domain=[floor, 100], zero=False)
    points = ROWS.mark_point(size=dot_size(table), filled=True, fillOpacity=0.7, color=BLUE, cursor="pointer").encode(
        alt.X("q3_other:Q", scale=scale, title=f"Q3 of {rival} (%)"),
        alt.Y("q3:Q", scale=scale, title=f"Q3 of {name} (%)"),
        tooltip=tips(table),
    )
    drawing = (diagonal((floor, 100), (floor, 100)) + points).properties(width=WIDTH, height=320)
    return Figure("head-to-head", "Protein by protein", f"Above the diagonal, {name} wins.", table, drawing, ("q3",))


def by_kind(table: pd.DataFrame) -> Figure:
    """by, group, residues, method, accuracy. The first method is the newcomer."""
    names = table["method"].unique().tolist()
    dots = ROWS.mark_point(filled=True, size=70).encode(
        alt.X("accuracy:Q", title="Residues in the right state (%)", scale=alt.Scale(zero=False, padding=10)),
        alt.Y("group:N", sort=in_order(table, "group").domain, title=None, axis=alt.Axis(grid=True)),
        alt.Color("method:N", scale=alt.Scale(domain=names, range=[VERMILION, INK, BLUE])),
        alt.Shape("method:N", scale=alt.Scale(domain=names, range=["circle", "diamond", "triangle-up"])),
        tooltip=tips(table),
    )
    rows = alt.Row("by:N", sort=in_order(table, "by").domain, title=None)
    drawing = dots.properties(width=300, height=alt.Step(20)).facet(row=rows, spacing=8).resolve_scale(y="independent")
    caption = "A segment's ends are its first and last residue; its core is the rest."
    return Figure("weaknesses", "Accuracy by kind of residue", caption, table, drawing, ("accuracy",))
