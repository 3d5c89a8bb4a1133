"""Formats and predictors, found through entry points."""

import logging
from collections.abc import Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from eva_jury.core.errors import InputError
from eva_predictors.plugins import FORMATS_GROUP, PREDICTORS_GROUP, Adapter, Predictor, PredictorFactory, Settings

_ALIASES = {
    **dict.fromkeys(("ss2", "psipred-ss2", "s4pred"), "psipred"),
    **dict.fromkeys(("tsv", "csv", "xlsx"), "table"),
    **dict.fromkeys(("sspro", "scratch"), "fasta"),
    **dict.fromkeys(("phd", "reprof"), "prof"),
    **dict.fromkeys(("pdb", "cif", "mmcif"), "coordinates"),
    "horiz": "psipred-horiz",
    "jnet": "jpred",
    "a3m": "alignment",
}


def adapter_names() -> list[str]:
    return sorted(_registered(FORMATS_GROUP))


def format_name(name: str) -> str:
    """The registered name of a format, which users may also call by its suffix or its program."""
    registered = _registered(FORMATS_GROUP)
    found = name if name in registered else _ALIASES.get(name.lower(), name.lower())
    if found not in registered:
        raise InputError(f"unknown format {name!r}; choose from {', '.join(adapter_names())}")
    return found


@cache
def load_adapter(name: str) -> Adapter:
    adapter: Adapter = _load(_registered(FORMATS_GROUP)[format_name(name)])
    return adapter


@cache
def adapters() -> Mapping[str, Adapter]:
    """Every adapter that can be loaded. A broken plugin is named in a notice, and stops no other."""
    loaded = {}
    for name in adapter_names():
        try:
            loaded[name] = load_adapter(name)
        except InputError as error:
            logging.getLogger("eva_jury").warning("%s", error)
    return loaded


def predictor_names() -> list[str]:
    return sorted(_registered(PREDICTORS_GROUP))


def load_predictor(name_or_path: str | Path, settings: Settings) -> Predictor:
    """A registered predictor, or the model in a file that `eva-jury train` wrote."""
    if point := _registered(PREDICTORS_GROUP).get(str(name_or_path)):
        factory: PredictorFactory = _load(point)
        return factory(settings)
    from eva_predictors.crn.shipped import from_file, is_model_file

    if is_model_file(Path(name_or_path)):
        return from_file(Path(name_or_path), settings)
    raise InputError(
        f"{name_or_path} is neither a model file nor a predictor; choose from {', '.join(predictor_names())}"
    )


@cache
def _registered(group: str) -> Mapping[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=group)}


def _load(point: EntryPoint) -> Any:
    try:
        return point.load()
    except Exception as error:  # a plugin's module may raise anything
        raise InputError(f"the plugin {point.name} ({point.value}) cannot be loaded: {error}") from error
