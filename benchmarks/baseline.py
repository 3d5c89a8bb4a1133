"""The script that a competent user would write today: Biopython with mkdssp, pandas, scikit-learn and plain SOV.

Usage: python benchmarks/baseline.py STRUCTURES METHOD...   (folders of ID.pdb and of ID.ss2, one chain each)
It shares no code with eva-jury, so it also checks the numbers.
"""

import sys
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
from Bio.PDB import DSSP, PDBParser
from sklearn.metrics import accuracy_score, matthews_corrcoef

THREE = {"H": "H", "G": "H", "I": "H", "E": "E", "B": "E"}


def observed_states(path: Path) -> np.ndarray:
    model = PDBParser(QUIET=True).get_structure(path.stem, path)[0]
    return np.array([THREE.get(residue[2], "C") for residue in DSSP(model, str(path), dssp="mkdssp")])


def read_ss2(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """States, and the gap between the two best probabilities."""
    table = pd.read_csv(path, sep=r"\s+", comment="#", names=["n", "aa", "state", "C", "H", "E"])
    scores = np.sort(table[["C", "H", "E"]].to_numpy())
    return table["state"].to_numpy(str), (scores[:, 2] - scores[:, 1]) / scores.sum(axis=1)


def vote(states: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    support = np.array([(sizes * (states == own)).sum(axis=0) for own in states])
    return states[(support > support.max(axis=0) - 1e-6).argmax(axis=0), np.arange(states.shape[1])]


def segments(states: np.ndarray) -> list[tuple[str, int, int]]:
    found, start = [], 0
    for state, run in groupby(states.tolist()):
        found.append((state, start, start := start + len(list(run))))
    return found


def sov99(observed: np.ndarray, predicted: np.ndarray) -> float:
    total = norm = 0.0
    guesses = segments(predicted)
    for state, start, end in segments(observed):
        partners = [(a, b) for other, a, b in guesses if other == state and a < end and b > start]
        norm += (end - start) * max(1, len(partners))
        for a, b in partners:
            shared, union = min(end, b) - max(start, a), max(end, b) - min(start, a)
            total += (end - start) * (shared + min(union - shared, shared, (end - start) // 2, (b - a) // 2)) / union
    return 100 * total / norm


def main(structures: Path, *methods: Path) -> None:
    truths, answers = [], []
    for path in sorted(structures.glob("*.pdb")):
        states, reliability = map(np.array, zip(*(read_ss2(m / f"{path.stem}.ss2") for m in methods), strict=True))
        sizes = {"winner": 1, "simple": reliability, "weighted": reliability / reliability.mean(axis=1, keepdims=True)}
        truths.append(observed_states(path))
        answers.append([*states, *(vote(states, size) for size in sizes.values())])
    rows = []
    names = [*(method.name for method in methods), "jury-winner", "jury-simple", "jury-weighted"]
    for name, guesses in zip(names, zip(*answers, strict=True), strict=True):
        pairs = list(zip(truths, guesses, strict=True))
        truth, guess = np.concatenate(truths), np.concatenate(guesses)
        rows.append(
            {
                "method": name,
                "n": len(pairs),
                "q3": np.mean([100 * accuracy_score(*pair) for pair in pairs]),
                "sov": np.mean([sov99(*pair) for pair in pairs]),
                "bad": np.mean([100 * np.mean((o != p) & (o != "C") & (p != "C")) for o, p in pairs]),
                "mcc_h": matthews_corrcoef(truth == "H", guess == "H"),
                "mcc_e": matthews_corrcoef(truth == "E", guess == "E"),
            }
        )
    pd.DataFrame(rows).to_csv(sys.stdout, sep="\t", index=False)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
