"""The model file: a NumPy archive of plain arrays, one of which is a JSON header. It never holds a pickle."""

import hashlib
import json
import zipfile
import zlib
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Target
from eva_predictors.crn.features import FEATURES
from eva_predictors.crn.model import Model
from eva_predictors.crn.network import Network
from eva_predictors.crn.recipe import Recipe
from eva_predictors.crn.shipped import HEADER
from eva_predictors.crn.stage import Stage

FORMAT_VERSION = 1
LARGEST = 2**31  # bytes, once unpacked
_DAMAGE = OSError, EOFError, LookupError, TypeError, ValueError, ArithmeticError, zipfile.BadZipFile, zlib.error


def save(model: Model, stream: BinaryIO) -> None:
    arrays: dict[str, Any] = {"sketch": model.sketch}
    for member, readout in enumerate(model.readouts):
        arrays |= {f"readout{member}/{name}": array for name, array in readout.items()}
    arrays |= {f"extras/{name}": array for name, array in model.extras.items()}
    for depth, stage in enumerate(model.stages):
        arrays[f"stage{depth}/linear"] = stage.linear
        if stage.network:
            arrays |= {f"stage{depth}/network/{name}": array for name, array in asdict(stage.network).items()}
    header = {
        "format": FORMAT_VERSION,
        "name": model.name,
        "recipe": asdict(model.recipe),
        "sharpness": dict(model.sharpness),
        "contacts": model.contacts,
        "cutoff": model.cutoff and model.cutoff.isoformat(),
        "about": dict(model.about),
    }
    digest = hashlib.sha256(json.dumps(header).encode())
    for array in arrays.values():
        digest.update(array.tobytes())
    arrays[HEADER] = np.frombuffer(json.dumps(header | {"version": digest.hexdigest()[:8]}).encode(), np.uint8)
    np.savez(stream, **arrays)


def load(path: Path, *, trusted: bool = False) -> Model:
    """A file that is not `trusted` is tried out, which compiles all that the model needs."""
    try:
        with np.load(path, allow_pickle=False) as archive:
            if sum(entry.file_size for entry in archive.zip.infolist()) > LARGEST:
                raise ValueError(f"it unpacks to more than {LARGEST >> 30} GB")
            header = json.loads(archive[HEADER].tobytes())
            if header["format"] != FORMAT_VERSION:
                raise ValueError(f"it is in format {header['format']}, and this release reads {FORMAT_VERSION}")
            model = _model(header, dict(archive))
            return model if trusted else _tried(model)
    except _DAMAGE as error:
        raise FormatError(str(path), None, f"not a usable model file: {error}") from None


def _tried(model: Model) -> Model:
    """A trial on one residue shows whether the arrays fit each other."""
    if source := FEATURES.get(model.recipe.features):
        outputs = model.outputs(source(Target("trial", "A", profile=np.zeros((1, 20), np.float32))))
        if outputs.shape != (1, model.recipe.outputs) or not np.isfinite(outputs).all():
            raise ValueError("its outputs are not finite, or not those of its recipe")
    elif "language_model" not in model.about:
        raise ValueError(f"it needs the unknown features {model.recipe.features!r}")
    return model


def _model(header: dict[str, Any], arrays: dict[str, Any]) -> Model:
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("some of its weights are not finite")

    def under(prefix: str) -> dict[str, Any]:
        return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}

    recipe, stages = Recipe(**header["recipe"]), []
    for depth in range(recipe.stages):
        network = Network(**under(f"stage{depth}/network/")) if recipe.networks else None
        stages.append(Stage(arrays[f"stage{depth}/linear"], network))
    cutoff = header["cutoff"] and date.fromisoformat(header["cutoff"])
    facts = {key: header[key] for key in ("sharpness", "contacts", "version", "about")}
    return Model(
        header["name"],
        recipe,
        stages,
        [under(f"readout{member}/") for member in range(recipe.readouts if recipe.epochs else 0)],
        sketch=arrays["sketch"],
        cutoff=cutoff,
        extras=under("extras/"),
        **facts,
    )
