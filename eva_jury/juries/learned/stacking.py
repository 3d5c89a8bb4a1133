"""Stackers, each fitted to its own share of the proteins, and their joint verdict."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from eva_jury.core.panel import Offsets, Panel, Track, offsets_of
from eva_jury.core.progress import Progress, silent
from eva_jury.core.states import UNKNOWN, Floats, States, own_probability
from eva_jury.juries.learned.contacts import CONTACTS, contact_terms, fit_contacts
from eva_jury.juries.learned.decoding import decode_segments
from eva_jury.juries.learned.evidence import Evidence, gather, leading_columns
from eva_jury.juries.learned.network import Network


@dataclass(frozen=True, slots=True, eq=False)
class Stacker:
    """`contacts` has the regression's weights for `cn` and `rwco`, where it was shown both sides of them."""

    network: Network
    contacts: Mapping[str, Floats]


@dataclass(frozen=True, slots=True, eq=False)
class Examples:
    """Solved proteins to learn from. Each of `contacts` has the observed value, then the terms."""

    offsets: Offsets
    evidence: Evidence
    states: States
    contacts: Mapping[str, Floats]
    voices: int

    @classmethod
    def of(cls, panels: Iterable[Panel], voices: Sequence[str], eight_state: Sequence[str]) -> Self:
        lengths, evidence, states, contacts = [], [], [], []
        for panel in panels:
            assert panel.observed is not None
            lengths.append(np.diff(panel.offsets))
            evidence.append(gather(panel, voices, eight_state))
            states.append(np.where(_heard(panel, voices), panel.observed.states, np.uint8(UNKNOWN)))
            contacts.append(_contact_tables(panel, panel.observed, voices))
        widths = {name: table.shape[1] for tables in contacts for name, table in tables.items()}
        joined = {
            name: np.vstack(
                [
                    tables[name] if name in tables else np.full((len(part), width), np.nan, np.float32)
                    for tables, part in zip(contacts, states, strict=True)
                ]
            )
            for name, width in widths.items()
        }
        return cls(offsets_of(np.hstack(lengths)), np.vstack(evidence), np.hstack(states), joined, len(voices))


def fit_stackers(
    examples: Examples, order: NDArray[Any], weights: Floats, progress: Progress = silent
) -> list[Stacker]:
    """A stacker for each row of `weights`, whose columns are the proteins in `order`. A weight of 0 hides a protein."""
    lengths = np.diff(examples.offsets)[order]
    residues = np.arange(lengths.sum()) + np.repeat(examples.offsets[order] - offsets_of(lengths)[:-1], lengths)

    def fit(seed: int) -> Stacker:
        each = np.repeat(weights[seed], lengths) * (examples.states[residues] != UNKNOWN)
        rows, each = residues[each > 0], each[each > 0]
        network = Network.fit(examples.evidence, examples.states, rows, each, leading_columns(examples.voices), seed)
        contacts = {name: fit_contacts(t[rows, 1:], t[rows, 0], each) for name, t in examples.contacts.items()}
        return Stacker(network, contacts)

    stackers = []
    with threadpool_limits(1, "blas"), ThreadPoolExecutor() as pool:  # BLAS rounds differently on more threads
        for stacker in pool.map(fit, range(len(weights))):
            stackers.append(stacker)
            progress("Training the learned jury", len(stackers), len(weights))
    return stackers


def joint_verdict(
    stackers: Sequence[Stacker],
    allowed: NDArray[np.bool_],
    panel: Panel,
    voices: Sequence[str],
    eight_state: Sequence[str],
) -> Track:
    """The mean of the stackers that are `allowed` [stacker, protein] to judge each protein; silence where none is.

    Its reliability is the probability that its state is right.
    """
    judging = allowed.repeat(np.diff(panel.offsets), axis=1) & _heard(panel, voices)
    judges = judging.sum(axis=0, dtype=np.float32)
    evidence, probabilities = gather(panel, voices, eight_state), np.zeros((len(judges), 3), np.float32)
    with threadpool_limits(1, "blas"):
        for stacker, these in zip(stackers, judging, strict=True):
            if these.any():
                probabilities[these] += stacker.network.probabilities(evidence[these]) / judges[these, None]
    states = np.where(judges > 0, decode_segments(probabilities, panel.offsets), np.uint8(UNKNOWN))
    probabilities[judges == 0] = judges[judges == 0] = np.nan
    cn, rwco = (_contacts(stackers, judging / judges, contact_terms(panel, voices, name), name) for name in CONTACTS)
    return Track(states, own_probability(states, probabilities), probabilities=probabilities, cn=cn, rwco=rwco)


def _contacts(stackers: Sequence[Stacker], shares: Floats, terms: Floats | None, name: str) -> Floats | None:
    if terms is None:
        return None
    fits = [stacker.contacts.get(name) for stacker in stackers]
    values = [terms[:, 0] if fit is None else (terms * fit[:-1]).sum(axis=1) + fit[-1] for fit in fits]
    combined: Floats = np.maximum((shares * values).sum(axis=0), 0)
    return combined


def _contact_tables(panel: Panel, observed: Track, voices: Sequence[str]) -> dict[str, Floats]:
    solved = {name: values for name in CONTACTS if (values := getattr(observed, name)) is not None}
    terms = {name: contact_terms(panel, voices, name) for name in solved}
    return {name: np.column_stack([solved[name], each]) for name, each in terms.items() if each is not None}


def _heard(panel: Panel, voices: Sequence[str]) -> NDArray[np.bool_]:
    heard: NDArray[np.bool_] = np.any([panel.tracks[voice].states != UNKNOWN for voice in voices], axis=0)
    return heard
