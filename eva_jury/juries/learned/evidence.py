"""All that a learned jury knows of a residue, as a row of small integers.

Members enter as their departure from the panel's consensus. A silent member departs by nothing, so the jury needs no
other model for it; and where the data say little, the network's penalty draws it back to an even vote. The factor on
each kind of evidence sets how hard that penalty bears on it. A change here needs a new version of the jury file.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.panel import Panel, Track
from eva_jury.core.states import UNKNOWN, Floats, States
from eva_jury.juries.learned.chains import Chains
from eva_jury.juries.learned.residues import sequence_evidence

Evidence = NDArray[np.int8]  # [residue, column], in units of STEP: a quarter of the memory of floats
STEP = 1 / 24
_UNRATED = 0.67  # the reliability of a member that gives none


def gather(panel: Panel, voices: Sequence[str], eight_state: Sequence[str]) -> Evidence:
    """`voices` are the members and witnesses; `eight_state` are those of them whose eight states count."""
    chains = Chains(panel.offsets)
    rows = chain(
        _three_state_evidence([panel.tracks[voice] for voice in voices], chains),
        _eight_state_evidence([panel.tracks[voice] for voice in eight_state], chains),
        _place_in_chain(chains),
        sequence_evidence(panel.sequences, chains),
    )
    return np.ascontiguousarray(np.vstack([np.rint(row / STEP).clip(-127, 127).astype(np.int8) for row in rows]).T)


def leading_columns(voices: int) -> int:
    """How many columns, from the first, say what the voices hold at the residue itself. Three are the consensus."""
    return 9 + 3 * voices


def _three_state_evidence(tracks: Sequence[Track], chains: Chains) -> Iterator[Floats]:
    speaking = np.array([track.states != UNKNOWN for track in tracks], np.float32)[:, None]
    heard = np.maximum(speaking.sum(axis=0), 1)
    beliefs = np.array([_belief(track) for track in tracks])  # [voice, state, residue]
    odds = _centred(np.log(beliefs))
    leaning = (_centred(beliefs) * speaking).sum(axis=0) / heard
    consensus = (odds * speaking).sum(axis=0) / heard
    departures = (odds - consensus) * speaking

    yield from (consensus, 3 * leaning, np.log(leaning + 1 / 3) + 1.5, *departures)
    for track, belief, departure, speaks in zip(tracks, beliefs, departures, speaking, strict=True):
        yield 2 * (_centred(belief) - leaning) * speaks
        yield from chains.neighbours(0.5 * _against_coil(departure), -1, 1)
        yield chains.smoothed(_against_coil(departure), 4)
        yield _one_hot(track.states) * 3 / (1 + np.add(*chains.in_segment(track.states)))  # short segments are suspect
    yield from _surroundings(consensus, leaning, chains)

    # Signs of whom to trust in this protein: who agrees with the rest, how united they are, and how many speak.
    agreement = chains.means(np.array([(_one_hot(track.states) * leaning).sum(axis=0) for track in tracks]))[:, None]
    unity = (agreement * speaking).sum(axis=0) / heard
    yield 15 * (departures * (agreement - unity)).sum(axis=0)
    yield from (5 * (unity - 0.4) * consensus, 5 * (unity - 0.4))
    yield 5 * (chains.smoothed((leaning**2).sum(axis=0, keepdims=True), 5) - 0.3) * consensus
    yield 3 * (1 - heard / len(tracks)) * consensus


def _surroundings(consensus: Floats, leaning: Floats, chains: Chains) -> Iterator[Floats]:
    yield from chains.neighbours(3 * leaning, -4, -3, -2, -1, 1, 2, 3, 4)
    yield from chains.neighbours(0.4 * _against_coil(consensus), -2, -1, 1, 2)
    wide = 3 * leaning
    yield from (chains.smoothed(wide, 7), chains.smoothed(wide, 20), chains.means(wide))
    yield from chains.neighbours(chains.smoothed(wide, 2), -7, 7)
    states = leaning.argmax(axis=0).astype(np.uint8)
    before, after = chains.in_segment(states)
    for place in (2 / (1 + before), 2 / (1 + after), np.log1p(before + after) - 1.5):
        yield np.multiply(0.7 * place, _one_hot(states), dtype=np.float32)


def _eight_state_evidence(tracks: Sequence[Track], chains: Chains) -> Iterator[Floats]:
    """Only G, I, B, T and S: the three states tell the rest."""
    shares = np.zeros((len(tracks), UNKNOWN, chains.offsets[-1]), np.float32)
    for share, track in zip(shares, tracks, strict=True):
        if track.states8 is not None:
            share[:] = _one_hot(track.states8, UNKNOWN)
        if track.probabilities8 is not None:
            np.copyto(share, track.probabilities8.T, where=np.isfinite(track.probabilities8.T))
        yield 1.5 * share[3:]
    if tracks:
        yield from chains.neighbours(3 * shares[:, 3:].mean(axis=0), -2, -1, 0, 1, 2)


def _place_in_chain(chains: Chains) -> Iterator[Floats]:
    for distance in (chains.before, chains.after):
        yield 2 * np.array([distance == 0, distance == 1, np.exp(-distance / 5)], np.float32)
    yield np.log(chains.before + chains.after + 1, dtype=np.float32) - 5


def _belief(track: Track) -> Floats:
    """A voice's probabilities as [state, residue]. Where it gives none, its reliability stands in for them."""
    reliability = _UNRATED if track.reliability is None else np.nan_to_num(track.reliability, nan=_UNRATED)
    sure = 0.45 + 0.52 * reliability
    belief: Floats = _one_hot(track.states) * (1.5 * sure - 0.5) + (1 - sure) / 2
    if track.probabilities is not None:
        np.copyto(belief, 0.98 * track.probabilities.T + 0.02 / 3, where=np.isfinite(track.probabilities.T))
    return belief


def _one_hot(states: States, alphabet: int = 3) -> Floats:
    ones: Floats = (states == np.arange(alphabet, dtype=np.uint8)[:, None]).astype(np.float32)
    return ones


def _centred(values: Floats) -> Floats:
    centred: Floats = values - values.mean(axis=-2, keepdims=True)
    return centred


def _against_coil(values: Floats) -> Floats:
    return values[:2] - values[2:]
