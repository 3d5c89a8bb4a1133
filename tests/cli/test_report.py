from inspect import signature
from pathlib import Path

import pytest

from eva_jury.cli.evaluate import scores
from eva_jury.cli.report import report

FIELD = "id\tsequence\tobserved\tmine\nx\tACDEFGHIKL\tCHHHHCCEEC\tCHHHCCCEEC\n"


@pytest.fixture
def study(cli):
    Path("field.tsv").write_text(FIELD)
    assert cli("add", "targets", "field.tsv").status == 0


def test_a_report_takes_every_scoring_option_of_scores():
    assert {*signature(scores).parameters} - {*signature(report).parameters} == {"report", "format", "per_protein"}


def test_a_report_overwrites_its_own_page_and_no_other_file_unless_forced(cli, study):
    assert (cli("report").status, cli("report", "--seed", 1).status) == (0, 0)
    assert "seed 1" in Path("report.html").read_text(encoding="utf-8")
    Path("report.html").write_text("my thesis")
    refused = cli("report", "--out", "report.html")
    assert (refused.status, "--force" in refused.err, Path("report.html").read_text()) == (1, True, "my thesis")
    assert cli("report", "--force").status == 0
    assert "mine has a Q3 of 90.0" in Path("report.html").read_text(encoding="utf-8")


def test_the_name_of_the_file_chooses_a_table_and_is_never_belied(cli, study):
    assert cli("report", "--out", "table.tex").status == 0
    assert "mine & 1 & 90.0" in Path("table.tex").read_text()
    refused = cli("report", "--out", "report.pdf")
    assert (refused.status, "--figures" in refused.err, Path("report.pdf").exists()) == (1, True, False)


def test_figures_come_straight_from_files(cli):
    Path("field.tsv").write_text(FIELD)
    assert cli("evaluate", "field.tsv", "--figures", "paper", "--figure-format", "pdf").status == 0
    assert {"confusion.pdf", "confusion.tsv", "leaderboard.md"} <= {path.name for path in Path("paper").iterdir()}
    assert not [*Path().glob("**/*.html"), *Path().glob("**/*.svg")]


def test_compare_with_no_study_names_the_way_out_and_makes_none(cli):
    Path("field.tsv").write_text(FIELD)
    refused = cli("compare", "field.tsv")
    assert (refused.status, "--observed" in refused.err, Path("eva-jury.db").exists()) == (1, True, False)


def test_a_misspelt_method_is_answered_with_the_stored_ones(cli, study):
    assert "The study has mine" in cli("compare", "mien").err


def test_a_consensus_file_is_what_its_name_says_and_agreement_is_called_so(cli):
    for name in "ab":
        Path(f"{name}.tsv").write_text("id\tsequence\tstates\nx\tACDEFGHIKL\tCHHHCCCEEC\n")
    assert "agreement" in cli("consensus", "a.tsv", "b.tsv", "--out", "verdict.fasta").err
    assert Path("verdict.fasta").read_text().startswith(">x")
