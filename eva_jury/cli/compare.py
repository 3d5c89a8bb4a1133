"""How a newcomer stands against the field, and which jury is best."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from eva_jury.cli import options as o
from eva_jury.cli.common import open_study, predictor_settings
from eva_jury.cli.messages import printable, say, while_read
from eva_jury.cli.report import FigureFormats, Figures, publish
from eva_jury.cli.tables import print_table

if TYPE_CHECKING:
    from eva_jury.study.comparing import Comparison

WORSE = 3  # the exit status of --fail-if-worse-than
_WITH_NO_STUDY = "give solved structures with --observed PATH"

Observed = Annotated[
    str | None, Option(metavar="PATH", help="Solved structures, or a table with the field, to use instead of a study.")
]
Against = Annotated[
    list[str] | None,
    Option(metavar="METHOD", help="A method of the field: stored, or a path. Repeatable. Default: all in the study."),
]


def compare(
    method: Annotated[
        str, Argument(metavar="METHOD", help="A stored method, PATH, NAME=PATH or a predictor. Files are not stored.")
    ],
    db: o.Db = o.DEFAULT_DB,
    observed: Observed = None,
    against: Against = None,
    report: o.Report = None,
    figures: Figures = None,
    figure_format: FigureFormats = None,
    format: o.Format = o.TableFormat.table,
    fail_if_worse_than: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Exit with {WORSE} if significantly below this method, `jury` or `best`."),
    ] = None,
    force: o.Force = False,
    jury: o.OneJury = "weighted",
    reduction: o.Reduction = o.ReductionName.standard,
    ignore_cutoffs: o.IgnoreCutoffs = False,
    seed: o.Seed = 0,
    from_: o.From = None,
    config: o.Config = None,
    database: o.SequenceDatabase = None,
    search: o.Search = o.SearchProgram.hmmer,
    weights: o.Weights = None,
    threads: o.Threads = None,
) -> None:
    """Measure one method against the field and against a jury without it.

    Example: eva-jury compare mine=results/ --report mine.html --fail-if-worse-than psipred
    """
    with open_study(db, observed, advice=_WITH_NO_STUDY) as study:
        comparison = study.compare(
            method,
            against or (),
            jury=jury,
            reduction=reduction.value,
            ignore_cutoffs=ignore_cutoffs,
            seed=seed,
            format=from_,
            settings=predictor_settings(database, search, weights, threads),
            config=config,
        )
        beaten_by = [name for name in fail_if_worse_than or () if comparison.is_worse_than(name)]
        with while_read():
            _print(comparison, format)
        publish(comparison, report, figures, figure_format, force)
    if beaten_by:
        say(f"{comparison.method} is worse than {', '.join(beaten_by)}.")
        raise Exit(WORSE)


def which_jury(
    db: o.Db = o.DEFAULT_DB,
    observed: Observed = None,
    method: o.Methods = None,
    rule: Annotated[str, Option("--jury", metavar="RULE", help="winner, simple or weighted.")] = "weighted",
    contributions: Annotated[bool, Option("--contributions", help="List what each member adds instead.")] = False,
    format: o.Format = o.TableFormat.table,
    reduction: o.Reduction = o.ReductionName.standard,
    ignore_cutoffs: o.IgnoreCutoffs = False,
    seed: o.Seed = 0,
) -> None:
    """Accuracy against jury size, with members chosen by cross-validation."""
    with open_study(db, observed, advice=_WITH_NO_STUDY) as study:
        evaluation = study.scores(
            method or (), juries="none", reduction=reduction.value, ignore_cutoffs=ignore_cutoffs, seed=seed
        )
        found = evaluation.jury_sizes(rule)
    print_table((found.contributions if contributions else found.sizes).assign(reduction=evaluation.reduction), format)
    say(found.verdict)


def _print(comparison: "Comparison", format: o.TableFormat) -> None:
    if format is not o.TableFormat.table:
        say(comparison.verdict)
        print_table(comparison.differences, format)
    else:
        print(printable(comparison.verdict))
        names = {"q3": comparison.method, "q3_jury": comparison.jury, "q3_best": comparison.best}
        sections = {
            "Differences in Q3, and proteins won and lost": comparison.differences.drop(
                columns=["n", "q3", "q3_other", "reduction"]
            ),
            "Errors: % of its own that the other shares, and % of the other's that it mends": comparison.overlap,
            "Where it fails: % of residues right": comparison.failures.rename(columns=names),
            "Its worst proteins": comparison.worst.rename(columns=names),
        }
        for title, table in sections.items():
            print(f"\n{title}")
            print_table(table, format)
        print(f"\nReduction to three states: {comparison.evaluation.reduction}.")
    for note in comparison.evaluation.notes:
        say(note)
