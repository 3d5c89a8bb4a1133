"""One update: whatever is due, in order."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from eva_db.database import Database
from eva_jury.core.errors import EvaJuryError, InputError, StoreError
from eva_jury.core.progress import Progress
from eva_jury.study.executors import open_executor
from eva_jury.study.sources import PathName
from eva_jury.study.weekly import TEMPLATE
from eva_jury.study.weekly.configuration import Configuration
from eva_jury.study.weekly.inbox import collect
from eva_jury.study.weekly.predicting import load_predictors, predict, record_methods, search_profiles
from eva_jury.study.weekly.publishing import publish
from eva_jury.study.weekly.run import Run, Update
from eva_jury.study.weekly.source import take_folder


def update(
    database: Database,
    configuration: Configuration,
    scheduler: str | None,
    threads: int | None,
    *,
    retry: bool,
    progress: Progress,
) -> Update:
    predictors = load_predictors(configuration, threads)
    with ExitStack() as stack:
        if not stack.enter_context(database.alone()):
            return Update(ran=False)
        executor = stack.enter_context(open_executor(scheduler, threads=threads))
        run = Run(database, configuration, executor, threads, retry, progress)
        with database.writing() as store:
            store.set_fact("named", [path and str(path) for path in (configuration.path, configuration.source)])
        _take_structures(run)
        if configuration.inbox:
            with _going_on(run):
                collect(run, configuration.inbox)
        if configuration.database:
            with _going_on(run):
                search_profiles(run)
        for predictor in predictors:
            with _going_on(run):
                predict(run, predictor)
        with _going_on(run):
            record_methods(run, predictors)
            if configuration.site:
                publish(run, configuration.site, [each.methods[0].name for each in predictors])
        return run.update


def _take_structures(run: Run) -> None:
    if run.configuration.source:
        take_folder(run, run.configuration.source)
        return
    from eva_jury.study.weekly.releases import open_archive, take_prerelease, take_releases

    with open_archive(run.configuration) as archive:
        with _going_on(run):
            take_releases(run, archive)
        with _going_on(run):
            take_prerelease(run, archive)


@contextmanager
def _going_on(run: Run) -> Iterator[None]:
    """A service that is down, or a predictor that cannot start, stops only its own step."""
    try:
        yield
    except StoreError:
        raise
    except EvaJuryError as error:
        run.update.problems.append(error)


def check_defaults_are_meant(database: Database, source: PathName | None) -> None:
    """A file that nobody named is never read, for it can run programs. But nor is it quietly done without."""
    with database.reading() as store:
        last_config, last_source = store.fact("named") or (None, None)
    advice = "or pass --defaults to do without it"
    if last_config:
        raise InputError(f"this study was last updated with --config {last_config}; name that again, {advice}")
    if last_source and not source:
        raise InputError(f"this study was last updated with --source {last_source}; name that again, {advice}")
    if Path(TEMPLATE.name).is_file():
        unnamed = f"{TEMPLATE.name} is read only when named: pass --config {TEMPLATE.name}"
        if not source:
            raise InputError(f"{unnamed}, {advice}")
        logging.getLogger("eva_jury").warning("%s to use it.", unnamed)
