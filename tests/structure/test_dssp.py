import shutil

import pytest

from eva_jury.core.states import decode
from tests.structures.oracle import DEMO, Agreement, mkdssp, read_text, with_plain_residues
from tests.structures.samples import ALPHA, EXTENDED, PI, THREE_TEN, pdb, peptide, read

needs_mkdssp = pytest.mark.skipif(not shutil.which("mkdssp"), reason="mkdssp is not installed")


def states(atoms):
    return "".join(decode(target.observed) for target in read(pdb(atoms)))


@pytest.mark.parametrize(("torsions", "state"), [(ALPHA, "H"), (THREE_TEN, "G"), (PI, "I"), (EXTENDED, "C")])
def test_ideal_conformations_get_their_states(torsions, state):
    assert states(peptide("A" * 12, torsions)) == f"C{state * 10}C"


@pytest.mark.parametrize("length", range(1, 5))
def test_a_peptide_too_short_for_a_helix_has_none(length):
    assert set(states(peptide("A" * length))) <= {"C", "T"}


def test_proline_donates_no_hydrogen_bond():
    assert states(peptide("AAAAAAAAAAAA")) == "CHHHHHHHHHHC"
    assert states(peptide("AAAAPPPPAAAA")) == "CCSSSHHHHHHC"


def test_no_helix_runs_over_a_break_or_from_one_chain_to_the_next():
    atoms = peptide("A" * 16)
    assert states([a._replace(chain="AB"[a.number > 8]) for a in atoms]) == "CHHHHHHC" * 2
    assert states([a for a in atoms if a.number != 8]) == "CHHHHHC" + "CHHHHHHC"


def test_sheets_between_chains_count():
    text = read_text(DEMO / "1a7g_E.pdb.gz")
    cut = "".join(f"{r[:21]}F{r[22:]}" if r[:4] == "ATOM" and int(r[22:26]) > 322 else r for r in text.splitlines(True))
    [whole], (first, second) = read(text), read(cut)
    assert "EEEE" in decode(first.observed[:12])  # its partners are all in the second part
    assert decode(first.observed[:12]) == decode(whole.observed[:12])
    assert len(first.sequence + second.sequence) == len(whole.sequence)


def agreement_over(folder, scratch):
    agreement = Agreement()
    for path in sorted(folder.iterdir()):
        scratch.write_text(with_plain_residues(read_text(path)))
        if rows := mkdssp(scratch):
            agreement.add(read_text(path), rows)
    return agreement


@needs_mkdssp
def test_all_residues_of_the_demo_agree_with_mkdssp(tmp_path):
    agreement = agreement_over(DEMO, tmp_path / "structure")
    assert agreement.same == agreement.total > 5000


@needs_mkdssp
def test_archive_files_agree_with_mkdssp(shared, tmp_path):
    agreement = agreement_over(shared / "formats" / "structures", tmp_path / "structure")
    assert agreement.total > 1000
    assert agreement.total - agreement.same <= 3  # in 3JQH, where mkdssp breaks a helix at a residue of two types
