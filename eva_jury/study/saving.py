"""Records to a file, or to a folder with a file for each."""

import os
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from eva_jury.core.atomic import write_output
from eva_jury.core.errors import InputError
from eva_jury.core.records import Record, Target
from eva_jury.core.text import FileNames
from eva_predictors.writing import write, writer


def save(records: Iterable[Record], format: str, out: str, *, force: bool = False, reduction: str = "standard") -> None:
    """`out` is a folder if it is one, if it ends in a slash, or if several records meet a format that holds one."""
    records, chosen = iter(records), writer(format)
    first = list(islice(records, 2))
    if not first:
        raise InputError(f"there is nothing to write to {out}")

    def put(path: Path, content: Iterable[Record]) -> None:
        write_output(path, map(str.encode, write(content, format, reduction=reduction)), force=force)

    if not (Path(out).is_dir() or out.endswith(("/", os.sep)) or (chosen.single and len(first) > 1)):
        put(Path(out), chain(first, records))
        return
    names = FileNames()
    for record in chain(first, records):
        put(
            Path(out, names.claim(record.id if isinstance(record, Target) else record.target) + chosen.suffix), [record]
        )
