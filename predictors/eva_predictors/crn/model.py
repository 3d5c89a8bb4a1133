"""A trained model: CRN stages, then perhaps non-linear read-outs, and what turns their outputs into a Prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.records import Prediction, Target
from eva_jury.core.states import Floats, reduce_probabilities
from eva_predictors.crn.examples import contacts_from
from eva_predictors.crn.readout import Readout, read_out, readout_inputs
from eva_predictors.crn.recipe import Recipe
from eva_predictors.crn.stage import Map, Stage, run_stages


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """`sharpness` calibrates the probabilities, for each reduction that the model can give and for "eight".

    `contacts` says whether it learned CN and RWCO. `sketch` holds hashed k-mers of its training sequences, and
    `cutoff` their newest release date. `about` and `extras` are for a source of features that has weights of its own.
    """

    name: str
    recipe: Recipe
    stages: Sequence[Stage]
    readouts: Sequence[Readout] = ()
    sharpness: Mapping[str, float] = field(default_factory=dict)
    contacts: bool = True
    sketch: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))
    cutoff: date | None = None
    version: str = ""
    about: Mapping[str, Any] = field(default_factory=dict)
    extras: Mapping[str, NDArray[Any]] = field(default_factory=dict)

    def outputs(self, features: Floats, over: Map = map) -> Floats:
        """For each residue: a score for each state, then CN and RWCO as they are learned."""
        previous = run_stages(self.stages, features, self.recipe, over)
        if not self.readouts:
            assert previous is not None
            return previous
        inputs = readout_inputs(features, previous)
        outputs: Floats = np.mean([read_out(each, self.recipe.layers, inputs) for each in self.readouts], axis=0)
        if previous is not None:
            outputs[:, -2:] += self.recipe.stage_share * (previous - outputs)[:, -2:]
        return outputs

    def reduction(self, wanted: str | None) -> str:
        """The reduction that it gives when asked for `wanted`: a model of three states has only one."""
        return wanted if wanted and self.recipe.eight_states else self.recipe.reduction

    def scores(self, outputs: Floats, alphabet: str) -> Floats:
        """Log-probabilities, up to a factor and a constant, of the eight states or of a reduction's three."""
        states = outputs[:, :-2]
        if alphabet == "eight" or not self.recipe.eight_states:
            return states
        if self.readouts:
            logarithms: Floats = np.log(reduce_probabilities(softmax(states), alphabet) + 1e-12)
            return logarithms
        return reduce_probabilities(states, alphabet)

    def answer(
        self, target: Target, outputs: Floats, reduction: str | None = None, trained_on: bool = False
    ) -> Prediction:
        def calibrated(alphabet: str) -> Floats:
            return softmax(self.sharpness.get(alphabet, 1.0) * self.scores(outputs, alphabet))

        three = calibrated(self.reduction(reduction))
        eight = calibrated("eight") if self.recipe.eight_states else None
        cn, rwco = contacts_from(outputs) if self.contacts else (None, None)
        return Prediction(
            target.id,
            self.name,
            three.argmax(axis=1).astype(np.uint8),
            sequence=target.sequence,
            probabilities=three,
            states8=None if eight is None else eight.argmax(axis=1).astype(np.uint8),
            probabilities8=eight,
            cn=cn,
            rwco=rwco,
            version=self.version_for(reduction),
            trained_on=trained_on,
        )

    def version_for(self, reduction: str | None) -> str:
        """It names the reduction, since a study keeps one answer for each version of a method."""
        return f"{self.version}-{self.reduction(reduction)}".lstrip("-")


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=1, keepdims=True)
    return shares
