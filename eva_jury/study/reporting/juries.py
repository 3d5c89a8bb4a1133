"""The jury against its members, protein by protein, and which members to seat."""

import numpy as np
import pandas as pd

from eva_jury.scores.measures import Values
from eva_jury.study.jury_sizes import FOLDS, obstacle
from eva_jury.study.reporting.view import View
from eva_reports.figures import juries as figures
from eva_reports.figures.ranking import differences
from eva_reports.parts import Part, Section


def against_members(view: View) -> Section:
    parts: list[Part] = []
    words = ""
    if view.size and (jury := view.lead_jury) and len(jury.members) > 1:
        members, own = view.scorecard.q3(jury.members), view.scorecard.q3([jury.name])[:, 0]
        average, best, leader = members.mean(axis=1), members.max(axis=1), members.mean(axis=0).argmax()
        points = view.ranked[["id"]].assign(
            jury=own, average=average, best=best, best_member=np.array(jury.members)[members.argmax(axis=1)]
        )
        rivals = {"members' average": average, "best member per protein": best}
        rivals[f"{jury.members[leader]}, the best overall"] = members[:, leader]
        curves = pd.concat([_cumulative(own - q3).assign(against=name) for name, q3 in rivals.items()])
        parts = [
            figures.per_protein(points, jury.name),
            figures.cumulative(curves[["against", "difference", "proteins_share"]], jury.name),
        ]
        words = (
            f"{jury.name} beats its members' average on {np.mean(own > average + 1e-9):.0%} of the proteins, "
            f"but some member beats it on {np.mean(best > own):.0%}; Rost et al. (2001) found about 60%."
        )
    return Section("jury", "Jury and members", words, parts)


def which_jury(view: View) -> Section:
    if not view.juries or obstacle(view.evaluation):
        return Section("which-jury", "Which jury?", "", [])
    found = view.evaluation.jury_sizes()
    gains = found.contributions.sort_values("difference", ascending=False, kind="stable")
    caption = f"The Q3 of the {found.rule} jury of all, less that of the jury without this member; with 95% intervals."
    parts = [
        figures.sizes(found.sizes, found.rule, FOLDS),
        differences(
            "contributions", "What each member adds", caption, gains, label="member", axis="Gain in Q3 (points)"
        ),
    ]
    return Section("which-jury", "Which jury?", found.verdict, parts)


def _cumulative(gaps: Values) -> pd.DataFrame:
    """The percentage of proteins at or below each tenth of a point where that changes, from none to all."""
    steps, counts = np.unique(np.ceil(np.round(10 * gaps, 6)) + 0.0, return_counts=True)
    shares = 100 * np.cumsum([0, *counts]) / len(gaps)
    return pd.DataFrame({"difference": np.array([steps[0] - 1, *steps]) / 10, "proteins_share": shares})
