"""From probabilities to segments of lengths that real proteins have."""

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.jit import kernel
from eva_jury.core.panel import Offsets
from eva_jury.core.states import Floats, States

# Of helix, strand and coil. The shortest helix is one turn; a lone bridge is a strand, and a common one.
SHORTEST = 3, 1, 1
# Strand is the rarest state, so the likeliest states hold too few strands. A near tie therefore goes to strand.
LEANING = 0.0, 0.05, 0.0


def decode_segments(probabilities: Floats, offsets: Offsets) -> States:
    """The states with the most residues expected to be right, among those with no segment too short.

    >>> helix = np.float32([0.1, 0.6, 0.1, 0.1, 0.9, 0.4, 0.9, 0.1])
    >>> decode_segments(np.column_stack([helix, 0 * helix, 1 - helix]), np.array([0, 8])).tolist()
    [2, 2, 2, 2, 0, 0, 0, 2]
    """
    states = np.empty(len(probabilities), np.uint8)
    _decode(np.add(probabilities, LEANING, order="C"), offsets, np.array(SHORTEST), states)
    return states


@kernel
def _decode(gains: NDArray[np.float64], offsets: Offsets, shortest: NDArray[np.int64], states: States) -> None:
    for protein in range(len(offsets) - 1):
        first, length = offsets[protein], offsets[protein + 1] - offsets[protein]
        # best[n, s] is the worth of the first n residues if they end in a long enough segment of state s.
        best = np.zeros((length + 1, 3))
        before = np.empty((length + 1, 3), np.int64)  # the state before that segment's shortest stretch, or s again
        for end in range(1, length + 1):
            for state in range(3):
                worth, previous = best[end - 1, state] + gains[first + end - 1, state], state
                start = end - shortest[state]
                if start < 0:
                    worth = -np.inf
                else:
                    opening = 0.0
                    for at in range(first + start, first + end):
                        opening += gains[at, state]
                    for other in range(3):
                        if other != state and best[start, other] + opening > worth:
                            worth, previous = best[start, other] + opening, other
                best[end, state], before[end, state] = worth, previous
        end, state = length, int(best[length].argmax())
        while end:
            step = 1 if before[end, state] == state else shortest[state]
            states[first + end - step : first + end] = state
            state = before[end, state]
            end -= step
