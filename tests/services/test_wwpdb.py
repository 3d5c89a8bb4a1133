import gzip
from dataclasses import replace
from datetime import date

import pytest

from eva_jury.core.errors import InputError
from eva_predictors.services import rcsb
from eva_predictors.services.http import NotFound, ServiceError
from eva_predictors.services.wwpdb import Archive, Changes, Week
from tests.mock_services import PRERELEASE, QUICK, STATUS

DAY, WEEK = date(2026, 3, 4), Week("20260227")
XRAY = {"resolution": 3.0, "experiments": ["x-ray diffraction"]}


@pytest.fixture
def archive(mock):
    with Archive(mock.addresses, QUICK) as opened:
        yield opened


def header(*resolutions, method="X-RAY DIFFRACTION", polymer="polypeptide(L)"):
    lines = [f"_refine.ls_d_res_high {resolution}" for resolution in resolutions]
    return "\n".join([f"_exptl.method '{method}'", f"_entity_poly.type {polymer}", *lines])


def test_weeks_are_dated_by_their_wednesday_and_come_oldest_first(mock, archive):
    for day in (date(2026, 3, 11), date(2026, 2, 25), DAY):
        mock.release(day)
    mock.files[f"{STATUS}12345678/added.pdb"] = b""
    assert [week.released for week in archive.weeks(DAY)] == [DAY, date(2026, 3, 11)]
    assert archive.weeks(date(2026, 3, 12)) == []


def test_a_page_with_no_weeks_is_an_error_and_not_a_quiet_week(archive):
    with pytest.raises(ServiceError, match="no weekly folders"):
        archive.weeks(DAY)


def test_changes_spell_each_id_one_way(mock, archive):
    mock.release(DAY, added=dict.fromkeys(["1ABC", "pdb_00002def", "PDB_1000AXYZ", "1234"], ""), obsolete=["3old"])
    assert archive.changes(WEEK) == Changes(("1abc", "2def", "pdb_1000axyz", "1234"), (), ("3old",))


def test_only_the_list_of_added_entries_must_be_there(mock, archive):
    mock.release(DAY, added={"1abc": ""})
    mock.fail("obsolete.pdb", 404)
    assert archive.changes(WEEK) == Changes(("1abc",), (), ())
    mock.fail("added.pdb", 404)
    with pytest.raises(NotFound):
        archive.changes(WEEK)


@pytest.mark.parametrize("text", [b"<html>Down for maintenance</html>", b"1abc\n../../x\n"])
def test_a_list_that_holds_anything_but_ids_is_refused(mock, archive, text):
    mock.files[f"{STATUS}{WEEK.folder}/added.pdb"] = text
    with pytest.raises(ServiceError, match="one PDB id a line"):
        archive.changes(WEEK)


@pytest.mark.parametrize(("asked", "entry"), [("1ABC", "1abc"), ("pdb_00001abc", "1abc"), ("pdb_1000axyz",) * 2])
def test_coordinates_are_found_by_short_and_extended_ids(mock, archive, tmp_path, asked, entry):
    mock.release(DAY, added={entry: "data_x"})
    path = archive.download(asked, tmp_path)
    assert (path, gzip.decompress(path.read_bytes())) == (tmp_path / f"{entry}.cif.gz", b"data_x")


@pytest.mark.parametrize("fault", ["cut", "cut-unframed", 500])
def test_a_failed_download_leaves_no_file(mock, archive, tmp_path, fault):
    mock.release(DAY, added={"1abc": "data_x"})
    mock.fail("1abc", fault, times=9)
    with pytest.raises(ServiceError):
        archive.download("1abc", tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_what_is_no_id_is_never_asked_for(mock, archive, tmp_path):
    with pytest.raises(InputError, match="no PDB id"):
        archive.download("../1abc", tmp_path)
    assert mock.requests == []


def test_the_prerelease_gives_proteins_only(mock, archive):
    mock.announce({"9abc": ["ACGUACGU", "MKV(MSE)LA", "XXXX", ""], "pdb_1000axyz": ["acgtnacgt", "GSHMT"]})
    found = {target.id: target.sequence for target in archive.prerelease()}
    assert found == {"9abc_2": "MKVXLA", "pdb_1000axyz_2": "GSHMT"}


def test_a_cut_off_prerelease_gives_no_shortened_protein(mock, archive):
    mock.announce({"9abc": ["MKVLE" * 40]})
    mock.fail(PRERELEASE, "cut-unframed")
    assert [target.sequence for target in archive.prerelease()] == ["MKVLE" * 40]


def test_an_error_page_is_no_prerelease(mock, archive):
    mock.files[PRERELEASE] = b"<html>\nDown for maintenance"
    with pytest.raises(ServiceError, match=":1: expected a PDB id"):
        archive.prerelease()


def test_the_search_names_only_entries_that_it_knows_to_be_unfit(mock, archive):
    entries = {
        "1fit": header(3.0),
        "2two": header(2.0, 3.5),
        "3low": header(3.1),
        "4nmr": header(method="SOLUTION NMR"),
        "pdb_1000adna": header(3.5, polymer="polydeoxyribonucleotide"),
    }
    mock.release(DAY, added=entries | {"5not": header(9.0)})
    assert archive.unfit([*entries, "6new"], **XRAY) == {
        "3low": "its resolution is worse than 3 Å",
        "4nmr": "its experimental method is not X-RAY DIFFRACTION",
        "pdb_1000adna": "it holds no protein",
    }
    assert [*archive.unfit(entries, resolution=None, experiments=())] == ["pdb_1000adna"]


def test_the_search_is_read_page_by_page_and_204_is_no_hit(mock, archive, monkeypatch, caplog):
    monkeypatch.setattr(rcsb, "ROWS", 10)
    entries = {f"1a{number:02}": header(4.0 if number < 25 else 2.0) for number in range(50)}
    mock.release(DAY, added=entries)
    assert [*archive.unfit(entries, **XRAY)] == [*entries][:25]
    assert (len(mock.requests), caplog.text) == (1 + 1 + 3, "")


def test_without_the_search_no_entry_is_lost(mock, archive, caplog):
    mock.release(DAY, added={"3low": header(3.1)})
    with Archive(replace(mock.addresses, search=""), QUICK) as plain:
        assert (plain.unfit(["3low"], **XRAY), mock.requests) == ({}, [])
    mock.fail("query", 500, times=9)
    assert archive.unfit(["3low"], **XRAY) == {}
    assert "HTTP 500" in caplog.text
