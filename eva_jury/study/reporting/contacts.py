"""Contact numbers and orders, in the views of Kinjo and Nishikawa (2005)."""

import numpy as np
import pandas as pd

from eva_jury.scores.measures import Values
from eva_jury.study.reporting import groups
from eva_jury.study.reporting.errors import histograms
from eva_jury.study.reporting.view import View
from eva_jury.study.scorecard import CONTACTS
from eva_reports.figures import errors as figures
from eva_reports.parts import Part, Section, Table

_COR_EDGES = np.linspace(-1, 1, 41).round(2)


def section(view: View) -> Section:
    scores = {row: each for row in view.rows if (each := _per_protein(view, row))}
    parts: list[Part] = []
    if scores:
        given = [name for name in CONTACTS if any(f"{name}_cor" in each for each in scores.values())]
        board = view.board[view.board["method"].isin(scores)]
        board = board.assign(n=board[[f"{name}_cor_n" for name in given]].max(axis=1).astype(int))
        columns = ["method", "n", *(f"{name}_{score}" for name in given for score in ("cor", "deva", "q2"))]
        parts = [Table("contacts", "Scores", "", board[columns], kinds=view.kinds), _by_class(view, scores)]
        for score in (f"{name}_cor" for name in given if view.size > 1):
            cor = {row: each[score] for row, each in scores.items() if score in each}
            parts.append(figures.histograms(histograms(cor, _COR_EDGES), score))
    words = (
        "Contact number (CN) counts the residues near each residue; residue-wise contact order (RWCO) sums how far "
        "along the chain they are. A voting jury gives the mean of the members that predict them."
    )
    return Section("contacts", "Contacts", words, parts)


def _per_protein(view: View, row: str) -> dict[str, Values]:
    """Cor and DevA on the ranked proteins. A vote that only repeats its one member with an answer has none."""
    cards, ranked = view.scorecard.cards, view.scorecard.ranked
    members = next((jury.members for jury in view.evaluation.juries if jury.name == row), None)
    if members and row not in view.learned and sum(bool(cards[member].contacts) for member in members) == 1:
        return {}
    return {
        f"{name}_{score}": values[ranked, column]
        for name, values in cards[row].contacts.items()
        for column, score in enumerate(("cor", "deva"))
        if np.isfinite(values[ranked, 0]).any()
    }


def _by_class(view: View, scores: dict[str, dict[str, Values]]) -> Table:
    scop = groups.scop_classes(view)
    classes = groups.content_classes(view)[view.scorecard.ranked] if scop is None else scop
    tables = {}
    for row, each in scores.items():
        grouped = pd.DataFrame(each).groupby(pd.Series(classes), observed=True)
        tables[row] = pd.concat([grouped.count().max(axis=1).rename("n"), grouped.mean()], axis=1)
    table = pd.concat(tables, names=["method", "class"]).reset_index()
    title = "By class of content" if scop is None else "By SCOP class"
    caption = "As Tables 3 and 4 of Kinjo and Nishikawa (2005)."
    return Table("contacts-by-class", title, caption, table[table["n"] > 0], kinds=view.kinds)
