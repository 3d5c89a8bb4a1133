"""The report's size, how its cost grows, and how it behaves in Chromium: on made-up fields of 10 methods.

Usage: python -m benchmarks.report [--sizes 2500 10000]   (the browser's part needs Playwright and Chromium)

Chains have 250 residues on average. Reliabilities are random digits, which pack worse than real ones.
"""

import argparse
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

from eva_jury import Prediction, Study, Target
from eva_jury.core.records import AMINO_ACIDS

METHODS, WARM_UP = 10, 200


def segments(random: np.random.Generator, length: int) -> np.ndarray:
    states = np.where(np.arange(length) % 2, random.integers(2, size=length), 2).astype(np.uint8)
    return np.repeat(states, random.integers(2, 10, length))[:length]


def study_of(size: int) -> Study:
    random, study, letters = np.random.default_rng(0), Study(), np.frombuffer(AMINO_ACIDS.encode(), np.uint8)
    targets = [
        Target(f"protein{k}", random.choice(letters, length).tobytes().decode(), segments(random, length))
        for k, length in enumerate(random.integers(50, 451, size))
    ]
    study.add_targets(targets)
    observed = np.concatenate([each.observed for each in targets])
    ends = np.cumsum([len(each.sequence) for each in targets])[:-1]
    for method in range(METHODS):
        astray = np.repeat(random.random(len(observed) // 3 + 1) < 0.28 + method / 100, 3)[: len(observed)]
        states = np.split(np.where(astray, segments(random, len(observed)), observed), ends)
        ratings = np.split((random.integers(10, size=len(observed)) / 9).astype(np.float32), ends)
        answers = zip(targets, states, ratings, strict=True)
        study.add_predictions([Prediction(t.id, f"method{method}", s, r, t.sequence) for t, s, r in answers])
    return study


def in_chromium(path: Path, program: str, protein: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_default_timeout(120_000)
        steps = {
            "open": (lambda: page.goto(path.as_uri()), "#protein-list tbody tr"),
            "draw every chart": (lambda: None, "body[data-drawn]"),
            "sort": (lambda: page.click("#protein-list th:has-text('method3')"), "#protein-list [aria-sort]"),
            "search": (lambda: page.fill("input", protein), "output:has-text('of 1')"),
            "show a protein": (lambda: page.press("input", "Enter"), ".tracks svg"),
        }
        for name, (act, sign) in steps.items():
            start = time.perf_counter()
            act()
            page.wait_for_selector(sign)
            print(f"Chromium, {name}: {time.perf_counter() - start:.2f} s")


def main(folder: Path, sizes: list[int]) -> None:
    path, costs = folder / "report.html", []
    for size in sizes:
        with study_of(size) as study:
            start = time.process_time()
            evaluation = study.scores(juries=["winner", "simple", "weighted"])
            evaluation.leaderboard  # noqa: B018
            middle = time.process_time()
            evaluation.report(path)
            costs.append(time.process_time() - middle)
        print(
            f"{size:>6,} proteins: {path.stat().st_size / 1e6:4.1f} MB; "
            f"{costs[-1]:.1f} s of CPU, after {middle - start:.1f} s of scoring"
        )
    print(f"{sizes[-1] / sizes[-2]:.0f} times the proteins took {costs[-1] / costs[-2]:.1f} times as long")
    if program := shutil.which("chromium"):
        in_chromium(path, program, f"protein{sizes[-1] - 1}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[2_500, 10_000])
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), [WARM_UP, *parser.parse_args().sizes])
