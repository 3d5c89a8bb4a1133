"""What CASP's and PSIPRED's layouts cannot say, kept in a comment that other programs skip.

They need a state and a number for every residue. So a writer puts coil where nothing is known, and invents numbers
that a method lacks; the note lets the reader take both back, and keeps the exact id.
"""

import json
import re
from dataclasses import replace

import numpy as np

from eva_jury.core.errors import InputError
from eva_jury.core.records import Prediction
from eva_jury.core.states import UNKNOWN, Floats, decode
from eva_predictors.formats.json_values import text

_MARK = "eva-jury note "
_NOTE = re.compile(_MARK + "(.*)")


def write_note(prediction: Prediction) -> str:
    note: dict[str, object] = {"id": prediction.target}
    if unknown := [[run.start() + 1, run.end()] for run in re.finditer(r"\?+", decode(prediction.states))]:
        note["unknown"] = unknown
    if lacks := [field for field in ("probabilities", "reliability") if getattr(prediction, field) is None]:
        note["lacks"] = lacks
    return _MARK + json.dumps(note)


def has_note(comments: str) -> bool:
    return _MARK in comments


def apply_note(prediction: Prediction, comments: str) -> Prediction:
    if not (match := _NOTE.search(comments)):
        return prediction
    try:
        note = json.loads(match[1])
        states = prediction.states.copy()
        for first, last in note.get("unknown", ()):
            states[first - 1 : last] = UNKNOWN
        target, lacks = text(note["id"]), set(note.get("lacks", ()))
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError("the comment that eva-jury wrote is damaged") from None
    if len(note) == 1:
        return prediction if target == prediction.target else replace(prediction, target=target)

    def kept(field: str) -> Floats | None:
        if (values := getattr(prediction, field)) is None or field in lacks:
            return None
        masked: Floats = values.copy()
        masked[states == UNKNOWN] = np.nan
        return masked

    return replace(
        prediction, target=target, states=states, probabilities=kept("probabilities"), reliability=kept("reliability")
    )


def filled(prediction: Prediction) -> tuple[str, str, Floats]:
    """Residues, states and reliability with no gaps. A method without reliability is taken to be sure."""
    known = prediction.states != UNKNOWN
    reliability = np.nan_to_num(known if prediction.reliability is None else prediction.reliability * known)
    sequence = prediction.sequence or "X" * len(known)
    return sequence, decode(prediction.states).replace("?", "C"), reliability.astype(np.float32)
