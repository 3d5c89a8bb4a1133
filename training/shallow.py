"""Profiles as a small database would give them, made up from deep ones."""

import numpy as np

from eva_jury.core.residues import residue_codes
from eva_predictors.crn.features import blosum62
from eva_predictors.profiles.blosum import BACKGROUND


def shallow_profile(sequence: str, deep: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Draw a few partial relatives from a deep profile, and score them with pseudocounts, as PSI-BLAST does.

    The constants make the scores' spread, and their likeness to the deep ones, match real Swiss-Prot profiles.
    """
    codes, length = residue_codes(sequence), len(sequence)
    cumulative = _frequencies(deep * random.uniform(0.75, 1.2)).cumsum(axis=1)
    counts, divergence = np.eye(21)[codes], random.uniform(0.7, 1)
    for _ in range(int(np.exp(random.uniform(0.5, 4)))):
        fresh = (cumulative < random.random((length, 1))).sum(axis=1).clip(max=19)
        relative = np.where(random.random(length) < divergence, fresh, codes)
        first, last = (length * random.beta(0.3, 8, 2)).astype(int)
        aligned = np.arange(first, length - last)
        counts[aligned, relative[aligned]] += 1
    depth = counts.sum(axis=1, keepdims=True)
    observed = counts / depth
    mixed = np.sqrt(depth - 1) * observed[:, :20] + random.uniform(3, 9) * observed @ _frequencies(blosum62())
    scores = 2 * np.log2(mixed / mixed.sum(axis=1, keepdims=True) / BACKGROUND)
    return np.rint(random.uniform(0.85, 1.15) * scores).astype(np.float32)


def _frequencies(scores: np.ndarray) -> np.ndarray:
    odds = BACKGROUND * 2 ** (scores / 2)
    return odds / odds.sum(axis=1, keepdims=True)
