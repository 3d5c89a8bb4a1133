"""The leaderboard in words."""

from typing import Any

import pandas as pd

from eva_jury.core.wording import counted
from eva_jury.study.roster import REASONS


def verdict(leaderboard: pd.DataFrame, pairwise: pd.DataFrame) -> str:
    by_q3 = leaderboard.sort_values("q3", ascending=False, kind="stable")
    methods = by_q3[by_q3["kind"] == "method"].to_dict("records")
    juries = by_q3[(by_q3["kind"] == "jury") & ~by_q3["picked_on_scored"]].to_dict("records")
    best = methods[0]
    if not best["n"]:
        words = "No protein counts for every method, so nothing is ranked."
        one_each = len(methods) > 1 and all(method["n_own"] == 1 for method in methods)
        return words + " Each path counts as a method: for one method's files, give their folder." * one_each
    proteins = f"On {counted(best['n'], 'protein')}"
    if len(methods) == 1:
        return f"{proteins}, {best['method']} has a Q3 of {best['q3']:.1f}."
    words = f"{proteins}, the best method is {best['method']}, with a Q3 of {best['q3']:.1f}, "
    words += _against(pairwise, best, methods[1])
    if juries:
        words += (
            f"; the best jury, {juries[0]['method']}, has {juries[0]['q3']:.1f}, {_against(pairwise, juries[0], best)}"
        )
        if juries[0]["gap_share"] > 0:
            words += f", and takes {juries[0]['gap_share']:.0f}% of the gap to the best method per protein"
        if juries[0]["witnesses"]:
            words += f", with {juries[0]['witnesses']} as witness"
    return words + "."


def _against(pairwise: pd.DataFrame, row: dict[Any, Any], other: dict[Any, Any]) -> str:
    [pair] = pairwise[(pairwise["method"] == row["method"]) & (pairwise["other"] == other["method"])].to_dict("records")
    gap = round(pair["difference"], 1)
    relation = f"{abs(gap)} {'above' if gap > 0 else 'below'}" if gap else "level with"
    return f"{relation} {other['method']} ({'significant' if pair['significant'] else 'not significant'})"


def notes(leaderboard: pd.DataFrame, proteins: pd.DataFrame) -> list[str]:
    lines = []
    for reason, left_out in proteins[~proteins["ranked"]].groupby("left_out", sort=False):
        line = f"{counted(len(left_out), 'protein')} not ranked: {REASONS[str(reason)]}"
        if reason == "cutoff":
            line += f" ({left_out['detail'].iloc[0]}); --ignore-cutoffs ranks them"
        lines.append(line + ".")
    for row in leaderboard.to_dict("records"):
        if row["kind"] == "witness" and row["n"]:
            lines.append(
                f"{row['method']} is a witness, with a Q3 of {row['q3']:.1f} alone: only a learned jury consults it, "
                "and best-per-protein leaves it out."
            )
        if row["kind"] in ("method", "witness") and row["trained_on"]:
            lines.append(
                f"{row['method']} was trained on {row['trained_on']} of these proteins, or on close relatives."
            )
        if row["kind"] == "method" and row["one_state"]:
            lines.append(f"{row['method']} predicts only one state.")
        if row["picked_on_scored"]:
            lines.append(
                f"The members of {row['method']} ({row['members']}) were picked on these same proteins, "
                "which flatters it; it has no rank."
            )
    return lines
