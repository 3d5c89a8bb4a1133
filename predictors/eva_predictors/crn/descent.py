"""Training the non-linear read-out. Unlike the rest of the CRN, it needs torch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from eva_jury.core.atomic import atomic_write
from eva_jury.core.progress import Progress, silent
from eva_jury.core.states import Floats, reduce_probabilities
from eva_predictors.crn.arithmetic import quick_arithmetic
from eva_predictors.crn.examples import Example, drawn, labels
from eva_predictors.crn.optimiser import Optimiser
from eva_predictors.crn.readout import Readout
from eva_predictors.crn.recipe import Recipe

_BATCH = 2500  # residues
_LONGEST = 500  # a longer chain gives a random piece in each pass
_STEM = 200  # the first layer's window is as wide as this many inputs allow


class Layers(nn.Module):
    """The twin of `readout.read_out`, with further outputs for the hints."""

    def __init__(self, inputs: int, outputs: int, recipe: Recipe) -> None:
        super().__init__()
        width = recipe.width
        self.stem = nn.Linear(inputs * (1 + 2 * min(2, _STEM // inputs)), width)
        self.layers = nn.ModuleList(
            nn.Linear(3 * width, width) if kind == "c" else nn.LSTM(width, width // 2, bidirectional=True)
            for kind in recipe.layers
        )
        self.head = nn.Linear(width, outputs)
        self.dropout, self.input_dropout = recipe.dropout, recipe.input_dropout

    def forward(self, inputs: Tensor) -> Tensor:
        """Tensors are [site, chain, column]."""
        x = self._drop(_convolve(self.stem, self._drop(inputs, self.input_dropout)), self.dropout)
        for layer in self.layers:
            y = functional.layer_norm(x, x.shape[-1:])
            change = _convolve(layer, y).relu() if isinstance(layer, nn.Linear) else layer(y)[0]
            x = x + self._drop(change, self.dropout)
        return _convolve(self.head, functional.layer_norm(x, x.shape[-1:]))

    def _drop(self, x: Tensor, share: float) -> Tensor:
        """Dropout of whole channels of a chain: neighbouring sites would make up for single values."""
        return x * functional.dropout(x.new_ones(x.shape[1:]), share, self.training)


def _convolve(layer: nn.Linear, x: Tensor) -> Tensor:
    taps = layer.in_features // x.shape[-1]
    padded = functional.pad(x, (0, 0, 0, 0, taps // 2, taps // 2))
    return functional.linear(
        torch.cat([padded[tap : tap + len(x)] for tap in range(taps)], -1), layer.weight, layer.bias
    )


def fit_readouts(
    examples: Sequence[Example], recipe: Recipe, checkpoints: Path | None = None, progress: Progress = silent
) -> list[Readout]:
    """Fit to examples whose features are the read-out's inputs."""
    return [
        _fit(examples, replace(recipe, seed=recipe.seed + k), checkpoints and checkpoints / f"{k}.pt", progress)
        for k in range(recipe.readouts)
    ]


def _fit(examples: Sequence[Example], recipe: Recipe, checkpoint: Path | None, progress: Progress) -> Readout:
    sizes = [(len(e.features), e.weight, 0 if e.hints is None else e.hints.shape[1]) for e in examples]
    lengths, weights, hint_counts = zip(*sizes, strict=True)
    outputs, hints = recipe.outputs, max(hint_counts)
    torch.manual_seed(recipe.seed)
    net = Layers(examples[0].features.shape[1], outputs + hints, recipe)
    optimiser, done = Optimiser(net, recipe.learning_rate, recipe.weight_decay), 0
    if checkpoint and checkpoint.exists():
        done, state = torch.load(checkpoint, weights_only=True)
        optimiser.resume(state)
    for epoch in range(done, recipe.epochs):
        random = np.random.default_rng([recipe.seed, epoch])
        torch.manual_seed(int(random.integers(2**31)))
        batches = list(_batches(drawn(weights, random), lengths, random))
        for step, batch in enumerate(random.permutation(len(batches))):
            inputs, wanted = _stack([examples[index] for index in batches[batch]], hints, recipe, random)
            with quick_arithmetic(inputs.device):
                given = net(inputs).float()
            optimiser.step(_loss(given, wanted, outputs - 2), (epoch + (step + 0.5) / len(batches)) / recipe.epochs)
        if checkpoint:
            with atomic_write(checkpoint) as stream:
                torch.save((epoch + 1, optimiser.state()), stream)
        progress("Training the read-out", epoch + 1, recipe.epochs)
    return {k: (v[:outputs] if "head" in k else v).numpy().copy() for k, v in net.state_dict().items()}


def _batches(chosen: list[int], lengths: Sequence[int], random: np.random.Generator) -> Iterator[list[int]]:
    """Chains of nearly one length, so that trimming a few residues does instead of padding."""
    batch: list[int] = []
    for index in sorted(random.permutation(chosen).tolist(), key=lambda i: min(lengths[i], _LONGEST)):
        shortest = min(lengths[batch[0] if batch else index], _LONGEST)
        if len(batch) * shortest >= _BATCH or min(lengths[index], _LONGEST) > 1.25 * shortest:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def _stack(batch: list[Example], hints: int, recipe: Recipe, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    length = min(_LONGEST, *(len(example.features) for example in batch))
    inputs, wanted = [], []
    for example in batch:
        first = random.integers(len(example.features) - length + 1)
        side: Floats = np.full((len(example.features), hints), np.nan, "f") if example.hints is None else example.hints
        inputs.append(example.features[first : first + length])
        wanted.append(np.hstack([labels(example.target, recipe), side])[first : first + length])
    return torch.from_numpy(np.stack(inputs, 1, dtype="f")), torch.from_numpy(np.stack(wanted, 1, dtype="f"))


def _loss(given: Tensor, wanted: Tensor, states: int) -> Tensor:
    """Cross-entropy of the states and of their reductions, plus squared errors. Unknown values add nothing."""
    known, wanted = ~wanted.isnan(), wanted.nan_to_num()
    sums = np.eye(states, dtype=np.float32)
    if states == 8:
        sums = np.hstack([sums, *(reduce_probabilities(sums, name) for name in ("standard", "strict"))])
    groups = torch.from_numpy(sums)
    entropy = -(wanted[..., :states] @ groups * (given[..., :states].softmax(-1) @ groups + 1e-9).log()).sum()
    errors = ((given - wanted) * known)[..., states:].square().sum((0, 1))
    loss: Tensor = entropy / groups[0].sum() + 0.5 * errors[:2].sum() + 0.2 * errors[2:].sum()
    return loss / _BATCH
