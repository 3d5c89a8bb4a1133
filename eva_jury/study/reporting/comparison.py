"""The page that tells a developer how a new method stands, and where it fails."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from eva_jury.study.comparing import Comparison
from eva_jury.study.reporting import contacts, errors, groups, learned, proteins, provenance, ranking, reliability
from eva_jury.study.reporting.view import View
from eva_reports.figures import newcomer as figures
from eva_reports.figures.ranking import differences
from eva_reports.pages import notebook_html, write_page
from eva_reports.parts import Page, Part, Section, Table, Tile

_TESTS = ["other", "q3_other", "difference", "low", "high", "p", "wins", "ties", "losses", "proteins_needed"]


def write_comparison(comparison: Comparison, path: Path, *, force: bool = False) -> None:
    write_page(comparison_page(comparison), path, force=force)


def comparison_page(comparison: Comparison) -> Page:
    view = View(comparison.evaluation)
    board = ranking.leaderboard(view, best_three=False)
    sections = [
        _standing(comparison, view),
        _failures(comparison),
        ranking.section(view, replace(board, kinds={**board.kinds, comparison.method: "subject"})),
        *(each.section(view) for each in (learned, reliability, errors, contacts, groups, proteins)),
        provenance.left_out(view),
        provenance.methods(view),
    ]
    return _page(comparison, sections)


def comparison_html(comparison: Comparison) -> str:
    """What a notebook shows."""
    return notebook_html(_page(comparison, [_standing(comparison, View(comparison.evaluation)), _failures(comparison)]))


def _page(comparison: Comparison, sections: list[Section]) -> Page:
    title = f"{comparison.method} against the field"
    return Page(title, comparison.verdict, sections, comparison.evaluation.notes, _tiles(comparison))


def _tiles(comparison: Comparison) -> list[Tile]:
    pairs = {(row["method"], row["other"]): row for row in comparison.differences.to_dict("records")}
    wanted = {
        "Against the jury": (comparison.method, comparison.jury),
        f"Against {comparison.best}": (comparison.method, comparison.best),
        "The jury gains by it": (comparison.jury_with, comparison.jury),
    }
    gaps = [
        Tile(label, f"{row['difference']:+.2f}", "significant" if row["significant"] else "not significant")
        for label, pair in wanted.items()
        if (row := pairs.get(pair))
    ]
    rank = Tile("Rank", str(comparison.rank), f"of {len(comparison.evaluation.field.methods)} methods")
    return [Tile("Q3", f"{comparison.q3:.1f}", comparison.method), rank, *gaps]


def _standing(comparison: Comparison, view: View) -> Section:
    name, rival = comparison.method, comparison.jury or comparison.best
    own = comparison.differences.loc[comparison.differences["method"] == name, _TESTS]
    own = own if own["proteins_needed"].notna().any() else own.drop(columns="proteins_needed")
    pair = view.scorecard.q3([name, rival])
    points = view.ranked[["id"]].assign(q3=pair[:, 0], q3_other=pair[:, 1])
    caption = f"Right of zero, {name} is the better. Bars are 95% intervals of a paired bootstrap."
    tests = "Each test stands alone, with no correction for the others."
    parts: list[Part] = [
        Table("differences", f"{name} against each other row", tests, own),
        differences(
            "advantage", "Difference in Q3", caption, own, label="other", axis=f"Q3 of {name} less the other's (points)"
        ),
        figures.head_to_head(points, name, rival),
    ]
    words = f"The jury that it is measured against, {comparison.jury}, does not contain it." if comparison.jury else ""
    return Section("standing", "How it stands", words, parts)


def _failures(comparison: Comparison) -> Section:
    names = {"q3": comparison.method, "q3_jury": comparison.jury, "q3_best": comparison.best}
    kinds = pd.melt(comparison.failures, ["by", "group", "residues"], var_name="method", value_name="accuracy")
    rival = comparison.jury or comparison.best
    caption = f"Where it falls furthest below {rival}; the best method is {comparison.best}. Choose one to see it."
    overlap = "A method that shares few errors with the others is worth most to a jury."
    parts: list[Part] = [
        figures.by_kind(kinds.assign(method=kinds["method"].map(names))),
        Table("overlap", "Overlap of errors", overlap, comparison.overlap),
        Table("worst", "Its worst proteins", caption, comparison.worst),
    ]
    return Section("failures", "Where it fails", "", parts)
