"""The verbs that need no set-up. Each is the study's own verb, on a temporary study."""

import logging
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from eva_jury.core.errors import EvaJuryError
from eva_jury.core.progress import Progress, silent
from eva_jury.core.records import Record
from eva_jury.study.outcome import Outcome
from eva_jury.study.sources import Input, Methods, PathName
from eva_jury.study.study import Study
from eva_predictors.plugins import Settings
from eva_predictors.reading import read_path

if TYPE_CHECKING:
    from eva_jury.study.evaluation import Evaluation


def read(path: PathName, *, format: str | None = None) -> list[Record]:
    """The targets and predictions in any readable file, folder or archive. The first fault is raised."""
    records = []
    for record in read_path(os.fspath(path), role="any", format=format):
        if isinstance(record, EvaJuryError):
            raise record
        records.append(record)
    return records


def temporary_study(
    observed: Input | Iterable[Input],
    methods: Methods = (),
    *,
    format: str | None = None,
    observed_format: str | None = None,
    profiles: Input | Iterable[Input] = (),
    trust_models: bool = False,
    settings: Settings | None = None,
    config: PathName | None = None,
    progress: Progress = silent,
) -> Study:
    """A study of these files. Each problem is logged as an error, and kept in the study."""
    study = Study(progress=progress)
    warn(study.add_targets(observed, format=observed_format, trust_models=trust_models), fatal=True)
    warn(study.add_profiles(profiles))
    warn(study.add_predictions(methods, format=format, settings=settings, config=config))
    return study


def evaluate(
    observed: Input | Iterable[Input],
    methods: Methods = (),
    *,
    format: str | None = None,
    observed_format: str | None = None,
    profiles: Input | Iterable[Input] = (),
    trust_models: bool = False,
    settings: Settings | None = None,
    config: PathName | None = None,
    progress: Progress = silent,
    **scoring: Any,
) -> "Evaluation":
    """Score methods, and their juries, against solved structures. `scoring` takes the options of `Study.scores`."""
    study = temporary_study(
        observed,
        methods,
        format=format,
        observed_format=observed_format,
        profiles=profiles,
        trust_models=trust_models,
        settings=settings,
        config=config,
        progress=progress,
    )
    return study.scores(settings=settings, config=config, **scoring)


def warn(outcome: Outcome, *, fatal: bool = False) -> None:
    """Log each problem. With `fatal`, the last is raised if nothing went in."""
    problems = outcome.problems
    stop = problems[-1] if fatal and problems and not outcome.added else None
    for problem in problems:
        if problem is not stop:
            logging.getLogger("eva_jury").error("%s", problem)
    if stop:
        raise stop
