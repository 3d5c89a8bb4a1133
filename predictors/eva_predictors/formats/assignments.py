"""What DSSP's and STRIDE's files share: rows of residues with their states, in chains."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Target
from eva_jury.core.states import encode
from eva_predictors.chain_ids import chain_id, entry_id
from eva_predictors.formats.values import fault, on_line, residues
from eva_predictors.plugins import Document


class Row(NamedTuple):
    """`position` is the author's residue number with its insertion code."""

    line: int
    chain: str
    position: str
    letter: str
    state: str


def targets(document: Document, entry: str, rows: list[Row]) -> Iterator[Target | FormatError]:
    chains: dict[str, list[Row]] = {}
    for (chain, _), alternatives in groupby(rows, lambda row: (row.chain, row.position)):
        chains.setdefault(chain, []).append(next(alternatives))
    for chain, members in chains.items():
        name = chain_id(entry_id(entry), document.stem, chain, alone=len(chains) == 1)
        try:
            yield _target(document, name, members)
        except FormatError as error:
            yield error


def _target(document: Document, name: str, rows: list[Row]) -> Target:
    lines, _, positions, letters, states = zip(*rows, strict=True)
    seen: dict[str, int] = {}
    for line, position in zip(lines, positions, strict=True):
        if seen.setdefault(position, line) != line:
            raise fault(document, line, f"{name}: residue number {position} is used twice; give each chain its own id")
    with on_line(document, lines, name):
        return Target(name, residues("".join(letters)), encode("".join(states)), True, source=document.source)
