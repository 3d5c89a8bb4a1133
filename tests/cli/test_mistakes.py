"""Slips that a user makes, and the places where commands get run."""

import os
import subprocess
import sys

import pytest

from eva_jury.core.jit import kernel
from eva_jury.study.demo import FOLDER as DEMO

PROGRAM = [sys.executable, "-m", "eva_jury"]


@pytest.mark.parametrize("verb", ["scores", "report", "export --force", "run", "compare x", "remove methods x"])
def test_a_mistyped_study_is_not_taken_for_an_empty_one(cli, tmp_path, verb):
    finished = cli(*verb.split(), "--db", "typo.db")
    assert (finished.status, "there is no study typo.db" in finished.err) == (1, True)
    assert "no study typo.db" in cli("list", "--db", "typo.db").err
    assert not [*tmp_path.iterdir()]


def test_a_predictor_cannot_pass_the_gate_by_answering_little(cli):
    gate = "--observed", DEMO / "structures", "--against", DEMO / "reprof", "--fail-if-worse-than", "best"
    assert cli("compare", DEMO / "psipred", *gate).status == 0
    finished = cli("compare", f"few={DEMO / 'psipred/1a8o_A.ss2'}", *gate)
    assert (finished.status, "few lacks 39 of reprof's proteins" in finished.err) == (3, True)


def test_a_stand_in_is_announced_and_a_gene_is_refused(cli):
    assert "crn-single answers" in cli("predict", "MKTAYIAKQRQISFVKSHFSRQ", "--model", "crn-paper").err
    assert "is DNA or RNA" in cli("predict", "ATGGCGTACGATCGATCG" * 2).err


def test_a_suffix_that_promises_another_format_is_refused(cli, tmp_path):
    assert (cli("convert", DEMO / "sspro", "--out", "x.xlsx").status, [*tmp_path.iterdir()]) == (1, [])


@pytest.mark.parametrize("format", ["table", "tsv"])
def test_a_closed_pipe_loses_no_file(tmp_path, format):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = "evaluate", DEMO / "structures", DEMO / "psipred", "--report", tmp_path / "r.md", "--format", format
    finished = subprocess.run([*PROGRAM, *arguments], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (finished.returncode, "Error" in finished.stderr, (tmp_path / "r.md").exists()) == (0, False, True)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("eval", "evaluate"),
        ("list rej", "rejections"),
        ("predict --model crn-p", "crn-paper"),
        ("convert --to ja", "jalview"),
    ],
)
def test_the_shell_completes_commands_and_values(typed, offered):
    asking = {
        "_EVA_JURY_COMPLETE": "complete_bash",
        "COMP_WORDS": f"eva-jury {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert subprocess.check_output(PROGRAM, env=os.environ | asking, text=True).split() == [offered]


def test_code_that_cannot_be_cached_still_runs():
    assert kernel(eval("lambda x: x + 1"))(1) == 2  # it has no file, so numba finds no place for it
