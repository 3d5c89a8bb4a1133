"""Letters and numbers as files hold them, turned into the fields of a record. Faults are InputErrors."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import Prediction, Record, Target
from eva_jury.core.states import UNKNOWN, Floats, States, has_eight_states, reduce_probabilities, reduce_states
from eva_predictors.plugins import Document

_DROP_STATES = str.maketrans("", "", "HECLGIBTSPheclgibtsp-? ")
_DROP_COMMON = str.maketrans("", "", "HECLhecl-? ")
_NO_RESIDUE = re.compile("[^A-Za-z]")


class ResidueError(InputError):
    """A faulty value. `position` is its residue, counted from 0."""

    def __init__(self, problem: str, position: int) -> None:
        super().__init__(problem, position)
        self.problem, self.position = problem, position

    def __str__(self) -> str:
        return f"{self.problem} at residue {self.position + 1}"


def fault(document: Document, line: int | None, problem: object) -> FormatError:
    return FormatError(document.source.name, line, str(problem))


def about(subject: str, error: InputError) -> str:
    return f"{subject}: {error}" if subject and not str(error).startswith(f"{subject} ") else str(error)


@contextmanager
def on_line(document: Document, lines: int | Sequence[int], subject: str = "") -> Iterator[None]:
    """Give an InputError its file and line. `lines` is one line for all residues, or the line of each."""
    try:
        yield
    except InputError as error:
        line = lines if isinstance(lines, int) else lines[min(getattr(error, "position", 0), len(lines) - 1)]
        raise fault(document, line, about(subject, error)) from None


def residues(letters: str) -> str:
    """A sequence in capitals, without spaces or a final stop."""
    if not (letters.isalpha() and letters.isascii()):
        letters = "".join(letters.split()).removesuffix("*")
        if match := _NO_RESIDUE.search(letters):
            raise ResidueError(f"unknown amino acid {match[0]!r}", match.start())
    return letters.upper()


def single_letters(cells: Sequence[str]) -> str:
    """A column or row with one letter in each cell, as a string."""
    letters = "".join(cells)
    if len(letters) != len(cells) or "" in cells:
        position = next(i for i, cell in enumerate(cells) if len(cell) != 1)
        raise ResidueError(f"expected one letter, found {cells[position][:20]!r}", position)
    return letters


def numbers(cells: Sequence[str], *, gaps: bool = False) -> Floats:
    """Finite numbers, with a decimal point or comma. With `gaps`, an empty cell, NA or nan is NaN."""
    try:
        values = np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:
        values = np.array([_number(cell, position) for position, cell in enumerate(cells)])
    good = np.abs(values) < 1e30
    if gaps:
        good |= np.isnan(values)
    if not good.all():
        position = int(good.argmin())
        raise ResidueError(f"expected a number, found {cells[position][:20]!r}", position)
    return values.astype(np.float32)


def _number(cell: str, position: int) -> float:
    try:
        return np.nan if cell.strip() in ("", "NA") else float(cell.replace(",", "."))
    except ValueError:
        raise ResidueError(f"expected a number, found {cell[:20]!r}", position) from None


def fractions(values: Floats, top: int = 1) -> Floats:
    """A reliability that runs from 0 to `top`, as one from 0 to 1."""
    if (outside := (values < 0) | (values > top)).any():
        position = int(outside.argmax())
        raise ResidueError(f"reliability {values[position]:g} is outside 0 to {top}", position)
    return values / np.float32(top)


def digits(letters: Sequence[str]) -> Floats:
    """Reliability from a digit for each residue."""
    if isinstance(letters, str) and letters.isascii() and letters.isdigit():  # ten times as quick
        return (np.frombuffer(letters.encode(), np.uint8) - ord("0")).astype(np.float32) / np.float32(9)
    return fractions(numbers(letters), 9)


def rescaled(scores: Floats) -> Floats:
    """Rows of fractions or percentages, made to sum to 1."""
    sums = scores @ np.ones(scores.shape[1], np.float32)
    if not ((scores >= 0).all() and (sums > 1e-6).all()):
        position = int(((scores >= 0).all(axis=1) & (sums > 1e-6)).argmin())
        raise ResidueError("scores that are negative, missing or all zero", position)
    return scores / sums[:, None]


def is_states(text: str, share: float = 0.9) -> bool:
    """Whether text is meant as states, though it may hold a wrong letter.

    Half of a protein's letters are state letters too, but a fifth are those that make up most of any string of states.
    """
    others, uncommon = len(text.translate(_DROP_STATES)), len(text.translate(_DROP_COMMON))
    return bool(text) and others <= (1 - share) * len(text) + 1e-9 and uncommon <= 0.7 * len(text)


def names_eight_states(letters: str) -> bool:
    """Whether a whole file or column is in eight states. One of its chains may well have only H, E and coil."""
    letters = letters.upper()
    if "SSSSS" in letters and not any(letter in letters for letter in "EBTG"):
        raise InputError("S seems to mean strand here, but it is DSSP's bend; write strand as E")
    return any(letter in letters for letter in "GIBTS")


def prediction(
    document: Document,
    target: str,
    sequence: str | None,
    states: States | None,
    *,
    states8: States | None = None,
    method: str | None = None,
    **fields: Any,
) -> Prediction:
    """A prediction from three states, eight, or both. Eight in the place of three are taken as eight."""
    if states is not None and has_eight_states(states):
        states, states8 = None, states if states8 is None else states8
    if states is None:
        if states8 is None:
            raise InputError("no states")
        states, fields["from_eight"] = reduce_states(states8), True
        if fields.get("probabilities") is None and fields.get("probabilities8") is not None:
            fields["probabilities"] = reduce_probabilities(fields["probabilities8"])
    return Prediction(
        target,
        method or document.method,
        states,
        sequence=known(sequence),
        states8=states8,
        source=document.source,
        **fields,
    )


def masked(states: States, mask: str) -> States:
    """States that are unknown wherever the mask, a string or list of 0 and 1, has a 0."""
    flags = re.sub(r"\.0\b|[\s,;\[\]]", "", mask)
    if match := re.search("[^01]", flags):
        raise ResidueError(f"expected 0 or 1 in a mask, found {match[0]!r}", match.start())
    if len(flags) != len(states):
        raise InputError(f"{len(states)} residues, but a mask of {len(flags)}")
    return np.where(np.frombuffer(flags.encode(), np.uint8) == ord("1"), states, np.uint8(UNKNOWN))


def as_prediction(target: Target, method: str) -> Prediction:
    """An assignment of structure, taken as a method's answer."""
    if target.observed is None:
        raise InputError(f"{target.id} has a sequence but no states")
    return Prediction(
        target.id,
        method,
        reduce_states(target.observed),
        sequence=known(target.sequence),
        states8=target.observed if target.eight_state else None,
        from_eight=target.eight_state,
        cn=target.cn,
        rwco=target.rwco,
        source=target.source,
    )


def id_of(record: Record) -> str:
    return record.id if isinstance(record, Target) else record.target


def known(sequence: str | None) -> str | None:
    """None for all X, which stands in for a missing sequence in a Target, and in formats that need one."""
    return sequence if sequence and sequence.strip("X") else None
