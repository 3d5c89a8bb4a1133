import csv
import io
from datetime import date, datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction, Target
from eva_jury.core.states import decode
from tests.formats.samples import read, states_of

ROWS = [["NA", "MKVAYW", "CHHHGC", "CHHHEE"], ["1e10", "MRDNAY", "CEECCC", "CCEECC"]]
FIELD = [("NA", "", "CHHHHC"), ("NA", "net", "CHHHEE"), ("1e10", "", "CEECCC"), ("1e10", "net", "CCEECC")]


def summary(records):
    return [
        (each.id, "", states_of(each)) if isinstance(each, Target) else (each.target, each.method, states_of(each))
        for each in records
    ]


def table(tmp_path, *rows, role="observed"):
    return read(tmp_path, "mine.tsv", "\n".join(rows).replace("|", "\t") + "\n", role)


@given(
    delimiter=st.sampled_from("\t,;"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    above=st.sampled_from(
        [[], [["Results, March; sequence set 2"]], [["# made by hand"], []], [["Title", "", "", ""]]]
    ),
    header=st.sampled_from(["id sequence observed", "ID Seq DSSP", "Name SEQUENCE ss8", "#id aa_seq Truth"]),
    coil=st.sampled_from("CL- "),
    empty=st.sampled_from([[], [[]], [["", "", "", ""]]]),
    extra=st.sampled_from([[], [""]]),
)
def test_a_table_reads_the_same_however_it_was_saved(
    tmp_path, delimiter, quoting, ending, encoding, above, header, coil, empty, extra
):
    text = io.StringIO()
    rows = [[*row[:2], *(cell.replace("C", coil) for cell in row[2:]), *extra] for row in ROWS]
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(
        [*above, [*header.split(), "net", *extra], *empty, rows[0], *empty, rows[1], *empty]
    )
    assert summary(read(tmp_path, "x.csv", text.getvalue().encode(encoding), "observed")) == FIELD


@pytest.mark.parametrize("header", ['"id" "seq" "dssp" "net"', '"","id","seq","dssp","net"'])
def test_rs_row_names_are_no_column(tmp_path, header):
    separator = "," if "," in header else " "
    rows = [separator.join(f'"{cell}"' for cell in [number, *row]) for number, row in enumerate(ROWS, 1)]
    assert summary(table(tmp_path, header, *rows)) == FIELD


def test_a_workbook_is_read_with_its_dates_and_without_its_notes(tmp_path):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on the data"])
    sheet = book.create_sheet("Data")
    for row in [
        ["A title"],
        [],
        ["id", "seq", "dssp", "net", "Release date"],
        *([*r, datetime(2021, 3, 4)] for r in ROWS),
    ]:
        sheet.append(row)
    book.save(saved)
    records = read(tmp_path, "x.xlsx", saved.getvalue(), "observed")
    assert (summary(records), records[0].released) == (FIELD, date(2021, 3, 4))


def test_eight_states_are_decided_for_each_column(tmp_path):
    _, net, second, _ = table(tmp_path, "id|seq|dssp|net", *map("|".join, ROWS))
    assert (second.eight_state, net.states8) == (True, None)


def test_masks_hide_residues_and_other_columns_are_annotations(tmp_path):
    (target,) = table(
        tmp_path, "id|seq|observed|resolved|eval_mask|Split|class", "a|MKVAY|CHHE?|01111|1,1,0,1,1|test|helical"
    )
    assert (decode(target.observed), dict(target.annotations)) == ("?H?E?", {"Split": "test", "class": "helical"})


def test_a_reduction_of_the_observed_column_is_no_method_but_a_perfect_answer_is(tmp_path):
    records = table(tmp_path, "id|seq|observed|standard|strict|coil", "a|MKVAY|HGEBT|HHEEC|HCECC|CCCCC")
    assert [each.method for each in records[1:]] == ["coil"]
    records = table(tmp_path, "id|seq|observed|ss8|perfect", "a|MKVAY|HHEEC|HGEBT|HHEEC")
    assert [each.method for each in records[1:]] == ["perfect"]


def test_a_method_takes_the_files_name_unless_there_are_several(tmp_path):
    assert summary(table(tmp_path, "id|seq|net", "a|MKV|CHH", role="predicted")) == [("a", "mine", "CHH")]
    assert summary(table(tmp_path, "id|ss3|ss8", "a|CHH|TGG", role="predicted")) == [("a", "mine", "CHH")]
    several = table(tmp_path, "id|seq|observed|One|Two", "a|MKV|CCC|CHH|EEC", role="predicted")
    assert summary(several) == [("a", "One", "CHH"), ("a", "Two", "EEC")]


def test_a_long_table_names_its_methods_in_a_column(tmp_path):
    rows = "id|sequence|states|method", "a|MKV|CHH|observed", "a|MKV|CCH|one", "a|MKV|EEC|two"
    assert summary(table(tmp_path, *rows)) == [("a", "", "CHH"), ("a", "one", "CCH"), ("a", "two", "EEC")]
    assert [each.method for each in table(tmp_path, *rows, role="predicted")] == ["one", "two"]


def test_a_table_with_a_row_per_residue_is_joined(tmp_path):
    rows = "id|pos|aa|ss|conf", "a|1|M|C|0,5", "a|2|K|H|1", "b|1|V|E|0,25"
    first, second = table(tmp_path, *rows, role="predicted")
    assert summary([first, second]) == [("a", "mine", "CH"), ("b", "mine", "E")]
    assert (first.sequence, first.reliability.tolist()) == ("MK", [0.5, 1])


def test_rows_with_positions_need_not_stand_together_and_spaces_part_no_chain(tmp_path):
    rows = "id|pos|aa|ss", "a|9|M|C", "b|1|V|E", " a |9A|K|H", "b|2|A|C", "a|10|W|H"
    assert summary(table(tmp_path, *rows)) == [("a", "", "CHH"), ("b", "", "EC")]


def test_a_row_of_totals_makes_no_chain_of_each_residue(tmp_path):
    target, error = table(tmp_path, "id|aa|ss|asa", "a|M|C|1", "a|K|H|2", "Total|||3")
    assert (summary([target]), error.line) == ([("a", "", "CH")], 4)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["id|pos|aa|ss", "a|2|K|C", "a|1|M|H"], ":3: position 1 follows 2"),
        (["pos|aa|ss", "1|K|C", "2|M|H", "1|V|E"], ":4: position 1 follows 2"),
        (["id|aa|ss", "a|M|C", "b|V|E", "a|K|H"], ":4: this chain broke off at line 2"),
        (["id|aa|dssp", "a|M|H", "a|V|", "a|K|T"], ":3: column dssp has empty cells but no coil"),
    ],
)
def test_rows_of_residues_that_could_be_misread_are_refused(tmp_path, rows, message):
    (error,) = table(tmp_path, *rows)
    assert message in str(error)


