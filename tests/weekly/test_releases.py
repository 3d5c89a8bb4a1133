"""The cycle on the wwPDB's releases and prediction servers, all on loopback."""

from datetime import UTC, datetime, timedelta

import pytest

from eva_jury.study.weekly.dates import week_of
from tests.records import sequence_of
from tests.structures.samples import ALPHA, EXTENDED, mmcif, peptide
from tests.weekly.drop import Drop, wednesday


def entry(number, torsions=ALPHA, resolution=2.0):
    header = f"_exptl.method 'X-RAY DIFFRACTION'\n_refine.pdbx_refine_id x\n_refine.ls_d_res_high {resolution}"
    return mmcif(peptide(sequence_of(40, number), torsions), header)


@pytest.fixture
def drop(tmp_path, mock):
    drop, at = Drop(tmp_path), mock.addresses
    wwpdb = f'archive = "{at.archive}"\nprerelease = "{at.prerelease}"\nsearch = "{at.search}"\n'
    manners = "retries = 1\nbackoff = 0\ninterval = 0\ntimeout = 1\n"
    drop.config.write_text(f"since = {wednesday(0)}\n[wwpdb]\n{wwpdb}{manners}{mock.server_table('jpred')}")
    return drop


def test_missed_weeks_are_caught_up_and_nothing_is_fetched_twice(drop, mock):
    mock.release(wednesday(-1), {"1old": entry(0)})
    mock.release(wednesday(0), {"1aaa": entry(1), "1bad": entry(2, resolution=3.5)})
    mock.release(wednesday(1), {"2aaa": entry(3), "2two": entry(1)})
    done = drop.update()
    assert (done.problems, done.predicted) == ([], 2)
    assert drop.list("targets")[["id", "released"]].values.tolist() == [
        ["1aaa_A", wednesday(0)],
        ["2aaa_A", wednesday(1)],
    ]
    assert drop.list("rejections")[["id", "reason"]].values.tolist() == [["1bad", "entry"], ["2two_A", "novelty"]]
    drop.update()
    assert [line.rpartition("/")[2] for line in mock.requests if ".cif" in line] == [
        f"{name}.cif.gz" for name in ("1aaa", "2aaa", "2two")
    ]
    assert sorted(job.sequence for job in mock.jobs.values()) == sorted([sequence_of(40, 1), sequence_of(40, 3)])


def test_a_modified_entry_is_scored_anew_and_an_obsolete_one_no_more(drop, mock):
    mock.release(wednesday(0), {"1aaa": entry(1), "1bbb": entry(2)})
    drop.update()
    before = drop.scores()
    mock.release(wednesday(1), modified={"1aaa": entry(1, EXTENDED), "1xyz": entry(5)}, obsolete=["1bbb"])
    done = drop.update()
    assert (done.revised, done.withdrawn, done.admitted) == (1, 1, 0)
    assert drop.list("targets")[["id", "released"]].values.tolist() == [["1aaa_A", wednesday(0)]]
    coil = sum(residue not in "AELMQKVIYFWT" for residue in sequence_of(40, 1))
    assert (before.n["jpred"], drop.scores().q3["jpred"]) == (2, pytest.approx(100 * coil / 40))


def test_a_prerelease_sequence_is_predicted_blind(drop, mock):
    coming = week_of(datetime.now(UTC).date()) + timedelta(weeks=2)
    mock.announce({"9new": [sequence_of(40, 7), sequence_of(40, 8)]})
    assert (drop.update().announced, len(mock.jobs)) == (2, 2)
    mock.release(coming, {"9new": entry(7)})
    drop.update()
    assert drop.list("targets").id.tolist() == ["9new_A"]
    assert (drop.list("methods").blind.tolist(), len(mock.jobs)) == ([1], 2)


@pytest.mark.parametrize("fault", [429, 503, "hang", "cut", "cut-unframed"])
@pytest.mark.parametrize("part", ["added.pdb", "1aaa.cif"])
def test_a_service_that_fails_loses_nothing(drop, mock, part, fault):
    if (part, fault) == ("added.pdb", "cut-unframed"):
        part = "POST /rcsbsearch"  # a plain list with no stated length has no sign of being cut
    mock.release(wednesday(0), {"1aaa": entry(1), "1bbb": entry(2)})
    mock.release(wednesday(1), {"2aaa": entry(3)})
    mock.fail(part, fault, times=2)
    drop.update()
    mock.mend()
    assert drop.update().problems == []
    assert sorted(drop.list("targets").id) == ["1aaa_A", "1bbb_A", "2aaa_A"]
