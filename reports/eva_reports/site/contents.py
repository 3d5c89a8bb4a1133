"""The finished tables that the site shows. In all of them `method` is a label, and `week` a Wednesday."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import pandas as pd


@dataclass(frozen=True, slots=True, eq=False)
class Standing:
    """One period. `unranked` has the methods that share too few of its proteins with those of the `leaderboard`."""

    first: date
    last: date
    verdict: str
    notes: Sequence[str]
    leaderboard: pd.DataFrame
    unranked: pd.DataFrame


@dataclass(frozen=True, slots=True, eq=False)
class Contents:
    """`periods` may have `all`, `year`, `month`, `week` and `blind`. `coverage` has a row for each version."""

    title: str
    notes: Sequence[str]
    warnings: Sequence[str]
    periods: Mapping[str, Standing]
    weeks: Mapping[date, Standing]
    trend: pd.DataFrame  # week, method, n, q3, q3_low, q3_high, ranked
    coverage: pd.DataFrame  # method, name, version, cutoff, predicted, coverage, blind, before_cutoff, failed
    per_protein: pd.DataFrame  # id, week, method, q3, sov, bad, blind, before_cutoff
    targets: pd.DataFrame  # id, week, released, length, resolved
    failures: pd.DataFrame  # id, method, problem
    rejections: pd.DataFrame  # id, week, reason, detail
    awaiting: Mapping[str, str]  # the sequences of unsolved targets
