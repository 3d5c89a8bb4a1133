"""Real files of other programs, against their known readings."""

import csv

import pytest

from eva_jury.core.errors import FormatError
from eva_jury.core.states import decode, reduce_states
from eva_predictors.reading import read_path

ALIGNMENTS = ["a3m", "stockholm"]


@pytest.mark.parametrize("kind", [*ALIGNMENTS, "dssp", "dssp_mmcif", "mtx", "pssm", "rcsb_ss", "stride", "structures"])
def test_real_files_read_as_expected(shared, kind):
    with (shared / "formats" / "expected.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["file"].startswith(f"{kind}/")]
    assert rows
    for row in rows:
        role = "observed" if "struct" in kind else "input"
        first, *others = read_path(shared / "formats" / row["file"], role=role, trust_models=True)
        if "should be refused" in row["note"]:
            assert all(isinstance(item, FormatError) and "C-alpha" in str(item) for item in (first, *others))
            continue
        sequence = first.sequence
        states = "" if first.observed is None else decode(reduce_states(first.observed))
        if kind == "structures":
            sequence = "".join(letter for letter, state in zip(sequence, states, strict=True) if state != "?")
        assert 1 + len(others) == (1 if kind in ALIGNMENTS else int(row["records"])), row["file"]
        assert (len(sequence), sequence[: len(row["first20"])]) == (int(row["length"]), row["first20"])
        assert (first.profile is None) != (first.observed is None)
        if row["H"]:
            counts = [states.count("H"), states.count("E"), states.count("C") + states.count("?")]
            assert counts == [int(row[state]) for state in "HEC"], row["file"]
