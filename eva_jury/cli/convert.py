"""Records out, in any format that we write."""

import logging
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from eva_jury.cli import completion
from eva_jury.cli import options as o
from eva_jury.core.errors import EvaJuryError, InputError

if TYPE_CHECKING:
    from eva_jury.core.records import Record

TO_HELP = "tsv, json, fasta, casp, ss2, horiz or jalview."
To = Annotated[
    str | None,
    Option(
        "--to",
        metavar="FORMAT",
        autocompletion=completion.writers,
        show_default="by the suffix of --out, else tsv",
        help=TO_HELP,
    ),
]
Out = Annotated[
    str | None,
    Option("--out", metavar="PATH", help="A file, or a folder/ for a file per chain. Default: standard output."),
]


def convert(
    paths: Annotated[list[str], Argument(metavar="FILE...", help="Files, folders or archives; - is standard input.")],
    to: To = None,
    out: Out = None,
    force: o.Force = False,
    from_: o.From = None,
    reduction: o.Reduction = o.ReductionName.standard,
) -> None:
    """Write any readable prediction or structure in another format.

    Example: eva-jury convert 1abc.ss2 --to casp
    """
    from eva_predictors.reading import read_path

    emit(
        (each for path in paths for each in read_path(path, role="any", format=from_)), to, out, force, reduction.value
    )


def emit(
    items: Iterable["Record | EvaJuryError"], to: str | None, out: str | None, force: bool, reduction: str = "standard"
) -> None:
    """Write the records, and name each error."""
    from eva_jury.study.saving import save
    from eva_predictors.writing import write

    def records() -> Iterable["Record"]:
        for item in items:
            if isinstance(item, EvaJuryError):
                logging.getLogger("eva_jury").error("%s", item)
            else:
                yield item

    to = to or _format_of(out)
    if out is None or out == "-":
        sys.stdout.writelines(write(records(), to, reduction=reduction))
    else:
        save(records(), to, out, force=force, reduction=reduction)


def _format_of(out: str | None) -> str:
    """What the file's name promises."""
    from eva_predictors.writing import WRITERS

    formats = {each.suffix: name for name, each in WRITERS.items()} | {".fa": "fasta"}
    if (suffix := Path(out or "").suffix.lower()) in (".csv", ".xlsx", ".html", ".gz", ".zip"):
        raise InputError(f"{suffix} is not a format that is written here; name a .tsv file, or use --to")
    return formats.get(suffix, "tsv")
