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
def open_study(location: str, observed: str | None = None) -> Iterator["Study"]:
    """The study at `location` or, where `observed` is given, a temporary one of those files."""
    from eva_jury.study.files import temporary_study
    from eva_jury.study.study import Study

    with (
        progress_bars() as progress,
        temporary_study(observed, progress=progress) if observed else Study(location, progress=progress) as study,
    ):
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
