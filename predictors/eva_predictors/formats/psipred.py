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

_ROW = b"0000 A A   0.000  0.000  0.000\n"
_SHAPES = bytes.maketrans(b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", b"0" * 10 + b"A" * 26)
_DIGITS = bytes(byte - 48 if 48 <= byte <= 57 else 0 for byte in range(256))
_LONGEST_REGULAR = 9999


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
    count, rest = divmod(len(body), len(_ROW))
    if rest or not 0 < count <= _LONGEST_REGULAR:
        return None
    shape, numbers, weights = _regular_layout()
    letters = body[7 :: len(_ROW)]
    if not shape.startswith(body.translate(_SHAPES)) or letters.translate(None, b"HECL"):
        return None
    fields = np.frombuffer(body.translate(_DIGITS), np.uint8).reshape(count, -1).astype(np.float32) @ weights
    if not numbers.startswith(fields[:, 4].tobytes()) or not fields[:, 3].all():
        return None
    return Prediction(
        document.stem,
        document.method,
        encode(letters.decode()),
        sequence=values.known(body[5 :: len(_ROW)].decode()),
        probabilities=fields[:, :3] / fields[:, 3:4],
        source=document.source,
    )


@cache
def _regular_layout() -> tuple[bytes, bytes, NDArray[np.float32]]:
    """The longest regular file's shape and numbers, and weights that make digits into H, E, C, their sum and number."""
    shape = b"".join((b" " * (4 - width) + _ROW[4 - width :]) * 9 * 10 ** (width - 1) for width in range(1, 5))
    weights = np.zeros((len(_ROW), 5), np.float32)
    for column, start in enumerate((18, 25, 11)):
        weights[start : start + 5, column] = 1000, 0, 100, 10, 1
    weights[:, 3] = weights.sum(axis=1)
    weights[:4, 4] = 1000, 100, 10, 1
    return shape, np.arange(1, _LONGEST_REGULAR + 1, dtype=np.float32).tobytes(), weights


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
