"""FASTA and its like: under each title a sequence, states, or both, wrapped or not.

This covers SCRATCH's .ss and .ss8, SSpro 4 (whose title has no `>`), RaptorX's _simp files and S4PRED's .fas. Under
the states may stand a second row of states, a row of reliability digits (for observed structure, a mask of 0 and 1), or
S4PRED's rows of coil, helix and strand scores. States may also be a record of their own, right after their sequence.
SSpro's row of e and b, which is accessibility, is dropped.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from eva_jury.core.errors import FormatError, InputError, StateError
from eva_jury.core.records import Prediction, Record, Target
from eva_jury.core.states import States, decode, encode, has_eight_states
from eva_predictors.formats import values
from eva_predictors.formats.titled import Entry, entries, kind
from eva_predictors.formats.values import fault, is_states, on_line
from eva_predictors.names import split_name, title_id
from eva_predictors.plugins import Document

_SSPRO_TITLE = re.compile(r"^(?=(?![A-Za-z]{30})[^\s>].*\n+[A-Za-z]+[ \t]*\n+[HEChec]+[ \t]*$)", re.MULTILINE)
_BARE = re.compile(r"\s*+(?:[A-Z?-]{20,}+\s*+)(?:[A-Z?-]++\s*+)*+")
_NUMBERS = re.compile(r"\s*\d[\d\s.,eE+-]*")
_SHORT_STATES = re.compile(r"(?=.*[C-])[HEC-]{5,}")
_SURE_LENGTH = 20  # no protein has so many state letters in a row by chance


@dataclass(slots=True)
class _Chain:
    entry: Entry
    sequence: str = ""
    states: list[str] = field(default_factory=list)
    numbers: list[str] = field(default_factory=list)


class Fasta:
    def recognises(self, head: str) -> bool:
        if (found := kind(head)) is not None:
            return found == "fasta"
        return bool(_SSPRO_TITLE.match(head.lstrip()) or _BARE.fullmatch(head))

    def read(self, document: Document) -> Iterator[Record | FormatError]:
        chains = _joined_pairs(_chains(document))
        with on_line(document, 1):
            eight = values.names_eight_states("".join(row for chain in chains for row in chain.states))
        eight = eight or "8" in split_name(document.source.name)[1][:3]
        some_states = any(chain.states for chain in chains)
        for index, chain in enumerate(chains, 1):
            word = "".join(chain.entry.title.split()[:1])
            if len(chains) > 1 or (word and document.role == "input"):
                name = title_id(word, word or f"{document.stem}_{index}")
            else:
                name = title_id(word, document.stem)
            try:
                if document.role == "predicted" and some_states and not chain.states:
                    raise InputError("a sequence, but no states")
                yield _record(document, name, chain, eight)
            except InputError as error:
                yield fault(document, _line_of(error, chain), values.about(name, error))


def _chains(document: Document) -> list[_Chain]:
    text = document.text
    found = list(entries(text)) or list(entries(_SSPRO_TITLE.sub(">", text))) or [Entry(0, "", text.split("\n"))]
    chains = [_split(entry) for entry in found]
    # A short peptide can pass for states, so a record with one kind of letters is judged with the rest of the file.
    letters = "".join(chain.sequence for chain in chains)
    only_states = is_states(letters) and not any(chain.states for chain in chains)
    for chain in chains:
        sure = _surely_states(chain.sequence)
        if not chain.states and (sure or (only_states and document.role != "input")):
            chain.sequence, chain.states = "", [chain.sequence]
    return chains


def _split(entry: Entry) -> _Chain:
    """A record's sequence and states. Letters of one kind only are left in `sequence`."""
    rows = [row for row in entry.rows if row and row[0] not in "#;"]
    numbers = [row for row in rows if _NUMBERS.fullmatch(row)]
    rows = [row for row in rows if not _NUMBERS.fullmatch(row)]
    packed = ["".join(row.split()) for row in rows if not row.isspace()]
    if len(packed) == len(rows) and not any(is_states(row, 0.75) for row in rows):
        return _Chain(entry, "".join(packed), [], numbers)
    if len(packed) == 3 and not packed[2].strip("eb") and len(packed[2]) == len(packed[0]):
        packed.pop()
    for candidate in (packed, [row.strip() for row in rows if not row.isspace()], rows):
        for sequence, *states in _layouts(candidate):
            sequence = sequence.removesuffix("*")
            fit = all(len(row) == len(sequence) and is_states(row, 0.75 if len(row) < 10 else 0.9) for row in states)
            if fit and not is_states(sequence):
                return _Chain(entry, sequence, states, numbers)
    cut = next((i for i, row in enumerate(rows) if _surely_states(row) or _SHORT_STATES.fullmatch(row)), 0)
    if cut and not is_states("".join(packed[:cut])) and is_states("".join(rows[cut:])):  # unequal, so to be refused
        return _Chain(entry, "".join(packed[:cut]), ["".join(rows[cut:])], numbers)
    letters = "".join(packed)
    spaces_are_coil = is_states(letters) and not re.search("[CL-]", letters, re.IGNORECASE)
    return _Chain(entry, "".join(rows) if spaces_are_coil else letters, [], numbers)


