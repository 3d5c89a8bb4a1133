from datetime import date

import numpy as np
import pytest

from eva_jury.core.errors import FormatError
from eva_jury.core.states import decode
from tests.structures.oracle import DEMO, read_text
from tests.structures.samples import HELIX, SEQUENCE, Atom, changed, mmcif, pdb, peptide, read, seqres

HEADER = "HEADER    MADE UP".ljust(50) + "01-FEB-99   9XYZ\n"
CRYST1 = "CRYST1   50.000   50.000   50.000  90.00  90.00  90.00 P 1           1\n"
ENTITY = "_entity.id 1\n_entity.type polymer\nloop_\n"
ENTITY += "_entity_poly_seq.entity_id\n_entity_poly_seq.num\n_entity_poly_seq.mon_id\n"


def summary(text, **options):
    return [(target.id, target.sequence, decode(target.observed)) for target in read(text, **options)]


def test_demo_chains_get_the_ids_of_their_files_and_the_lengths_of_their_sources():
    lengths = dict(row.split("\t")[:2] for row in (DEMO.parent / "sources.tsv").read_text().splitlines()[1:])
    found = [target for path in DEMO.iterdir() for target in read(read_text(path), stem=path.name[:-7])]
    assert {target.id: str(len(target.sequence)) for target in found} == lengths


@pytest.mark.parametrize(
    ("header", "stem", "name"),
    [
        (HEADER + CRYST1, "download", "9xyz_A"),
        (HEADER, "9xyz_A", "9xyz_A"),
        (CRYST1, "pdb9XYZ", "9xyz_A"),
        ("", "9xyz_B", "9xyz_B"),
        ("", "design", "design_A"),
        ("", "design_A", "design_A"),
        (HEADER.replace("9XYZ", "XXXX"), "design", "design_A"),
    ],
)
def test_header_and_cryst1_are_optional_and_the_id_falls_back_on_the_name(header, stem, name):
    assert summary(header + pdb(peptide()), stem=stem) == [(name, SEQUENCE, HELIX)]


def test_a_pdb_header_gives_the_release_not_the_deposition():
    facts = "EXPDTA    X-RAY DIFFRACTION\nREVDAT   2   05-MAY-11 9XYZ    1\nREVDAT   1   03-MAR-00 9XYZ    0\n"
    [target] = read(HEADER + facts + "REMARK   2 RESOLUTION.    1.75 ANGSTROMS.\n" + pdb(peptide()))
    assert target.released == date(2000, 3, 3)
    assert target.annotations == {"experiment": "X-RAY DIFFRACTION", "resolution": "1.75"}


def test_an_mmcif_header_gives_an_extended_id_the_first_release_and_the_resolution():
    header = (
        "_entry.id PDB_1000AXYZ\n_exptl.method 'ELECTRON MICROSCOPY'\n_em_3d_reconstruction.resolution 3.1\n"
        "_made_up.checksum 82E4475FF8B27F36\nloop_\n_pdbx_audit_revision_history.revision_date\n2026-05-06\n2026-09-09"
    )
    [target] = read(mmcif(peptide(), header))
    assert (target.id, target.released) == ("pdb_1000axyz_A", date(2026, 5, 6))
    assert target.annotations == {"experiment": "ELECTRON MICROSCOPY", "resolution": "3.1"}


def test_a_chain_of_alpha_carbons_is_named_and_its_neighbour_is_read():
    trace = [atom for atom in peptide(chain="B", shift=40) if atom.name == "CA"]
    target, error = read(pdb(peptide() + trace))
    assert decode(target.observed) == HELIX
    assert "chain B is unusable: it has only C-alpha atoms" in str(error)


def test_chains_go_by_the_authors_id_and_labels_place_the_residues():
    atoms = [atom._replace(number=atom.number + 100) for atom in peptide("A" * 16, chain="E")]
    text = mmcif(atoms, ENTITY + "".join(f"1 {n} ALA\n" for n in range(1, 21)), label="A", first_label=4)
    assert summary(text) == [("file_E", "A" * 20, f"???{HELIX}?")]


