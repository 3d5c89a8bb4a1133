"""A coordinate file as gemmi parses it, and the facts in its header."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date

import gemmi

from eva_jury.core.errors import FormatError
from eva_predictors.chain_ids import entry_id

_MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
_FIRST_REVISION = re.compile(rf"\nREVDAT   1   (\d\d)-({'|'.join(_MONTHS)})-(\d\d)")
_BAD_COORDINATES = re.compile(r"\n(?:ATOM|HETA)(?!.{26}[ \d.+-]{24})")  # gemmi would read "3x.419" as 3
_FOLDING_PROGRAM = re.compile(r"alphafold|colabfold|esmfold|openfold|omegafold|plddt", re.IGNORECASE)
_GEMMI_PLACE = re.compile(r"(?:string:|Problem in line )(\d+)\S*(?: in data_\S*)? ")
_DSSP_STATES = {
    "HELX_RH_AL_P": "H",
    "HELX_RH_3T_P": "G",
    "HELX_RH_PI_P": "I",
    "HELX_LH_PP_P": "P",
    "STRN": "E",
    "TURN_TY1_P": "T",
    "BEND": "S",
    "OTHER": "C",
}
_DSSP_COLUMNS = ["conf_type_id", "beg_label_asym_id", "beg_label_seq_id", "end_label_seq_id"]


@dataclass(frozen=True, slots=True)
class Entry:
    """`experiment` is "" for a model and where the file is silent. `modelled` and `plddt` are the header's word.

    `dssp` holds, for each label chain id, the ranges (first, last, state) of label numbers that mkdssp wrote.
    """

    structure: gemmi.Structure
    id: str
    experiment: str
    modelled: bool
    plddt: bool
    released: date | None
    dssp: dict[str, list[tuple[int, int, str]]] = field(default_factory=dict)

    @property
    def annotations(self) -> dict[str, str]:
        resolution = f"{self.structure.resolution:g}" if self.structure.resolution > 0 else ""
        return {name: value for name, value in (("experiment", self.experiment), ("resolution", resolution)) if value}


def parse_pdb(text: str, source: str) -> Entry:
    text = text.partition("\nENDMDL")[0] + "\n"
    if bad := _BAD_COORDINATES.search("\n" + text):
        line = text.count("\n", 0, bad.start()) + 1
        raise FormatError(source, line, "columns 31 to 54 of this atom do not hold three coordinates")
    with gemmi_errors(source):  # old files have line ids after column 72
        structure = gemmi.read_pdb_string(text, max_line_length=72, split_chain_on_ter=True)
        facts = dict(structure.info)
    header = "\n" + text[: text.find("\nATOM") + 1]
    method = facts.get("_exptl.method", "")
    experiment = "" if "THEORETICAL" in method.upper() else method
    casp = "\nPFRMAT TS" in header  # outside CASP, only ESMFold and OpenFold write a PARENT record
    folded = not experiment and bool(_FOLDING_PROGRAM.search(header) or ("\nPARENT " in header and not casp))
    modelled = folded or casp or experiment != method
    released = None
    if revision := _FIRST_REVISION.search(header):
        day, month, year = revision.groups()
        released = _date(f"{19 if year >= '70' else 20}{year}-{_MONTHS.index(month) + 1:02}-{day}")
    name = "" if modelled else entry_id(facts.get("_entry.id", ""))  # ESMFold calls every model 1ESM
    return Entry(structure, name, experiment, modelled, folded, released)


def parse_mmcif(text: str, source: str) -> Entry:
    with gemmi_errors(source):
        blocks = [block for block in gemmi.cif.read_string(text) if block.find_values("_atom_site.Cartn_x")]
        if len(blocks) == 1:
            return _mmcif_entry(blocks[0])
    raise FormatError(source, None, f"expected one data block with atoms, found {len(blocks)}")


def _mmcif_entry(block: gemmi.cif.Block) -> Entry:
    def values(*tags: str) -> list[str]:
        return [text for tag in tags for value in block.find_values(tag) if (text := gemmi.cif.as_string(value))]

    method = "; ".join(values("_exptl.method"))
    experiment = "" if "THEORETICAL" in method.upper() else method
    clues = " ".join(values("_struct.title", "_software.name", "_ma_qa_metric.name", "_ma_qa_metric.type"))
    folded = not experiment and bool(_FOLDING_PROGRAM.search(clues))
    modelled = folded or experiment != method or bool(values("_ma_model_list.ordinal_id"))
    dates = values("_pdbx_audit_revision_history.revision_date", "_database_PDB_rev.date")
    name = "" if modelled else entry_id([*values("_entry.id"), block.name][0])
    dssp = _dssp_ranges(block) if "DSSP" in values("_struct_conf_type.criteria") else {}
    structure = gemmi.make_structure_from_block(block)
    return Entry(structure, name, experiment, modelled, folded, _date(min(dates, default="")), dssp)


def _dssp_ranges(block: gemmi.cif.Block) -> dict[str, list[tuple[int, int, str]]]:
    ranges: dict[str, list[tuple[int, int, str]]] = {}
    for row in block.find("_struct_conf.", _DSSP_COLUMNS):
        kind, chain, first, last = map(gemmi.cif.as_string, row)
        if kind not in _DSSP_STATES:
            raise ValueError(f"{kind!r} in _struct_conf is not one of DSSP's types")
        ranges.setdefault(chain, []).append((int(first), int(last), _DSSP_STATES[kind]))
    return ranges


def _date(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text)
    return None


@contextmanager
def gemmi_errors(source: str) -> Iterator[None]:
    """Turn gemmi's exceptions into a FormatError, with the line where gemmi names one."""
    try:
        yield
    except (RuntimeError, ValueError, IndexError) as error:
        problem = str(error).partition("\n")[0].rstrip(":")
        place = _GEMMI_PLACE.match(problem)
        raise FormatError(source, int(place[1]) if place else None, problem[place.end() if place else 0 :]) from error
