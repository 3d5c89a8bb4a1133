"""Running the study's predictors on what they lack."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, cast

from eva_jury.core.errors import InputError
from eva_jury.core.records import Target
from eva_jury.core.states import Floats
from eva_jury.core.wording import counted
from eva_jury.study.lineup import check_name
from eva_jury.study.outcome import Outcome
from eva_jury.study.running import run_predictor
from eva_jury.study.sources import batched, configured_predictors
from eva_jury.study.weekly.configuration import Configuration
from eva_jury.study.weekly.run import Run
from eva_predictors.plugins import Predictor, Settings
from eva_predictors.registry import load_predictor, predictor_names

_SEARCHED_TOGETHER = 16


def load_predictors(configuration: Configuration, threads: int | None) -> list[Predictor]:
    """A stand-in, such as crn-single for crn, comes first. None is given the database: profiles are made once."""
    reduction = None if configuration.reduction == "standard" else configuration.reduction
    settings = Settings(reduction, weights=configuration.weights, threads=threads)
    named = [load_predictor(name, settings) for name in configuration.models]
    named += configured_predictors(configuration.path, settings).values()
    predictors = {each.methods[0].name: each for each in named}
    if len(predictors) < len(named):
        raise InputError(f"{configuration.path}: two predictors have the same name")
    for name in predictors:
        check_name(name)
    stand_ins = {method.name for each in named for method in each.methods[1:]} & {*predictors, *predictor_names()}
    first = {name: predictors.get(name) or load_predictor(name, settings) for name in sorted(stand_ins)}
    return [*(first | predictors).values()]


def search_profiles(run: Run) -> None:
    configuration = run.configuration
    search = cast(Literal["hmmer", "psiblast"], configuration.search)
    find = partial(_profiles, Settings(database=configuration.database, search=search, threads=1))
    with run.database.reading() as store:
        keys = store.keys_unsearched()
        sequences = [Target(each.id, each.sequence) for each in store.targets_with_keys(keys).values()]
    size = max(1, min(_SEARCHED_TOGETHER, len(keys) // _SEARCHED_TOGETHER))
    done = 0
    for batch, found in zip(batched(keys, size), run.executor.map(find, batched(sequences, size)), strict=True):
        profiles = dict(zip(batch, found, strict=True))
        with run.database.writing() as store:
            for key, target in store.targets_with_keys(batch, profiles=True).items():
                if target.profile is None and profiles[key] is not None:
                    store.update_target(key, replace(target, profile=profiles[key]))
            store.mark_searched(batch)
        run.progress("Searching for profiles", done := done + len(batch), len(keys))


def predict(run: Run, predictor: Predictor) -> None:
    """A failure is a result, which the site shows, and no error."""
    own, *stand_ins = predictor.methods
    with run.database.reading() as store:
        tries = {key: each for method in (*stand_ins, own) for key, each in store.tries_of(method).items()}
        keys = [key for key in store.keys_lacking(own, stand_ins) if run.due(tries.get(key))]
    run_predictor(run.database, predictor, outcome := Outcome(), run.progress, run.executor, keys)
    run.update.predicted += outcome.added
    run.update.failed += len(outcome.problems)
    if failures := outcome.problems:
        more = f" (and on {counted(len(failures) - 1, 'other target')})" if len(failures) > 1 else ""
        logging.getLogger("eva_jury").warning("%s%s", failures[0], more)


def record_methods(run: Run, predictors: Sequence[Predictor]) -> None:
    """Cut-off dates as they are now configured, and which methods are run rather than handed in."""
    own = [each.methods[0] for each in predictors]
    cutoffs = {method.names[1]: method.cutoff for method in own} | {**run.configuration.cutoffs}
    with run.database.writing() as store:
        for each in store.methods():
            name, versioned = each.method.names
            if (cutoff := cutoffs.get(versioned) or cutoffs.get(name)) and cutoff != each.method.cutoff:
                store.set_cutoff(each.key, cutoff)
        names = {method.name for method in own}
        store.set_fact("predictors", sorted(names.union(store.fact("predictors") or ())))
        known = {name for method in [*(each.method for each in store.methods()), *own] for name in method.names}
    if inbox := run.configuration.inbox:
        known |= {name for folder in inbox.glob("*") for name in (folder.name, folder.name.partition("@")[0])}
    if unknown := sorted(
        run.configuration.cutoffs.keys() - known
    ):  # a misspelt one would be ranked on its training set
        raise InputError(
            f"[cutoffs] names {unknown[0]}, which is no method or inbox folder; the site was left as it is"
        )


def _profiles(settings: Settings, targets: Sequence[Target]) -> list[Floats | None]:
    from eva_predictors.profiles import with_profiles

    return [each.profile for each in with_profiles(targets, settings)]
