"""Leaderboards: from files, from the demo, and from a study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eva_jury.cli import options as o
from eva_jury.cli.common import open_study, predictor_settings
from eva_jury.cli.messages import progress_bars, while_read
from eva_jury.cli.report import FigureFormats, Figures, publish, publish_jury
from eva_jury.cli.tables import print_evaluation


def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where report.html goes.")] = Path("eva-jury-demo"),
    format: o.Format = o.TableFormat.table,
    force: o.Force = False,
) -> None:
    """Run the whole job on 40 embedded chains, and write a report."""
    from eva_jury.study.demo import evaluate_demo

    with progress_bars() as progress:
        evaluation = evaluate_demo(progress)
        with while_read():
            print_evaluation(evaluation, format)
        publish(evaluation, out / "report.html", None, None, force)


def evaluate(
    observed: Annotated[
        str, Argument(metavar="OBSERVED", help="Structures, DSSP files, or a table of id, sequence and observed.")
    ],
    methods: o.MethodSources = None,
    report: o.Report = None,
    figures: Figures = None,
    figure_format: FigureFormats = None,
    format: o.Format = o.TableFormat.table,
    per_protein: o.PerProtein = False,
    save_jury: o.SaveJury = None,
    force: o.Force = False,
    jury: o.Juries = None,
    witness: o.Witnesses = None,
    reduction: o.Reduction = o.ReductionName.standard,
    extra: o.Extra = None,
    ignore_cutoffs: o.IgnoreCutoffs = False,
    seed: o.Seed = 0,
    from_: o.From = None,
    observed_from: o.ObservedFrom = None,
    trust_models: o.TrustModels = False,
    config: o.Config = None,
    profiles: o.Profiles = None,
    database: o.SequenceDatabase = None,
    search: o.Search = o.SearchProgram.hmmer,
    weights: o.Weights = None,
    threads: o.Threads = None,
) -> None:
    """Score methods and their juries against solved structures, straight from files.

    Example: eva-jury evaluate structures/ psipred/ mine=results.tsv crn-single --report report.html
    """
    from eva_jury.study import files

    with progress_bars() as progress:
        evaluation = files.evaluate(
            observed,
            methods or (),
            format=from_,
            observed_format=observed_from or (None if methods else from_),
            profiles=profiles or (),
            trust_models=trust_models,
            settings=predictor_settings(database, search, weights, threads),
            config=config,
            progress=progress,
            juries=jury,
            witnesses=witness or (),
            reduction=reduction.value,
            extra=extra or (),
            ignore_cutoffs=ignore_cutoffs,
            seed=seed,
        )
        with while_read():
            print_evaluation(evaluation, format, per_protein=per_protein)
        publish_jury(evaluation, save_jury, force)
        publish(evaluation, report, figures, figure_format, force)


def scores(
    db: o.Db = o.DEFAULT_DB,
    report: o.Report = None,
    figures: Figures = None,
    figure_format: FigureFormats = None,
    format: o.Format = o.TableFormat.table,
    per_protein: o.PerProtein = False,
    save_jury: o.SaveJury = None,
    force: o.Force = False,
    method: o.Methods = None,
    jury: o.Juries = None,
    witness: o.Witnesses = None,
    reduction: o.Reduction = o.ReductionName.standard,
    extra: o.Extra = None,
    since: o.Since = None,
    until: o.Until = None,
    ignore_cutoffs: o.IgnoreCutoffs = False,
    seed: o.Seed = 0,
) -> None:
    """Print the study's leaderboard.

    Example: eva-jury scores --jury weighted --jury winner:best3 --format tsv
    """
    with open_study(db) as study:
        evaluation = study.scores(
            method or (),
            juries=jury,
            witnesses=witness or (),
            reduction=reduction.value,
            extra=extra or (),
            since=since and since.date(),
            until=until and until.date(),
            ignore_cutoffs=ignore_cutoffs,
            seed=seed,
        )
        with while_read():
            print_evaluation(evaluation, format, per_protein=per_protein)
        publish_jury(evaluation, save_jury, force)
        publish(evaluation, report, figures, figure_format, force)
