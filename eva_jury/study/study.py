"""A study: a store of targets, methods and predictions, with the verbs on it."""

import os
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Self

from eva_db.database import Database
from eva_jury.core.errors import InputError
from eva_jury.core.progress import Progress, silent
from eva_jury.core.records import Jury
from eva_jury.study import inventory
from eva_jury.study.adding_targets import add_profiles
from eva_jury.study.exporting import export_study, import_study
from eva_jury.study.field import Field
from eva_jury.study.importing import import_origin
from eva_jury.study.lineup import LEARNED, RULES, check_name, rule_in, seat
from eva_jury.study.outcome import Outcome
from eva_jury.study.running import run_predictor
from eva_jury.study.sources import (
    Input,
    Methods,
    Origin,
    PathName,
    configured_predictors,
    listed,
    method_sources,
    origins,
)
from eva_predictors.plugins import Predictor, Role, Settings
from eva_predictors.registry import load_predictor, predictor_names

if TYPE_CHECKING:
    import pandas as pd

    from eva_jury.study.comparing import Comparison
    from eva_jury.study.evaluation import Evaluation
    from eva_jury.study.weekly.run import Update


class Study:
    """`location` is a database file or a PostgreSQL URL, made on first use; None gives a temporary study.

    Each `add_` verb is one transaction. A bad file does not stop the others: it is named in the outcome's `problems`.
    """

    def __init__(self, location: PathName | Database | None = None, *, progress: Progress = silent) -> None:
        location = os.fspath(location) if isinstance(location, os.PathLike) else location
        self.database = location if isinstance(location, Database) else Database(location)
        self.progress = progress

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def add_targets(
        self,
        inputs: Input | Iterable[Input],
        *,
        format: str | None = None,
        trust_models: bool = False,
        replace: bool = False,
        role: Role = "observed",
    ) -> Outcome:
        """Add structures, tables of observed states (with any methods that they hold), or unsolved sequences."""
        outcome = Outcome()
        with self.database.writing() as store:
            for origin in origins(inputs, role, format=format, trust_models=trust_models):
                import_origin(store, origin, outcome, self.progress, overwrite=replace)
        return outcome

    def add_profiles(self, inputs: Input | Iterable[Input], *, replace: bool = False) -> Outcome:
        """Give PSSMs or alignments to the targets that they are of, for predictors to run on."""
        outcome = Outcome()
        with self.database.writing() as store:
            for origin in origins(inputs, "input"):
                add_profiles(store, origin.records, outcome, overwrite=replace)
        return outcome

    def add_predictions(
        self,
        methods: Methods,
        *,
        format: str | None = None,
        version: str | None = None,
        cutoff: date | None = None,
        replace: bool = False,
        settings: Settings | None = None,
        config: PathName | None = None,
    ) -> Outcome:
        """Add each METHOD: a `PATH`, a `NAME=PATH`, predictions, or a predictor, which is run; or a dict by name."""
        outcome, settings = Outcome(), settings or Settings()
        sources = method_sources(methods, format=format, settings=settings, config=config)
        # Files in a row share a transaction; a predictor saves as it goes.
        for are_files, group in groupby(sources, lambda source: isinstance(source, Origin)):
            if not are_files:
                self._run([source for source in group if not isinstance(source, Origin)], settings, outcome)
                continue
            with self.database.writing() as store:
                if not store.has_targets():
                    raise InputError("the study has no targets to match predictions to; add targets first")
                for origin in (source for source in group if isinstance(source, Origin)):
                    import_origin(
                        store, origin, outcome, self.progress, overwrite=replace, version=version, cutoff=cutoff
                    )
        return outcome

    def run(
        self,
        predictors: str | Predictor | Iterable[str | Predictor] = (),
        *,
        settings: Settings | None = None,
        config: PathName | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Run predictors on the targets that they lack. With none named: those of `config`, else `crn`."""
        outcome, settings = Outcome(), settings or Settings()
        commands = configured_predictors(config, settings)
        wanted: list[str | Predictor] = listed(predictors) or [*commands] or ["crn"]
        loaded = [
            commands.get(each) or load_predictor(each, settings) if isinstance(each, str) else each for each in wanted
        ]
        self._run(loaded, settings, outcome, scheduler)
        return outcome

    def update(
        self,
        config: PathName | None = None,
        *,
        source: PathName | None = None,
        site: PathName | bool = True,
        retry: bool = False,
        defaults: bool = False,
        scheduler: str | None = None,
        threads: int | None = None,
    ) -> "Update":
        """Do whatever the weekly cycle has due. With no `source` here or in `config`, this contacts the wwPDB.

        `site` is a folder, or True for the configured one, or False for no site and no warnings.
        """
        from eva_jury.study.weekly.configuration import configure
        from eva_jury.study.weekly.cycle import check_defaults_are_meant, update

        if config is None and not defaults:
            check_defaults_are_meant(self.database, source)
        configuration = configure(config, source, site)
        return update(self.database, configuration, scheduler, threads, retry=retry, progress=self.progress)

    def add_jury(
        self,
        name: str,
        members: Sequence[str],
        *,
        rule: str = "weighted",
        witnesses: Methods = (),
        reduction: str = "standard",
        replace: bool = False,
        settings: Settings | None = None,
        config: PathName | None = None,
    ) -> None:
        """Keep a jury over named members. It joins the leaderboard wherever they all take part.

        A learned jury is trained now, for one reduction, on all solved targets. Its witnesses join the study.
        """
        check_name(name)
        if rule not in RULES:
            raise InputError(f"unknown jury rule {rule!r}; choose from {', '.join(RULES)}")
        if rule_in(name) or name in ("none", *Field(self.database).methods):
            raise InputError(f"{name} already names a method or a rule; give the jury another name")
        if witnesses and rule != LEARNED:
            raise InputError("only a learned jury consults witnesses; add --jury learned")
        _, called = self._with_witnesses(witnesses, settings, config, keep=True)
        field = Field(self.database, members, witnesses=called, reduction=reduction.lower())
        jury = Jury(name, rule, tuple(members))
        if learned := seat(field, jury, progress=self.progress).learned:
            from eva_jury.study.learning.juryfile import dumps

            jury = Jury(name, rule, (*members, *called), dumps(learned))
        with self.database.writing() as store:
            if jury in (stored := store.juries()):
                return
            if not replace and name in [each.name for each in stored]:
                raise InputError(f"another jury is named {name}; --replace overwrites it")
            store.remove_jury(name)
            store.add_jury(jury)

    def scores(
        self,
        methods: str | Sequence[str] = (),
        *,
        juries: PathName | Sequence[PathName] | None = None,
        witnesses: Methods = (),
        reduction: str = "standard",
        extra: str | Collection[str] = (),
        since: date | None = None,
        until: date | None = None,
        ignore_cutoffs: bool = False,
        seed: int = 0,
        settings: Settings | None = None,
        config: PathName | None = None,
    ) -> "Evaluation":
        """Score all methods, or those named, with their juries; on all solved targets, or those of a period.

        A witness is a stored method or any METHOD, which `settings` and `config` serve. The study is not changed.
        """
        from eva_jury.study.evaluation import Evaluation

        study, called = self._with_witnesses(witnesses, settings, config, keep=False)
        field = Field(
            study.database, listed(methods), witnesses=called, reduction=reduction.lower(), since=since, until=until
        )
        wishes = None if juries is None else listed(juries)
        return Evaluation(
            field, wishes, extra=listed(extra), cutoffs=not ignore_cutoffs, seed=seed, progress=self.progress
        )

    def compare(
        self,
        method: Methods,
        against: str | Sequence[str] = (),
        *,
        jury: str = "weighted",
        reduction: str = "standard",
        ignore_cutoffs: bool = False,
        seed: int = 0,
        format: str | None = None,
        settings: Settings | None = None,
        config: PathName | None = None,
    ) -> "Comparison":
        """Measure a stored method, or any METHOD, against all the others or those named. The study is not changed."""
        from eva_jury.study.comparing import Comparison
        from eva_jury.study.newcomer import field_with

        settings = settings or Settings()
        field, name = field_with(
            self, method, listed(against), reduction, format=format, settings=settings, config=config
        )
        return Comparison(field, name, jury, cutoffs=not ignore_cutoffs, seed=seed, progress=self.progress)

    def export(self, folder: PathName, *, force: bool = False) -> None:
        """Write the whole study as plain files, which `add_study` reads back."""
        with self.database.reading() as store:
            export_study(store, Path(folder), self.progress, force=force)

    def add_study(self, folder: PathName, *, replace: bool = False) -> Outcome:
        with self.database.writing() as store:
            return import_study(store, Path(folder), self.progress, overwrite=replace)

    def list(self, what: str = "methods") -> "pd.DataFrame":
        """A table of the study's `methods`, `targets`, `juries`, `problems` or `rejections`."""
        with self.database.reading() as store:
            return inventory.listing(store, what)

    def remove(self, what: str, names: str | Iterable[str]) -> None:
        """Remove `methods` or `targets`, with their predictions, or `juries`. One unknown name, and none is removed."""
        with self.database.writing() as store:
            inventory.remove(store, what, listed(names))

    def _with_witnesses(
        self, witnesses: Methods, settings: Settings | None, config: PathName | None, *, keep: bool
    ) -> tuple["Study", Sequence[str]]:
        from eva_jury.study.learning.witnesses import call_witnesses

        return call_witnesses(self, witnesses, keep=keep, format=None, settings=settings or Settings(), config=config)

    def _run(
        self, predictors: Iterable[Predictor], settings: Settings, outcome: Outcome, scheduler: str | None = None
    ) -> None:
        from eva_jury.study.executors import open_executor

        with open_executor(scheduler, threads=settings.threads) as executor:
            for predictor in predictors:
                answered = run_predictor(self.database, predictor, outcome, self.progress, executor)
                # A stand-in, such as crn-single for crn, gets all targets: else the two would share no protein.
                for name in sorted((answered - {predictor.methods[0].name}) & set(predictor_names())):
                    run_predictor(self.database, load_predictor(name, settings), outcome, self.progress, executor)
