"""An alignment's profile, on the scale of PSI-BLAST's ASCII PSSM.

Pseudocounts follow Altschul et al. (2009). Departure: a very deep alignment is thinned evenly.
"""

import math
from collections.abc import Sequence

import numpy as np

from eva_jury.core.records import AMINO_ACIDS
from eva_jury.core.states import Floats
from eva_predictors.profiles.blosum import BACKGROUND, BLOSUM62, LAMBDA, ODDS
from eva_predictors.profiles.weights import GAP, OTHER, Codes, Reals, count_columns, mark_absent, mark_distinct

MAX_ROWS = 2000

_CODES = bytes(
    GAP if not letter.isalpha() else AMINO_ACIDS.index(letter) if letter in AMINO_ACIDS else OTHER
    for letter in bytes(range(256)).upper().decode("latin-1")
)
_LONE_RESIDUE_SCORES = np.vstack([BLOSUM62.round(), np.full(20, -1)])
_DRAWS = np.arange(400)
_EXPECTED_VARIETY = (1 - (1 - BACKGROUND) ** _DRAWS[:, None]).sum(axis=1)  # distinct amino acids in so many draws


def profile_of(rows: Sequence[str]) -> Floats | None:
    """Whole-number log-odds for each residue of the first of equally long rows; None if the rest only repeat it."""
    rows = rows[:: math.ceil(len(rows) / MAX_ROWS)]
    codes = _encode("".join(rows)).reshape(len(rows), -1)
    codes = np.ascontiguousarray(codes[:, codes[0] != GAP])
    mark_absent(codes)
    distinct = np.ones(len(codes), bool)
    mark_distinct(codes, distinct)
    if distinct.sum() == 1:
        return None
    query = codes[0]
    frequencies, variety, depth = np.zeros((len(query), GAP + 1)), np.zeros(len(query)), np.zeros(len(query))
    count_columns(codes[distinct], frequencies, variety, depth)
    observations = np.maximum(np.minimum(np.interp(variety, _EXPECTED_VARIETY, _DRAWS), depth) - 1, 0)
    shares = frequencies[:, :OTHER] + frequencies[:, OTHER:].sum(axis=1, keepdims=True) * BACKGROUND
    scores = np.log(_odds(shares, observations[:, None])) / LAMBDA
    scores[depth == 1] = BLOSUM62[query[depth == 1] % OTHER]
    known = query != OTHER
    return np.where(known[:, None], np.rint(scores * _scale(scores[known])) + 0.0, -1).astype(np.float32)


def lone_profile(sequence: str) -> Floats:
    """What PSI-BLAST gives residues that no hit covers: their rows of BLOSUM62."""
    return _LONE_RESIDUE_SCORES[np.minimum(_encode(sequence), OTHER)].astype(np.float32)


def _encode(letters: str) -> Codes:
    return np.frombuffer(letters.encode().translate(_CODES), np.uint8)


def _odds(shares: Reals, observations: Reals) -> Reals:
    """Observed shares mixed with what BLOSUM62 expects of them: the less conserved a column, the more of that."""
    smoothed = (shares * observations + 5.5 * BACKGROUND) / (observations + 5.5)
    entropy = (smoothed * np.log(smoothed / BACKGROUND)).sum(axis=1, keepdims=True)
    mixture = np.minimum(0.0457 / np.maximum(entropy, 1e-4) ** 0.8, 1 - 1e-6)
    pseudocounts = 500 * mixture / (1 - mixture)
    odds: Reals = (observations * shares / BACKGROUND + pseudocounts * (shares @ ODDS)) / (observations + pseudocounts)
    return odds


def _scale(scores: Reals) -> float:
    """The factor that gives the rounded scores the λ of BLOSUM62, so that background residues have even odds."""
    low, high = 0.5, 2.0
    for _ in range(12):
        factor = (low + high) / 2
        if (np.exp(LAMBDA * np.rint(scores * factor)) @ BACKGROUND).sum() < len(scores):
            low = factor
        else:
            high = factor
    return factor
