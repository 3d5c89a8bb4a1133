"""The FASTA file of known structures. The wwPDB's has a million records, most of them repeats, and some are DNA."""

from collections.abc import Iterator
from pathlib import Path

from eva_jury.core.errors import FormatError, InputError
from eva_predictors.formats.titled import entries
from eva_predictors.formats.values import residues
from eva_predictors.reading.files import UNREADABLE, as_text, finish_reading, start_reading, unreadable


def read_reference(path: Path) -> Iterator[tuple[str, str]]:
    """Each protein's id and sequence. A file with none is an error: against it, every chain would be new."""
    try:
        with path.open("rb") as raw:
            text = as_text(finish_reading(*start_reading(raw), str(path)))
    except UNREADABLE as error:
        raise unreadable(str(path), error) from error
    empty = True
    for line, title, rows in entries(text):
        if " mol:na " in title:
            continue
        try:
            sequence = residues("".join(row for row in rows if not row.startswith(("#", ";"))).replace("-", ""))
        except InputError as error:
            raise FormatError(str(path), line, str(error)) from None
        if sequence:
            empty = False
            yield "".join(title.split(maxsplit=1)[:1]) or f"line {line}", sequence
    if empty:
        raise FormatError(str(path), None, "holds no protein; the reference is a FASTA file in UTF-8")
