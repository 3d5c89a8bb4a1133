"""The profile models on held-out chains, with 95% intervals over proteins.

    python -m benchmarks.crn_accuracy DATA [--sets valid test recent] [--models crn FILE.npz] [--oracle DOMAINS]

With --oracle, crn-paper's states on so many test domains are set against the plain float64 solver's.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import eva_jury
from benchmarks.intervals import mean
from eva_jury.core.records import Target
from eva_jury.core.states import encode
from eva_jury.study.accuracy import accuracy
from eva_predictors.plugins import Settings
from eva_predictors.registry import load_predictor
from tests.crn import oracle
from training import corpus


def recent(data: Path) -> list[Target]:
    profiles = {each.sequence: each.profile for each in eva_jury.read(data / "fields/recent/pssm.tar.xz")}
    rows = corpus.table(data / "fields/recent/observed.tsv").itertuples()
    return [Target(row.id, row.sequence, encode(row.observed), profile=profiles[row.sequence]) for row in rows]


def scores(model: str, targets: list[Target], reduction: str) -> dict[str, object]:
    answers = load_predictor(model, Settings(reduction)).predict([replace(t, observed=None) for t in targets])
    table = accuracy(zip(targets, answers, strict=True), reduction)
    digits = {"q3": 2, "sov": 1, "cn_cor": 3, "cn_deva": 3, "rwco_cor": 3, "rwco_deva": 3}
    return {"n": len(table)} | {name: mean(table[name], places) for name, places in digits.items()}


def agreement(domains: list[Target]) -> str:
    predictor = load_predictor("crn-paper", Settings("strict"))
    ours = np.concatenate([answer.states for answer in predictor.predict(domains)])
    exact = np.concatenate([oracle.outputs(predictor.model, each.profile)[:, :3].argmax(axis=1) for each in domains])
    return f"{(ours == exact).sum():,} of {len(ours):,} states ({(ours == exact).mean():.3%}) are the oracle's"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds astral40/ and fields/")
    parser.add_argument("--sets", nargs="*", default=["test", "recent"], choices=["valid", "test", "recent"])
    parser.add_argument("--models", nargs="+", default=["crn", "crn-single", "crn-paper", "crn-linear"])
    parser.add_argument("--oracle", type=int, metavar="DOMAINS")
    options = parser.parse_args()
    astral, rows = corpus.astral(options.data), {}
    for name in options.sets:
        targets = recent(options.data) if name == "recent" else corpus.split(astral, name)
        for model in options.models:
            rows[name, model] = scores(model, targets, "standard" if name == "recent" else "strict")
    print(pd.DataFrame.from_dict(rows, orient="index").to_string())
    if options.oracle:
        print(agreement(corpus.split(astral, "test")[: options.oracle]))


if __name__ == "__main__":
    main()
