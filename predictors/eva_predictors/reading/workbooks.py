"""Excel workbooks, whose sheets are read as tab-separated text."""

import csv
import io
import warnings
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import IO

import openpyxl

from eva_jury.core.errors import FormatError
from eva_predictors import limits
from eva_predictors.formats import table
from eva_predictors.plugins import HEAD_SIZE
from eva_predictors.reading.files import too_large


def sheets(stream: IO[bytes], location: str) -> dict[str, str]:
    """Each table by its path. Like sub-folders, several are one method each."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            texts = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # some programs state them wrongly
                texts[sheet.title] = _as_text(sheet.iter_rows(values_only=True), location)
    except FormatError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise FormatError(location, None, f"is a damaged workbook: {error}") from error
    tables = {title: text for title, text in texts.items() if table.adapter.recognises(text[:HEAD_SIZE])}
    if len(tables) > 1:
        return {f"{title}/sheet": text for title, text in tables.items()}
    return {"": next(iter((tables or texts).values()), "")}


def _as_text(rows: Iterable[Sequence[object]], location: str) -> str:
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    width = 0
    for row in rows:
        width = max(width, len(row))  # a workbook leaves out the empty cells at a row's end
        cells = [cell.date() if isinstance(cell, datetime) else cell for cell in row]
        writer.writerow(cells and cells + [None] * (width - len(row)))
        if text.tell() > limits.MAX_FILE_BYTES:
            raise too_large(location)
    return text.getvalue()
