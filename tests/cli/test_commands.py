import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from eva_jury.study.demo import FOLDER as DEMO

FIELD = """id\tsequence\tobserved\tgood\tpoor\tfair
a\tMKVLAAGIDE\tCHHHHGTEEC\tCHHHHHCEEC\tCCCCCCCEEC\tCHHHHCCEEC
b\tGSTWYKRNPQ\tCEEEBSCHHH\tCEEEECCHHC\tCHHHCCCHHH\tCCEECCCHHH
"""


@pytest.fixture
def field(tmp_path):
    (tmp_path / "field.tsv").write_text(FIELD)
    return "field.tsv"


def test_the_demo_scores_real_predictions_and_writes_its_report(cli):
    finished = cli("demo", "--out", "shown", "--format", "tsv")
    assert finished.status == 0
    assert set(finished.table.n) == {40}
    assert 65 < finished.table.q3["crn-single"] < finished.table.q3["psipred"]
    assert "psipred" in Path("shown/report.html").read_text()


def test_the_demos_methods_have_their_known_q3(cli):
    shutil.copytree(DEMO / "structures", "structures", ignore=shutil.ignore_patterns("1a8o*", "1kyo*"))
    finished = cli(
        "evaluate", "structures", *(DEMO / name for name in ("psipred", "sspro", "reprof")), "--format", "tsv"
    )
    assert finished.table.q3[:3].round(1).tolist() == [80.9, 80.5, 78.9]
    assert finished.status == 1
    assert finished.err.count("no target has this id or this sequence") == 6


def test_each_format_of_the_leaderboard_holds_the_same_numbers(cli, field):
    tsv = cli("evaluate", field, "--format", "tsv").table
    rows = ["good", "poor", "fair", "jury-winner", "jury-simple", "jury-weighted", "best-per-protein"]
    assert (tsv.index.tolist(), tsv.columns[:6].tolist()) == (rows, ["n", "q3", "sov", "bad", "mcc_h", "mcc_e"])
    assert tsv.q3[:3].tolist() == [95, 55, 85]
    assert [row["q3"] for row in json.loads(cli("evaluate", field, "--format", "json").out)] == tsv.q3.tolist()
    assert "the best method is good, with a Q3 of 95.0" in cli("evaluate", field).out
    assert cli("evaluate", field, "--reduction", "strict", "--format", "tsv").table.q3["good"] == 85
    pairs = cli("evaluate", field, "--per-protein", "--jury", "none", "--format", "tsv").table
    assert (pairs.columns[:4].tolist(), len(pairs)) == (["method", "q3", "sov", "bad"], 8)


def test_a_study_gives_what_the_files_give(cli, field, monkeypatch):
    monkeypatch.setenv("EVA_JURY_DB", "mine.db")
    assert cli("add", "targets", field).status == 0
    assert cli("scores", "--format", "tsv").out == cli("evaluate", field, "--format", "tsv").out
    assert cli("add", "jury", "duo", "poor", "good", "--jury", "winner").status == 0
    assert cli("scores", "--jury", "duo", "--format", "tsv").table.q3["duo"] == 55
    assert cli("remove", "methods", "fair").status == 0
    assert cli("list", "--format", "tsv").table.predictions.to_dict() == {"good": 2, "poor": 2}
    assert Path("mine.db").exists()


