"""State alphabets and the reductions from eight states to three.

One code serves both alphabets: the three states are the first three of the eight.
"""

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.errors import InputError, StateError

States = NDArray[np.uint8]
Floats = NDArray[np.float32]

THREE = "HEC"
EIGHT = "HECGIBTS"
HELIX, STRAND, COIL = range(3)
UNKNOWN = len(EIGHT)

# The eight-state letters that count as helix and as strand. All others are coil.
REDUCTIONS = {"standard": ("HGI", "EB"), "strict": ("H", "E"), "jnet": ("H", "EB")}
AS_GIVEN = "as given"

_INVALID = 255
_CODES = {letter: code for code, letter in enumerate(EIGHT + "?")} | dict.fromkeys("L- P", COIL)
_ENCODE = bytes(_CODES.get(chr(byte).upper(), _INVALID) if byte < 128 else _INVALID for byte in range(256))
_DECODE = (EIGHT + "?").encode().ljust(256, b"?")
_TABLES = {
    name: np.array([HELIX if s in helix else STRAND if s in strand else COIL for s in EIGHT] + [UNKNOWN], np.uint8)
    for name, (helix, strand) in REDUCTIONS.items()
}


def encode(letters: str) -> States:
    """Codes of state letters, in either case. `L`, `-`, a space and DSSP 4's `P` are coil; only `?` is unknown.

    >>> encode("He-?").tolist()
    [0, 1, 2, 8]
    """
    codes = letters.encode().translate(_ENCODE)
    if (position := codes.find(_INVALID)) >= 0:
        raise StateError(letters[position], position)
    return np.frombuffer(codes, np.uint8)


def decode(states: States) -> str:
    return states.tobytes().translate(_DECODE).decode()


def has_eight_states(states: States) -> bool:
    """Whether any state lies outside H, E and C."""
    return bool(states.tobytes().translate(None, bytes([HELIX, STRAND, COIL, UNKNOWN])))


def reduction_table(reduction: str) -> States:
    """The three-state code of each eight-state code, and of UNKNOWN."""
    if reduction not in _TABLES:
        raise InputError(f"unknown reduction {reduction!r}; choose from {', '.join(REDUCTIONS)}")
    return _TABLES[reduction]


def reduction_label(reduction: str, eight_state: bool) -> str:
    """What to state beside a result. Three-state observations cannot be reduced another way."""
    reduction_table(reduction)
    if eight_state:
        return reduction
    if reduction != "standard":
        raise InputError(f"the {reduction} reduction needs eight observed states, but these come in three")
    return AS_GIVEN


def reduce_states(states: States, reduction: str = "standard") -> States:
    """
    >>> decode(reduce_states(encode("GHBET?"), "jnet"))
    'CHEEC?'
    """
    return np.frombuffer(states.tobytes().translate(reduction_table(reduction).tobytes().ljust(256)), np.uint8)


def reduce_probabilities(probabilities8: Floats, reduction: str = "standard") -> Floats:
    """Sum columns in the order of EIGHT into columns in the order of THREE."""
    return probabilities8 @ np.eye(3, dtype=np.float32)[reduction_table(reduction)[:UNKNOWN]]


def own_probability(predicted: States, probabilities: Floats) -> Floats:
    """The probability that a method gives the state that it predicts."""
    return np.take_along_axis(probabilities, np.minimum(predicted, 2)[:, None], axis=1)[:, 0]
