"""The language model's matrix products, which are most of its cost, in the quickest arithmetic that a device has."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from eva_predictors.crn.arithmetic import has_bfloat16

Product = Callable[[Tensor], Tensor]  # x -> x Wᵀ + b, from float32 to float32


def best_device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def quickest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where it is done in hardware, int8 on other x86 processors, else float32."""
    if has_bfloat16(device):
        return torch.bfloat16
    onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    if device.type == "cpu" and onednn and torch.cpu._is_avx2_supported():
        return torch.int8
    return torch.float32


def product(weight: Tensor, bias: Tensor, dtype: torch.dtype) -> Product:
    return _IntegerProduct(weight, bias) if dtype == torch.int8 else partial(_floating, weight.to(dtype), bias)


def _floating(weight: Tensor, bias: Tensor, x: Tensor) -> Tensor:
    return functional.linear(x.to(weight.dtype), weight) + bias


class _IntegerProduct:
    """Each residue's vector is rounded on its own scale, so that no answer depends on the rest of the batch."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._steps = weight.abs().amax(dim=1) / 63  # with 8-bit weights, AVX2's 16-bit sums of pairs overflow
        rounded = (weight / self._steps[:, None]).round_()
        self._weight = torch.ops.onednn.qlinear_prepack(rounded.char(), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self._totals = rounded.sum(dim=1) * self._steps
        self._bias = bias

    def __call__(self, x: Tensor) -> Tensor:
        low = x.amin(dim=1, keepdim=True)
        step = (x.amax(dim=1, keepdim=True) - low) / 255
        rounded = (x - (low - step / 2)).div_(step).byte()
        y: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, 0, self._weight, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return y.mul_(step).addcmul_(low, self._totals).add_(self._bias)
