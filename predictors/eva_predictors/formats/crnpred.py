"""CRNPRED's output. Its blocks and its table hold the same prediction; the table, with CN and RWCO, is read."""

import re
from collections.abc import Iterator

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction
from eva_predictors.formats.residue_table import ResidueTable
from eva_predictors.formats.titled import entries, kind
from eva_predictors.formats.values import fault
from eva_predictors.names import split_name, title_id
from eva_predictors.plugins import Document

_COLUMNS = ["n", "aa", "ss", "h", "e", "c", "burial", "cn", "rwco"]
_TABLE = ResidueTable(required="", number="n", residue="aa", state="ss", scores="h e c", cn="cn", rwco="rwco")
_BLOCK_RESIDUES = re.compile(r"AA:\s*(\S*)")


class Crnpred:
    def recognises(self, head: str) -> bool:
        return kind(head) == "crnpred"

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        parts = entries(document.text)
        for blocks in parts:
            table = next(parts, None)
            if table is None or "RWCO" not in table.title:
                raise fault(
                    document, blocks.line, "no table of scores follows: CRNPRED failed, or the file is cut short"
                )
            target = split_name(title_id(blocks.title.partition(":")[2], document.stem))[0]
            length = sum(len(match[1]) for row in blocks.rows if (match := _BLOCK_RESIDUES.match(row)))
            body = "\n".join(table.rows).replace(":", " ").replace("//", "")
            for item in _TABLE.read_rows(document, _COLUMNS, body, table.line + 1, target):
                cut = isinstance(item, Prediction) and len(item.states) != length
                yield fault(document, table.line, f"the table does not have all {length} residues") if cut else item


adapter = Crnpred()
