"""A language model as a source of features: the weights between ESM-2 and the CRN, as the model file keeps them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from eva_jury.core.errors import InputError
from eva_jury.core.residues import ONE_HOT, residue_codes
from eva_jury.core.states import Floats
from eva_predictors.crn.model import Model
from eva_predictors.plm.contact_network import ContactNetwork, summarise
from eva_predictors.plm.features import Features, embed
from eva_predictors.plm.hub import load_esm

_PASSED_SIZE = 0.5  # beside the narrowed states


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    """`contacts` is None, and `projection` has no channels, in a model that was trained without coordinates."""

    language_model: str  # its name on the hub
    fingerprint: str
    projection: Tensor
    matrix: Tensor
    offset: Tensor
    contacts: ContactNetwork | None = None
    passed: int = 0  # so many of the last layer's states are passed on as they are

    @classmethod
    def of(cls, model: Model, device: torch.device | str = "cpu") -> Self:
        weights = {name: torch.tensor(array, device=device) for name, array in model.extras.items()}
        return cls.with_weights(
            model.about["language_model"], model.about["fingerprint"], weights, model.recipe.readout_only
        )

    @classmethod
    def with_weights(cls, language_model: str, fingerprint: str, weights: dict[str, Tensor], passed: int) -> Self:
        projection, matrix, offset = (weights.pop(name) for name in ("projection", "matrix", "offset"))
        contacts = None
        if weights:
            contacts = ContactNetwork(len(offset)).to(offset.device).eval()
            contacts.load_state_dict(weights)
        return cls(language_model, fingerprint, projection, matrix, offset, contacts, passed)

    @property
    def weights(self) -> dict[str, Tensor]:
        linear = {"projection": self.projection, "matrix": self.matrix, "offset": self.offset}
        return linear | (self.contacts.state_dict() if self.contacts else {})

    def attached_to(self, model: Model) -> Model:
        about = {"language_model": self.language_model, "fingerprint": self.fingerprint}
        return replace(model, about=about, extras={name: weight.numpy() for name, weight in self.weights.items()})

    def narrow(self, states: Tensor) -> Tensor:
        return torch.addmm(self.offset, states, self.matrix)

    @torch.inference_mode()
    def columns(self, sequence: str, features: Features) -> Floats:
        """What the CRN sees: the residue, the narrowed states, the contact map's summary, then the last layer."""
        parts = [self.narrow(features.states)]
        if self.contacts:
            parts.append(summarise(self.contacts(parts[0], features.pairs), parts[0]))
        if self.passed:
            parts.append(_PASSED_SIZE * features.states[:, -self.passed :])
        return np.hstack([ONE_HOT[residue_codes(sequence)], *(part.cpu().numpy() for part in parts)])


def describer(model: Model, folder: Path | None) -> Callable[[Sequence[str]], Iterator[Floats]]:
    """A function from sequences that fit the window to the model's input for each."""
    esm = load_esm(model.about["language_model"], folder)
    source = Source.of(model, esm.device)
    if esm.fingerprint != source.fingerprint:
        raise InputError(
            f"{model.name} was trained on {source.language_model}, and {folder or 'the hub'} holds other weights"
        )
    return lambda sequences: map(source.columns, sequences, embed(esm, source.projection, sequences))
