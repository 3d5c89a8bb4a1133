"""How long are the helices, strands and coils?"""

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.panel import Offsets
from eva_jury.core.states import UNKNOWN, States


def segment_lengths(states: States, offsets: Offsets, longest: int) -> NDArray[np.int64]:
    """Count segments as [state, length - 1]; the last column takes all that are longer.

    An unknown residue ends a segment, and so does the end of a protein.

    >>> segment_lengths(np.uint8([0, 0, 0, 0, 8, 0, 1]), np.array([0, 3, 7]), 2).tolist()
    [[2, 1], [1, 0], [0, 0]]
    """
    begins = np.append(True, states[1:] != states[:-1])
    begins[offsets[:-1]] = True
    starts = np.flatnonzero(begins)
    cells = states[starts].astype(np.intp) * longest + np.minimum(np.diff(starts, append=len(states)), longest) - 1
    return np.bincount(cells, minlength=(UNKNOWN + 1) * longest).reshape(-1, longest)[:3]
