import numpy as np
import pytest

from eva_jury.core.errors import FormatError
from eva_predictors.formats import alignment, mtx, pssm, stockholm
from eva_predictors.profiles.ascii import ascii_pssm
from eva_predictors.profiles.log_odds import profile_of
from tests.profiles import samples
from tests.structures.samples import read


@pytest.mark.parametrize(
    ("text", "module"),
    [
        (samples.pssm(3), pssm),
        (samples.pssm(4), pssm),
        (samples.pssm(4).split("\n", 2)[2], pssm),
        (samples.mtx(), mtx),
        (samples.mtx("-ABCDEFGHIKLMNPQRSTVWXYZU*"), mtx),
    ],
    ids=["fused cells", "wide cells", "no title", "mtx", "old mtx"],
)
def test_a_profile_file_gives_its_scores_in_one_order_and_scale(text, module):
    [target] = read(text, module.adapter)
    assert (target.id, target.sequence, target.profile.dtype) == ("file", samples.SEQUENCE, np.float32)
    np.testing.assert_array_equal(target.profile, samples.SCORES)


def test_a_written_profile_reads_back():
    scores = samples.SCORES.clip(-9).astype(np.float32)
    np.testing.assert_array_equal(read(ascii_pssm("MXC", scores), pssm.adapter)[0].profile, scores)


@pytest.mark.parametrize(
    ("text", "module"),
    [(samples.A3M, alignment), (samples.ALIGNED, alignment), (samples.STOCKHOLM, stockholm)],
    ids=["a3m", "fasta", "stockholm"],
)
def test_every_layout_of_an_alignment_gives_the_same_profile(text, module):
    [target] = read(text, module.adapter)
    assert (target.id, target.sequence) == ("9xyz_A", "MKVLADEW")
    np.testing.assert_array_equal(target.profile, profile_of(["MKVLADEW", "MRVLAD-W", "--ILSDEF"]))


def test_the_querys_own_insertions_stay_in_its_sequence():
    [target] = read(samples.A3M.replace("ADEW", "ggADEW"), alignment.adapter)
    np.testing.assert_array_equal(target.profile, profile_of(["MKVLGGADEW", "MRVL--AD-W", "--IL--SDEF"]))


def test_a_file_may_hold_several_alignments():
    assert len(read(samples.STOCKHOLM * 2, stockholm.adapter)) == 2
    assert len(read(f"{samples.A3M}\0" * 2, alignment.adapter)) == 2


def test_colabfolds_number_for_every_query_is_no_id():
    assert read(samples.ALIGNED.replace("9xyz_A", "101"), alignment.adapter)[0].id == "file"


@pytest.mark.parametrize(
    ("text", "module", "message"),
    [
        (samples.pssm(3).partition("    3 C")[0] + "    3 C   12 11", pssm, "file:6: expected the number 3"),
        (samples.pssm(3).replace("    2 X", "    3 X"), pssm, "file:5: expected the number 2"),
        (samples.pssm(4).replace(" -12", " nan"), pssm, "file:4: expected a number, found 'nan'"),
        (samples.pssm(4).replace(" -12", " 999"), pssm, "file:4: a score far outside"),
        (samples.pssm(3) * 2, pssm, "several profiles"),
        ("Query profile of sequence 0\nPos\tCns\tA\tC\tD\tE\n0\tM\t1\t2\t3\t4\n", pssm, "consensus, not the query"),
        (samples.mtx().rsplit("\n", 2)[0], mtx, "3 residues and 2 rows"),
        (samples.mtx()[:-40], mtx, "file:17: expected 28 scores"),
        (samples.A3M + ">d\nMKV\n", alignment, "file:11: this row has 3 aligned columns, but the first has 8"),
        (samples.A3M.replace("MRV", "MR7"), alignment, "file:7: unknown amino acid '7'"),
        (samples.STOCKHOLM[:-3], stockholm, "may be cut short"),
        (samples.STOCKHOLM.replace("SDEFgg", "SD"), stockholm, "file:6: this row has 8 aligned columns"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 70 else "",
)
def test_a_faulty_file_is_refused_with_its_cause(text, module, message):
    with pytest.raises(FormatError, match=message):
        raise read(text, module.adapter)[0]
