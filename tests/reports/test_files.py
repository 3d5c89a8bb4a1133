import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from eva_jury.core.errors import InputError
from eva_jury.core.panel import Panel, Track
from eva_reports import figure, pages
from eva_reports.export import export
from eva_reports.figures.errors import histograms
from eva_reports.figures.newcomer import head_to_head
from eva_reports.figures.ranking import intervals
from eva_reports.packing import unpacked
from eva_reports.parts import Page, Section, Table
from eva_reports.tracks import Tracks
from eva_reports.typeset import latex, markdown, write_table
from tests.reports.fields import HOSTILE


def board(names, q3=81.25):
    return Table("leaderboard", "Scores", "A caption.", pd.DataFrame({"method": names, "q3": q3}))


def page_of(names, q3=80.0):
    points = board(names, q3).table.assign(kind="method", q3_low=70.0, q3_high=90.0)
    return Page("Title", "Verdict.", [Section("all", "All", "", [board(names, q3), intervals(points)])])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("name", "in_latex", "in_markdown"),
    [
        ("</script><b>", r"\textless{}/script\textgreater{}\textless{}b\textgreater{}", r"\</script\>\<b\>"),
        (r"\input{../x}", r"\textbackslash{}input\{../x\}", r"\\input{../x}"),
        ("a_b&c%|$", r"a\_b\&c\%\textbar{}\$", r"a\_b\&c%\|\$"),
        ("[x](http://y)\n*", "{[}x](http://y) {*}", r"\[x\](http\://y) \*"),
    ],
)
def test_names_stay_text_in_latex_and_markdown(name, in_latex, in_markdown):
    assert f"\n{in_latex} & 81.2 \\\\\n" in latex(board([name]))
    assert f"\n| {in_markdown} | 81.2 |\n" in markdown(board([name]))


def test_figures_are_exported_with_their_tables_and_names_stay_text(tmp_path):
    names = [*HOSTILE, "bell\a"]
    export(page_of(names), tmp_path, ["svg", "PDF", "png"])
    files = contents(tmp_path)
    assert files["q3-intervals.pdf"].startswith(b"%PDF")
    assert files["q3-intervals.png"].startswith(b"\x89PNG")
    assert {*HOSTILE} <= {*ElementTree.fromstring(files["q3-intervals.svg"]).itertext()}
    assert b"\n'=1+1\t80.0\tmethod\t70.0\t90.0\n" in files["q3-intervals.tsv"]
    assert {"leaderboard.md", "leaderboard.tex", "leaderboard.tsv"} <= {*files}


def test_panels_keep_the_order_of_the_table_whatever_their_names():
    names = ["zeta", *HOSTILE, "alpha"]
    bins = pd.DataFrame({"method": names, "bin_low": 70.0, "bin_high": 75.0, "proteins": 1, "mean": 72.0})
    texts = ElementTree.fromstring(histograms(bins, "q3").image()).itertext()
    assert [text for text in texts if text in names] == names


def test_an_export_replaces_its_own_files_but_none_that_was_edited_since(tmp_path):
    for q3, formats in ((80.0, ["png"]), (81.0, ["svg"]), (82.0, ["png", "svg"])):
        export(page_of(["a"], q3), tmp_path, formats)
    (tmp_path / "q3-intervals.svg").write_text("my own touches")
    before = contents(tmp_path)
    assert b"82.0" in before["leaderboard.tsv"]
    with pytest.raises(InputError, match=r"q3-intervals\.svg exists"):
        export(page_of(["a"], 83.0), tmp_path, ["svg"])
    assert contents(tmp_path) == before
    export(page_of(["a"], 83.0), tmp_path, ["svg"], force=True)
    assert (tmp_path / "q3-intervals.svg").read_text().startswith("<svg")


def test_an_unknown_format_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="unknown figure format 'gif'"):
        export(page_of(["a"]), tmp_path, ["svg", "gif"])
    assert not contents(tmp_path)


@pytest.mark.parametrize("name", ["table.md", "table.tex"])
@pytest.mark.parametrize("manuscript", ["Introduction\n{}", "{}Discussion\n"])
def test_a_manuscript_that_holds_our_table_is_not_ours_to_overwrite(tmp_path, name, manuscript):
    path = tmp_path / name
    write_table(board(["old"]), path)
    write_table(board(["new"]), path)
    assert "new" in path.read_text()
    path.write_text(manuscript.format(path.read_text()))
    with pytest.raises(InputError, match="--force"):
        write_table(board(["newer"]), path)


def test_the_chart_script_is_made_once_and_a_cache_that_cannot_be_written_does_no_harm(tmp_path, monkeypatch):
    made = iter(["first", "second"])
    monkeypatch.setattr(pages.vl_convert, "javascript_bundle", lambda: next(made))
    monkeypatch.setattr(pages.platformdirs, "user_cache_path", lambda _: tmp_path / "cache")
    assert (pages.vega(), pages.vega()) == ("first", "first")
    (tmp_path / "file").touch()
    monkeypatch.setattr(pages.platformdirs, "user_cache_path", lambda _: tmp_path / "file/cache")
    assert pages.vega() == "second"


def test_a_scatter_of_very_many_proteins_draws_a_sample_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(figure, "MOST_PROTEINS", 4)
    scatter = head_to_head(pd.DataFrame({"id": [*"abcdefghij"], "q3": 80.0, "q3_other": 70.0}), "new", "old")
    assert [row["id"] for row in scatter.spec()["datasets"]["rows"]] == [*"adgj"]
    assert b"One protein in 3 is drawn, of 10" in scatter.image("svg")
    page = Page("Title", "Verdict.", [Section("all", "All", "", [scatter])])
    pages.write_page(page, tmp_path / "page.html")
    assert "One protein in 3 is drawn" in (tmp_path / "page.html").read_text(encoding="utf-8")
    [table] = export(page, tmp_path, [])
    assert len(pd.read_csv(table, sep="\t")) == 10


def test_a_page_names_no_address_outside_its_chart_script(tmp_path):
    pages.write_page(page_of(HOSTILE), tmp_path / "page.html")
    own = (tmp_path / "page.html").read_text(encoding="utf-8").replace(pages.vega(), "")
    assert set(re.findall(r"https?://[\w./]+", own)) == {"http://www.w3.org/2000/svg"}
    assert "<b>" not in own


def test_tracks_over_their_budget_keep_every_state_and_thin_only_the_curves():
    random = np.random.default_rng(0)
    digits = random.integers(10, size=20_000, dtype=np.uint8)
    track = Track(random.integers(3, size=20_000, dtype=np.uint8), np.float32(digits / 9))
    tracks = Tracks({"m": "method"})
    tracks.add(Panel(["p"], ["A" * 20_000], np.array([0, 20_000]), {"m": track}), marks={})
    whole, thinned = tracks.packed(), tracks.packed(budget=10_000)
    [block] = thinned["blocks"]
    assert (whole["stride"], thinned["stride"]) == (1, 3)
    assert sum(len(text) for kind in ("states", "letters", "curves") for text in block[kind].values()) <= 10_000
    assert block["states"] == whole["blocks"][0]["states"]
    assert unpacked(block["curves"]["reliability 0"]) == digits[::3].tobytes()
