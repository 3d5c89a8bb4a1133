"""Classic DSSP files, of all versions: a Target for each chain, with the file's own states.

The file does not say how many residues a break stands for, so the sequence is that of the rows.
Where one position has two residue types, the first stands. Dropped: all columns but the residue and its state.
"""

import re
from collections.abc import Iterator

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Record
from eva_predictors.formats.assignments import Row, targets
from eva_predictors.formats.values import fault
from eva_predictors.plugins import Document

_BANNER = re.compile("secondary structure definition by the program dssp", re.IGNORECASE)
_COLUMNS = re.compile(r"^  #  RESIDUE AA STRUCTURE.*", re.MULTILINE)
_ENTRY = re.compile(r"^HEADER.{56}(\S+)", re.MULTILINE)
_ROW = re.compile(r"[ \d]{4}\d[ \d-]{4}\d.{3}[A-Za-z].{2}.{18}")


class Dssp:
    def recognises(self, head: str) -> bool:
        return bool(_BANNER.search(head, 0, 300) or ("#  RESIDUE" in head and _COLUMNS.search(head)))

    def read(self, document: Document) -> Iterator[Record | FormatError]:
        if not (columns := _COLUMNS.search(document.text)):
            raise fault(document, None, "no line that starts with '  #  RESIDUE'")
        header = document.text[: columns.start()]
        chain = _chain_column(columns[0])
        rows = []
        for line, row in enumerate(document.text[columns.end() :].split("\n"), header.count("\n") + 1):
            if not row.strip() or row[13:14] == "!":
                continue
            if not _ROW.match(row):
                raise fault(document, line, "not a whole row of DSSP's fixed columns")
            letter = "C" if row[13].islower() else row[13]  # small letters pair the bonded cysteines
            rows.append(Row(line, row[chain].strip() or row[11].strip(), row[5:11].strip(), letter, row[16]))
        if not rows:
            raise fault(document, None, "DSSP assigned no residue; it passes over chains of C-alpha atoms alone")
        entry = _ENTRY.search(header)
        yield from targets(document, entry[1] if entry else "", rows)


def _chain_column(columns: str) -> slice:
    """Versions 2.2 to 3.1 write the whole chain id on the right, and the author's only there."""
    wide = re.search(" AUTHCHAIN", columns) or re.search("     CHAIN", columns)
    return slice(*wide.span()) if wide else slice(11, 12)


adapter = Dssp()
