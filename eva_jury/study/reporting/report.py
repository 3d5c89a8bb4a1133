"""The main report, and the files that can be made of it."""

from pathlib import Path

from eva_jury.study.evaluation import Evaluation
from eva_jury.study.reporting import (
    contacts,
    errors,
    groups,
    juries,
    learned,
    proteins,
    provenance,
    ranking,
    reliability,
)
from eva_jury.study.reporting.view import View
from eva_reports import typeset
from eva_reports.pages import notebook_html, write_page
from eva_reports.parts import Page

TITLE = "Secondary-structure predictors, judged"


def report_page(evaluation: Evaluation) -> Page:
    view = View(evaluation)
    sections = [
        ranking.section(view, ranking.leaderboard(view)),
        juries.against_members(view),
        juries.which_jury(view),
        learned.section(view),
        reliability.section(view),
        errors.section(view),
        contacts.section(view),
        groups.section(view),
        proteins.section(view),
        provenance.left_out(view),
        provenance.methods(view),
    ]
    return Page(TITLE, evaluation.verdict, sections, evaluation.notes, ranking.tiles(view))


def evaluation_html(evaluation: Evaluation) -> str:
    """What a notebook shows: all that needs no further walk over the residues."""
    view = View(evaluation)
    section = ranking.section(view, ranking.leaderboard(view, best_three=False))
    return notebook_html(Page(TITLE, evaluation.verdict, [section], evaluation.notes))


def write_report(evaluation: Evaluation, path: Path, *, force: bool = False) -> None:
    """The page or, to a name that ends in .md or .tex, the leaderboard alone."""
    if path.suffix.lower() in typeset.STYLES:
        typeset.write_table(ranking.leaderboard(View(evaluation)), path, force=force)
    else:
        write_page(evaluation.page, path, force=force)
