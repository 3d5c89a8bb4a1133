"""The jury against its members: figures 1A and 1B of Rost et al. (2001)."""

import altair as alt
import pandas as pd

from eva_reports.figure import Figure
from eva_reports.theme import BLUE, INK, ORANGE, ROWS, WIDTH, diagonal, tips, zero_line


def per_protein(table: pd.DataFrame, jury: str) -> Figure:
    """id, jury, average, best, best_member."""
    floor = min(10 * (table[["jury", "average"]].to_numpy().min() // 10), 90)
    scale, series = alt.Scale(domain=[floor, 100], zero=False), ["members' average", "best member"]
    points = (
        ROWS.transform_fold(["average", "best"])
        .transform_calculate(series=alt.expr.if_(alt.datum.key == "best", series[1], series[0]))
        .mark_point(size=dot_size(table), filled=True, fillOpacity=0.7, cursor="pointer")
        .encode(
            alt.X("jury:Q", scale=scale, title=f"Q3 of {jury} (%)"),
            alt.Y("value:Q", scale=scale, title="Q3 of its members (%)"),
            alt.Color("series:N", scale=alt.Scale(domain=series, range=[ORANGE, BLUE])),
            alt.Shape("series:N", scale=alt.Scale(domain=series, range=["cross", "triangle-up"])),
            tooltip=tips(table),
        )
    )
    caption = (
        "Each protein has two marks. Above the diagonal, the members did better than the jury. "
        "The best member can be picked only once the structure is known."
    )
    drawing = (diagonal((floor, 100), (floor, 100)) + points).properties(width=WIDTH, height=320)
    return Figure("jury-per-protein", "The jury against its members, by protein", caption, table, drawing, ("q3",))


def cumulative(table: pd.DataFrame, jury: str) -> Figure:
    """against, difference, proteins_share (at that difference or below)."""
    against = table["against"].unique().tolist()
    steps = ROWS.mark_line(interpolate="step-after", strokeWidth=1.8).encode(
        alt.X("difference:Q", title=f"Q3 of {jury} less the other's (points)"),
        alt.Y("proteins_share:Q", title="Proteins at or below (%)", scale=alt.Scale(domain=[0, 100])),
        alt.Color(
            "against:N", scale=alt.Scale(domain=against, range=[ORANGE, BLUE, INK]), legend=alt.Legend(columns=2)
        ),
        alt.StrokeDash("against:N", scale=alt.Scale(domain=against, range=[[6, 3], [1, 0], [1.5, 2]])),
        tooltip=tips(table),
    )
    caption = "Left of zero, the jury is the less accurate. A curve further right is a rival more often beaten."
    drawing = (zero_line() + steps).properties(width=WIDTH, height=320)
    return Figure("jury-cumulative", "Cumulative difference", caption, table, drawing, ("difference",))


def sizes(table: pd.DataFrame, rule: str, folds: int) -> Figure:
    """choice, size, members, q3, and difference, low and high against the jury of all."""
    choices = ["the most accurate", "whichever helps most"]
    base = ROWS.transform_calculate(
        series=alt.expr.if_(alt.datum.choice == "best", *choices),
        foot="datum.q3 - datum.difference + datum.low",
        top="datum.q3 - datum.difference + datum.high",
    ).encode(
        alt.X("size:O", title="Members", axis=alt.Axis(labelAngle=0), scale=alt.Scale(type="band", paddingInner=0.75)),
        alt.XOffset("series:N"),
        alt.Color("series:N", scale=alt.Scale(domain=choices, range=[BLUE, ORANGE])),
        tooltip=tips(table),
    )
    y = alt.Y("q3:Q", title=f"Q3 of the {rule} jury (%)", scale=alt.Scale(zero=False))
    shape = alt.Shape("series:N", scale=alt.Scale(domain=choices, range=["circle", "square"]))
    drawing = base.mark_rule().encode(y="foot:Q", y2="top:Q") + base.mark_line(strokeWidth=1.5).encode(y)
    drawing += base.mark_point(filled=True, size=60).encode(y, shape)
    caption = (
        f"Members are added one by one, chosen on {folds - 1} parts of the proteins and scored on the part that had no "
        "say, in turn. Bars are 95% intervals of the difference from the jury of all."
    )
    drawing = drawing.properties(width=WIDTH)
    return Figure("jury-sizes", "Accuracy against jury size", caption, table, drawing, ("q3",))


def dot_size(table: pd.DataFrame) -> float:
    """Smaller marks where there are more."""
    return min(max(600 / len(table) ** 0.5, 8), 60)
