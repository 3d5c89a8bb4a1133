"""Real files of every format, against readings that were made independently."""

import csv
import gzip

import numpy as np
import pytest

import eva_jury
from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction, Target
from eva_jury.core.states import UNKNOWN, reduce_states
from eva_predictors.plugins import HEAD_SIZE
from eva_predictors.reading import read_path
from eva_predictors.registry import adapters

CAUSES = {"phdHtm": "membrane", "nan_rows": ":71: .*NaN", "1lzh": "(?i)C-?(alpha|α)", "1gdr": "(?i)C-?(alpha|α)"}
ALIGNMENTS = ("a3m/", "stockholm/")  # each gives one target, its first sequence, with the profile of all


def rows_of(path):
    with path.open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def test_no_real_file_is_claimed_by_two_adapters_or_by_none(shared):
    for row in rows_of(shared / "formats/expected.tsv"):
        data = (shared / "formats" / row["file"]).read_bytes()
        head = (gzip.decompress(data) if row["file"].endswith(".gz") else data)[:HEAD_SIZE].decode(errors="replace")
        assert sum(adapter.recognises(head) for adapter in adapters().values()) == 1, row["file"]


def test_every_real_file_is_read_or_refused_as_expected(shared):
    for row in rows_of(shared / "formats/expected.tsv"):
        items = list(read_path(shared / "formats" / row["file"], role="any"))
        if "should be refused" in row["note"]:
            (cause,) = (cause for name, cause in CAUSES.items() if name in row["file"])
            for item in items:
                with pytest.raises(FormatError, match=cause):
                    raise item
        else:
            assert not [item for item in items if isinstance(item, FormatError)]
            assert len(items) == (1 if row["file"].startswith(ALIGNMENTS) else int(row["records"])), row["file"]
            check(items[0], row)


def check(record, row):
    sequence, name = record.sequence, row["file"]
    states = record.states if isinstance(record, Prediction) else record.observed
    if name.startswith(("structures/", "dssp_mmcif/")):
        sequence = "".join(residue for residue, state in zip(sequence, states, strict=True) if state != UNKNOWN)
    assert len(sequence) == int(row["length"]), name
    assert sequence.startswith(row["first20"]), name
    if row["H"]:
        counts = np.bincount(reduce_states(states), minlength=UNKNOWN + 1)
        coil = counts[2] + counts[UNKNOWN] * name.startswith("rcsb_ss/")  # there, the count takes disorder for coil
        assert [counts[0], counts[1], coil] == [int(row[state]) for state in "HEC"], name
    if isinstance(record, Target) or name.startswith("structures/"):
        return
    assert (record.probabilities is not None) == (row["probabilities"] == "yes"), name
    assert (record.reliability is not None) == (row["reliability"] != "no" or row["probabilities"] == "yes"), name
    if row["reliability"] == "0-9":
        np.testing.assert_allclose(record.reliability * 9, np.rint(record.reliability * 9), atol=1e-5, err_msg=name)
    if record.probabilities is not None:
        eight = len(row["prob_order"]) == 8
        scores, states = (record.probabilities8, record.states8) if eight else (record.probabilities, record.states)
        np.testing.assert_allclose(scores.sum(axis=1), 1, atol=1e-5, err_msg=name)
        beaten = scores[np.arange(len(states)), states] < scores.max(axis=1)
        assert beaten.sum() == int(row["state_not_argmax"]), name


def test_netsurfp_gives_the_same_scores_as_json_and_as_csv(shared):
    one, other = (read_path(shared / f"formats/netsurfp/nsp3_two.{suffix}", role="any") for suffix in ("json", "csv"))
    for first, second in zip(one, other, strict=True):
        np.testing.assert_allclose(first.probabilities8, second.probabilities8, atol=1e-5)


def test_the_first_jpreds_files_give_the_published_field_and_name_the_faulty_one(shared, cli):
    finished = cli("evaluate", shared / "data/fields/rs126/concise", "--format", "tsv")
    assert finished.status == 1
    assert "6acn.concise:33: rows of unequal length" in finished.err
    for row in rows_of(shared / "data/fields/rs126/expected.tsv")[:6]:
        for column in ("n", "q3", "sov", "bad", "mcc_h", "mcc_e"):
            assert finished.table.loc[row["method"], column] == pytest.approx(float(row[column]), abs=1e-4)
    assert "cons" in finished.table.index


def test_netsurfps_sets_have_no_method_but_masks(shared):
    (row, *_), (target, *others) = (f(shared / "data/netsurfp2/ts115.tsv") for f in (rows_of, eva_jury.read))
    assert all(isinstance(record, Target) for record in others)
    assert (target.observed == UNKNOWN).tolist() == [flag == "0" for flag in row["resolved"]]
