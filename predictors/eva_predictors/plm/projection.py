"""Learns which mixtures of a language model's attention maps tell of distances, from some dozens of structures."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from eva_jury.core.states import Floats
from eva_jury.structure.contacts import RADIUS, SHARPNESS
from eva_predictors.plm.esm import Esm
from eva_predictors.plm.features import log_attention

PAIR_CHANNELS = 16
RADII = (RADIUS, 6.0, 8.0, 16.0)  # Å; the first defines CN and RWCO
_PAIRS_PER_RESIDUE = 25
_EPOCHS = 6
_BATCH = 512


def contact_maps(beta_carbons: Floats) -> Tensor:
    """How far each pair is within each of RADII, from 0 to 1: (radii, length, length)."""
    points = torch.tensor(beta_carbons)
    return torch.sigmoid(SHARPNESS * (torch.tensor(RADII)[:, None, None] - torch.cdist(points, points)))


def fit_projection(esm: Esm, sequences: Sequence[str], beta_carbons: Sequence[Floats]) -> Tensor:
    """The first layer of a small network from attention to contacts: (layers, PAIR_CHANNELS, heads)."""
    torch.manual_seed(0)
    samples = [_sample(esm, sequence, points) for sequence, points in zip(sequences, beta_carbons, strict=True)]
    weights = _first_layer(*map(torch.cat, zip(*samples, strict=True)))
    return weights.view(PAIR_CHANNELS, esm.depth, esm.heads).transpose(0, 1).contiguous()


def _sample(esm: Esm, sequence: str, beta_carbons: Floats) -> tuple[Tensor, Tensor, Tensor]:
    """The attention, the place in the chain and the contacts of some random pairs."""
    length = len(sequence)
    pairs = torch.triu_indices(length, length, offset=3)
    i, j = pairs[:, torch.randperm(pairs.shape[1])[: _PAIRS_PER_RESIDUE * length]]
    layers = []

    def keep(layer: int, chain: int, attention: Tensor) -> None:
        layers.append((log_attention(attention[:, i + 1, j + 1]) + log_attention(attention[:, j + 1, i + 1])).cpu())

    esm.embed([sequence], [0], keep)
    return torch.cat(layers).T, _place(i, j, length), contact_maps(beta_carbons)[:, i, j].T


def _place(i: Tensor, j: Tensor, length: int) -> Tensor:
    return torch.stack([j - i, torch.full_like(i, length)], dim=1).log() - 4


def _first_layer(attention: Tensor, place: Tensor, contacts: Tensor) -> Tensor:
    spread = attention.std(dim=0) + 0.1
    attention = (attention - attention.mean(dim=0)) / spread
    first = nn.Linear(attention.shape[1], PAIR_CHANNELS, bias=False)
    rest = nn.Sequential(nn.Linear(PAIR_CHANNELS + place.shape[1], 64), nn.GELU(), nn.Linear(64, len(RADII)))

    batches = [batch for _ in range(_EPOCHS) for batch in torch.split(torch.randperm(len(attention)), _BATCH)]
    parameters = [*first.parameters(), *rest.parameters()]
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=len(batches))
    for batch in batches:
        optimiser.zero_grad()
        logits = rest(torch.cat([first(attention[batch]), place[batch]], dim=1))
        torch.autograd.backward(functional.binary_cross_entropy_with_logits(logits, contacts[batch]))
        nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
    # Whitened, the channels span the same space, and each is of use to the network that reads them.
    variances, axes = torch.linalg.eigh(first(attention).detach().T.cov())
    whitened: Tensor = (axes / variances.sqrt()).T @ first.weight.detach() / spread
    return whitened
