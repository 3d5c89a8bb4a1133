"""Small made-up proteins and predictions."""

from dataclasses import replace

import numpy as np

from eva_jury.core.records import AMINO_ACIDS, Prediction, Target
from eva_jury.core.states import decode, encode, has_eight_states


def sequence_of(length, seed=0):
    return "".join(np.random.default_rng(seed).choice([*AMINO_ACIDS], length))


def states_of(length, seed=0):
    """Helices and strands of natural lengths, between coils."""
    random = np.random.default_rng(seed)
    parts = ("C" * random.integers(2, 7) + random.choice(["H" * 11, "H" * 7, "E" * 4, "E" * 6]) for _ in range(length))
    return "".join(parts)[:length]


def target(name, observed, sequence=None, **fields):
    states = encode(observed)
    return Target(
        name, sequence or sequence_of(len(observed), [*name.encode()]), states, has_eight_states(states), **fields
    )


def prediction(name, method, states, sequence=None, **fields):
    return replace(Prediction.from_letters(name, method, states, sequence), **fields)


def noisy_field(proteins, error_rates, length=80, seed=0):
    """Targets, and each method's predictions: wrong at its rate, and less reliable where wrong."""
    random = np.random.default_rng(seed)
    targets = [target(f"p{k}", states_of(length, [seed, k])) for k in range(proteins)]
    predictions = []
    for method, rate in error_rates.items():
        for each in targets:
            wrong = random.random(length) < rate
            states = np.where(wrong, (each.observed + random.integers(1, 3, length)) % 3, each.observed)
            reliability = (random.integers(0, np.where(wrong, 7, 10)) / 9).astype(np.float32)
            letters = decode(states.astype(np.uint8))
            predictions.append(prediction(each.id, method, letters, each.sequence, reliability=reliability))
    return targets, predictions
