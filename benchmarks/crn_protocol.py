"""The protocol of Kinjo and Nishikawa (2005): 680 domains, 15 random splits of 630 and 50, strict states.

    python -m benchmarks.crn_protocol DATA [linear] [0.1] [0.5] [--networks 10]

Each network takes about half a minute of one core.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from eva_jury.core.states import reduce_states
from eva_jury.scores.measures import matthews
from eva_jury.study.accuracy import MEASURES, accuracy
from eva_predictors.crn.examples import Example
from eva_predictors.crn.features import pssm
from eva_predictors.crn.fitting import held_out_answers
from eva_predictors.crn.recipe import PAPER
from training import corpus

SPLITS, TESTED = 15, 50


def splits(count: int) -> list[set[int]]:
    """Hands dealt from shuffled packs. Each is a uniform draw, and together they test nearly every domain."""
    random, hands = np.random.default_rng(0), []
    while len(hands) < SPLITS:
        hands += random.permutation(count)[: count // TESTED * TESTED].reshape(-1, TESTED).tolist()
    return [set(hand) for hand in hands[:SPLITS]]


def by_state(pairs: list) -> pd.DataFrame:
    observed = np.concatenate([reduce_states(target.observed, "strict") for target, _ in pairs])
    predicted = np.concatenate([answer.states for _, answer in pairs])
    counts = np.bincount(3 * observed + predicted, minlength=9).reshape(3, 3).astype(float)
    hits, seen, called = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    rows = {"Q": 100 * hits / seen, "Q pre": 100 * hits / called, "MC": matthews(hits, seen, called, counts.sum())}
    return pd.DataFrame(rows, index=list("HEC")).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds astral40/")
    parser.add_argument("models", nargs="*", default=["linear", "0.1", "0.5"], help="linear, or a value of β")
    parser.add_argument("--networks", type=int, default=PAPER.networks)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    examples = [Example(t, pssm(t)) for t in corpus.astral(options.data) if t.annotations["paper"] == "1"]
    for name in options.models:
        changes = {"networks": 0} if name == "linear" else {"networks": options.networks, "beta": name}
        trials = held_out_answers(splits(len(examples)), examples, PAPER.changed(changes), threads=options.threads)
        pairs = [(target, model.answer(target, outputs)) for model, answers in trials for target, outputs in answers]
        scores = accuracy(pairs, "strict").assign(scop=[target.annotations["sccs"][0] for target, _ in pairs])
        means = scores.groupby("scop")[MEASURES].mean()
        means.loc["all"] = scores[MEASURES].mean()
        print(f"\n{name}: {len(scores)} tests", means.round(3), by_state(pairs).round(3), sep="\n", flush=True)


if __name__ == "__main__":
    main()