def test_beside_a_letter_for_coil_an_empty_cell_is_unknown(tmp_path):
    assert summary(table(tmp_path, "id|aa|dssp", "a|M|H", "a|V|", "a|K|C")) == [("a", "", "H?C")]


def test_digits_that_a_spreadsheet_made_a_number_are_refused_with_the_cause(tmp_path):
    _, error = table(tmp_path, "id|seq|observed|net|net_conf", "a|MKV|CHH|CCH|9,81E+02")
    assert "format them as text" in str(error)


def test_a_workbooks_row_may_end_in_empty_cells(tmp_path):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [["id", "seq", "dssp", "net", "note"], [*ROWS[0], "checked"], ROWS[1]]:
        book.active.append(row)
    book.save(saved)
    assert summary(read(tmp_path, "x.xlsx", saved.getvalue(), "observed")) == FIELD


def test_an_entry_and_a_chain_make_one_id(tmp_path):
    assert table(tmp_path, "pdb_id|chain_code|seq|sst8", "1ABC|a|MKV|CHH")[0].id == "1abc_a"


@pytest.mark.parametrize(
    "cell", ["099", "0,9,9", "0,1,1", "0.0, 1.0, 1.0", "0,0 1,0 1,0", "0,0;1;1", "[0.0, 1.0, 1.0]"]
)
def test_reliability_is_digits_or_a_list(tmp_path, cell):
    prediction = table(tmp_path, "id|seq|observed|net|net_conf", f"a|MKV|CHH|CCH|{cell}")[1]
    np.testing.assert_array_equal(prediction.reliability, [0, 1, 1])


@pytest.mark.parametrize("cell", ["2021-03-04", "2021-03-04T00:00:00Z", "2021/3/4", "04.03.2021", "4 Mar 2021"])
def test_a_date_is_read_in_any_unambiguous_form(tmp_path, cell):
    assert table(tmp_path, "id|seq|ss|date", f"a|MKV|CHH|{cell}")[0].released == date(2021, 3, 4)


def test_a_missing_cell_is_no_prediction_or_an_unsolved_target(tmp_path):
    records = table(tmp_path, "id|seq|observed|net", "a|MKV|CHH|NA", "b|MKV||CCH")
    assert [type(each) for each in records] == [Target, Target, Prediction]
    assert records[1].observed is None


def test_a_table_of_predictions_is_refused_as_observed(tmp_path):
    for rows in (["id|seq|states|reliability", "a|MKV|CHH|0.5,1,1"], ["id|seq|predicted", "a|MKV|CHH"]):
        (error,) = table(tmp_path, *rows)
        assert "not observed structure" in str(error)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b|MKVAY|CHXHC|CHHHE|", ":3: b: unknown state 'X' at residue 3"),
        ("b|MKVAY|CHHHC|CHXHE|", ":3: b, column net: unknown state 'X' at residue 3"),
        ("b|MKVAY|CHHC|CHHHE|", ":3: b: 5 residues, but 4 states"),
        ("b|MK-AY|CHHHC|CHHHE|", ":3: b: unknown amino acid '-'"),
        ("|MKVAY|CHHHC|CHHHE|", ":3: the id is empty"),
        ("b|MKVAY|CHHHC|CHHHE|03/04/2021", ":3: b: the date '03/04/2021' is ambiguous"),
        ("b|MKVAY|CHHHC|CHHHE||more", ":3: expected 5 columns, found 6"),
        ("b|MKVAY", ":3: expected 5 columns, found 2"),
    ],
)
def test_a_faulty_row_costs_only_itself(tmp_path, row, message):
    items = table(tmp_path, "id|seq|observed|net|released", "a|MKVAY|CHHHC|CHHHE|2021-03-04", row)
    (error,) = (item for item in items if isinstance(item, FormatError))
    assert str(error).startswith(f"{tmp_path / 'mine.tsv'}{message}")
    assert summary([item for item in items if item is not error][:2]) == [("a", "", "CHHHC"), ("a", "net", "CHHHE")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"id,seq,ss,SS\na,MKV,CHH,CHH\n", "two columns are named 'ss'"),
        (b'id,seq,ss\n"a,MKV,CHH\nb,MKV,CHH\n', ":2: a quote is out of place"),
        (b'id,seq,ss\n"a\nb",MKV,CHH\n', "control character"),
        ("id,seq,ss\né,MKV,CHH\n".encode("cp1252"), ":2: is not UTF-8"),
        ("id,seq,ss\na,MKV,CHH\n".encode("utf-16"), "is not UTF-8"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(tmp_path, data, message):
    (error,) = read(tmp_path, "x.csv", data)
    assert message in str(error)
