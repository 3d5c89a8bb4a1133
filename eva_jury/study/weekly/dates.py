"""Weeks, and when to try again."""

from calendar import WEDNESDAY
from datetime import date, datetime, timedelta

from eva_db.store import Tries

WEEK = timedelta(weeks=1)
DAY = timedelta(days=1)

_PAUSES = (timedelta(0), timedelta(hours=6), timedelta(days=2), timedelta(days=6))  # before each further try


def week_of(day: date) -> date:
    """The Wednesday on which a day's week began, as the wwPDB's do.

    >>> print(week_of(date(2026, 1, 13)), week_of(date(2026, 1, 14)))
    2026-01-07 2026-01-14
    """
    return date.fromordinal(max(day.toordinal() - (day.weekday() - WEDNESDAY) % 7, 1))


def end_of_week(day: date) -> date:
    return min(week_of(day), date.max - WEEK + DAY) + (WEEK - DAY)


def worth_trying(tries: Tries | None, now: datetime) -> bool:
    """What keeps failing is given up, or each week would cost more than the last."""
    return tries is None or (tries.count <= len(_PAUSES) and now >= tries.last + _PAUSES[tries.count - 1])


def one_more(tries: Tries | None, now: datetime) -> Tries:
    return Tries(tries.count + 1 if tries else 1, now)
