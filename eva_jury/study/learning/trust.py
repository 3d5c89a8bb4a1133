"""Whom a learned jury trusts, and where."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eva_jury.core.panel import Panel, Track
from eva_jury.core.states import UNKNOWN
from eva_jury.juries.learned.chains import Chains
from eva_jury.scores.measures import percent
from eva_jury.study.field import Field
from eva_jury.study.lineup import SeatedJury

MOST_PROTEINS = 300  # more are sampled, since the jury sits again without each voice
_CHAIN_END = 10  # residues
_COLUMNS = ["jury", "method", "kind", "place", "residues", "weight", "disputed", "followed", "right"]


def trust_table(field: Field, juries: Sequence[SeatedJury], ranked: NDArray[np.bool_]) -> pd.DataFrame:
    """A row for each learned jury, member or witness, and place.

    `weight` is the voice's share, in percent, of how far the probabilities move when one voice is silenced.
    `disputed` counts the residues on which the voices differ. Of those, the jury `followed` this one in some percent,
    and it was `right` in some percent.
    """
    learned, positions = [jury for jury in juries if jury.learned], np.flatnonzero(ranked)
    if not learned or not len(positions):
        return pd.DataFrame(columns=_COLUMNS)
    [batch] = field.only(positions[:: -(-len(positions) // MOST_PROTEINS)].tolist()).batches()
    return pd.DataFrame([row for jury in learned for row in _rows(jury, batch.panel)], columns=_COLUMNS)


def _rows(jury: SeatedJury, panel: Panel) -> Iterator[tuple[object, ...]]:
    assert panel.observed is not None
    truth, verdict, voices = panel.observed.states, jury.decide(panel), [*jury.members, *jury.witnesses]
    said = np.array([panel.tracks[voice].states for voice in voices])
    disputed = (said != UNKNOWN) & (said != said.min(axis=0)).any(axis=0, where=said != UNKNOWN)
    shifts = np.array([_shift(jury, panel, verdict, voice) for voice in voices])
    for place, these in _places(verdict, Chains(panel.offsets)):
        if not (here := these & (truth != UNKNOWN) & (verdict.states != UNKNOWN)).any():
            continue
        moved, disputes = shifts[:, here].sum(axis=1, dtype=np.float64), (disputed & here).sum(axis=1)
        weight = percent(moved, moved.sum())
        followed, right = (
            percent((disputed & here & (said == s)).sum(axis=1), disputes) for s in (verdict.states, truth)
        )
        for k, voice in enumerate(voices):
            kind = "witness" if voice in jury.witnesses else "member"
            yield jury.name, voice, kind, place, here.sum(), weight[k], disputes[k], followed[k], right[k]


def _shift(jury: SeatedJury, panel: Panel, verdict: Track, voice: str) -> NDArray[np.float32]:
    """How far each residue's probabilities move without a voice: all the way, where it spoke alone."""
    silence = Track(np.full_like(verdict.states, UNKNOWN))
    without = jury.decide(replace(panel, tracks={**panel.tracks, voice: silence}))
    assert verdict.probabilities is not None and without.probabilities is not None
    shift: NDArray[np.float32] = np.nan_to_num(np.abs(verdict.probabilities - without.probabilities).sum(axis=1), nan=2)
    return shift


def _places(verdict: Track, chains: Chains) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """By the jury's own verdict, so that each can be told without the structure."""
    yield "everywhere", np.ones(len(verdict.states), bool)
    for code, state in enumerate(("helix", "strand", "coil")):
        yield state, verdict.states == code
    yield "segment ends", np.minimum(*chains.in_segment(verdict.states)) == 0
    yield "chain ends", np.minimum(chains.before, chains.after) < _CHAIN_END
