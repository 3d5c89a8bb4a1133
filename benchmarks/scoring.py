"""eva_jury.score against scikit-learn's accuracy and three Matthews calls per protein.

Usage: python -m benchmarks.scoring FIELD.tsv   (columns id, sequence, observed, then one per method)
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, matthews_corrcoef

import eva_jury
from eva_jury.core.states import encode, reduce_states

REPEATS = 400


def with_scikit_learn(observed: str, predicted: str) -> list[float]:
    truth, guess = (reduce_states(encode(each)) for each in (observed, predicted))
    return [100 * accuracy_score(truth, guess), *(matthews_corrcoef(truth == s, guess == s) for s in range(3))]


def main(path: str) -> None:
    warnings.filterwarnings("ignore", "A single label")  # printing it would count against scikit-learn
    field = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    observed, predicted = field["observed"].tolist(), field.iloc[:, 3].tolist()
    eva_jury.score(observed, predicted)
    ours, theirs = [], []
    for _ in range(5):
        start = time.process_time()
        scores = eva_jury.score(observed * REPEATS, predicted * REPEATS)
        middle = time.process_time()
        expected = [with_scikit_learn(*pair) for pair in zip(observed, predicted, strict=True)]
        ours.append((middle - start) / len(scores))
        theirs.append((time.process_time() - middle) / len(expected))
    np.testing.assert_allclose(scores[["q3", "mcc_h", "mcc_e", "mcc_c"]][: len(field)].fillna(0), expected, atol=1e-9)
    print(f"eva_jury.score, {len(scores):,} pairs: {np.median(ours) * 1e6:.2f} µs a pair")
    print(f"scikit-learn, {len(expected):,} pairs: {np.median(theirs) * 1e6:.0f} µs a pair")
    print(f"ratio: {np.median(theirs) / np.median(ours):,.0f}")


if __name__ == "__main__":
    main(sys.argv[1])