@pytest.mark.parametrize("names", [("A", "a"), ("BA", "BB"), ("LONGCHAIN1", "LONGCHAIN2")])
def test_long_and_small_chain_ids_stay_apart(names):
    text = mmcif(peptide(chain=names[0]) + peptide(chain=names[1], shift=40))
    assert summary(text) == [(f"file_{name}", SEQUENCE, HELIX) for name in names]


@pytest.mark.parametrize(
    ("residue", "letter"),
    [("ASX", "B"), ("GLX", "Z"), ("SEC", "U"), ("UNK", "X"), ("MSE", "M"), ("HIE", "H"), ("ZZ9", "X")],
)
@pytest.mark.parametrize("record", ["ATOM", "HETATM"])
def test_an_unusual_residue_keeps_its_place_and_its_state(residue, letter, record):
    text = pdb(changed(peptide(), 6, residue=residue, record=record))
    assert summary(text) == [("file_A", SEQUENCE.replace("D", letter), HELIX)]


def test_a_modified_residue_takes_the_parent_that_the_header_names():
    text = "MODRES 9XYZ ZZ9 A    6  ASP  MADE UP\n" + pdb(changed(peptide(), 6, residue="ZZ9", record="HETATM"))
    assert read(text)[0].sequence == SEQUENCE


def test_insertion_codes_are_residues_of_their_own():
    atoms = changed(changed(peptide(), 7, number=6, insertion="A"), 8, number=6, insertion="B")
    assert summary(seqres("GG" + SEQUENCE) + pdb(atoms)) == [("file_A", "GG" + SEQUENCE, "??" + HELIX)]


@pytest.mark.parametrize("second_type", ["ASP", "SER"])
def test_of_two_locations_or_residue_types_the_first_stands(second_type):
    atoms = changed(peptide(), 6, altloc="A")
    atoms[30:30] = [a._replace(altloc="B", residue=second_type) for a in peptide(shift=5) if a.number == 6]
    assert summary(pdb(atoms)) == summary(mmcif(atoms)) == [("file_A", SEQUENCE, HELIX)]


def test_only_the_first_nmr_model_counts():
    text = f"MODEL        1\n{pdb(peptide())}ENDMDL\nMODEL        2\n{pdb(peptide(torsions=(-140, 135)))}ENDMDL\n"
    assert summary(text) == [("file_A", SEQUENCE, HELIX)]


OTHERS = [
    Atom("P", "DA", 1, (50, 0, 0), chain="D"),
    Atom("CA", "CA", 201, (60, 0, 0)),
    Atom("O", "HOH", 202, (70, 0, 0), record="HETATM"),
    *changed(peptide("E", shift=80), 1, number=203, record="HETATM"),
]


def test_nucleic_acids_ions_water_and_free_amino_acids_are_left_out():
    assert summary(pdb(OTHERS[:1] + peptide() + OTHERS[1:])) == [("file_A", SEQUENCE, HELIX)]


def test_a_file_without_protein_is_refused():
    with pytest.raises(FormatError, match="no protein chain"):
        read(pdb(OTHERS))


def test_caps_are_no_residues():
    assert summary(seqres(["ACE", *SEQUENCE, "NH2"]) + pdb(peptide())) == [("file_A", SEQUENCE, HELIX)]


def test_a_ter_record_within_a_chain_loses_nothing():
    assert summary(pdb(peptide()[:40]) + "TER\n" + pdb(peptide()[40:])) == [("file_A", SEQUENCE, HELIX)]


@pytest.mark.parametrize("between", ["", "TER\n"])
def test_two_chains_under_one_id_are_refused_not_mixed(between):
    [error] = read(pdb(peptide()) + between + pdb(peptide(shift=40)))
    assert "residue number 1 is used twice" in str(error)


