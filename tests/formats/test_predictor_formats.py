"""The traps and faults of predictors' own formats."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eva_jury.core.records import Prediction, Target
from tests.formats.samples import PROBABILITIES, SAMPLES, SEQUENCE, STATES, read, states_of

FAULTS = [
    ("p.ss2", "   3 D H", "   3 D X", ":5: unknown state 'X'"),
    ("p.ss2", "   3 D H   0.200", "   3 D H", ":5: expected 6 columns, found 5"),
    ("p.ss2", "   3 D H   0.200", "   3 D H     nan", ":5: expected a number, found 'nan'"),
    ("p.ss2", "   3 D H   0.200", "   3 D H  -0.200", ":5: scores that are negative"),
    ("p.ss2", "   3 D H   0.200  0.700  0.100\n", "", ":5: number 4 follows 2"),
    ("p.ss2", "   3 D H", "   3 7 H", ":5: unknown amino acid '7'"),
    ("p.horiz", "Pred: CCH", "Pred: CH", ":3: expected Conf, Pred and AA rows of equal length"),
    ("p.horiz", "Pred: CCH", "Pred: CCZ", ":4: unknown state 'Z'"),
    ("p.horiz", "Conf: 98", "Conf: 9x", ":3: expected a number, found 'x'"),
    ("p.casp", "ENDDAT 1.1\nEND\n", "", ":31: no END line"),
    ("p.casp", "M  C 1.0000", "M  C 9", ":8: reliability 9 is outside 0 to 1"),
    ("p.casp", "K  C 0.8889", "K  C", ":9: expected 3 columns"),
    ("p.casp", "K  C", "K  Q", ":9: unknown state 'Q'"),
    ("p.concise", "JNETCONF:9,", "JNETCONF:", ":3: rows of unequal length"),
    ("p.concise", "jnetpred:-,", "jnetpred:x,", ":2: jnetpred: unknown state 'x'"),
    ("p.concise", "jnetpred:", "JNETHMM:", ": no row named jnetpred"),
    ("p.reprof", "3\tD\tH\t1\t70", "3\tD\tH\t1\tNaN", ":6: expected a number, found 'NaN'"),
    ("p.reprof", "PHEL", "PHL", ": PHDhtm predicts membrane helices"),
    ("crnpred.out", "   24 A : C   30  10  60 : B   23 :  230\n", "", ":8: the table does not have all 24 residues"),
    ("netsurfp.json", '"seq"', '"other"', ":1: no field 'seq'"),
    ("netsurfp.json", '"seq": "M', '"seq": "', ":1: p has 24 residues, but 23 in its sequence"),
    ("p.json", "[0.3, ", "[null, ", ":1: probabilities: a residue has only some"),
    ("p.json", "}]", "}", ":1: the list is not closed"),
    ("p.json", "[{", '[{"annotations": ' + "[" * 5000, ":1: is nested too deeply"),
]


@pytest.mark.parametrize(("name", "old", "new", "message"), FAULTS, ids=lambda value: value[:30])
def test_a_fault_is_named_with_its_file_and_line(tmp_path, name, old, new, message):
    (error,) = read(tmp_path, name, SAMPLES[name].text.replace(old, new, 1))
    assert str(error).startswith(f"{tmp_path / name}{message}")


def test_raptorx_without_its_comments_is_not_taken_for_psipred(tmp_path):
    bare = SAMPLES["raptorx.ss3"].text.split("\n", 2)[2]
    (error,) = read(tmp_path, "p.ss3", bare)
    assert "--from raptorx" in str(error)
    (prediction,) = read(tmp_path, "p.ss3", bare, format="raptorx")
    np.testing.assert_allclose(prediction.probabilities, PROBABILITIES, atol=1e-6)


def test_psipreds_header_does_not_vouch_for_the_order_of_scores(tmp_path):
    (error,) = read(tmp_path, "p.ss2", "# PSIPRED VFORMAT\n\n" + SAMPLES["raptorx.ss3"].text.split("\n", 2)[2])
    assert "order of the scores" in str(error)


def test_the_printed_state_stands_where_it_is_not_the_top_score(tmp_path):
    (prediction,) = read(tmp_path, "p.ss2", SAMPLES["p.ss2"].text.replace("   1 M C", "   1 M E"))
    assert states_of(prediction) == "E" + STATES[1:]


@given(st.lists(st.tuples(*[st.integers(1, 1200)] * 3), min_size=1, max_size=120))
def test_regular_and_irregular_spacing_read_alike(tmp_path, rows):
    text = "".join(
        f"{n:4d} A {'CHE'[np.argmax(row)]}  {row[0] / 1000:6.3f} {row[1] / 1000:6.3f} {row[2] / 1000:6.3f}\n"
        for n, row in enumerate(rows, 1)
    )
    (regular,), (irregular,) = (read(tmp_path, "p.ss2", each) for each in (text, text.replace(" A ", "\ta\t")))
    assert (regular.sequence, states_of(regular)) == (irregular.sequence, states_of(irregular))
    np.testing.assert_allclose(regular.probabilities, irregular.probabilities, atol=1e-6)


@pytest.mark.parametrize("name", ["p.ss2", "first_pass.ss", "p.horiz", "porter.ss3", "p.reprof", "spot.csv"])
def test_joined_files_without_ids_are_several_proteins_and_not_one(tmp_path, name):
    records = read(tmp_path, "all.txt", SAMPLES[name].text * 2)
    assert [(record.target, record.sequence) for record in records] == [("all_1", SEQUENCE), ("all_2", SEQUENCE)]


@pytest.mark.parametrize("name", ["p.casp", "p.rsa", "netsurfp.csv", "netsurfp.json", "crnpred.out", "s4pred.fas"])
def test_the_id_comes_from_the_content(tmp_path, name):
    assert read(tmp_path, "other.txt", SAMPLES[name].text)[0].target == "p"


@pytest.mark.parametrize("name", ["p.rdbProf", "p.concise", "sam.rdb"])
def test_a_placeholder_or_job_number_is_no_id(tmp_path, name):
    assert read(tmp_path, "e1gk9.1A.txt", SAMPLES[name].text)[0].target == "e1gk9.1A"


def test_a_table_saved_again_by_a_spreadsheet_reads_alike(tmp_path):
    text = SAMPLES["porter.ss3"].text.replace("\t", ";").replace(".", ",").replace("AA", '"aa"')
    (prediction,) = read(tmp_path, "p.csv", f"My results;;;;;\n{text};;;;;\n")
    np.testing.assert_allclose(prediction.probabilities, PROBABILITIES, atol=1e-6)


@pytest.mark.parametrize(("letters", "rest"), [("E B G H S T L", "0 0.1 0"), ("E B G H T C", "0.1 0")])
def test_sams_finer_alphabets_count_every_column(tmp_path, letters, rest):
    rows = [f"Pos AA {letters}", f"1 M 0.2 0 0.6 0.1 {rest}", f"2 K 0 0.5 0 0.4 {rest}"]
    (prediction,) = read(tmp_path, "p.rdb", "\n".join(rows).replace(" ", "\t"))
    assert (states_of(prediction), prediction.from_eight) == ("HE", True)
    np.testing.assert_allclose(prediction.probabilities, [[0.7, 0.2, 0.1], [0.4, 0.5, 0.1]], atol=1e-6)


def test_an_alphabet_of_sams_own_is_refused(tmp_path):
    (error,) = read(tmp_path, "p.rdb", "Pos\tAA\tA\tC\tE\tH\tZ\n1\tM\t0.6\t0.2\t0.1\t0.1\t0\n")
    assert "the alphabet ACEHZ is not DSSP's" in str(error)


def test_logits_get_a_softmax(tmp_path):
    (prediction,) = read(tmp_path, "p.csv", f",AA,SS3,P3C,P3E,P3H\n0,M,C,{np.log(6) - 1},-1,{np.log(3) - 1}\n")
    np.testing.assert_allclose(prediction.probabilities, [[0.3, 0.1, 0.6]], atol=1e-6)


def test_on_a_tie_the_files_first_column_wins(tmp_path):
    assert states_of(read(tmp_path, "p.rdb", "Pos\tAA\tE\tH\tL\n0\tM\t0.4\t0.4\t0.2\n")[0]) == "E"


def test_only_the_first_casp_model_is_judged_and_a_repeated_number_replaces(tmp_path):
    text = "PFRMAT SS\nTARGET t\nMODEL 2\nM E 1\nEND\nMODEL 1\nM C 1\nEND\nMODEL 1\nM H 1\nEND\n"
    assert [states_of(record) for record in read(tmp_path, "m.casp", text, "predicted")] == ["H"]
    assert [record.method for record in read(tmp_path, "m.casp", text)] == ["m", "m-model2"]


def test_casp2s_accessibility_rows_are_skipped(tmp_path):
    text = "PFRMAT ABF1\nTARGET t\nBEGDAT 1.1 2 0.5\nSS 2\nM L 0.9\nK H 0.5\nACC 2\nM 90 0.1\nK 10 0.2\nENDDAT\nEND\n"
    assert [states_of(record) for record in read(tmp_path, "m.casp", text)] == ["CH"]


def test_scrambled_jnet_scores_are_discarded(tmp_path):
    text = SAMPLES["p.concise"].text.replace("PROPH", "PROPx").replace("PROPC", "PROPH").replace("PROPx", "PROPC")
    (prediction,) = read(tmp_path, "p.concise", text)
    assert (states_of(prediction), prediction.probabilities) == (STATES, None)


def test_the_first_jpreds_file_is_a_field(tmp_path):
    rows = "seq_x:MK.A OrigSeq:MKVA cons:-HH- phd:HHH- pred:--EE access:EBBE PHD:0369 Pred:0369 dssp:-HHH stride:HHHH"
    target, *predictions = read(tmp_path, "1abc.concise", rows.replace(" ", "\n"), "observed")
    assert isinstance(target, Target)
    assert (target.id, states_of(target), target.eight_state) == ("1abc", "CHHH", False)
    assert [(each.method, states_of(each), each.seated) for each in predictions] == [
        ("phd", "HHHC", True),
        ("predator", "CCEE", True),
        ("cons", "CHHC", False),
    ]
    assert [each.reliability[0] for each in predictions[:2]] == [0, 1]
    assert all(isinstance(each, Prediction) for each in read(tmp_path, "x", rows.replace(" ", "\n"), "predicted"))
