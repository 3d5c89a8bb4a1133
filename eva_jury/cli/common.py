"""What commands do before and after they call the study."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from eva_jury.cli.messages import progress_bars, say
from eva_jury.cli.options import SearchProgram

if TYPE_CHECKING:
    from eva_jury.study.outcome import Outcome
    from eva_jury.study.study import Study
    from eva_predictors.plugins import Settings


@contextmanager
def open_study(location: str) -> Iterator["Study"]:
    from eva_jury.study.study import Study

    with progress_bars() as progress, Study(location, progress=progress) as study:
        yield study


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
