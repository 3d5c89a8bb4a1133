"""Where a prediction's residues lie in a target. Nothing is paired by position unless the sequences say so."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from eva_jury.core.panel import Placement
from eva_jury.core.records import Target
from eva_jury.core.states import UNKNOWN

MAX_ALIGNMENT_CELLS = 200_000_000  # two chains of 14,000 residues; longer ones must agree without gaps
_FLUSH_END = 3  # differing residues that are still paired where both chains end together


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    placement: Placement | None
    paired: int
    substitutions: int = 0
    gaps: int = 0

    @property
    def differences(self) -> int:
        return self.substitutions + self.gaps


def fit_by_length(length: int, target: Target) -> Fit | None:
    """For a prediction with no sequence: it is of the whole target, or of its resolved residues."""
    if length == len(target.sequence):
        return Fit(None, length)
    resolved = _resolved(target)
    return _fit(target, resolved, np.arange(length), 0, 0) if length == len(resolved) else None


def fit(sequence: str, target: Target, *, tolerance: float) -> Fit | None:
    """The best placement that pairs at least half of the shorter chain, and differs in at most that share of pairs."""
    if sequence == target.sequence:
        return Fit(None, len(sequence))
    resolved = target.resolved_sequence()
    views = {target.sequence: np.arange(len(target.sequence))}
    views.setdefault(resolved, _resolved(target))
    shortest = min(len(sequence), len(resolved) or len(sequence))
    for pair_up in (_contained, _ungapped, _aligned):
        fits = [
            _fit(target, sites[pairs[0]], *pairs[1:])
            for view, sites in views.items()
            if (pairs := pair_up(view, sequence))
        ]
        if fits := [f for f in fits if 2 * f.paired >= shortest and f.differences <= tolerance * f.paired]:
            return max(fits, key=lambda each: each.paired - 2 * each.differences)
    return None


Pairs = tuple[Any, Any, int, int]  # indices in the target's view, indices in the prediction, substitutions and gaps


def _contained(view: str, sequence: str) -> Pairs | None:
    """One lies in the other, in one place only."""
    short, long = sorted((view, sequence), key=len)
    if not short or (start := long.find(short)) < 0 or start != long.rfind(short):
        return None
    inner = np.arange(len(short))
    return (inner, inner + start, 0, 0) if short is view else (inner + start, inner, 0, 0)


def _ungapped(view: str, sequence: str) -> Pairs | None:
    """Equal lengths, with lone substitutions. A run of them may hide a shift, which is for the aligner."""
    if len(view) != len(sequence):
        return None
    differing = [at for at, pair in enumerate(zip(view, sequence, strict=True)) if pair[0] != pair[1]]
    if (np.diff(differing) <= _FLUSH_END).any():
        return None
    return np.arange(len(view)), np.arange(len(view)), _substitutions(view, sequence, differing, differing), 0


def _aligned(view: str, sequence: str) -> Pairs | None:
    if not 0 < len(view) * len(sequence) <= MAX_ALIGNMENT_CELLS:
        return None
    alignments = _aligner().align(view, sequence)
    if (alignment := next(alignments, None)) is None:
        return None
    if (other := next(alignments, None)) is not None and _apart(alignment.coordinates, other.coordinates):
        return None
    blocks = alignment.aligned.copy()  # [chain, block, start and stop]
    ends = np.array([len(view), len(sequence)])
    if blocks[0, 0, 0] == blocks[1, 0, 0] <= _FLUSH_END:
        blocks[:, 0, 0] = 0
    if (rest := ends - blocks[:, -1, 1])[0] == rest[1] <= _FLUSH_END:
        blocks[:, -1, 1] = ends
    in_view, in_sequence = (np.concatenate([np.arange(*block) for block in chain]) for chain in blocks)
    return in_view, in_sequence, _substitutions(view, sequence, in_view, in_sequence), blocks.shape[1] - 1


def _apart(first: Any, second: Any) -> bool:
    """Whether two equally good alignments lie in different repeats, rather than differ at a gap or an end."""
    shifts = [path[0, [0, -1]] - path[1, [0, -1]] for path in (first, second)]
    return bool((shifts[0] != shifts[1]).all())


def _substitutions(view: str, sequence: str, in_view: Any, in_sequence: Any) -> int:
    pairs = [(view[a], sequence[b]) for a, b in zip(in_view, in_sequence, strict=True)]
    unknown = sum(a != b and "X" in (a, b) for a, b in pairs)
    # An X stands for any residue, as modified ones often are written, but a chain of them shows nothing.
    return sum(a != b for a, b in pairs) - min(unknown, max(len(view), len(sequence)) // 5)


@cache
def _aligner() -> Any:
    from Bio.Align import PairwiseAligner

    return PairwiseAligner(
        mode="local", match_score=2, mismatch_score=-2, open_gap_score=-6, extend_gap_score=-0.2, wildcard="X"
    )


def _resolved(target: Target) -> Any:
    return np.arange(len(target.sequence)) if target.observed is None else np.flatnonzero(target.observed != UNKNOWN)


def _fit(target: Target, sites: Any, indices: Any, substitutions: int, gaps: int) -> Fit:
    placement = np.full(len(target.sequence), -1, np.int32)
    placement[sites] = indices
    return Fit(placement, len(sites), substitutions, gaps)
