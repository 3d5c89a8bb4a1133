"""A jury's verdict with no structure, as tracks in the terminal or as a file."""

from itertools import groupby
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo, style

from eva_jury.cli import completion
from eva_jury.cli import options as o
from eva_jury.cli.common import predictor_settings
from eva_jury.cli.convert import TO_HELP, Out, emit
from eva_jury.cli.messages import printable, progress_bars, say, while_read
from eva_jury.core.errors import InputError

if TYPE_CHECKING:
    from eva_jury.study.consensus import Consensus

_WIDTH = 60
_COLOURS = {"H": (213, 94, 0), "E": (0, 114, 178)}  # Okabe and Ito's vermilion and blue


def consensus(
    methods: Annotated[
        list[str],
        Argument(metavar="METHOD...", help="PATH, NAME=PATH or a predictor's name; the earliest breaks a tie."),
    ],
    jury: o.OneJury = "weighted",
    witness: o.Witnesses = None,
    db: Annotated[
        str,
        Option("--db", envvar="EVA_JURY_DB", metavar="FILE|URL", help="The study that holds a jury named by --jury."),
    ] = o.DEFAULT_DB,
    to: Annotated[
        str | None,
        Option("--to", metavar="FORMAT", autocompletion=completion.writers, help=f"Instead of tracks: {TO_HELP}"),
    ] = None,
    out: Out = None,
    report: o.Report = None,
    sequences: Annotated[
        list[str] | None,
        Option(metavar="PATH", help="FASTA files or profiles. Default: the predictions' own sequences."),
    ] = None,
    force: o.Force = False,
    reduction: o.Reduction = o.ReductionName.standard,
    from_: o.From = None,
    config: o.Config = None,
    database: o.SequenceDatabase = None,
    search: o.Search = o.SearchProgram.hmmer,
    weights: o.Weights = None,
    threads: o.Threads = None,
) -> None:
    """Give the jury's verdict where no structure is known.

    Example: eva-jury consensus query.ss2 query.jnet crn-single --report query.html
    """
    import eva_jury
    from eva_jury.study.lineup import rule_in

    if witness and rule_in(jury):
        raise InputError("only a learned jury consults witnesses; give a saved one with --jury")
    with progress_bars() as progress:
        result = eva_jury.consensus(
            [*methods, *(witness or ())],
            jury=jury,
            db=db,
            sequences=sequences or (),
            format=from_,
            reduction=reduction.value,
            settings=predictor_settings(database, search, weights, threads),
            config=config,
            progress=progress,
        )
    with while_read():
        if to or out:
            _write(result, to, out, force)
        else:
            _print_tracks(result)
    if report:
        result.report(report, force=force)
        say(f"Wrote {report}")


def _write(result: "Consensus", format: str | None, out: str | None, force: bool) -> None:
    emit(result.predictions, format, out, force)
    if out and out != "-":
        say(f"Wrote {out}")
    if not result.learned:
        say("Any reliability or confidence in this output is only the members' agreement: they can all be wrong.")


def _print_tracks(result: "Consensus") -> None:
    from eva_jury.core.states import decode

    margin = max(len(printable(name)) for name in (result.jury, *result.members, "sequence")) + 2
    for protein in result:
        verdict = protein.verdict
        tracks = [
            (printable(each.method), decode(each.states).replace("C", "-"))
            for each in (*protein.members.values(), verdict)
        ]
        marks = "".join("*" if disputed else " " for disputed in protein.disputed)
        expected = "" if protein.expected_q3 is None else f"  expected Q3 {protein.expected_q3:.0f}"
        echo(style(printable(verdict.target), bold=True) + expected)
        for start in range(0, len(marks), _WIDTH):
            span = slice(start, start + _WIDTH)
            echo(" " * margin + "".join(f"{at:>10}" for at in range(start + 10, start + len(marks[span]) + 1, 10)))
            echo(f"{'sequence':{margin}}{(verdict.sequence or '')[span]}")
            for name, letters in tracks:
                echo(f"{name:{margin}}{_coloured(letters[span], bold=name == result.jury)}")
            echo(f"{'disputed':{margin}}{marks[span]}".rstrip() + "\n")
    echo("H helix, E strand, - coil, ? no answer, * the members differ. Members that agree can still all be wrong.")


def _coloured(letters: str, *, bold: bool) -> str:
    return "".join(style("".join(run), fg=_COLOURS.get(letter), bold=bold) for letter, run in groupby(letters))
