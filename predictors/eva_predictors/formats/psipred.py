"""PSIPRED's .ss2 and first-pass .ss, which S4PRED and Rosetta write too: `number residue state coil helix strand`.

The header proves nothing and may be absent, so the order of the scores is checked against the printed states.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction
from eva_jury.core.states import THREE, UNKNOWN, encode
from eva_predictors.formats import values
from eva_predictors.formats.notes import apply_note, filled, has_note, write_note
from eva_predictors.formats.residue_table import ResidueTable
from eva_predictors.formats.values import fault
from eva_predictors.plugins import Document

_HEADER = re.compile(r"^[ \t]*#[ \t]*PSIPRED VFORMAT.*", re.MULTILINE | re.IGNORECASE)
_FIRST_ROW = re.compile(r"\s*+(?:#.*\n\s*+)*+\d+[ \t]+[A-Za-z][ \t]+[HECLhecl-](?:[ \t]+\d[\d.,]*){3}[ \t]*(?:\n|$)")
_OTHER_HEADER = re.compile(r"#DeepC|probabilities are in the order|#\s+AA\s|#\s+SEQ\s", re.IGNORECASE)
_TABLE = ResidueTable(required="", number="n", residue="aa", state="ss", scores="h e c")
_COLUMNS = ["n", "aa", "ss", "c", "h", "e"]

_ROW = "{:4d} A A   0.000  0.000  0.000\n"
_WIDTH = len(_ROW.format(1))
_LONGEST_REGULAR = 9999  # past it, the numbers grow wider
_SHAPES = bytes.maketrans(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"0" * 10 + b"A" * 26)


class Ss2:
    def recognises(self, head: str) -> bool:
        if head.startswith("# PSIPRED VFORMAT"):
            return True
        if row := _FIRST_ROW.match(head):
            return not _OTHER_HEADER.search(row[0])
        return _HEADER.search(head, 0, 1000) is not None

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        text = document.text
        start = text.find("\n") + 1 if text.startswith("#") else 0
        if prediction := _read_regular(document, text[start:].strip("\n").encode() + b"\n"):
            yield _checked(document, prediction, text[:start])
            return
        headers = list(_HEADER.finditer(text))
        starts = [header.start() for header in headers] or [0]
        if _FIRST_ROW.match(text, 0, starts[0]):
            starts.insert(0, 0)
        line = text.count("\n", 0, starts[0]) + 1
        for index, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=True), 1):
            part = text[start:end]
            target = document.stem if len(starts) == 1 else f"{document.stem}_{index}"
            for item in _TABLE.read_rows(document, _COLUMNS, part, line, target):
                yield _checked(document, item, part) if isinstance(item, Prediction) else item
            line += part.count("\n")


def _checked(document: Document, prediction: Prediction, comments: str) -> Prediction:
    return apply_note(prediction, comments) if has_note(comments) else check_order(document, prediction)


def _read_regular(document: Document, body: bytes) -> Prediction | None:
    """Read rows that are spaced exactly as PSIPRED spaces them, as one block of bytes. None for any others."""
    count, rest = divmod(len(body), _WIDTH)
    letters = body[7::_WIDTH]
    if rest or letters.translate(None, b"HECL"):
        return None
    shape, numbers, weights = _regular_layout()
    if not shape.startswith(body.translate(_SHAPES)):
        return None
    fields = np.frombuffer(body, np.uint8).astype(np.float32).reshape(count, _WIDTH).dot(weights)
    sums = fields[:, 3:4]
    if not numbers.startswith(fields[:, 4].tobytes()) or np.count_nonzero(sums) < count:
        return None
    return Prediction(
        document.stem,
        document.method,
        encode(letters.decode()),
        sequence=values.known(body[5::_WIDTH].decode()),
        probabilities=fields[:, :3] / sums,
        source=document.source,
    )


@cache
def _regular_layout() -> tuple[bytes, bytes, NDArray[np.float32]]:
    """The shape of the longest regular file, a code for each of its row numbers, and a matrix of weights.

    The weights make a row's bytes into thousandths of helix, strand and coil, their sum, and that code. All are exact.
    """
    weights = np.zeros((_WIDTH, 5), np.float32)
    for column, start in enumerate((18, 25, 11)):
        weights[start : start + 5, column] = 1000, 0, 100, 10, 1
        weights[start - 1, column] = -1111 * ord("0") / ord(" ")  # the space before a score takes off its digits' "0"
    weights[:, 3] = weights.sum(axis=1)
    weights[:4, 4] = 1000, 100, 10, 1
    rows = "".join(map(_ROW.format, range(1, _LONGEST_REGULAR + 1))).encode()
    codes = np.frombuffer(rows, np.uint8).reshape(-1, _WIDTH)[:, :4] @ weights[:4, 4]
    return rows.translate(_SHAPES), codes.tobytes(), weights


def check_order(document: Document, prediction: Prediction) -> Prediction:
    """Refuse unnamed score columns that fit the printed states clearly better in another order."""
    scores, states = prediction.probabilities, prediction.states
    if scores is None or np.count_nonzero(scores.argmax(axis=1) != states) < min(3, len(states)):
        return prediction
    tops = scores == scores.max(axis=1, keepdims=True)
    hits = [tops[states == state].sum(axis=0).tolist() for state in range(3)]
    fits = [sum(hits[state][column] for state, column in enumerate(order)) for order in permutations(range(3))]
    if max(fits) - fits[0] >= min(3, len(states)):
        raise fault(
            document,
            None,
            "the order of the scores does not fit the printed states; name the format with "
            "--from psipred (coil, helix, strand) or --from raptorx (helix, strand, coil)",
        )
    return prediction


def write(prediction: Prediction) -> str:
    """Where a method has no probabilities, they are made up so that their gap is its reliability.

    Rosetta tells the format by the header's first four words.
    """
    sequence, states, reliability = filled(prediction)
    scores = (1 - reliability[:, None]) / 3 + np.eye(len(THREE))[encode(states)] * reliability[:, None]
    if prediction.probabilities is not None:
        given = (prediction.states != UNKNOWN) & np.isfinite(prediction.probabilities).all(axis=1)
        scores[given] = prediction.probabilities[given]
    rows = "".join(
        f"{number:4d} {residue} {state}  {coil:6.3f} {helix:6.3f} {strand:6.3f}\n"
        for number, (residue, state, (helix, strand, coil)) in enumerate(
            zip(sequence, states, scores.tolist(), strict=True), 1
        )
    )
    return f"# PSIPRED VFORMAT (PSIPRED layout) {write_note(prediction)}\n\n{rows}"


adapter = Ss2()
