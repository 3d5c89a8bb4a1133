"""Finds a language model's weights. Nothing but the model's name is ever sent to the hub."""

import logging
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError

from eva_jury.core.errors import InputError
from eva_predictors.plm.esm import Esm
from eva_predictors.plm.products import best_device, quickest_dtype

_FILES = ("config.json", "vocab.txt", "model.safetensors")


def load_esm(name: str, folder: Path | None = None, dtype: torch.dtype | None = None) -> Esm:
    """The model that the hub calls `name`, from `folder` if given, else from the hub's cache, else downloaded."""
    folder = folder or _cached(name) or _download(name)
    if missing := [file for file in _FILES if not (folder / file).is_file()]:
        raise InputError(f"{folder} has no {' or '.join(missing)}; it should hold the files of {name}")
    device = best_device()
    try:
        return Esm(folder, device, dtype or quickest_dtype(device))
    except (KeyError, ValueError, SafetensorError) as error:
        raise InputError(f"{folder} holds no sound ESM-2 model ({error}); it should hold {name}") from error


def _cached(name: str) -> Path | None:
    paths = [try_to_load_from_cache(name, file) for file in _FILES]
    return Path(str(paths[0])).parent if all(isinstance(path, str) for path in paths) else None


def _download(name: str) -> Path:
    try:
        size = hf_hub_download(name, _FILES[-1], dry_run=True).file_size or 0
        logging.getLogger("eva_jury").warning("Downloading %s (%.0f MB), once only", name, size / 1e6)
        paths = [hf_hub_download(name, file) for file in _FILES]
    except Exception as error:  # the hub's errors, and those of its HTTP client, have no common base
        raise InputError(
            f"cannot download {name} ({str(error).splitlines()[0]}); "
            f"put its {', '.join(_FILES)} in a folder, and name that with --weights"
        ) from error
    return Path(paths[0]).parent
