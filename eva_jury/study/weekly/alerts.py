"""Warnings of a method whose accuracy has dropped, or that has stopped answering."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date

import numpy as np
import pandas as pd

from eva_jury.core.wording import counted
from eva_jury.scores.significance import Estimate
from eva_jury.study.weekly.dates import DAY, WEEK, week_of
from eva_jury.study.weekly.history import History

LEVEL = 0.01  # for a week's tests together: a false alarm about once in two years
LEAST_DROP = 2.0  # points of Q3
_LEAST_RECENT, _LEAST_EARLIER, _EARLIER_WEEKS = 5, 10, 52
_STEADY = 0.9  # the share of a method's proteins that another must predict, to serve as its yardstick

_PATIENCE, _GONE = 3 * DAY, 8 * WEEK  # for files: how late they may come, and when their method is taken to have left
_LEAST_UNANSWERED, _IN_A_ROW = 2, 5


def drops(scores: pd.DataFrame) -> Iterator[str]:
    """The latest week against the year before it: on its own, and relative to the other methods, which is sharper."""
    scores = scores[scores["counts"]].sort_values("order", kind="stable")
    current = scores["name"][scores["week"] == scores["week"].max()].unique()
    for name in current:
        own = scores[scores["name"] == name]
        weeks = sorted(own.drop_duplicates("key")["week"], reverse=True)
        start = weeks[min(_LEAST_RECENT, len(weeks)) - 1]  # a thin week is taken with those before it
        # A new version may have been run on the old targets too, but is to be compared with the version of the time.
        recent = own[own["week"] >= start].drop_duplicates("key", keep="last").set_index("key")["q3"]
        before = own[(own["week"] < start) & (start - own["week"] <= _EARLIER_WEEKS * WEEK)]
        earlier = before.drop_duplicates("key").set_index("key")["q3"]
        if len(earlier) < _LEAST_EARLIER or earlier.mean() - recent.mean() < LEAST_DROP:
            continue
        yardstick = _yardstick(scores[scores["name"] != name], recent, earlier)
        relative = (recent - yardstick).dropna(), (earlier - yardstick).dropna()
        if min(_p_of_drop(recent, earlier), _p_of_drop(*relative)) < LEVEL / (2 * len(current)):
            yield (
                f"{name} has dropped: its Q3 is {recent.mean():.1f} on {counted(len(recent), 'protein')} "
                f"since {start}, against {earlier.mean():.1f} on the {len(earlier):,} before."
            )


def silences(history: History, run: Collection[str], ever_run: Collection[str], today: date) -> Iterator[str]:
    """Of the predictors that are `run`, and of methods that hand in files. One that is no longer run has left."""
    solved = set(history.targets.index)
    weeks = {key: week_of(day) if key in solved else week_of(day) + WEEK for key, day in history.days.items()}
    names = {each.key: each.method.name for each in history.stored}
    answered: dict[str, set[int]] = defaultdict(set)
    failed: dict[str, set[int]] = defaultdict(set)
    for pairs, keys in ((history.predicted, answered), (history.failures, failed)):
        for key, method in pairs:
            keys[names[method]].add(key)
    for name in dict.fromkeys(names.values()):
        last = max((weeks[key] for key in answered[name] & weeks.keys()), default=date.min)
        later = {key for key, week in weeks.items() if week > last}
        if name in run:
            newest = max(answered[name], default=0)
            in_a_row = {key for key in failed[name] if key > newest}
            unanswered = later & failed[name] | (in_a_row if len(in_a_row) >= _IN_A_ROW else set())
        elif name not in ever_run and later and max(weeks[key] for key in later) - last <= _GONE:
            unanswered = {key for key in later & solved if today - history.days[key] >= _PATIENCE}
        else:
            continue
        if unanswered and len(unanswered) >= min(_LEAST_UNANSWERED, len(weeks)):
            targets = counted(len(unanswered), "target")
            yield f"{name} has stopped answering: it has no prediction for the last {targets}."


def _yardstick(others: pd.DataFrame, recent: "pd.Series[float]", earlier: "pd.Series[float]") -> "pd.Series[float]":
    """By protein, the median Q3 of the versions that ran throughout."""
    q3 = others.pivot(index="key", columns="method", values="q3")
    steady = [q3.reindex(each.index).notna().mean() >= _STEADY for each in (recent, earlier)]
    return q3.loc[:, steady[0] & steady[1]].dropna().median(axis=1)


def _p_of_drop(recent: "pd.Series[float]", earlier: "pd.Series[float]") -> float:
    """One-sided, by Student's t. A few proteins tell little of their spread, so it counts as no less than before."""
    if len(recent) < _LEAST_RECENT or len(earlier) < _LEAST_EARLIER:
        return 1.0
    drop, spread = earlier.mean() - recent.mean(), earlier.std()
    error = np.sqrt(max(recent.std(), spread) ** 2 / len(recent) + spread**2 / len(earlier))
    return float(Estimate(np.array(drop), np.array(error), len(recent) + len(earlier) - 1).p) / 2 if drop > 0 else 1.0
