"""The RDB tables of PHD, PROF and reprof, and of SAM.

PROF's `OHEL` is the observed column and is not read. Its `pH pE pL` are single digits, so the finer `OtH OtE OtL` are
taken where they exist; reprof's are percentages. Accessibility is dropped.
"""

from collections.abc import Iterator

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction
from eva_predictors.formats.residue_table import ResidueTable
from eva_predictors.formats.values import fault
from eva_predictors.plugins import Document

_PROF = ResidueTable(
    required="No AA PHEL",
    number="No",
    residue="AA",
    state="PHEL",
    scores="OtH OtE OtL|pH pE pL",
    digit="RI_S",
    id_comment=r"^# (?:VALUE +PROT_ID|PDBID) *:(.*)",
)
_MEMBRANE = ResidueTable(required="No AA PHL", residue="AA")


class Prof:
    def recognises(self, head: str) -> bool:
        return _PROF.recognises(head) or _MEMBRANE.recognises(head)

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        if not _PROF.recognises(document.text) and _MEMBRANE.recognises(document.text):
            raise fault(document, None, "PHDhtm predicts membrane helices, not secondary structure")
        return _PROF.read(document)


prof = Prof()

# SAM's `# TARGET` is often a server's job number, so the id is the file's name. Its comments may name another alphabet.
sam = ResidueTable(required="E H AA Pos", number="Pos", residue="AA", scores="H E L|H E C")
