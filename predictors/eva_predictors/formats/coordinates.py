"""PDB and mmCIF files, and mmCIF files that mkdssp has annotated.

Each protein chain of the first model is a record, named `1a8o_A` after the entry and the author's chain id.
A solved structure gives Targets; a 3D model, or any structure given as a method, gives Predictions.
Dropped: later models, alternative locations after the first, nucleic acids, ligands, and HELIX and SHEET records.
"""

import re
from collections.abc import Iterator

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Record
from eva_predictors.plugins import Document

_MMCIF = re.compile(r"(?:[ \t]*(?:#.*)?\n)*+[ \t]*(?i:data_)")
_MMCIF_ITEM = re.compile(r"^[ \t]*_\w+\.\w", re.MULTILINE)
_PDB_START = re.compile(r"\s*(?:HEADER {4}|(?:TITLE |COMPND|EXPDTA) {4}\S|(?:CRYST1|SEQRES|REMARK) +\d)")
_PDB_ATOM = re.compile(r"^(?:ATOM |HETAT).{25}[ \d-]{4}\.\d{3}[ \d-]{4}\.\d{3}", re.MULTILINE)


class Coordinates:
    def recognises(self, head: str) -> bool:
        if _MMCIF.match(head):
            return bool(_MMCIF_ITEM.search(head))
        return bool(_PDB_START.match(head) or _PDB_ATOM.search(head)) and "\nPFRMAT SS" not in head

    def read(self, document: Document) -> Iterator[Record | FormatError]:
        from eva_predictors.structures.entries import parse_mmcif, parse_pdb
        from eva_predictors.structures.records import records

        parse = parse_mmcif if _MMCIF.match(document.text) else parse_pdb
        yield from records(parse(document.text, document.source.name), document)


adapter = Coordinates()
