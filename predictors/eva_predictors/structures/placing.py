"""Where the residues that have coordinates lie in their chain's full sequence."""

from collections.abc import Iterator

import gemmi
import numpy as np

from eva_jury.core.errors import InputError
from eva_jury.structure.dssp import Integers
from eva_predictors.structures.residues import Chain, Model

_MAX_ALIGNMENT_CELLS = 200_000_000
_GAP_WITHOUT_BREAK = -5


def place(model: Model, chain: Chain) -> tuple[str, Integers]:
    """The full sequence, and each residue's position in it. Where the two disagree, the coordinates stand."""
    letters = model.letters[chain.rows]
    if not chain.full or chain.full == letters:
        return letters, np.arange(len(letters))
    full, seen = _codes(chain.full), _codes(letters)
    for positions, tolerated in _guesses(model, chain):
        in_order = positions[0] >= 0 and positions[-1] < len(full) and (np.diff(positions) > 0).all()
        if in_order and (full[positions] != seen).mean() <= tolerated:
            return _overlay(full, seen, positions), positions
    full, positions = _align(chain.full, letters, model.stretch[chain.rows])
    return _overlay(full, seen, positions), positions


def _guesses(model: Model, chain: Chain) -> Iterator[tuple[Integers, float]]:
    """Positions by mmCIF's labels, then by the author's numbers, each with the share of letters that may differ."""
    yield model.labels[chain.rows] - 1 - chain.caps, 0.2
    numbers = model.numbers[chain.rows]
    yield numbers - 1, 0
    stretch = model.stretch[chain.rows]
    longest = np.flatnonzero(stretch == np.bincount(stretch).argmax())
    found = chain.full.find(model.letters[chain.rows][longest[0] : longest[-1] + 1])
    yield numbers - numbers[longest[0]] + found, 0


def _align(full: str, letters: str, stretch: Integers) -> tuple[Integers, Integers]:
    """A gap is free where the chain breaks. A residue that the full sequence lacks is put into it."""
    if len(full) * len(letters) > _MAX_ALIGNMENT_CELLS:
        raise InputError("its residues are not numbered along its sequence, and it is too long to align")
    openings = [0, *np.where(np.diff(stretch), 0, _GAP_WITHOUT_BREAK).tolist(), 0]
    alignment = gemmi.align_string_sequences(list(full), list(letters), openings)
    return _codes(alignment.add_gaps(full, 1)), np.flatnonzero(_codes(alignment.add_gaps(letters, 2)) != ord("-"))


def _overlay(full: Integers, seen: Integers, positions: Integers) -> str:
    merged = full.astype(np.uint8)
    merged[positions] = seen
    return merged.tobytes().decode()


def _codes(letters: str) -> Integers:
    return np.frombuffer(letters.encode(), np.uint8).astype(np.int64)
