"""The RDB tables of PHD, PROF and reprof, and of SAM.

PROF's `OHEL` is the observed column and is not read. Its `pH pE pL` are single digits, so the finer `OtH OtE OtL` are
taken where they exist; reprof's are percentages. Accessibility is dropped.
"""

from collections.abc import Iterator
from dataclasses import replace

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
_SAM = ResidueTable(required="E H AA Pos", number="Pos", residue="AA", scores="H E L|H E C")
_SAM_ALPHABETS = {
    **dict.fromkeys(("EHL", "CEH"), _SAM),
    **dict.fromkeys(("BEGHLST", "BCEGHST"), replace(_SAM, scores="", scores8="H E L G _ B T S|H E C G _ B T S")),
    **dict.fromkeys(("BEGHLT", "BCEGHT"), replace(_SAM, scores="", scores8="H E L G _ B T _|H E C G _ B T _")),
}


class Prof:
    def recognises(self, head: str) -> bool:
        return _PROF.recognises(head) or _MEMBRANE.recognises(head)

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        if not _PROF.recognises(document.text) and _MEMBRANE.recognises(document.text):
            raise fault(document, None, "PHDhtm predicts membrane helices, not secondary structure")
        return _PROF.read(document)


class Sam:
    """The header names the alphabet, though the comments may name another. `# TARGET` is often a job's number."""

    def recognises(self, head: str) -> bool:
        return _SAM.recognises(head)

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        names = _SAM.names_in(document.text)
        alphabet = "".join(sorted(name.upper() for name in names if len(name) == 1 and name.isalpha()))
        if alphabet and alphabet not in _SAM_ALPHABETS:  # its H, E and L would be only a part of each row
            raise fault(document, None, f"the alphabet {alphabet} is not DSSP's; use SAM's ehl2 or ebghstl output")
        return _SAM_ALPHABETS.get(alphabet, _SAM).read(document)


prof = Prof()
sam = Sam()
