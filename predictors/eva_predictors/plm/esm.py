"""The forward pass of ESM-2 (Lin et al. 2023), on the weights as Hugging Face publishes them.

It is written out here so that chains of unequal length share their matrix products without padding, and so that
each layer's attention is reduced as soon as it is made. The tests hold it to the transformers library's.
"""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from eva_predictors.plm.products import product

# ESM-2 was trained with 12% of its embeddings zeroed, and makes up for their presence by this factor.
_UNMASKED_SHARE = 1 - 0.15 * 0.8
_ROTARY_BASE = 10_000

# Called with a layer's index, a chain's index and its attention (heads, length, length), which it may overwrite.
AttentionSink = Callable[[int, int, Tensor], None]


class Esm:
    def __init__(self, folder: Path, device: torch.device, dtype: torch.dtype) -> None:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self.depth: int = config["num_hidden_layers"]
        self.heads: int = config["num_attention_heads"]
        self.width: int = config["hidden_size"]
        self.device = device
        self._tokens = {token: i for i, token in enumerate((folder / "vocab.txt").read_text(encoding="utf-8").split())}
        self._unknown = self._tokens["X"]
        weights = load_file(folder / "model.safetensors", str(device))
        embeddings = weights["esm.embeddings.word_embeddings.weight"]
        self.fingerprint = hashlib.sha256(embeddings.cpu().numpy().tobytes()).hexdigest()[:16]
        self._embeddings = embeddings * _UNMASKED_SHARE
        self._layers = [_Layer(weights, f"esm.encoder.layer.{i}", self.heads, dtype) for i in range(self.depth)]

    @torch.inference_mode()
    def embed(self, sequences: Sequence[str], layers: Sequence[int], sink: AttentionSink) -> list[Tensor]:
        """Each chain's states after the given layers, counted from 0: (length, layers, width).

        Each residue's state is scaled to mean 0 and variance 1, as the next layer would.
        """
        sizes = [len(sequence) + 2 for sequence in sequences]
        state = self._embeddings[self._tokenise(sequences)]
        turns = self._turns(sizes)
        kept = []
        for index, layer in enumerate(self._layers):
            state += layer.attend(state, sizes, turns, partial(sink, index))
            state += layer.feed_forward(state)
            if index in layers:
                kept.append(functional.layer_norm(state, (self.width,)))
        return [chain[1:-1] for chain in torch.split(torch.stack(kept, dim=1), sizes)]

    def _tokenise(self, sequences: Sequence[str]) -> Tensor:
        tokens = (token for sequence in sequences for token in ("<cls>", *sequence, "<eos>"))
        return torch.tensor([self._tokens.get(token, self._unknown) for token in tokens], device=self.device)

    def _turns(self, sizes: Sequence[int]) -> tuple[Tensor, Tensor]:
        """The rotary position code: what multiplies a head's vector, and what multiplies it with halves swapped."""
        head = self.width // self.heads
        positions = torch.cat([torch.arange(size, device=self.device) for size in sizes])
        frequencies = _ROTARY_BASE ** (-torch.arange(0, head, 2, device=self.device) / head)
        angles = positions[:, None, None] * frequencies.half().float()  # as rounded in the published weights
        return torch.cat([angles.cos(), angles.cos()], dim=-1), torch.cat([-angles.sin(), angles.sin()], dim=-1)


class _Layer:
    def __init__(self, weights: Mapping[str, Tensor], name: str, heads: int, dtype: torch.dtype) -> None:
        def joined(*parts: str) -> tuple[Tensor, Tensor]:
            weight, bias = (torch.cat([weights[f"{name}.{p}.{kind}"] for p in parts]) for kind in ("weight", "bias"))
            return weight, bias

        self._heads = heads
        self._attention_norm, self._feed_norm = joined("attention.LayerNorm"), joined("LayerNorm")
        self._project = product(*joined("attention.self.query", "attention.self.key", "attention.self.value"), dtype)
        self._merge = product(*joined("attention.output.dense"), dtype)
        self._widen = product(*joined("intermediate.dense"), dtype)
        self._narrow = product(*joined("output.dense"), dtype)

    def attend(
        self, state: Tensor, sizes: list[int], turns: tuple[Tensor, Tensor], sink: Callable[[int, Tensor], None]
    ) -> Tensor:
        normed = functional.layer_norm(state, state.shape[1:], *self._attention_norm)
        query, key, value = self._project(normed).view(len(state), 3, self._heads, -1).unbind(dim=1)
        head = query.shape[-1]
        query, key = (x * turns[0] + x.roll(head // 2, dims=-1) * turns[1] for x in (query * head**-0.5, key))
        mixed = []
        chains = zip(*(x.transpose(0, 1).contiguous().split(sizes, dim=1) for x in (query, key, value)), strict=True)
        for chain, (queries, keys, values) in enumerate(chains):
            attention = (queries @ keys.mT).softmax(dim=-1)
            mixed.append((attention @ values).transpose(0, 1))
            sink(chain, attention)
        return self._merge(torch.cat(mixed).flatten(1))

    def feed_forward(self, state: Tensor) -> Tensor:
        normed = functional.layer_norm(state, state.shape[1:], *self._feed_norm)
        return self._narrow(functional.gelu(self._widen(normed)))