def test_line_ids_in_the_last_columns_are_ignored():
    text = "".join(f"{row[:72]}9XYZ{number:4}\n" for number, row in enumerate(pdb(peptide()).splitlines()))
    assert summary(text) == [("file_A", SEQUENCE, HELIX)]


@pytest.mark.parametrize("renumber", [lambda n: n, lambda n: n + 500, lambda n: 3 * n])
def test_a_gap_lies_where_the_chain_breaks_even_among_equal_residues(renumber):
    sequence = "MKVLAAAAAAIYSTFN"
    atoms = [a._replace(number=renumber(a.number)) for a in peptide(sequence) if a.number not in (7, 8)]
    [target] = read(seqres("GS" + sequence) + pdb(atoms))
    assert target.sequence == "GS" + sequence
    assert np.flatnonzero(np.isnan(target.cn)).tolist() == [0, 1, 8, 9]


def test_residues_that_seqres_lacks_or_misnames_are_taken_from_the_coordinates():
    assert summary(seqres("GG" + SEQUENCE[:-2].replace("W", "G")) + pdb(peptide()))[0][1] == "GG" + SEQUENCE


@pytest.mark.parametrize(
    "atoms",
    [[a for a in peptide() if (a.number, a.name) != (16, "O")], changed(peptide(), 16, xyz=(0, 0, 0))],
    ids=["no oxygen", "placeholder"],
)
def test_a_residue_without_a_whole_backbone_is_masked_not_coil(atoms):
    [target] = read(seqres(SEQUENCE) + pdb(atoms))
    assert decode(target.observed)[-2:] == "C?"
    assert np.isnan([target.cn[-1], target.rwco[-1]]).all()


def test_a_pi_bulge_takes_priority_over_its_helix_as_in_dssp_4():
    helix, bulge = [(-63, -42)] * 9, [(-80, -40), (-100, -45), (-100, -65), (-57, -47)]
    (target,) = read(pdb(peptide("A" * 22, helix + bulge + helix)))
    assert decode(target.observed) == "CHHHHHHIIIIIIHHHHHHHHC"  # as mkdssp 4.2.2 gives


def test_contacts_are_within_a_chain_and_missing_beta_carbons_are_rebuilt():
    [alone] = read(pdb(peptide()))
    beside, _ = read(pdb([atom for atom in peptide() if atom.name != "CB"] + peptide(chain="B", shift=6)))
    assert alone.cn[0] > 4
    np.testing.assert_allclose(beside.cn, alone.cn, atol=0.1)


def test_states_that_mkdssp_wrote_into_an_mmcif_file_stand():
    columns = "conf_type_id beg_label_asym_id beg_label_seq_id end_label_seq_id"
    ranges = "loop_\n" + "".join(f"_struct_conf.{name}\n" for name in columns.split())
    ranges += "HELX_RH_3T_P A 1 3\nHELX_LH_PP_P A 4 6\nSTRN A 7 9\nBEND A 10 10\nHELX_RH_PI_P A 11 15\n"
    annotated = mmcif(peptide(), ranges + "_struct_conf_type.criteria DSSP", label="A")
    assert decode(read(annotated)[0].observed) == "GGGCCCEEESIIIIIC"
    assert decode(read(mmcif(peptide(), ranges, label="A"))[0].observed) == HELIX


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (pdb(peptide()).replace("1.458", "1.4x8"), "file:2: columns 31 to 54"),
        (pdb(peptide())[:-40], "file:80: columns 31 to 54"),
        (mmcif(peptide())[:-20], "file:3: Wrong number of values"),
        ("data_x\n_cell.length_a 5\n", "one data block with atoms, found 0"),
    ],
    ids=["letter", "cut pdb", "cut mmcif", "no atoms"],
)
def test_a_damaged_file_is_refused_with_its_line(text, message):
    with pytest.raises(FormatError, match=message):
        read(text)