def _layouts(rows: list[str]) -> Iterator[list[str]]:
    """The ways in which rows may be a sequence and one or two strings of states: each whole, or in turns."""
    ends = list(accumulate((len(row.removesuffix("*")) for row in rows), initial=0))
    for count in (2, 3):
        cuts = [index for index, end in enumerate(ends) if end * count % max(ends[-1], 1) == 0]
        if len(cuts) == count + 1:
            yield ["".join(rows[start:end]) for start, end in pairwise(cuts)]
        if len(rows) > count and len(rows) % count == 0:
            yield ["".join(rows[turn::count]) for turn in range(count)]


def _surely_states(row: str) -> bool:
    """Long, and with runs both of coil and of helix or strand, which a protein of low complexity lacks."""
    if len(row) < _SURE_LENGTH or not is_states(row):
        return False
    row = row.upper()
    return ("HHH" in row or "EEE" in row) and any(3 * coil in row for coil in "CL- ")


def _joined_pairs(chains: list[_Chain]) -> list[_Chain]:
    """Join a sequence and the record of states right after it, if that repeats its id or names what it holds."""
    joined: list[_Chain] = []
    for chain in chains:
        last = joined[-1] if joined else None
        states = chain.states if not chain.sequence else [] if chain.states else [chain.sequence]
        if last and not last.states and states and len(states[0]) == len(last.sequence) and is_states(states[0], 1):
            first, second = (title_id(c.entry.title, "").lower() for c in (last, chain))
            if re.fullmatch(rf"({re.escape(first)})?[_|:.-]?(ss[38]?|dssp|secstr|states|pred\w*|obs\w*)?", second):
                last.states, last.numbers = states, chain.numbers
                continue
        joined.append(chain)
    return joined


def _record(document: Document, name: str, chain: _Chain, eight: bool) -> Record:
    sequence = values.residues(chain.sequence)
    if not (sequence or any(chain.states)):
        raise InputError("no residues")
    if not chain.states or (sequence and document.role == "input"):
        if chain.numbers and not chain.states:
            raise InputError("numbers among the residues")
        return Target(name, sequence, source=document.source)
    if sequence and len(chain.states[0]) != len(sequence):
        hint = " (if coil is a space, none may be trimmed)" if " " in chain.states[0] else ""
        raise InputError(f"{len(sequence)} residues, but {len(chain.states[0])} states{hint}")
    three, states8 = _by_alphabet([encode(row) for row in chain.states], eight)
    main = states8 if states8 is not None else encode(chain.states[0])
    digits = "".join(row.strip() for row in chain.numbers)
    if document.role == "observed" and not digits.strip("01"):
        observed = values.masked(main, digits) if digits else main
        return Target(name, sequence or "X" * len(main), observed, eight, source=document.source)
    fields = {}
    if digits.isdigit():
        fields["reliability"] = values.digits(digits)
    elif chain.numbers:
        scores = [values.numbers(row.split()) for row in chain.numbers]
        if [len(row) for row in scores] != [len(main)] * 3:
            raise InputError(f"expected three rows of {len(main)} scores: coil, helix and strand")
        fields["probabilities"] = values.rescaled(np.stack([scores[1], scores[2], scores[0]], axis=1))
    return values.prediction(document, name, sequence, three, states8=states8, method=None, **fields)


def _by_alphabet(rows: list[States], eight: bool) -> tuple[States | None, States | None]:
    """The row in three states and the row in eight."""
    if len(rows) == 1:
        return (None, rows[0]) if eight else (rows[0], None)
    three, states8 = sorted(rows, key=has_eight_states)
    if has_eight_states(three) or not (has_eight_states(states8) or np.array_equal(three, states8)):
        raise InputError("two rows of states; give each method a file of its own, or a column in a table")
    return three, states8


def _line_of(error: InputError, chain: _Chain) -> int:
    if isinstance(error, StateError):
        for line, row in enumerate(chain.entry.rows, chain.entry.line + 1):
            if error.letter in row and is_states(row, 0.75):
                return line
    return max(chain.entry.line, 1)


def write(record: Record) -> str:
    """Title, sequence and three states. A target that is not solved is plain FASTA."""
    title = "_".join(values.id_of(record).split())
    if isinstance(record, Prediction):
        return f">{title}\n{record.sequence or 'X' * len(record.states)}\n{decode(record.states)}\n"
    return f">{title}\n{record.sequence}\n"


adapter = Fasta()
