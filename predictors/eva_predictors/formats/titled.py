"""Files whose records start with `>`: telling their formats apart, and cutting them into records."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from eva_predictors.formats.values import is_states

Kind = Literal["fasta", "alignment", "rcsb-ss", "crnpred", "jpred"]

_FIRST_TITLE = re.compile(r"[\s\0]*+(?:[#;].*\n\s*+)*+>(.*)")
_TITLE = re.compile(r"^[ \t]*>", re.MULTILINE)
_GAP = re.compile(r"[A-Za-z][-.]|[-.][A-Za-z]")
_INSERTION = re.compile("[a-z]+")


class Entry(NamedTuple):
    """`line` is the title's, and `rows` are the lines below it, with their spaces."""

    line: int
    title: str
    rows: list[str]


def entries(text: str) -> Iterator[Entry]:
    above, *parts = _TITLE.split(text)
    line = above.count("\n") + 1
    for part in parts:
        title, *rows = part.split("\n")
        yield Entry(line, title.strip(), rows)
        line += len(rows)


def kind(head: str) -> Kind | None:
    """Plain sequences are no alignment, even if they are equally long: that takes gaps or insertions."""
    if not (first := _FIRST_TITLE.match(head)):
        return None
    title = first[1].strip()
    if "#DeepConCNF" in head:  # RaptorX's .all, which repeats its other files
        return None
    if title.startswith("prediction for:"):
        return "crnpred"
    if title.endswith(":sequence"):
        return "rcsb-ss"
    if "\n>jnetpred" in head or title == "jnetpred":
        return "jpred"
    if title.startswith(("ss_pred", "ss_dssp", "ss_conf", "sa_dssp")):
        return "alignment"
    return "alignment" if _is_aligned(head) else "fasta"


def _is_aligned(head: str) -> bool:
    records = [[row.strip() for row in entry.rows if row.strip()] for entry in entries(head)]
    if len(records) < 2 or any(row[0].isdigit() for row in records[0]):
        return False
    sequences = ["".join(rows) for rows in records]
    if is_states("".join(sequences)) or sum(map(_has_states, records)) > len(records) / 4:
        return False
    if _GAP.search("".join(sequences)) and _equally_long(sequences):
        return True
    matches = [_INSERTION.sub("", sequence).replace(".", "") for sequence in sequences]
    return _equally_long(matches) and matches[0] == sequences[0] and matches != sequences and all(matches[:2])


def _equally_long(rows: list[str]) -> bool:
    """The head may end inside the last."""
    whole = rows if len(rows) == 2 else rows[:-1]
    return len(set(map(len, whole))) == 1 and len(rows[-1]) <= len(rows[0])


def _has_states(rows: list[str]) -> bool:
    """A row of an alignment can be nearly all gaps, so states are told by their letters, or by their place."""
    if len(rows) == 2 and len(rows[0]) == len(rows[1]) and rows[0].isalpha() and is_states(rows[1], 1):
        return True
    runs = (row.replace("-", "").upper() for row in rows)
    return any(is_states(letters) and ("HH" in letters or "EE" in letters) for letters in runs)
