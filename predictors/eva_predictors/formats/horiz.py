"""PSIPRED's .horiz: blocks of `Conf:`, `Pred:` and `AA:` rows. S4PRED writes it too."""

import re
from collections.abc import Iterator

import numpy as np

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction
from eva_jury.core.states import encode
from eva_predictors.formats import values
from eva_predictors.formats.notes import apply_note, filled, write_note
from eva_predictors.formats.values import fault, on_line
from eva_predictors.plugins import Document

_HEADER = re.compile(r"^(?=[ \t]*#[ \t]*PSIPRED HFORMAT)", re.MULTILINE | re.IGNORECASE)
_BLOCK = re.compile(r"^[ \t]*Conf:.*\n\s*+Pred:", re.MULTILINE | re.IGNORECASE)
_ROW = re.compile(r"\s*(conf|pred|aa):(.*)", re.IGNORECASE)
_WIDTH = 60


class Horiz:
    def recognises(self, head: str) -> bool:
        return bool(_HEADER.search(head, 0, 200) or ("conf:" in head.lower() and _BLOCK.search(head)))

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        above, *parts = _HEADER.split(document.text)
        line = 1
        if _BLOCK.search(above) or not parts:
            parts.insert(0, above)
        else:
            line += above.count("\n")
        for index, part in enumerate(parts, 1):
            try:
                yield _read_one(document, part, line, document.stem if len(parts) == 1 else f"{document.stem}_{index}")
            except FormatError as error:
                yield error
            line += part.count("\n")


def _read_one(document: Document, text: str, first_line: int, target: str) -> Prediction:
    rows = [
        (line, match[1].lower(), match[2].strip())
        for line, row in enumerate(text.split("\n"), first_line)
        if (match := _ROW.match(row)) and " " not in match[2].strip()[:12]  # the server's key explains each row
    ]
    if not any(letters for _, _, letters in rows):
        raise fault(document, first_line, "no Conf, Pred and AA rows")
    reliability, states, sequence = [], [], []
    for start in range(0, len(rows), 3):
        lines, names, letters = zip(*rows[start : start + 3], strict=True)
        if names != ("conf", "pred", "aa") or len(set(map(len, letters))) > 1:
            raise fault(document, lines[0], "expected Conf, Pred and AA rows of equal length")
        with on_line(document, lines[0]):
            reliability.append(values.digits(letters[0]))
        with on_line(document, lines[1]):
            states.append(encode(letters[1]))
        with on_line(document, lines[2]):
            sequence.append(values.residues(letters[2]))
    with on_line(document, first_line):
        prediction = values.prediction(
            document, target, "".join(sequence), np.concatenate(states), reliability=np.concatenate(reliability)
        )
        return apply_note(prediction, text)


def write(prediction: Prediction) -> str:
    sequence, states, reliability = filled(prediction)
    digits = "".join(map(str, np.rint(reliability * 9).astype(int)))
    blocks = []
    for start in range(0, len(states), _WIDTH):
        end = min(start + _WIDTH, len(states))
        ruler = "".join(f"{number:10d}" for number in range(start + 10, end + 1, 10))
        blocks.append(
            f"\nConf: {digits[start:end]}\nPred: {states[start:end]}\n  AA: {sequence[start:end]}\n      {ruler}\n\n"
        )
    return f"# PSIPRED HFORMAT (PSIPRED layout) {write_note(prediction)}\n{''.join(blocks)}"


adapter = Horiz()
