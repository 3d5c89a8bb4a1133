"""PSI-BLAST's ASCII PSSM, from blastpgp or BLAST+: a Target with its profile.

Dropped: the percentages, the information per position, and the statistics at the end.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from eva_jury.core.records import AMINO_ACIDS, Target
from eva_jury.core.states import Floats
from eva_predictors.formats.values import ResidueError, fault, numbers, on_line, residues, single_letters
from eva_predictors.plugins import Document

_LETTERS = re.compile("^[ \t]+" + "[ \t]+".join(AMINO_ACIDS) + r"\b.*", re.MULTILINE)
_CONSENSUS = re.compile(r"^Pos\s+Cns\s+A\s+C\s+D\s", re.MULTILINE)
_FOOTER = re.compile(r"\n[ \t]*K[ \t]+Lambda")
_HEADER_SIZE = 1000
_MAX_SCORE = 100  # half-bits; real scores lie within 20


class Pssm:
    holds_states = False

    def recognises(self, head: str) -> bool:
        if "position-specific scoring matrix" in head[:100] or _CONSENSUS.search(head, 0, _HEADER_SIZE):
            return True
        letters = _LETTERS.search(head, 0, _HEADER_SIZE)
        return bool(letters and head[letters.end() :].split(maxsplit=1)[:1] == ["1"])

    def read(self, document: Document) -> Iterator[Target]:
        text = document.text
        if _CONSENSUS.search(text, 0, _HEADER_SIZE):
            raise fault(document, None, "an MMseqs2 profile holds a consensus, not the query; give its alignment")
        if not (letters := _LETTERS.search(text, 0, _HEADER_SIZE)):
            raise fault(document, None, f"no line of the column letters {' '.join(AMINO_ACIDS)}")
        body, *footers = _FOOTER.split(text[letters.end() :])
        if len(footers) > 1:
            raise fault(document, None, "holds several profiles; give each a file of its own, named after its target")
        lines: list[int] = []
        rows: list[list[str]] = []
        # In cells three wide, a score of -10 touches its neighbour.
        for line, row in enumerate(body.replace("-", " -").split("\n"), text.count("\n", 0, letters.end()) + 1):
            if cells := row.split(maxsplit=22):
                if len(cells) < (22 if len(letters[0].split()) == 20 else 23) or cells[0] != str(len(rows) + 1):
                    raise fault(document, line, f"expected the number {len(rows) + 1}, a residue and 20 scores")
                lines.append(line)
                rows.append(cells)
        if not rows:
            raise fault(document, None, "the profile has no rows")
        with on_line(document, lines):
            _, sequence, *columns = zip(*rows, strict=False)
            yield Target(document.stem, residues(single_letters(sequence)), profile=checked(scores(columns[:20])))


def scores(columns: Sequence[Sequence[str]]) -> Floats:
    try:
        return numbers([*chain.from_iterable(zip(*columns, strict=True))]).reshape(-1, len(columns))
    except ResidueError as error:
        raise ResidueError(error.problem, error.position // len(columns)) from None


def checked(profile: Floats) -> Floats:
    if (wild := (abs(profile) > _MAX_SCORE).any(axis=1)).any():
        raise ResidueError("a score far outside PSI-BLAST's scale", int(wild.argmax()))
    return profile


adapter = Pssm()
