"""Gradient descent for the small networks between the language model and the CRN."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

Batch = TypeVar("Batch")


def descend(network: nn.Module, batches: Sequence[Batch], loss: Callable[[Batch], Tensor], rate: float) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=len(batches))
    for batch in batches:
        optimiser.zero_grad()
        torch.autograd.backward(loss(batch))
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
