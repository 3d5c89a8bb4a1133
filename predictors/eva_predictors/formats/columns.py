"""Cut a predictor's table into columns, as the program wrote it or as a spreadsheet saved it again."""

import csv
import re
from collections.abc import Sequence

from eva_predictors.formats.values import fault
from eva_predictors.plugins import Document

Columns = dict[str, Sequence[str]]

_TYPE_ROW = re.compile(r'[\s"]*\d+[NS]\b')  # under an RDB header


def column_names(header: str) -> list[str]:
    """In lower case. An unnamed first column is the index, which other programs call `#`."""
    delimiter = delimiter_of(header, has_ids=header.startswith("\t"))
    names = [name.strip(' \t"') for name in header.lower().split(delimiter)]
    return [name or "#" * position for position, name in enumerate(names, 1)]


def delimiter_of(header: str, *, has_ids: bool) -> str | None:
    """None for any white space. Tabs count as such, unless ids or quotes may hold spaces."""
    tabbed = "\t" in header and (has_ids or '"' in header)
    return "\t" if tabbed else next((mark for mark in ";,|" if mark in header), None)


def split_columns(
    document: Document, body: str, first_line: int, names: list[str], delimiter: str | None
) -> tuple[Sequence[int], Columns]:
    """The line of each row, and the cells of each column. Comments and empty rows are skipped."""
    if not 1 < len(set(names)) == len(names):
        raise fault(document, first_line - 1, "the columns need different names")
    if delimiter is None and (regular := _split_at_once(body, first_line, names)):
        return regular
    lines: list[int] = []
    rows: list[list[str]] = []
    for number, line in enumerate(body.split("\n"), first_line):
        cells = line.split() if delimiter is None else _cells(document, number, line, delimiter)
        comment = line.lstrip().startswith("#") and (delimiter is None or not any(cells[1:]))
        if comment or not any(cells) or (not rows and _TYPE_ROW.match(line)):
            continue
        if len(cells) > len(names) and not any(cells[len(names) :]):
            del cells[len(names) :]
        elif len(cells) < len(names) and names[len(cells)].startswith("##"):  # the header ends in a stray separator
            cells += [""] * (len(names) - len(cells))
        if len(cells) != len(names):
            raise fault(document, number, f"expected {len(names)} columns, found {len(cells)}")
        if names[1] not in line.lower() or column_names(line) != names:  # joined files repeat their header
            lines.append(number)
            rows.append(cells)
    if not rows:
        raise fault(document, first_line, "no residues")
    return lines, dict(zip(names, zip(*rows, strict=True), strict=True))


def _split_at_once(body: str, first_line: int, names: list[str]) -> tuple[range, Columns] | None:
    """Most files are comments and then only full rows, which one call splits. None for the others."""
    start = comments.end() if (comments := re.match(r"(?:#.*\n|\n)*+", body)) else 0
    rows = body[start:].rstrip()
    if "#" in rows or "\0" in rows or _TYPE_ROW.match(rows):
        return None
    cells, count, step = (rows + "\n").replace("\n", " \0 ").split(), rows.count("\n") + 1, len(names) + 1
    if len(cells) != count * step or cells[step - 1 :: step].count("\0") != count:
        return None
    if names[0] in "".join(cells[::step]).lower():  # a repeated header
        return None
    first_line += body.count("\n", 0, start)
    return range(first_line, first_line + count), {name: cells[index::step] for index, name in enumerate(names)}


def _cells(document: Document, number: int, line: str, delimiter: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise fault(document, number, error) from None
    return [cell.strip() for cell in cells]
