"""A period's leaderboard, in a study whose methods join, leave and change version."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from eva_jury.core.records import Jury
from eva_jury.core.wording import counted
from eva_jury.juries.voting import VOTING_RULES
from eva_jury.scores.significance import Estimate
from eva_jury.study.evaluation import Evaluation
from eva_jury.study.field import Field
from eva_jury.study.weekly.dates import end_of_week
from eva_jury.study.weekly.history import History
from eva_jury.study.weekly.learned import LearnedJuries
from eva_reports.site.contents import Standing

_UNRANKED = ["method", "n_own", "q3_own", "margin", "before_cutoff", "n_shared", "difference", "low", "high"]
_TREND = ["week", "method", "n", "q3", "q3_low", "q3_high", "ranked"]


def standing(history: History, learned: LearnedJuries, first: date, last: date, *, blind: bool = False) -> Standing:
    """Of the weeks from `first` to `last`. Its leaderboard is that of `scores` for the ranked methods."""
    scores = history.scores[history.scores["week"].between(first, last)]
    scores = scores[scores["blind"]] if blind else scores
    if scores.empty:
        verdict = "No method has predicted these proteins."
        return Standing(first, end_of_week(last), verdict, [], pd.DataFrame(), pd.DataFrame(columns=_UNRANKED))
    fair = scores[~scores["before_cutoff"]]
    ranked, common = ranked_together(_keys_by_method(fair if len(fair) else scores))
    keys = sorted(common) if blind else history.targets.index[history.targets["week"].between(first, last)].tolist()
    field = history.field.part(keys, ranked)
    jury, jury_notes = learned.jury(field, common)
    evaluation = Evaluation(field, [*_voting_juries(field), *jury])
    counted_scores = scores[scores["id"].isin(evaluation.proteins["id"][evaluation.scorecard.ranked])]
    board = evaluation.leaderboard
    board = board.assign(blind=board["method"].map(counted_scores.groupby("method")["blind"].sum()).astype("Int64"))
    leader = board[board["method"].isin(ranked)].sort_values("q3", ascending=False, kind="stable")["method"].iloc[0]
    unranked = _unranked(scores, ranked, leader)
    notes = [note.partition("; --")[0].rstrip(".") + "." for note in evaluation.notes]  # a site takes no options
    notes += [
        f"{counted(count, 'protein')} left out for {method}: released before its training cut-off."
        for method, count in zip(unranked["method"], unranked["before_cutoff"], strict=True)
        if count
    ]
    return Standing(first, end_of_week(last), evaluation.verdict, [*notes, *jury_notes], board, unranked)


def ranked_together(proteins: Mapping[str, set[int]]) -> tuple[list[str], set[int]]:
    """The methods to rank, and their common proteins: at least half as many as the best-covered method has.

    >>> ranked_together({"old": {1, 2}, "steady": {1, 2, 3, 4, 5, 6}, "new": {4, 5, 6}})
    (['steady', 'new'], {4, 5, 6})
    """
    order = sorted(proteins, key=lambda label: (-len(proteins[label]), -max(proteins[label])))
    ranked, common = [], proteins[order[0]]
    for label in order:
        if 2 * len(common & proteins[label]) >= len(proteins[order[0]]):
            ranked.append(label)
            common = common & proteins[label]
    return ranked, common


def trend(weeks: Mapping[date, Standing]) -> pd.DataFrame:
    """The numbers of each week's page."""
    rows: list[tuple[Any, ...]] = []
    for week, each in weeks.items():
        for row in each.leaderboard.to_dict("records"):
            if row["n"] and row["kind"] != "ceiling":
                rows.append((week, row["method"], row["n"], row["q3"], row["q3_low"], row["q3_high"], True))
        for method, n, q3, margin in each.unranked[_UNRANKED[:4]].to_numpy():
            rows += [(week, method, n, q3, q3 - margin, q3 + margin, False)] if n else []
    return pd.DataFrame(rows, columns=_TREND)


def mean_of(values: Iterable[float]) -> Estimate:
    sample = np.fromiter(values, float)
    error = sample.std(ddof=1) / np.sqrt(len(sample)) if len(sample) > 1 else np.nan
    return Estimate(np.array(sample.mean() if len(sample) else np.nan), np.array(error), len(sample))


def _voting_juries(field: Field) -> list[str | Jury]:
    """A stored learned jury is left out, as it may have learned from later weeks."""
    present = {name for each in field.methods.values() for name in each.method.names}
    with field.database.reading() as store:
        stored = [jury for jury in store.juries() if jury.rule in VOTING_RULES and present.issuperset(jury.members)]
    return [*(VOTING_RULES if len(field.members) > 1 else ()), *stored]


def _keys_by_method(scores: pd.DataFrame) -> dict[str, set[int]]:
    """The newest version first, so that it wins a tie."""
    groups = scores.sort_values("order", ascending=False, kind="stable").groupby("method", sort=False)["key"]
    return {str(label): set(keys.tolist()) for label, keys in groups}


def _unranked(scores: pd.DataFrame, ranked: Sequence[str], leader: str) -> pd.DataFrame:
    fair, rows = scores[scores["counts"]].set_index("key"), []
    best = fair["q3"][fair["method"] == leader]
    for label, given in scores[~scores["method"].isin(ranked)].groupby("method", sort=False):
        q3 = fair["q3"][fair["method"] == label]
        own, gap = mean_of(q3), mean_of((q3 - best).dropna())
        numbers = map(float, (gap.value, gap.value - gap.margin, gap.value + gap.margin))
        left_out = int(given["before_cutoff"].sum())
        rows.append((label, own.groups, float(own.value), float(own.margin), left_out, gap.groups, *numbers))
    return pd.DataFrame(rows, columns=_UNRANKED)
