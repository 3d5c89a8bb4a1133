"""Read any path: recognise each file by its content, and give its records the shape that their role asks for."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from eva_jury.core.errors import EvaJuryError, FormatError
from eva_jury.core.records import Record
from eva_predictors.names import STATES
from eva_predictors.plugins import Role
from eva_predictors.reading.companions import Companions
from eva_predictors.reading.documents import FileReader, Stray
from eva_predictors.reading.folders import Folder, members, walk
from eva_predictors.reading.merging import merge
from eva_predictors.registry import format_name

__all__ = ["members", "read_path"]


def read_path(
    path: str | Path,
    *,
    role: Role,
    method: str | None = None,
    format: str | None = None,
    trust_models: bool = False,
    members: Iterable[str] | None = None,
) -> Iterator[Record | EvaJuryError]:
    """The records in a file, a folder, an archive or standard input ("-"), in the order of their files' names.

    Errors are yielded, so that one bad file does not stop the rest. `method` names all predictions, which are
    otherwise named after their folder or file. `format` overrides recognition. `members` restricts a folder to
    some of its files, which may all be strays.
    """
    reader = FileReader(role, method, format and format_name(format), trust_models)
    strays: list[Stray] = []
    empty = True
    for folder in walk(str(path), members):
        for item in [folder] if isinstance(folder, FormatError) else _read_folder(folder, reader, strays):
            empty = False
            yield item
    if empty and members is None:
        example = f" ({strays[0].error})" if strays else ""
        yield FormatError(str(path), None, f"holds no file that can be used{example}")
    elif strays:
        first = strays[0].error.source
        more = f" and {len(strays) - 1} more" if len(strays) > 1 else ""
        logging.getLogger("eva_jury").info("passed over %s%s, with nothing to use", first, more)


def _read_folder(folder: Folder, reader: FileReader, passed_over: list[Stray]) -> Iterator[Record | EvaJuryError]:
    companions = Companions(folder.fastas)
    strays = []
    data_suffixes = set()
    for _, files in groupby(folder.files, lambda file: file.stem):
        readings = []
        for file in files:
            reading = reader.read(file, folder.method, chosen=folder.chosen)
            if isinstance(reading, Stray):
                strays.append(reading)
            else:
                data_suffixes.add(file.suffix)
                readings.append(companions.complete(reading))
        yield from merge(readings)
    if reader.role == "any" and not data_suffixes and any(stray.harmless for stray in strays):
        # With no states beside them, sequences and profiles are no companions, but what the folder is about.
        inputs = folder._replace(files=[stray.file for stray in strays], fastas=())
        yield from _read_folder(inputs, replace(reader, role="input"), passed_over)
        return
    for stray in strays:
        looks_like_data = stray.file.suffix in data_suffixes or stray.file.suffix in STATES
        if folder.chosen or (looks_like_data and not stray.harmless):
            yield stray.error
        else:
            passed_over.append(stray)
