"""The table of all proteins, with the tracks that its rows open."""

import pandas as pd

from eva_jury.scores.measures import accuracy
from eva_jury.study.reporting.groups import content_classes
from eva_jury.study.reporting.view import View
from eva_jury.study.roster import REASONS
from eva_reports.parts import Proteins, Section
from eva_reports.tracks import column

_MOST_ANNOTATIONS, _LONGEST_ANNOTATION = 4, 40  # for the sake of the page's size


def section(view: View) -> Section:
    proteins, cards = view.evaluation.proteins, view.scorecard.cards
    columns = [column(proteins[name], name) for name in ("id", "length")]
    columns.append(column(pd.Series(content_classes(view)), "class"))
    if not proteins["ranked"].all():
        columns.append(column(proteins["left_out"].map(REASONS), "not_ranked"))
    columns += [column(pd.Series(accuracy(cards[row].counts)), "q3", row=row) for row in view.juries + view.methods]
    for row in view.learned:
        heading = f"Expected of {row}" if view.learned[1:] else None
        columns.append(column(pd.Series(cards[row].expected_q3), "expected_q3", heading=heading))
    for name, values in view.scorecard.annotations.iloc[:, :_MOST_ANNOTATIONS].items():
        columns.append(column(values.str.slice(0, _LONGEST_ANNOTATION), "", heading=str(name)))
    words = "Each row's Q3 on each protein. Choose a protein to see it residue by residue."
    terms = ("q3", "expected_q3") if view.learned else ("q3",)
    return Section("proteins", "Proteins", words, [Proteins(columns, view.residues.tracks.packed(), terms)])
