"""A profile written as PSI-BLAST's ASCII PSSM, for programs that read one."""

import numpy as np

from eva_jury.core.records import AMINO_ACIDS
from eva_jury.core.states import Floats
from eva_predictors.profiles.blosum import BACKGROUND, LAMBDA

_TITLE = (
    "Last position-specific scoring matrix computed, weighted observed percentages rounded down, "
    "information per position, and relative weight of gapless real matches to pseudocounts"
)


def ascii_pssm(sequence: str, profile: Floats) -> str:
    """A Target keeps only the scores, so percentages and information are those that they imply; the weight is 1."""
    scores = np.rint(profile).clip(-9, 99).astype(int)  # -10 would touch its neighbour, which most readers trip on
    shares = BACKGROUND * np.exp(LAMBDA * profile)
    shares /= shares.sum(axis=1, keepdims=True)
    bits = (shares * np.log2(shares / BACKGROUND)).sum(axis=1)
    lines = ["", _TITLE, " " * 9 + ("%3s" * 20 + "%4s" * 20) % (*AMINO_ACIDS, *AMINO_ACIDS)]
    row = "%5d %s  " + "%3d" * 20 + " " + "%4d" * 20 + "  %4.2f 1.00"
    lines += [row % (i + 1, letter, *scores[i], *100 * shares[i], bits[i]) for i, letter in enumerate(sequence)]
    return "\n".join(lines) + "\n\n"
