"""Many proteins laid end to end, so that juries and scores are a few operations on long arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.records import RELIABILITY_STEPS, Prediction, Target
from eva_jury.core.states import UNKNOWN, Floats, States, reduce_states

Offsets = NDArray[np.int64]  # protein k owns the residues offsets[k]:offsets[k + 1]
Placement = NDArray[np.int32]  # for each residue of a target, its index in a prediction, or -1
Placed = tuple[Prediction, Placement | None]  # None where the two agree residue for residue

_COLUMNS = ("states", "reliability", "probabilities", "states8", "probabilities8", "cn", "rwco")


@dataclass(frozen=True, slots=True, eq=False)
class Track:
    """One method's or jury's three-state answers along a panel.

    Where it is silent, states are UNKNOWN and numbers are NaN. A column that it never gives is None.
    `mean_reliability` has one value per protein, taken over the whole prediction, which may overhang the target.
    """

    states: States
    reliability: Floats | None = None
    mean_reliability: NDArray[np.float64] | None = None
    probabilities: Floats | None = None
    states8: States | None = None
    probabilities8: Floats | None = None
    cn: Floats | None = None
    rwco: Floats | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Panel:
    """Proteins with each method's track and, where they are solved, the observed one."""

    ids: Sequence[str]
    sequences: Sequence[str]
    offsets: Offsets
    tracks: Mapping[str, Track]
    observed: Track | None = None


def offsets_of(lengths: Sequence[int] | NDArray[np.integer[Any]]) -> Offsets:
    """
    >>> offsets_of([2, 3]).tolist()
    [0, 2, 5]
    """
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def per_protein_sum(values: NDArray[Any], offsets: Offsets) -> NDArray[np.float64]:
    """Sum along the last axis within each protein. No protein may be empty."""
    sums: NDArray[np.float64] = np.add.reduceat(values, offsets[:-1], axis=-1, dtype=np.float64)
    return sums


def speaks(track: Track, offsets: Offsets) -> NDArray[np.bool_]:
    """Whether the track has any state in each protein."""
    return np.minimum.reduceat(track.states, offsets[:-1]) < UNKNOWN


def only_in(track: Track, proteins: NDArray[np.bool_], offsets: Offsets) -> Track:
    """The track, silenced in all other proteins."""
    if proteins.all():
        return track
    silent = np.repeat(~proteins, np.diff(offsets))
    columns = {name: column.copy() for name in _COLUMNS if (column := getattr(track, name)) is not None}
    for column in columns.values():
        column[silent] = _blank(column)
    return replace(track, **columns)


def in_steps(reliability: Floats) -> NDArray[np.float64]:
    """Reliability as the store keeps it, so that storing a prediction changes no verdict."""
    return np.rint(reliability.astype(np.float64) * RELIABILITY_STEPS) / RELIABILITY_STEPS


def predicted_track(answers: Sequence[Placed | None], offsets: Offsets) -> Track:
    """A method's track, from its answer for each protein."""
    given = [(protein, *answer) for protein, answer in enumerate(answers) if answer is not None]
    bounds = offsets.tolist()
    columns = {
        name: _laid_out([(k, getattr(prediction, name), placement) for k, prediction, placement in given], bounds)
        for name in _COLUMNS
    }
    if columns["states"] is None:
        columns["states"] = np.full(bounds[-1], UNKNOWN, np.uint8)
    if rated := {k: each.reliability for k, each, _ in given if each.reliability is not None}:
        whole, spans = in_steps(np.concatenate([*rated.values()])), offsets_of([*map(len, rated.values())])
        known = np.isfinite(whole)
        totals, counts = per_protein_sum(np.array([np.where(known, whole, 0), known]), spans)
        columns["mean_reliability"] = np.full(len(answers), np.nan)
        columns["mean_reliability"][[*rated]] = totals / np.maximum(counts, 1)
    return Track(**columns)


def observed_track(targets: Sequence[Target], offsets: Offsets, reduction: str) -> Track:
    """The track of solved targets. `states8` is unknown for those that came in three states."""
    bounds = offsets.tolist()
    observed, cn, rwco = (
        _laid_out([(k, getattr(target, name), None) for k, target in enumerate(targets)], bounds)
        for name in ("observed", "cn", "rwco")
    )
    eight_state = np.repeat([target.eight_state for target in targets], np.diff(offsets))
    states8 = np.where(eight_state, observed, np.uint8(UNKNOWN)) if eight_state.any() else None
    return Track(reduce_states(observed, reduction), states8=states8, cn=cn, rwco=rwco)


def _laid_out(pieces: Sequence[tuple[int, NDArray[Any] | None, Placement | None]], bounds: Sequence[int]) -> Any:
    """One column along a panel, or None if no protein has it."""
    column = None
    for protein, values, placement in pieces:
        if values is None:
            continue
        if column is None:
            column = np.full((bounds[-1], *values.shape[1:]), _blank(values))
        span = column[bounds[protein] : bounds[protein + 1]]
        if placement is None:
            span[:] = values
        else:
            span[placement >= 0] = values[placement[placement >= 0]]
    return column


def _blank(column: NDArray[Any]) -> np.uint8 | np.float32:
    return np.uint8(UNKNOWN) if column.dtype == np.uint8 else np.float32(np.nan)
