"""Read any path: recognise each file by its content, and give its records the shape that their role asks for."""

import logging
from collections.abc import Iterator
from pathlib import Path

from eva_jury.core.errors import EvaJuryError, FormatError
from eva_jury.core.records import Record
from eva_predictors.names import STATES
from eva_predictors.plugins import Role
from eva_predictors.reading.companions import Companions
from eva_predictors.reading.documents import FileReader, Stray
from eva_predictors.reading.folders import Folder, walk
from eva_predictors.reading.merging import merge
from eva_predictors.registry import format_name

__all__ = ["read_path"]


def read_path(
    path: str | Path, *, role: Role, method: str | None = None, format: str | None = None, trust_models: bool = False
) -> Iterator[Record | EvaJuryError]:
    """The records in a file, a folder, an archive or standard input ("-"), in the order of their files' names.

    Errors are yielded, so that one bad file does not stop the rest. `method` names all predictions, which are
    otherwise named after their folder or file. `format` overrides recognition.
    """
    reader = FileReader(role, method, format and format_name(format), trust_models)
    strays: list[Stray] = []
    empty = True
    for folder in walk(str(path)):
        for item in [folder] if isinstance(folder, FormatError) else _read_folder(folder, reader, strays):
            empty = False
            yield item
    if empty:
        example = f" ({strays[0].error})" if strays else ""
        yield FormatError(str(path), None, f"holds no file that can be used{example}")
    elif strays:
        first = strays[0].error.source
        more = f" and {len(strays) - 1} more" if len(strays) > 1 else ""
        logging.getLogger("eva_jury").info("passed over %s%s, with nothing to use", first, more)


def _read_folder(folder: Folder, reader: FileReader, passed_over: list[Stray]) -> Iterator[Record | EvaJuryError]:
    companions = Companions(folder.fastas)
    strays = []
    data_suffixes = set(STATES)
    for group in folder.groups:
        readings = []
        for file in group:
            reading = reader.read(file, folder.method, chosen=folder.chosen)
            if isinstance(reading, Stray):
                strays.append(reading)
            else:
                data_suffixes.add(file.suffix)
                readings.append(companions.complete(reading))
        yield from merge(readings)
    for stray in strays:
        if folder.chosen or (stray.suffix in data_suffixes and not stray.harmless):
            yield stray.error
        else:
            passed_over.append(stray)
