"""RCSB's ss.txt and ss_dis.txt: records `>101M:A:sequence`, `:secstr` and `:disorder`, in which coil is a space.

Residues that `:disorder` marks with X are masked. Dropped: nucleic acids.
"""

import logging
import re
from collections.abc import Iterator
from itertools import groupby

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Record, Target
from eva_jury.core.states import encode
from eva_predictors.formats.titled import Entry, entries, kind
from eva_predictors.formats.values import fault, on_line, residues
from eva_predictors.plugins import Document

_STATES_END_IN_SPACE = re.compile(r" (?:\n|$)")


class RcsbSs:
    def recognises(self, head: str) -> bool:
        return kind(head) == "rcsb-ss"

    def read(self, document: Document) -> Iterator[Record | FormatError]:
        needed = ["sequence", "secstr"]
        if ":disorder" in document.text:
            needed.append("disorder")
        else:
            notice = "%s has no disorder records, so its unresolved residues count as coil; ss_dis.txt masks them"
            logging.getLogger("eva_jury").warning(notice, document.source.name)
        trimmed = not _STATES_END_IN_SPACE.search(document.text)
        for chain, group in groupby(entries(document.text), lambda entry: entry.title.rpartition(":")[0]):
            parts = list(group)
            try:
                if [part.title.rpartition(":")[2] for part in parts] != needed:
                    raise fault(document, parts[0].line, f"{chain}: expected the records {', '.join(needed)}")
                yield from _target(document, chain, parts, trimmed)
            except FormatError as error:
                yield error


def _target(document: Document, chain: str, parts: list[Entry], trimmed: bool) -> Iterator[Target]:
    entry, _, letter = chain.partition(":")
    name = f"{entry.lower()}_{letter}"
    with on_line(document, parts[0].line, name):
        sequence = residues("".join(parts[0].rows))
    rows = parts[1].rows
    if trimmed:  # an editor took the coil off the ends of the lines
        widths = [len(row) for row in parts[0].rows]
        rows = [row.ljust(width) for row, width in zip(rows, widths, strict=False)] + rows[len(widths) :]
    states = "".join(rows)
    if not states.strip() and not sequence.strip("ACGTUNIX"):
        return
    if len(parts) == 3:
        disorder = "".join(parts[2].rows).replace(" ", "").upper()
        if len(disorder) != len(sequence) or disorder.strip("-X"):
            raise fault(document, parts[2].line, f"{name}: expected - or X for each of {len(sequence)} residues")
        marks = disorder.ljust(len(states))
        states = "".join("?" if mark == "X" else state for state, mark in zip(states, marks, strict=False))
    with on_line(document, parts[1].line, name):
        target = Target(name, sequence, encode(states), eight_state=True, source=document.source)
    yield target


adapter = RcsbSs()
