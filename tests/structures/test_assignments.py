import re
import shutil
import subprocess

import pytest

from eva_jury.core.errors import FormatError
from eva_jury.core.states import decode
from eva_predictors.formats import dssp, rcsb_ss, stride
from tests.structures import assignment_samples as samples
from tests.structures.oracle import DEMO, read_text
from tests.structures.samples import read


def summary(text, module):
    return [(target.id, target.sequence, decode(target.observed)) for target in read(text, module.adapter)]


def test_dssp_breaks_insertion_codes_cysteines_polyproline_and_wide_partners():
    assert summary(samples.DSSP, dssp) == [("9xyz_A", "MCGC", "CECG"), ("9xyz_a", "X", "B")]


def test_dssp_long_chain_ids_come_from_the_authors_column():
    text = samples.dssp((1, "BA", "M", "H"), "!*", (1, "BB", "K", "E"), wide=True)
    assert summary(text, dssp) == [("9xyz_BA", "M", "H"), ("9xyz_BB", "K", "E")]


def test_dssp_keeps_one_residue_of_a_position_with_two():
    text = samples.dssp((1, "A", "R", "H"), "!", (1, "A", "Q", " "), (2, "A", "L", "H"), entry="")
    assert summary(text, dssp) == [("file_A", "RL", "HH")]


def test_dssp_chains_that_share_an_id_are_refused():
    [error] = read(samples.dssp((1, "", "M", "H"), (2, "", "K", "H"), "!*", (1, "", "M", "H")), dssp.adapter)
    assert str(error).startswith("file:7: 9xyz: residue number 1 is used twice")


def test_an_unknown_state_refuses_its_chain_only():
    error, target = read(samples.dssp((1, "A", "M", "H"), (2, "A", "K", "Z"), (1, "B", "M", "H")), dssp.adapter)
    assert str(error) == "file:5: 9xyz_A: unknown state 'Z' at residue 2"
    assert target.id == "9xyz_B"


@pytest.mark.parametrize(
    ("text", "module", "message"),
    [
        (samples.DSSP[:-20], dssp, "file:10: not a whole row"),
        (samples.dssp(), dssp, "assigned no residue"),
        (samples.STRIDE[:-50], stride, "file:15: not a whole ASG row"),
        (samples.STRIDE_SUMMARY[:-80], stride, "file:8: no STR row"),
    ],
    ids=["dssp cut", "dssp empty", "stride cut", "summary cut"],
)
def test_a_file_cut_short_is_refused(text, module, message):
    with pytest.raises(FormatError, match=message):
        read(text, module.adapter)


@pytest.mark.skipif(not shutil.which("mkdssp"), reason="mkdssp is not installed")
@pytest.mark.parametrize("layout", ["dssp", "mmcif"])
def test_both_outputs_of_mkdssp_read_as_the_coordinates_do(layout, tmp_path):
    (path := tmp_path / "in.pdb").write_text(read_text(DEMO / "1dpx_A.pdb.gz"))
    text = subprocess.check_output(["mkdssp", "--output-format", layout, path], text=True, stderr=subprocess.DEVNULL)
    [own], [theirs] = read(path.read_text()), read(text, dssp.adapter) if layout == "dssp" else read(text)
    assert (theirs.id, theirs.sequence, decode(theirs.observed)) == (own.id, own.sequence, decode(own.observed))
    assert {"B", "E"} < set(decode(own.observed))


@pytest.mark.parametrize("text", [samples.STRIDE, samples.STRIDE_SUMMARY], ids=["ASG", "summary"])
def test_stride_gives_the_same_from_its_rows_and_from_its_summary(text):
    assert summary(text, stride) == [("file_A", "MKVL", "CBHC"), ("file_B", "GM", "TC")]


@pytest.mark.parametrize("text", [samples.RCSB, re.sub(" +\n", "\n", samples.RCSB)], ids=["as served", "trimmed"])
def test_rcsb_spaces_are_coil_and_disorder_is_masked(text):
    assert summary(text, rcsb_ss) == [("9xyz_A", "MKVLADEWRQIY", "?CHHCCCCCCE?")]


def test_rcsb_without_disorder_says_that_it_cannot_mask(caplog):
    assert summary(samples.RCSB.partition(">9XYZ:A:disorder")[0], rcsb_ss)[0][2] == "CCHHCCCCCCEC"
    assert "unresolved residues count as coil" in caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("E \n", "", "12 residues, but 10"), ("-X\n", "", "- or X for each"), ("A:secstr", "A:other", "expected the")],
)
def test_a_faulty_rcsb_chain_is_named(old, new, message):
    [error] = read(samples.RCSB.replace(old, new), rcsb_ss.adapter)
    assert message in str(error)
