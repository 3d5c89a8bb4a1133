"""The report of a study, and the figures and tables that are exported from any report."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from eva_jury.cli import options as o
from eva_jury.cli.common import open_study
from eva_jury.cli.messages import say
from eva_jury.core.wording import counted

if TYPE_CHECKING:
    from eva_jury.study.comparing import Comparison
    from eva_jury.study.evaluation import Evaluation


class ImageFormat(StrEnum):
    svg = "svg"
    pdf = "pdf"
    png = "png"


Figures = Annotated[
    Path | None,
    Option("--figures", metavar="DIR", help="Write each figure, each table as Markdown and LaTeX, and their TSVs."),
]
FigureFormats = Annotated[
    list[ImageFormat] | None,
    Option("--figure-format", case_sensitive=False, show_default="svg", help="Of the figures in DIR. Repeatable."),
]


def report(
    out: Annotated[
        Path | None,
        Option(metavar="FILE", show_default="report.html", help="The page; or the leaderboard, to a .md or .tex file."),
    ] = None,
    figures: Figures = None,
    figure_format: FigureFormats = None,
    db: o.Db = o.DEFAULT_DB,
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
    """Write the study's report as one offline page, or export its figures.

    Example: eva-jury report --out report.html --figures paper/ --figure-format pdf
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
        say(evaluation.verdict)
        publish_jury(evaluation, save_jury, force)
        publish(evaluation, out or (None if figures else Path("report.html")), figures, figure_format, force)


def publish(
    result: "Evaluation | Comparison",
    report: Path | None,
    figures: Path | None,
    formats: list[ImageFormat] | None,
    force: bool,
) -> None:
    """Write what was asked for. A format with no folder means the folder `figures`."""
    if report:
        result.report(report, force=force)
        say(f"Wrote {report}")
    if figures or formats:
        folder = figures or Path("figures")
        written = result.save_figures(folder, [*map(str, formats or [ImageFormat.svg])], force=force)
        say(f"Wrote {counted(len(written), 'file')} to {folder}")


def publish_jury(evaluation: "Evaluation", path: Path | None, force: bool) -> None:
    if path:
        evaluation.save_jury(path, force=force)
        say(f"Wrote {path}")