def test_a_bad_file_gets_one_line_and_the_good_ones_go_in(cli, field):
    Path("mine").mkdir()
    for name, state in (("a", "H"), ("b", "Z")):
        sequence = next(line.split()[1] for line in FIELD.splitlines() if line.startswith(f"{name}\t"))
        rows = "".join(f"{residue} {state if at == 2 else 'C'} 0.9\n" for at, residue in enumerate(sequence))
        Path("mine", f"{name}.casp").write_text(f"PFRMAT SS\nTARGET {name}\nMODEL 1\n{rows}END\n")
    cli("add", "targets", field)
    finished = cli("add", "predictions", "mine")
    assert finished.status == 1
    assert finished.err.startswith("error: mine/b.casp:6: unknown state 'Z'")
    assert finished.err.splitlines()[1:] == ["Predictions: 1 added, 1 left out."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "absent.tsv"], "absent.tsv"),
        (["evaluate", "field.tsv", "name=absent"], "absent: no such file, folder or predictor"),
        (["evaluate", "field.tsv", "--jury", "vote"], "unknown jury 'vote'"),
        (["evaluate", "field.tsv", "--jury", "winner:good,bad"], "no method is named 'bad'"),
        (["scores"], "there is no study"),
        (["add", "predictions", "field.tsv"], "add targets first"),
        (["list", "things"], "a study holds"),
        (["list", "--db", "field.tsv"], "not a database"),
        (["convert", "field.tsv", "--to", "pdf"], "cannot write 'pdf'"),
        (["convert", "field.tsv", "--out", "field.tsv"], "--force overwrites it"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(cli, field, arguments, message):
    finished = cli(*arguments)
    assert (finished.status, finished.out, len(finished.err.splitlines())) == (1, "", 1)
    assert message in finished.err
    assert Path(field).read_text() == FIELD


def test_paths_that_share_a_name_stay_different_methods(cli, field):
    for folder, states in (("x", "CHHHHHCEEC"), ("y", "CCCCCCCCCC")):
        Path(folder).mkdir()
        Path(folder, "out.tsv").write_text(f"id\tstates\na\t{states}\n")
    found = cli("evaluate", field, "x/out.tsv", "y/out.tsv", "--format", "tsv").table
    assert found.q3[["x/out.tsv", "y/out.tsv"]].tolist() == [100, 30]


def test_names_stay_text_in_terminals_spreadsheets_and_file_names(cli, field):
    Path("odd.tsv").write_text("id\tsequence\tstates\n../x\tMKVLAAGIDE\tCHHHHHCEEC\n")
    assert "'=1+1" in cli("evaluate", field, "=1+1=odd.tsv", "--format", "tsv").table.index
    assert "\x1b" not in cli("evaluate", field, "\x1b[2J[red]=odd.tsv").out
    assert cli("convert", "odd.tsv", "--to", "casp", "--out", "out/").status == 0
    assert [path.parent.name for path in Path().rglob("*.casp")] == ["out"]


def test_compare_gives_an_exit_status_and_stores_nothing(cli, field):
    Path("mine.tsv").write_text("id\tstates\na\tCHHHHHCEEC\nb\tCEECCCCHHH\n")
    cli("add", "targets", field)
    statuses = [cli("compare", "mine.tsv", "--fail-if-worse-than", name).status for name in ("fair", "good", "nobody")]
    assert statuses == [0, 3, 1]
    assert cli("compare", "mine.tsv", "--observed", field).out.startswith("mine has a Q3 of 90.0 on 2 proteins")
    assert "mine" not in cli("list").out


def test_consensus_prints_tracks_or_a_file_and_makes_no_study(cli):
    files = sorted(DEMO.glob("[pr]*/1ejg_A.*"))
    assert "disputed" in cli("consensus", *files).out
    assert cli("consensus", *files, "--to", "tsv").table.index.tolist() == ["1ejg_A"]
    assert not list(Path().iterdir())


def test_help_imports_no_heavy_library():
    program = "import sys; from eva_jury.cli.main import main; main(['--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "pandas", "sqlalchemy", "numba"} & set(loaded)


def test_a_closed_pipe_ends_quietly():
    command = [sys.executable, "-m", "eva_jury", "convert", DEMO / "psipred", "--to", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("verb", [["convert", DEMO / "psipred/1a8o_A.ss2"], ["predict", "MKTAYIAKQRQISFVKSHFSRQ"]])
def test_an_output_file_holds_what_its_suffix_promises(cli, tmp_path, verb):
    assert cli(*verb, "--out", "x.FASTA").status == 0
    assert (tmp_path / "x.FASTA").read_text() == cli(*verb, "--to", "fasta").out
