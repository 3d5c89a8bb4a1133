"""A3M, A2M and aligned FASTA: a Target for the first sequence, with the alignment's profile.

Dropped: columns in which the first sequence has a gap, and HH-suite's ss_pred records and their like.
"""

import re
import string
from collections.abc import Iterator, Sequence

from eva_jury.core.records import Record, Target
from eva_predictors.formats.titled import Entry, entries, kind
from eva_predictors.formats.values import fault
from eva_predictors.names import title_id
from eva_predictors.plugins import Document

_NO_SEQUENCE = ("ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "aa_pred", "aa_conf")
_COLABFOLD_QUERY = "101"
_FOREIGN = re.compile(r"[^A-Za-z.~*-]")
_DROP_INSERTIONS = str.maketrans("", "", string.ascii_lowercase + ".")


class Alignment:
    holds_states = False

    def recognises(self, head: str) -> bool:
        return kind(head) == "alignment"

    def read(self, document: Document) -> Iterator[Record]:
        first_line = 0
        for text in document.text.split("\0"):  # MMseqs2 and HH-suite end each alignment of a database so
            found = [entry for entry in entries(text) if not entry.title.startswith(_NO_SEQUENCE)]
            if found:
                yield _target(document, found, first_line)
            first_line += text.count("\n")


def _target(document: Document, found: list[Entry], first_line: int) -> Target:
    lines = [first_line + entry.line for entry in found]
    rows = ["".join("".join(entry.rows).split()) for entry in found]
    if any(map(str.isupper, rows[0])):  # in a file that is all small letters, none is an insertion
        matches = _without_insertions(rows)
        if _equally_long(matches) or not _equally_long(rows):
            rows = matches
    name = title_id(found[0].title, document.stem)
    return aligned_target(document, document.stem if name == _COLABFOLD_QUERY else name, rows, lines)


def _equally_long(rows: list[str]) -> bool:
    return len(set(map(len, rows))) == 1


def _without_insertions(rows: list[str]) -> list[str]:
    """A3M's match columns. Insertions in the query itself stay, with a gap in every other row."""
    query, *others = [rows[0].replace(".", ""), *(row.translate(_DROP_INSERTIONS) for row in rows[1:])]
    for insertion in re.finditer("[a-z]+", query):
        others = [row[: insertion.start()] + "-" * len(insertion[0]) + row[insertion.start() :] for row in others]
    return [query, *others]


def aligned_target(document: Document, name: str, rows: Sequence[str], lines: Sequence[int]) -> Target:
    """From equally long rows, the query first. It has no profile if the other rows only repeat it."""
    from eva_predictors.profiles.log_odds import profile_of

    for line, row in zip(lines, rows, strict=True):
        if foreign := _FOREIGN.search(row):
            raise fault(document, line, f"unknown amino acid {foreign[0]!r}")
        if len(row) != len(rows[0]):
            raise fault(document, line, f"this row has {len(row)} aligned columns, but the first has {len(rows[0])}")
    if not (sequence := "".join(filter(str.isalpha, rows[0])).upper()):
        raise fault(document, lines[0], "the first row, which is taken as the query, has no residues")
    return Target(name, sequence, profile=profile_of(rows))


adapter = Alignment()
