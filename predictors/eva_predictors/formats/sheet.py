"""A table as Excel, R or pandas saves it: find its header and separator, and cut it into columns."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from eva_jury.core.text import unescape_cell
from eva_predictors import limits
from eva_predictors.formats.columns import column_names
from eva_predictors.formats.values import fault, is_states
from eva_predictors.plugins import HEAD_SIZE, Document

# Usual names of each kind of column, the preferred first.
ENTRIES = ("pdb_id", "pdbid", "pdb_code", "pdb")
CHAINS = ("chain_id", "chain_code", "chain")
IDS = (
    *("id", "target_id", "protein_id", "seq_id", "sequence_id", "name", "target", "protein", "identifier"),
    *("accession", "entry", "domain", *ENTRIES, *CHAINS),
)
SEQUENCES = (
    *("sequence", "seq", "aa_seq", "aa_sequence", "amino_acids", "amino_acid_sequence", "protein_sequence"),
    *("residues", "primary", "input", "aa", "residue"),
)
OBSERVED = (
    *("observed", "obs", "observed_states", "observed_ss", "true", "true_ss", "truth", "actual", "reference"),
    *("dssp8", "dssp", "dssp3"),
)
EIGHTS = ("states8", "ss8", "sst8", "q8")
THREES = ("states", "state", "ss", "secondary_structure", "secstr", "structure", "labels", "label", "ss3", "sst3", "q3")
PREDICTED = ("predicted", "prediction", "pred", "predicted_states", "predicted_ss", "pred_ss", "ss_pred")

_STATE_NAMES = {*OBSERVED, *EIGHTS, *THREES, *PREDICTED}
# Columns that mark a predictor's own table, which has a row per residue and an adapter of its own.
_PREDICTORS = [
    {"p[q3_h]"},
    {"p3h"},
    {"p(h)"},
    {"p(3-h)"},
    {"phel"},
    {"phl"},
    {"aa", "helix", "sheet"},
    {"aa", "h", "e"},
]
_LINES_ABOVE = 50
_WORD = re.compile("[A-Za-z]{2}")


class Sheet(NamedTuple):
    """`columns` go by `key`, and `titles` are their names as written. `lines` has each row's line in the file."""

    titles: dict[str, str]
    columns: dict[str, list[str]]
    lines: list[int]


class Header(NamedTuple):
    offset: int
    delimiter: str


def key(title: str) -> str:
    """
    >>> key("# Release Date ")
    'release_date'
    """
    return re.sub(r"[\W_]+", "_", title.casefold()).strip("_")


def find_header(head: str) -> Header | None:
    if head.lstrip().startswith((">", "{", "[")):
        return None
    lines = (line for line in re.finditer(r".+", head) if line[0].strip(' \t,;"'))
    for line in islice(lines, _LINES_ABOVE):
        for delimiter in "\t,;| " if _WORD.search(line[0]) else ():
            if delimiter in line[0] and _is_header(line[0], head[line.end() :], delimiter):
                return Header(line.start(), delimiter)
    return None


def _is_header(line: str, below: str, delimiter: str) -> bool:
    titles = [title for title in line.lstrip("# ").split(delimiter) if title.strip()]
    keys = set(map(key, titles))
    has_id, has_sequence = not keys.isdisjoint(IDS), not keys.isdisjoint(SEQUENCES)
    if not (has_id or has_sequence) or (line.startswith("#") and not has_id):
        return False
    if any(map(set(column_names(line)).issuperset, _PREDICTORS)):
        return False
    row = below.lstrip("\n").partition("\n")[0]
    cells = [cell.strip(' "') for cell in row.split(delimiter) if cell.strip()]
    named = has_id + has_sequence + (not keys.isdisjoint(_STATE_NAMES)) >= 2
    if delimiter == " ":  # or any sentence might pass
        return named and len(cells) - len(titles) in (0, 1) and any(len(c) > 3 and c.isupper() for c in cells)
    if named:
        return not line.startswith("#") or delimiter in row
    return len(cells) == len(titles) and any(len(cell) >= 5 and is_states(cell, 1) for cell in cells)


def read_sheet(document: Document) -> tuple[Sheet, list[tuple[int, int]]]:
    """The table, and the line and width of each row that does not fit its header."""
    text = document.text
    if (header := find_header(text[:HEAD_SIZE])) is None:
        raise fault(document, None, "no header with columns such as id, sequence and states")
    if (position := text.find("\ufffd", header.offset)) >= 0:
        raise fault(document, text.count("\n", 0, position) + 1, "is not UTF-8 text; save it as UTF-8, or as .xlsx")
    (line, titles), *rows = _rows(document, header)
    titles = [title.strip() for title in titles]
    titles[0] = titles[0].lstrip("# ")
    if rows and titles[-1] and all(len(cells) == len(titles) + 1 for _, cells in rows) and _has_row_names(rows):
        titles.insert(0, "")
    keys = [key(title) or f"#{index}" for index, title in enumerate(titles)]
    if len(set(keys)) < len(keys):
        raise fault(document, line, f"two columns are named {next(k for k in keys if keys.count(k) > 1)!r}")
    width = len(keys)
    needed = max(index for index, title in enumerate(titles, 1) if title)
    columns: list[list[str]] = [[] for _ in keys]
    lines, misfits = [], []
    for line, cells in rows:
        if cells[0].startswith("#") and not any(cells[1:]):
            continue
        if "".join(cells[width:]).strip() or len(cells) < needed:
            misfits.append((line, len(cells)))
        elif [cell.strip() for cell in cells[:2]] != titles[:2]:  # joined files repeat their header
            lines.append(line)
            for column, cell in zip(columns, cells + [""] * (width - len(cells)), strict=False):
                column.append(unescape_cell(cell))
    names = dict(zip(keys, map(unescape_cell, titles), strict=True))
    return Sheet(names, dict(zip(keys, columns, strict=True)), lines), misfits


def _rows(document: Document, header: Header) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_FILE_BYTES))
    text = document.text[header.offset :]
    first = line = document.text.count("\n", 0, header.offset) + 1
    padded = header.delimiter == " " or f'{header.delimiter} "' in text.partition("\n")[0]
    reader = csv.reader(io.StringIO(text), delimiter=header.delimiter, skipinitialspace=padded, strict=True)
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        raise fault(document, line, f"a quote is out of place: {error}") from None


def _has_row_names(rows: list[tuple[int, list[str]]]) -> bool:
    """R's write.table puts names before the rows but no title above them. An empty last cell is a stray separator."""
    return any(cells[-1].strip() for _, cells in rows)
