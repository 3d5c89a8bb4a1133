"""The non-linear read-out, as it predicts: residual convolutions and bidirectional LSTMs. `descent` trains it."""

from collections.abc import Mapping

import numpy as np

from eva_jury.core.jit import kernel
from eva_jury.core.states import Floats
from eva_predictors.crn.features import position, windows
from eva_predictors.crn.lanes import LANES, load, store, tanh

# numba's cache watches this file alone, so a test keeps here a digest of what else is compiled in: cffcf3ae

Readout = Mapping[str, Floats]  # parameters, under torch's names and in its layout


def readout_inputs(features: Floats, previous: Floats | None) -> Floats:
    return np.hstack([features, position(len(features)), *([] if previous is None else [previous])])


def read_out(parameters: Readout, layers: str, inputs: Floats) -> Floats:
    """Logits of the states, then CN and RWCO."""

    def linear(name: str, x: Floats) -> Floats:
        weight = parameters[f"{name}.weight"]
        return (
            np.ascontiguousarray(windows(x, weight.shape[1] // x.shape[1] // 2)) @ weight.T + parameters[f"{name}.bias"]
        )

    def recurrent(name: str, x: Floats, direction: str) -> Floats:
        given, held, *biases = (parameters[f"{name}.{part}_l0{direction}"] for part in _LSTM_PARTS)
        cell = np.zeros(x.shape[1] // (2 * LANES) * LANES, np.float32)
        size, states = len(cell), np.zeros((len(x) + 1, len(cell)), np.float32)
        # The reshapes refuse weights of another size: the kernel checks no bounds.
        _lstm(
            (x @ given.T + sum(biases)).reshape(len(x), 4 * size), held.T.copy().reshape(size, 4 * size), cell, states
        )
        return states[1:]

    x = linear("stem", inputs)
    for index, kind in enumerate(layers):
        name, y = f"layers.{index}", _normalised(x)
        if kind == "c":
            x += np.maximum(linear(name, y), 0)
        else:
            x += np.hstack([recurrent(name, y, ""), recurrent(name, y[::-1].copy(), "_reverse")[::-1]])
    return linear("head", _normalised(x))


_LSTM_PARTS = "weight_ih", "weight_hh", "bias_ih", "bias_hh"


def _normalised(x: Floats) -> Floats:
    centred = x - x.mean(axis=1, keepdims=True)
    scaled: Floats = centred / np.sqrt((centred * centred).mean(axis=1, keepdims=True) + 1e-5)
    return scaled


@kernel
def _lstm(gates: Floats, weights: Floats, cell: Floats, states: Floats) -> None:
    """Fill `states` from its second row on. `gates` holds the input's share of the four gates, side by side."""
    size, half = len(cell), 0.5
    for site in range(len(gates)):
        for unit in range(0, size, LANES):
            at = site * 4 * size + unit
            enter, keep = load(gates, at), load(gates, at + size)
            new, show = load(gates, at + 2 * size), load(gates, at + 3 * size)
            for source in range(size):
                held, at = states[site, source], source * 4 * size + unit
                enter += held * load(weights, at)
                keep += held * load(weights, at + size)
                new += held * load(weights, at + 2 * size)
                show += held * load(weights, at + 3 * size)
            memory = (half + half * tanh(half * keep)) * load(cell, unit) + (half + half * tanh(half * enter)) * tanh(
                new
            )
            store(cell, unit, memory)
            store(states, (site + 1) * size + unit, (half + half * tanh(half * show)) * tanh(memory))
