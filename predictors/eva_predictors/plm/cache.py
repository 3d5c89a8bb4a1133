"""Features on disk, a file per sequence, so that embedding can be stopped, resumed and shared between processes."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn import functional

from eva_jury.core.atomic import atomic_write
from eva_jury.core.progress import Progress, silent
from eva_predictors.plm.esm import Esm
from eva_predictors.plm.features import Features, embed


class FeatureCache:
    def __init__(self, root: Path, esm: Esm, projection: Tensor) -> None:
        self.esm, self.projection = esm, projection
        self._folder = root / _digest(esm.fingerprint.encode() + projection.numpy().tobytes())

    def __contains__(self, sequence: str) -> bool:
        return self._path(sequence).exists()

    def __getitem__(self, sequence: str) -> Features:
        stored = load_file(self._path(sequence))
        rows, columns = torch.triu_indices(len(sequence), len(sequence))
        places = torch.empty(len(sequence), len(sequence), dtype=torch.long)
        places[rows, columns] = places[columns, rows] = torch.arange(len(rows))
        return Features(
            stored["states"].float(), functional.embedding(places, stored["pairs"].float()).permute(2, 0, 1)
        )

    def states(self, sequence: str) -> Tensor:
        return load_file(self._path(sequence))["states"].float()

    def fill(self, sequences: Iterable[str], progress: Progress = silent) -> None:
        missing = [sequence for sequence in dict.fromkeys(sequences) if sequence not in self]
        embedded = embed(self.esm, self.projection, missing)
        for done, (sequence, features) in enumerate(zip(missing, embedded, strict=True), start=1):
            rows, columns = torch.triu_indices(len(sequence), len(sequence))
            stored = {"states": features.states, "pairs": features.pairs[:, rows, columns].T}
            with atomic_write(self._path(sequence)) as stream:
                stream.write(save({name: values.half().contiguous().cpu() for name, values in stored.items()}))
            progress("Embedding", done, len(missing))

    def _path(self, sequence: str) -> Path:
        return self._folder / f"{_digest(sequence.encode())}.safetensors"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
