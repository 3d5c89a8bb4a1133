"""Logistic regression on the evidence, plus a hidden layer where there are enough residues to pay for one.

It is written out in NumPy because it starts from the even vote and penalises columns unequally, which scikit-learn's
models cannot do.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.states import Floats, States
from eva_jury.juries.learned.evidence import STEP, Evidence

_HIDDEN_UNITS = {0: 0, 10_000: 32, 120_000: 64}  # by the least number of residues to train on
_PASSES, _STEPS_A_PASS, _BATCH_LIMITS = 5, 40, (64, 512)
_RATE, _WARM_UP, _MOMENTUM, _MEMORY = 0.012, 20, 0.9, 0.99  # of Adam (Kingma and Ba 2015)
# Penalties on squared weights, against the loss summed over residues: so they fade as the data grow.
_ON_VOICES, _ON_THE_REST, _ON_HIDDEN = 100, 1500, 40
_EVEN_VOTE = 0.8  # the consensus's weight at the start
_CHUNK = 4096


@dataclass(frozen=True, slots=True, eq=False)
class Network:
    """The first three columns of `inner` lead straight to the states, and the others to the hidden units."""

    inner: Floats  # [column of evidence, 3 + hidden]
    bias: Floats  # [3 + hidden]
    outer: Floats  # [hidden, 3]

    def probabilities(self, evidence: Evidence) -> Floats:
        """As [residue, state]."""
        chunks = (evidence[at : at + _CHUNK].astype(np.float32) for at in range(0, len(evidence), _CHUNK))
        return np.hstack([self._forward(chunk * STEP)[1] for chunk in chunks]).T

    @classmethod
    def fit(
        cls, evidence: Evidence, states: States, rows: NDArray[np.int64], weights: Floats, leading: int, seed: int
    ) -> Self:
        """Fit to some `rows`, each with a weight. `leading` columns hold the voices' own words."""
        random, residues = np.random.default_rng(seed), float(weights.sum())
        columns, hidden = evidence.shape[1], max(units for least, units in _HIDDEN_UNITS.items() if residues >= least)
        values, gradient, penalties, mean, spread = np.zeros((5, (columns + 1) * (3 + hidden) + 3 * hidden), np.float32)
        network, slopes, penalty = (cls._over(flat, columns, hidden) for flat in (values, gradient, penalties))
        penalty.inner[:, 3:] = penalty.outer[:] = _ON_HIDDEN / residues
        penalty.inner[3:leading, :3], penalty.inner[leading:, :3] = _ON_VOICES / residues, _ON_THE_REST / residues
        centre = evidence[rows].mean(axis=0, dtype=np.float32) * STEP
        network.inner[:3, :3], network.bias[:3] = _EVEN_VOTE * np.eye(3), _EVEN_VOTE * centre[:3]
        network.inner[:, 3:] = random.normal(0, 0.5 / columns**0.5, (columns, hidden))
        network.outer[:] = random.normal(0, 0.05, (hidden, 3))

        batches = -(-len(rows) // int(np.clip(len(rows) / _STEPS_A_PASS, *_BATCH_LIMITS)))
        shares, steps = weights * (batches / residues), _PASSES * batches
        passes = (np.array_split(random.permutation(len(rows)), batches) for _ in range(_PASSES))
        for step, batch in enumerate((batch for each in passes for batch in each), 1):
            inputs = evidence[rows[batch]].astype(np.float32)
            inputs *= STEP
            inputs -= centre
            network._backward(inputs, states[rows[batch]], shares[batch], slopes)
            gradient += penalties * values + 1e-12  # the last keeps idle weights out of the slow subnormal range
            mean += (1 - _MOMENTUM) * (gradient - mean)
            spread += (1 - _MEMORY) * (gradient * gradient - spread)
            rate = _RATE * min(step / _WARM_UP, 1) * (1 - step / (steps + 1)) * (1 - _MEMORY**step) ** 0.5
            values -= rate * mean / (np.sqrt(spread) + 1e-8)

        network.bias[:] -= centre @ network.inner
        return network

    @classmethod
    def _over(cls, flat: Floats, columns: int, hidden: int) -> Self:
        """Views of one flat array, which the optimiser can treat as a whole."""
        inner, bias, outer = np.split(flat, [columns * (3 + hidden), (columns + 1) * (3 + hidden)])
        return cls(inner.reshape(columns, 3 + hidden), bias, outer.reshape(hidden, 3))

    def _forward(self, inputs: Floats) -> tuple[Floats, Floats]:
        """The hidden units and the probabilities, with a column for each residue."""
        sums = self.inner.T @ inputs.T + self.bias[:, None]
        hidden = np.maximum(sums[3:], 0)
        logits = sums[:3] + self.outer.T @ hidden
        odds = np.exp(logits - logits.max(axis=0))
        return hidden, odds / odds.sum(axis=0)

    def _backward(self, inputs: Floats, states: States, shares: Floats, slopes: "Network") -> None:
        """Write the gradient of the weighted cross-entropy into `slopes`."""
        hidden, probabilities = self._forward(inputs)
        errors = (probabilities - (states == np.arange(3)[:, None])) * shares
        blame = np.vstack([errors, self.outer @ errors * (hidden > 0)])
        np.matmul(inputs.T, blame.T, out=slopes.inner)
        slopes.bias[:], slopes.outer[:] = blame.sum(axis=1), hidden @ errors.T
