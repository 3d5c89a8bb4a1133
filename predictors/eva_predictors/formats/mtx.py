"""The .mtx profile of makemat and chkparse, which PSIPRED reads: a Target with its profile.

Scores are divided by 100, to the scale of an ASCII PSSM. Dropped: the statistics, and columns of no amino acid.
"""

import re
from collections.abc import Iterator

import numpy as np

from eva_jury.core.records import AMINO_ACIDS, Record, Target
from eva_predictors.formats.pssm import checked, scores
from eva_predictors.formats.values import fault, on_line, residues
from eva_predictors.plugins import Document

# The sequence of a long chain may outrun the head.
_START = re.compile(r"\s*\d+[ \t]*\n\s*[A-Za-z]+(?:(?:\s+[-+.\deE]+(?=[ \t]*\n)){12}\s|(?<=[A-Za-z]{999})\Z)")
_ORDER = "-ABCDEFGHIKLMNPQRSTVWXYZU*OJ"
_WIDTHS = (26, 28)
_FIRST_ROW = 14
_UNUSED, _UNKNOWN_SCORE = -32768, -1


class Mtx:
    holds_states = False

    def recognises(self, head: str) -> bool:
        return bool(_START.match(head))

    def read(self, document: Document) -> Iterator[Record]:
        filled = [(line, row.split()) for line, row in enumerate(document.text.split("\n"), 1) if row.strip()]
        if len(filled) <= _FIRST_ROW:
            raise fault(document, None, "expected a length, a sequence, 12 statistics and a row for each residue")
        with on_line(document, filled[1][0]):
            sequence = residues("".join(filled[1][1]))
        lines, rows = zip(*filled[_FIRST_ROW:], strict=True)
        if filled[0][1] != [str(len(sequence))] or len(rows) != len(sequence):
            problem = (
                f"the length is {filled[0][1][0][:20]}, but there are {len(sequence)} residues and {len(rows)} rows"
            )
            raise fault(document, filled[0][0], problem)
        for line, row in zip(lines, rows, strict=True):
            if len(row) not in _WIDTHS:
                raise fault(document, line, f"expected 28 scores, found {len(row)}")
        columns = dict(zip(_ORDER, zip(*rows, strict=False), strict=False))
        with on_line(document, lines):
            values = scores([columns[letter] for letter in AMINO_ACIDS])
            profile = checked(np.where(values == _UNUSED, np.float32(_UNKNOWN_SCORE), values / 100))
        yield Target(document.stem, sequence, profile=profile)


adapter = Mtx()
