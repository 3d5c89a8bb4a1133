"""Where torch may compute in bfloat16: only where a device does that in hardware."""

import torch


def quick_arithmetic(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    return bool(device.type == "cpu" and onednn and torch.cpu._is_avx512_bf16_supported())
