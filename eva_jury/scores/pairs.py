"""Scores of plain strings."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from eva_jury.core.errors import InputError, StateError
from eva_jury.core.panel import Offsets, offsets_of
from eva_jury.core.states import AS_GIVEN, UNKNOWN, States, encode, has_eight_states, reduce_states, reduction_label
from eva_jury.scores.measures import (
    CLASSES,
    Values,
    accuracy,
    measures,
    scored_residues,
    segment_overlap,
    structural_classes,
)
from eva_jury.scores.tally import Tally, tally

EXTRA_SCORES = ("sov94", "sov_refine", "q8")


def score(
    observed: str | Iterable[str],
    predicted: str | Iterable[str],
    *,
    reduction: str = "standard",
    extra: Collection[str] = (),
) -> pd.DataFrame:
    """Score two strings of states, or two lists of them, with a row per pair.

    Eight states are reduced to three. A residue that is `?` on either side is not scored.
    `extra` may name `sov94`, `sov_refine` and `q8`.

    >>> score("HHE?C", "HHCCC")[["q3", "residues"]]
         q3  residues
    0  75.0         4
    """
    check_extra(extra)
    seen, offsets = _encoded(observed, "observed")
    guessed, predicted_offsets = _encoded(predicted, "predicted")
    if len(offsets) != len(predicted_offsets):
        raise InputError(f"{len(offsets) - 1} observed strings, but {len(predicted_offsets) - 1} predicted ones")
    if len(uneven := np.flatnonzero(offsets != predicted_offsets)):
        pair = uneven[0]
        lengths = [each[pair] - each[pair - 1] for each in (offsets, predicted_offsets)]
        raise InputError(f"pair {pair} has {lengths[0]} observed states, but {lengths[1]} predicted ones")
    eight_state = has_eight_states(seen)
    label = reduction_label(reduction, eight_state)
    three = (seen if label == AS_GIVEN else reduce_states(seen, reduction)), reduce_states(guessed, reduction)
    table = per_protein_table(tally(*three, offsets))
    for name in extra:
        table[name] = extra_score(name, extra_tally(name, three, (seen, guessed), offsets))
    table["reduction"] = pd.Categorical.from_codes(np.zeros(len(table), np.int8), pd.Index([label]))
    return table


def per_protein_table(counts: Tally) -> pd.DataFrame:
    observed, predicted = (pd.Categorical.from_codes(codes, pd.Index(CLASSES)) for codes in structural_classes(counts))
    facts = {"class_observed": observed, "class_predicted": predicted, "residues": scored_residues(counts)}
    return pd.DataFrame({**measures(counts), **facts}, copy=False)


def check_extra(extra: Collection[str]) -> None:
    if unknown := [name for name in extra if name not in EXTRA_SCORES]:
        raise InputError(f"unknown score {unknown[0]!r}; choose from {', '.join(EXTRA_SCORES)}")


def extra_tally(
    name: str, three: tuple[States, States], eight: tuple[States | None, States | None], offsets: Offsets
) -> Tally:
    """The counts for one of EXTRA_SCORES, from the observed and predicted states in both alphabets."""
    if name != "q8":
        return tally(*three, offsets, sov=name)
    observed, predicted = (np.full(offsets[-1], UNKNOWN, np.uint8) if each is None else each for each in eight)
    return tally(np.where(three[0] == UNKNOWN, three[0], observed), predicted, offsets, states=8)


def extra_score(name: str, counts: Tally) -> Values:
    return accuracy(counts) if name == "q8" else segment_overlap(counts)


def _encoded(strings: str | Iterable[str], side: str) -> tuple[States, Offsets]:
    strings = [strings] if isinstance(strings, str) else list(strings)
    try:
        joined = "".join(strings)
    except TypeError as error:
        raise InputError(f"{side} states must be strings: {error}") from None
    offsets = offsets_of(np.fromiter(map(len, strings), np.int64, len(strings)))
    try:
        return encode(joined), offsets
    except StateError as error:
        pair = int(np.searchsorted(offsets, error.position, "right"))
        raise InputError(
            f"{side} string {pair}: {StateError(error.letter, error.position - offsets[pair - 1])}"
        ) from None
