"""Gradient descent for the small networks: Muon for the inner matrices, and Adam for the other parameters."""

from typing import Any

import torch
from torch import Tensor, nn

_ADAM_SHARE = 0.3  # of the rate


class Optimiser:
    """The rate rises over the first 2% of a run, and falls to 0 over the last 70%."""

    def __init__(self, network: nn.Module, rate: float, decay: float) -> None:
        self._network, self._rate, self._decay = network, rate, decay
        inner = {p: p.ndim > 1 and "head" not in name for name, p in network.named_parameters()}
        self._matrices = [p for p in inner if inner[p]]
        self._momenta = [torch.zeros_like(p).flatten(1) for p in self._matrices]
        self._adam = torch.optim.AdamW([p for p in inner if not inner[p]], weight_decay=0)

    def step(self, loss: Tensor, elapsed: float) -> None:
        """`elapsed` runs from 0 to 1."""
        rate = self._rate * min(elapsed / 0.02, 1, (1 - elapsed) / 0.7)
        self._network.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
            _muon(matrix, momentum, rate, self._decay)
        self._adam.param_groups[0]["lr"] = _ADAM_SHARE * rate
        self._adam.step()

    def state(self) -> tuple[Any, ...]:
        return self._network.state_dict(), self._momenta, self._adam.state_dict()

    def resume(self, state: tuple[Any, ...]) -> None:
        parameters, self._momenta, moments = state
        self._network.load_state_dict(parameters)
        self._adam.load_state_dict(moments)


@torch.no_grad()
def _muon(matrix: Tensor, momentum: Tensor, rate: float, decay: float) -> None:
    """Momentum, orthogonalised by Newton-Schulz steps (Jordan et al. 2024). torch's own always runs in bfloat16."""
    assert matrix.grad is not None
    gradient = matrix.grad.flatten(1)
    step = gradient.lerp(momentum.lerp_(gradient, 0.05), 0.95)
    rows, columns = step.shape
    step = (step.T if rows > columns else step) / (step.norm() + 1e-9)
    for _ in range(5):
        gram = step @ step.T
        step = torch.addmm(step, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), step, beta=3.4445)
    step = (step.T if rows > columns else step).reshape(matrix.shape)
    matrix.mul_(1 - rate * decay).sub_(step, alpha=rate * max(1, rows / columns) ** 0.5)
