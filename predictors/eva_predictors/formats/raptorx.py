"""RaptorX-Property and DeepCNF, .ss3 and .ss8: `number residue state scores`, in the order that a comment gives."""

import re
from collections.abc import Iterator

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction
from eva_predictors.formats.psipred import check_order
from eva_predictors.formats.residue_table import ResidueTable
from eva_predictors.formats.values import fault
from eva_predictors.plugins import Document

_MARK = re.compile(r"^#\s*DeepC\w*_SS[38]|^#\s*probabilities are in the order of H [EG] ", re.MULTILINE | re.IGNORECASE)
_ORDER = re.compile(r"in the order of ((?:[A-Z] )+[A-Z])\b", re.IGNORECASE)
_EIGHT_SCORES = re.compile(r"^[ \t]*\d+(?:[ \t]+\S+){10}", re.MULTILINE)
_TABLE8 = ResidueTable(required="", number="n", residue="aa", state="ss", scores8="h e l g i b t s")
_TABLE3 = ResidueTable(required="", number="n", residue="aa", state="ss", scores="h e l")


class RaptorX:
    def recognises(self, head: str) -> bool:
        return not head.startswith(">") and _MARK.search(head, 0, 1000) is not None

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        stated = _ORDER.search(document.text, 0, 1000)
        usual = "h g i e b t s l" if _EIGHT_SCORES.search(document.text, 0, 1000) else "h e l"
        order = stated[1].lower().replace("c", "l").split() if stated else usual.split()
        if sorted(order) != sorted(usual.split()):
            raise fault(document, None, f"expected scores for {usual.upper()}, but a comment names others")
        table = _TABLE3 if len(order) == 3 else _TABLE8
        for item in table.read_rows(document, ["n", "aa", "ss", *order], document.text, 1, document.stem):
            yield item if stated or len(order) > 3 or isinstance(item, FormatError) else check_order(document, item)


adapter = RaptorX()
