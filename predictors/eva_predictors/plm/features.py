"""What a language model says of a chain: states of several layers, and its attention reduced to a few pair channels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from eva_predictors.plm.esm import Esm

LAYERS = 4
_ATTENTION_FLOOR = 1e-4
_BATCH_RESIDUES = 512  # on a processor; larger batches fall out of its cache
_GPU_BATCH_RESIDUES = 8192


@dataclass(frozen=True, slots=True)
class Features:
    states: Tensor  # (length, LAYERS × width)
    pairs: Tensor  # (channels, length, length), symmetric


def read_layers(depth: int) -> list[int]:
    """The layers whose states are used: the last, and others spread over the third before it."""
    return [depth - 1 - back * max(1, depth // 8) for back in reversed(range(LAYERS))]


def log_attention(attention: Tensor) -> Tensor:
    return attention.add_(_ATTENTION_FLOOR).log_()


def embed(esm: Esm, projection: Tensor, sequences: Sequence[str]) -> Iterator[Features]:
    """The features of each sequence in turn. `projection` is (layers, channels, heads)."""
    for batch in _batches(sequences, _BATCH_RESIDUES if esm.device.type == "cpu" else _GPU_BATCH_RESIDUES):
        yield from _embed_batch(esm, projection.to(esm.device), batch)


@torch.inference_mode()
def _embed_batch(esm: Esm, projection: Tensor, sequences: Sequence[str]) -> list[Features]:
    sums = [torch.zeros(projection.shape[1], len(s) + 2, len(s) + 2, device=esm.device) for s in sequences]

    def reduce(layer: int, chain: int, attention: Tensor) -> None:
        sums[chain].flatten(1).addmm_(projection[layer], log_attention(attention).flatten(1))

    states = esm.embed(sequences, read_layers(esm.depth), reduce)
    return [Features(s.flatten(1), (p + p.mT)[:, 1:-1, 1:-1]) for s, p in zip(states, sums, strict=True)]


def _batches(sequences: Sequence[str], residues: int) -> Iterator[list[str]]:
    batch: list[str] = []
    for sequence in sequences:
        if batch and sum(map(len, batch)) + len(sequence) > residues:
            yield batch
            batch = []
        batch.append(sequence)
    if batch:
        yield batch
