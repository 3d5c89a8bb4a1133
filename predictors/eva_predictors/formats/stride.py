"""STRIDE's output: a Target for each chain, from the ASG rows or, where there are none, from SEQ and STR.

Dropped: angles, areas and hydrogen bonds.
"""

import re
from collections.abc import Iterator

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Record
from eva_predictors.formats.assignments import Row, targets
from eva_predictors.formats.values import fault
from eva_predictors.plugins import Document

_SIGN = re.compile(r"^(?:REM  -{10}|CHN  \S.*\nREM |ASG  \w{3} \S +-?\d)", re.MULTILINE)
_ASSIGNMENT = re.compile(r"ASG  (\w{3}) (\S) *(-?\d+[A-Za-z]?) +\d+ +(\S) +\w+ +-?\d")
_LETTERS = slice(10, 60)
_NO_CHAIN = "-"


class Stride:
    def recognises(self, head: str) -> bool:
        return ("REM " in head or "ASG " in head) and bool(_SIGN.search(head))

    def read(self, document: Document) -> Iterator[Record | FormatError]:
        lines = [(number, line) for number, line in enumerate(document.text.split("\n"), 1) if line.strip()]
        rows = list(_assignments(document, lines)) or list(_summary(document, lines))
        if not rows:
            raise fault(document, None, "neither ASG rows nor SEQ and STR rows")
        yield from targets(document, lines[0][1][75:79], rows)


def _assignments(document: Document, lines: list[tuple[int, str]]) -> Iterator[Row]:
    from Bio.Data.PDBData import protein_letters_3to1_extended

    letters = protein_letters_3to1_extended | {"ASX": "B", "GLX": "Z", "SEC": "U", "PYL": "O"}
    for number, line in lines:
        if line.startswith("ASG"):
            if not (fields := _ASSIGNMENT.match(line)):
                raise fault(document, number, "not a whole ASG row")
            residue, chain, position, state = fields.groups()
            yield Row(number, chain.strip(_NO_CHAIN), position, letters.get(residue, "X"), state)


def _summary(document: Document, lines: list[tuple[int, str]]) -> Iterator[Row]:
    chain = ""
    for (number, line), (below, states) in zip(lines, [*lines[1:], (0, "")], strict=True):
        if line.startswith("CHN"):
            chain = line[:75].split()[-1].strip(_NO_CHAIN)
        elif line.startswith("SEQ"):
            if not states.startswith("STR"):
                raise fault(document, number, "no STR row under this SEQ row")
            for column, pair in enumerate(zip(line[_LETTERS].rstrip(), states[_LETTERS].ljust(50), strict=False)):
                yield Row(below, chain, f"{number}:{column}", *pair)


adapter = Stride()
