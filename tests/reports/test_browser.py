"""The pages in real Chromium. Any console error, warning or request fails the test that caused it."""

import io
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import eva_jury
from eva_jury.cli.options import TableFormat
from eva_jury.cli.tables import print_evaluation
from eva_jury.core.states import decode
from eva_jury.study import field
from tests.records import prediction, target
from tests.reports.fields import HOSTILE, VOTING, full_field, learned_field, odd_evaluations

PATIENCE = 40_000  # milliseconds, for a busy machine
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's report, and waits until every chart is drawn."""
    page, faults = browser.new_page(viewport={"width": 1366, "height": 850}), []
    page.set_default_timeout(PATIENCE)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_report(result):
        result.report(tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("body[data-drawn]")
        assert page.locator(".chart").count() == page.locator(".chart > svg:has(.role-mark *)").count()
        return page

    yield open_report
    page.close()
    assert faults == []


def downloaded(page, selector):
    with page.expect_download() as download:
        page.click(selector)
    return download.value.suggested_filename, Path(download.value.path()).read_bytes()


def cells(page, table, column):
    return page.locator(f"{table} tbody td:nth-child({column})").all_text_contents()


def drawn_letters(page, lane):
    """The letters of the lane with this label, by residue from 1: those that are right, then those that are wrong."""
    texts = page.evaluate(
        """(lane) => [...document.querySelectorAll(".tracks > svg > text")]
            .filter((label) => label.textContent === lane)
            .flatMap((label) => [...label.nextElementSibling.querySelectorAll("text")])
            .map((text) => [text.getAttribute("fill") === "white", text.getAttribute("x"), text.textContent])""",
        lane,
    )
    found = {}, {}
    for wrong, places, letters in texts:
        found[wrong].update(zip((round(float(x) / 11 + 0.5) for x in places.split()), letters, strict=True))
    return found


def test_a_reader_can_sort_search_open_a_protein_and_save_a_figure(show, capsys, monkeypatch):
    monkeypatch.setattr(field, "BATCH", 5)
    targets, predictions = full_field()
    evaluation = eva_jury.evaluate(targets, predictions, juries=VOTING)
    page = show(evaluation)
    assert page.locator(".chart").count() == len(evaluation.figures) > 12
    assert page.text_content(".verdict") == evaluation.verdict

    print_evaluation(evaluation, TableFormat.table)
    terminal = [line.split() for line in capsys.readouterr().out.splitlines()]
    rows = [row.split("\t") for row in page.locator("#table-leaderboard tbody tr").all_inner_texts()]
    for name in ("good", "bad", "jury-weighted"):
        [printed], [shown] = ([row for row in table if name in row[:3]] for table in (terminal, rows))
        assert printed[printed.index(name) :][:8] == shown[1:9]

    for descending in (True, False):
        page.click("#table-leaderboard th:text-is('BAD')")
        bad = [*map(float, cells(page, "#table-leaderboard", 7))]
        assert bad == sorted(bad, reverse=descending)
    page.click("#protein-list th:text-is('poor')")
    poor = evaluation.per_protein.query("method == 'poor'").sort_values("q3", ascending=False, kind="stable")
    assert cells(page, "#protein-list", 1) == poor["id"].tolist()

    page.fill("input[type=search]", "P11")
    assert cells(page, "#protein-list", 1) == ["p11"]
    page.click("#protein-list tbody tr")
    expect(page.locator("#viewer-title")).to_have_text("p11")
    observed, guessed = decode(targets[11].observed), decode(predictions[-1].states)
    pairs = [*enumerate(zip(observed, guessed, strict=True), 1)]
    assert drawn_letters(page, "bad") == (
        {at: guess for at, (truth, guess) in pairs if truth == guess != "C"},
        {at: guess for at, (truth, guess) in pairs if truth != guess},
    )
    assert all(words in page.text_content(".tracks") for words in ("CN 0–", "own reliability", "agreement"))
    assert ElementTree.fromstring(downloaded(page, "[data-save-tracks]")[1]).tag.endswith("svg")
    page.keyboard.press("Escape")

    mark = page.locator("#figure-jury-per-protein .mark-symbol.role-mark path").last
    mark.click()
    expect(page.locator("#viewer[open] #viewer-title")).to_have_text(mark.evaluate("mark => mark.__data__.datum.id"))
    page.click("[data-close]")

    name, image = downloaded(page, "#figure-pairwise [data-save=svg]")
    assert (name, b"jury-weighted" in image) == ("pairwise.svg", True)
    assert downloaded(page, "#figure-pairwise [data-save=png]")[1].startswith(b"\x89PNG")
    table = pd.read_csv(io.BytesIO(downloaded(page, "#figure-pairwise [data-save=tsv]")[1]), sep="\t")
    assert sorted(table["difference"]) == pytest.approx(sorted(evaluation.pairwise["difference"]))

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_hostile_names_stay_text_in_a_comparison(show):
    targets, predictions = full_field(HOSTILE, HOSTILE, column=HOSTILE[0])
    with eva_jury.Study() as study:
        study.add_targets(targets)
        study.add_predictions(predictions)
        comparison = study.compare(HOSTILE[0])
        page = show(comparison)
    assert page.text_content(".verdict") == comparison.verdict
    assert {*HOSTILE} <= {*cells(page, "#table-leaderboard", 2)} & {*cells(page, "#protein-list", 1)}
    assert {*HOSTILE} <= {*page.locator("#figure-confusion text").all_text_contents()}
    page.locator("#figure-weaknesses .mark-symbol.role-mark path").first.hover(force=True)
    expect(page.locator("#vg-tooltip-element")).to_be_visible()
    page.click("#table-worst a:text-is('../x')")
    expect(page.locator("#viewer-title")).to_have_text("../x")
    assert re.fullmatch(r"tracks-[\w.]+", downloaded(page, "[data-save-tracks]")[0])
    assert page.locator("b").count() == 0


def test_reports_on_one_protein_one_method_or_no_common_protein_show_no_blank_value(show):
    for evaluation in odd_evaluations().values():
        page = show(evaluation)
        assert not re.search(r"\b(nan|undefined|null|none)\b|<NA>", page.inner_text("main"), re.IGNORECASE)
        page.click("#protein-list a:text-is('one')")
        expect(page.locator(".tracks")).to_contain_text("observed")
        assert drawn_letters(page, "a")[1] == {5: "C"}


def test_a_learned_jurys_expected_accuracy_leads_to_the_protein(show):
    evaluation = eva_jury.evaluate(*learned_field(), juries="learned")
    page = show(evaluation)
    mark = page.locator("#figure-learned-expected .mark-symbol.role-mark path").last
    mark.click()
    last = evaluation.per_protein.query("method == 'jury-learned'").iloc[-1]
    expect(page.locator("#viewer[open] #viewer-title")).to_have_text(last["id"])
    assert f"Expected Q3: {last['expected_q3']:.1f}" in page.text_content("#viewer .caption")
    assert "agreement" not in page.text_content(".tracks")


def test_a_consensus_marks_its_disputed_stretches_and_finds_a_protein(show):
    chains = {"first": ["CHHHHCCEEC"] * 3, "second": ["CHHHHCCEEC", "CHHCCCCEEC", "CHHHHCCEEE"]}
    guesses = [
        prediction(name, method, states, target(name, states).sequence)
        for name, answers in chains.items()
        for method, states in zip("xyz", answers, strict=True)
    ]
    page = show(eva_jury.consensus(guesses))
    expect(page.locator("#viewer-title")).to_have_text("first")
    assert page.locator(".disputed").count() == 0
    page.fill("input[type=search]", "sec")
    page.keyboard.press("Enter")
    expect(page.locator("#viewer-title")).to_have_text("second")
    stretches = re.findall(r"M(\d+) \d+h(\d+)", page.get_attribute(".disputed", "d"))
    assert [(int(x) // 11 + 1, int(width) // 11) for x, width in stretches] == [(4, 2), (10, 1)]
    assert drawn_letters(page, "jury-weighted")[0] == {2: "H", 3: "H", 4: "H", 5: "H", 8: "E", 9: "E"}
    assert all(words in page.text_content(".tracks") for words in ("votes", "agreement, not confidence"))
    assert "15% of the residues" in page.text_content(".verdict")
