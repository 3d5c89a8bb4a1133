"""Amino acids as small integers, to index tables with."""

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.records import AMINO_ACIDS

OTHER = len(AMINO_ACIDS)  # the code of any other letter
RESIDUE_TYPES = OTHER + 1
ONE_HOT = np.eye(RESIDUE_TYPES, OTHER, dtype=np.float32)  # a row for each code

_CODES = bytes(AMINO_ACIDS.find(chr(byte)) % RESIDUE_TYPES for byte in range(256))


def residue_codes(*sequences: str) -> NDArray[np.uint8]:
    """Each residue's place in AMINO_ACIDS, with the sequences end to end.

    >>> residue_codes("AR", "XV").tolist()
    [0, 1, 20, 19]
    """
    return np.frombuffer("".join(sequences).encode("ascii", "replace").translate(_CODES), np.uint8)
