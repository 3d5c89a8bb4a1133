"""What a model sees of a chain: a row of numbers for each residue."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from eva_jury.core.errors import InputError
from eva_jury.core.records import AMINO_ACIDS, Target
from eva_jury.core.residues import ONE_HOT, residue_codes
from eva_jury.core.states import Floats


@cache
def blosum62() -> Floats:
    """The profile of a sequence with no relatives: a row for each residue code."""
    from Bio.Align import substitution_matrices

    matrix = substitution_matrices.load("BLOSUM62")
    return np.array([[matrix[a][b] for b in AMINO_ACIDS] for a in AMINO_ACIDS + "X"], np.float32)


def pssm(target: Target) -> Floats:
    """The paper's input: scores as PSI-BLAST prints them."""
    if target.profile is None:
        raise InputError(f"{target.id} has no profile")
    return np.asarray(target.profile, np.float32)


def profile(target: Target) -> Floats:
    return _describe(residue_codes(target.sequence), pssm(target))


def sequence(target: Target) -> Floats:
    codes = residue_codes(target.sequence)
    return _describe(codes, blosum62()[codes])


def _describe(codes: NDArray[np.uint8], scores: Floats) -> Floats:
    """Squashed scores about their row's mean, that mean, which falls as a site is conserved, and the residue."""
    squashed = 2.5 * np.tanh(scores / 6)
    level = squashed.mean(axis=1, keepdims=True)
    return np.hstack([squashed - level, 2 * level + 1, 2 * ONE_HOT[codes]])


FEATURES: dict[str, Callable[[Target], Floats]] = {"pssm": pssm, "profile": profile, "sequence": sequence}


def position(length: int) -> Floats:
    """The chain's length, a residue's distance from the middle, and its nearness to each end."""
    site = np.arange(length)
    size = np.full(length, np.log(min(length, 1000) / 150))  # no model has seen much longer chains
    off_centre = np.abs(4 * (site + 0.5) / length - 2) - 1
    return np.stack([size, off_centre, 2 / (1 + site), 2 / (length - site)], axis=1, dtype=np.float32)


def windows(rows: Floats, half: int, outside: Floats | float = 0.0) -> Floats:
    """Each row with `half` neighbours on either side, as [site, offset × column]."""
    padded = np.empty((len(rows) + 2 * half, rows.shape[1]), np.float32)
    padded[:] = outside
    padded[half : half + len(rows)] = rows
    return sliding_window_view(padded.ravel(), (2 * half + 1) * rows.shape[1])[:: rows.shape[1]]
