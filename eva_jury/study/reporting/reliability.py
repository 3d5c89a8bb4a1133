"""Can each row's reliability be trusted?"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from eva_jury.scores.reliability import RatedCounts, accuracy_at_coverage, calibration
from eva_jury.study.reporting.view import View
from eva_reports.figures import reliability as figures
from eva_reports.parts import Part, Section, Table

FEWEST_IN_A_BIN = 30
_PERCENTAGES = np.arange(5, 101, 5)


def section(view: View) -> Section:
    rated, chances = (
        {row: each[row] for row in view.rows if row in each and each[row].any()}
        for each in (view.residues.reliability, view.residues.probability)
    )
    parts: list[Part] = []
    if rated:
        parts.append(figures.against_coverage(_coverage(rated), view.cast))
        if len(bins := binned(rated, "reliability")):
            parts.append(figures.against_reliability(bins, view.cast, FEWEST_IN_A_BIN))
        if chances and len(bins := binned(chances, "probability")):
            parts.append(figures.calibration(bins, view.cast))
        parts.append(_summary(view, rated, chances))
    words = "Can a method tell where it is right?"
    if any(row not in chances for row in view.juries):
        words += " A voting jury is rated by the winning share of the vote: that is agreement, not confidence."
    if silent := [row for row in view.methods if row not in rated]:
        words += f" No reliability comes from {', '.join(silent)}."
    return Section("reliability", "Reliability", words, parts)


def _coverage(rated: Mapping[str, RatedCounts]) -> pd.DataFrame:
    curves = {row: accuracy_at_coverage(counts, _PERCENTAGES / 100) for row, counts in rated.items()}
    return pd.concat(
        pd.DataFrame({"method": row, "residues_share": _PERCENTAGES, "accuracy": curve})
        for row, curve in curves.items()
    )


def binned(rated: Mapping[str, RatedCounts], rating: str) -> pd.DataFrame:
    """Accuracy in each bin of ratings that has enough residues to draw."""
    table = pd.concat(
        pd.DataFrame({"method": row, rating: b.rating, "accuracy": 100 * b.right, "residues": b.residues.astype(int)})
        for row, b in zip(rated, map(calibration, rated.values()), strict=True)
    )
    return table[table["residues"] >= FEWEST_IN_A_BIN]


def _summary(view: View, rated: Mapping[str, RatedCounts], chances: Mapping[str, RatedCounts]) -> Table:
    shares = np.array([0.5, 0.1])
    rows = [(row, *accuracy_at_coverage(counts, shares)) for row, counts in rated.items()]
    table = pd.DataFrame(rows, columns=["method", "accuracy_half", "accuracy_tenth"])
    if chances:
        table["ece"] = [calibration(chances[row]).error if row in chances else np.nan for row in rated]
    voting = {row: "a" for row in view.juries if row not in chances}
    footnotes = {"a": "Rated by agreement, which is no probability."} if voting else {}
    return Table("reliability", "The surest residues", "", table, voting, footnotes, view.kinds)
