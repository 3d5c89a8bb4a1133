"""All that the site shows, from the study."""

from collections.abc import Collection, Iterator
from datetime import date

import pandas as pd

from eva_db.store import Store
from eva_jury.core.wording import counted
from eva_jury.study.weekly.alerts import drops, silences
from eva_jury.study.weekly.dates import WEEK, week_of
from eva_jury.study.weekly.history import History
from eva_jury.study.weekly.learned import LearnedJuries
from eva_jury.study.weekly.run import Run
from eva_jury.study.weekly.standings import standing, trend
from eva_reports.site.contents import Contents, Standing

_PERIODS = {"year": 52, "month": 4, "week": 1}  # in weeks, back from the latest that has targets
_NOVELTY = {
    "earlier": "Novelty was checked against earlier targets only, with no reference set of known structures{}: "
    "a method may have been trained on relatives of these proteins.",
    "none": "Novelty was not checked{}.",
}


def compile_contents(run: Run, predictors: Collection[str], today: date) -> Contents:
    configuration = run.configuration
    history = History(run.database, configuration.reduction, run.progress)
    with run.database.reading() as store:
        rejections = [
            (each.id, each.day and week_of(each.day), each.reason, each.detail) for each in store.rejections()
        ]
        awaiting, ever_run = store.unsolved_sequences(), store.fact("predictors") or ()
        notes = list(_notes(run, store, history))
    retired = set(configuration.retired)
    warnings = [
        *drops(history.scores[~history.scores["name"].isin(retired)]),
        *silences(history, set(predictors) - retired, {*ever_run, *retired}, today),
    ]
    weeks, periods = _standings(run, history)
    labels = history.labels
    failures = [
        (error.target, labels[method], error.problem) for (_, method), error in sorted(history.failures.items())
    ]
    return Contents(
        configuration.title,
        notes,
        warnings,
        periods,
        weeks,
        trend(weeks),
        history.coverage(),
        history.per_protein,
        history.targets,
        pd.DataFrame(failures, columns=["id", "method", "problem"]),
        pd.DataFrame(rejections, columns=["id", "week", "reason", "detail"]),
        awaiting,
    )


def _standings(run: Run, history: History) -> tuple[dict[date, Standing], dict[str, Standing]]:
    days, learned = sorted(set(history.targets["week"])), LearnedJuries(history)
    if not days:
        return {}, {}
    spans = {"all": (days[0], days[-1])}
    for name, length in _PERIODS.items():
        spans[name] = next(day for day in days if days[-1] - day < length * WEEK), days[-1]
    wanted = dict.fromkeys([*((day, day) for day in days), *spans.values()])
    standings = {}
    for done, span in enumerate(wanted, 1):
        standings[span] = standing(history, learned, *span)
        run.progress("Ranking", done, len(wanted))
    periods = {name: standings[span] for name, span in spans.items()}
    if history.scores["blind"].any():
        periods["blind"] = standing(history, learned, *spans["all"], blind=True)
    learned.forget_unused()
    return {day: standings[day, day] for day in days}, periods


def _notes(run: Run, store: Store, history: History) -> Iterator[str]:
    checks = store.fact("novelty") or [run.configuration.novelty_check]
    yield from (
        _NOVELTY[check].format(" in some weeks" if len(checks) > 1 else "") for check in checks if check in _NOVELTY
    )
    if undated := int(history.targets["released"].isna().sum()):
        yield (
            f"No release date is known for {counted(undated, 'protein')}: each is filed under the week of its arrival, "
            "and no training cut-off can be applied to it."
        )
    if problems := len(store.problems()):
        yield f"{counted(problems, 'input')} could not be used; `eva-jury list problems` names them."
    yield f"Reduction to three states: {run.configuration.reduction}."
