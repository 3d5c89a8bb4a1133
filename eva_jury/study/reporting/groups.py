"""Results by kind of protein: length, structural class and each column of the user's."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from eva_jury.core.text import FileNames
from eva_jury.scores.measures import CLASSES, structural_classes
from eva_jury.study.reporting.view import View
from eva_jury.study.weaknesses import LENGTH_EDGES, LENGTHS
from eva_reports.figures.ranking import by_group
from eva_reports.parts import Part, Section

MOST_GROUPS = 10
MOST_COLUMNS = 20
_SCOP = {
    "a": "a: all-α", "b": "b: all-β", "c": "c: α/β", "d": "d: α+β", "e": "e: multi-domain", "f": "f: membrane",
    "g": "g: small",
}  # fmt: skip
_NOT_GIVEN, _OTHERS = "not given", "all others"
_BY_CONTENT = "Classes by observed helix and strand content, as in EVA; a chain of up to 60 residues is other."


def section(view: View) -> Section:
    lengths = pd.Categorical.from_codes(np.digitize(view.ranked["length"], LENGTH_EDGES) - 1, pd.Index(LENGTHS))
    kinds = [("length", "length", "Length in residues.", lengths)]
    kinds.append(("class", "structural class", _BY_CONTENT, content_classes(view)[view.scorecard.ranked]))
    if (scop := scop_classes(view)) is not None:
        kinds.append(("scop", "SCOP class", "", scop))
    annotations = view.scorecard.annotations[view.scorecard.ranked]
    columns = {str(name): _grouped(values) for name, values in annotations.items() if name != _scop_column(view)}
    telling = [(name, name, "", groups) for name, groups in columns.items() if _tells(groups)]
    names = FileNames()
    parts: list[Part] = [
        by_group(names.claim(f"by-{name}"), f"Q3 by {title}", caption, _table(view, groups))
        for name, title, caption, groups in kinds + telling[:MOST_COLUMNS]
        if _tells(groups)
    ]
    words = f"Only the first {MOST_COLUMNS} columns are shown." if telling[MOST_COLUMNS:] else ""
    return Section("groups", "Kinds of protein", words, parts)


def content_classes(view: View) -> "pd.Categorical[str]":
    """The class of every protein by its observed content, on the residues where it was scored."""
    classes = np.full(len(view.scorecard.ranked), -1)
    for card in view.scorecard.cards.values():
        classes = np.where(card.scored, structural_classes(card.counts)[0], classes)
    return pd.Categorical.from_codes(classes, pd.Index(CLASSES))


def scop_classes(view: View) -> "pd.Categorical[str] | None":
    """The ranked proteins' classes, from a column `sccs` or `scop` of codes such as a.1.1.2."""
    if (column := _scop_column(view)) is None:
        return None
    names = _scop_letters(view, column).map(lambda letter: _SCOP.get(letter, letter), na_action="ignore")
    return pd.Categorical(names.fillna(_NOT_GIVEN))


def _scop_column(view: View) -> str | None:
    named = (name for name in view.scorecard.annotations.columns if name.lower() in ("sccs", "scop"))
    return next((name for name in named if _scop_letters(view, name).notna().any()), None)


def _scop_letters(view: View, column: str) -> "pd.Series[Any]":
    codes = view.scorecard.annotations[column][view.scorecard.ranked].fillna("").astype(str)
    return codes.str.strip().str.lower().str.extract(r"^([a-l])(?:\.|$)", expand=False)


def _grouped(values: "pd.Series[Any]") -> "pd.Categorical[str]":
    """Many numbers fall into quarters. Of many words, the commonest stand apart."""
    texts = values.fillna("").astype(str).str.strip()
    counts, numbers = texts[texts != ""].value_counts(), pd.to_numeric(texts, errors="coerce")
    numeric = np.isfinite(numbers[texts != ""]).all()
    if numeric and numbers.nunique() > MOST_GROUPS:
        edges = np.unique(np.quantile(numbers.dropna(), np.linspace(0, 1, 5), method="lower"))
        labels = [f"{'above ' if k else ''}{low:.12g} to {high:.12g}" for k, (low, high) in enumerate(pairwise(edges))]
        texts = pd.cut(numbers, edges.tolist(), labels=labels, include_lowest=True).astype(object).fillna("")
    else:
        common = counts if len(counts) <= MOST_GROUPS else counts[counts > 1][: MOST_GROUPS - 1]
        labels = sorted(common.index, key=(lambda text: numbers[texts == text].iloc[0]) if numeric else str.casefold)
    names = texts.where(texts.isin([*labels, ""]), _OTHERS).replace("", _NOT_GIVEN)
    return pd.Categorical(names, categories=[*dict.fromkeys([*labels, _OTHERS, _NOT_GIVEN])])


def _tells(groups: "pd.Categorical[str]") -> bool:
    """Whether there are groups to compare, and not just a protein in each."""
    sizes = pd.Series(groups).value_counts()
    return bool((sizes > 0).sum() > 1 and sizes.drop([_OTHERS, _NOT_GIVEN], errors="ignore").max() > 1)


def _table(view: View, groups: "pd.Categorical[str]") -> pd.DataFrame:
    grouped = pd.DataFrame(view.scorecard.q3(view.rows), columns=view.rows).groupby(pd.Series(groups), observed=True)
    means, sizes = grouped.mean(), grouped.size()
    field = means[view.methods].mean(axis=1)
    rows = [
        (str(group), size, row, q3, q3 - mean)
        for (group, each), size, mean in zip(means.to_dict("index").items(), sizes, field, strict=True)
        for row, q3 in each.items()
    ]
    return pd.DataFrame(rows, columns=["group", "n", "method", "q3", "difference"])
