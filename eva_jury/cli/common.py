"""What commands do before and after they call the study."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from eva_jury.cli.messages import progress_bars, say
from eva_jury.cli.options import SearchProgram
from eva_jury.core.errors import InputError

if TYPE_CHECKING:
    from eva_jury.study.outcome import Outcome
    from eva_jury.study.study import Study
    from eva_predictors.plugins import Settings


@contextmanager
def open_study(
    location: str | None, observed: str | None = None, *, create: bool = False, advice: str = "add targets first"
) -> Iterator["Study"]:
    """The study at `location` or, where `observed` is given, a temporary one of those files."""
    if location and not (observed or create) and is_absent(location):
        raise InputError(f"there is no study {location}; name one with --db, or {advice}")
    from eva_jury.study.files import temporary_study
    from eva_jury.study.study import Study

    with (
        progress_bars() as progress,
        temporary_study(observed, progress=progress) if observed else Study(location, progress=progress) as study,
    ):
        yield study


def is_absent(location: str) -> bool:
    """A mistyped name must not pass for an empty study. What may be a URL, with a password, is left to the store."""
    return not re.search("//|:/|=", location) and not Path(location).exists()


def predictor_settings(
    database: Path | None,
    search: SearchProgram,
    weights: Path | None,
    threads: int | None,
    reduction: str | None = None,
) -> "Settings":
    from eva_predictors.plugins import Settings

    return Settings(reduction, database, search.value, weights, threads)


def announce(what: str, outcome: "Outcome") -> None:
    from eva_jury.study.files import warn

    warn(outcome)
    say(f"{what}: {outcome}.")
