"""What users hand in as targets or as a method: paths, names of predictors, or records."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from eva_jury.core.errors import EvaJuryError, InputError
from eva_jury.core.records import Prediction, Record
from eva_predictors.plugins import Predictor, Role, Settings
from eva_predictors.reading import read_path
from eva_predictors.registry import load_predictor, predictor_names

PathName = str | os.PathLike[str]
Input = PathName | Record
MethodInput = Input | Predictor
Methods = MethodInput | Iterable[MethodInput] | Mapping[str, Input | Iterable[Input]]

Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Origin:
    """Records from one place. A later import of the same `path` supersedes this one's list of problems."""

    path: str | None
    records: Iterable[Record | EvaJuryError]


def origins(
    inputs: Input | Iterable[Input], role: Role, *, method: str | None = None, **reading: Any
) -> Iterator[Origin]:
    items = listed(inputs)
    for item in items:
        if isinstance(item, str | os.PathLike):
            yield Origin(str(Path(item).absolute()), read_path(os.fspath(item), role=role, method=method, **reading))
        elif not isinstance(item, Record):
            raise InputError(f"expected a path, a Target or a Prediction, not {type(item).__name__}")
    if records := [item for item in items if isinstance(item, Record)]:
        named = (replace(each, method=method) if method and isinstance(each, Prediction) else each for each in records)
        yield Origin(None, named)


def method_sources(
    methods: Methods, *, format: str | None, settings: Settings, config: PathName | None
) -> list[Origin | Predictor]:
    """Each METHOD in turn: a `PATH`, a `NAME=PATH`, a predictor or its name; then any loose predictions."""
    if isinstance(methods, Mapping):
        return [o for name, given in methods.items() for o in origins(given, "predicted", method=name, format=format)]
    items: list[MethodInput] = listed(methods)
    commands = configured_predictors(config, settings)
    sources: list[Origin | Predictor] = []
    for item in items:
        if isinstance(item, str | os.PathLike):
            sources.append(_method_source(os.fspath(item), format, settings, commands))
        elif not isinstance(item, Record):
            if not hasattr(item, "predict"):
                raise InputError(f"expected a path, a name, a Prediction or a predictor, not {type(item).__name__}")
            sources.append(item)
    return [*sources, *origins([item for item in items if isinstance(item, Record)], "predicted")]


def configured_predictors(config: PathName | None, settings: Settings) -> dict[str, Predictor]:
    """The commands of a TOML file that the user named. No other file is ever looked for."""
    if config is None:
        return {}
    from eva_predictors.commands import load_commands

    return {predictor.methods[0].name: predictor for predictor in load_commands(Path(config), settings)}


def _method_source(
    text: str, format: str | None, settings: Settings, commands: Mapping[str, Predictor]
) -> Origin | Predictor:
    if text in commands:
        return commands[text]
    splits = [
        (None, text),
        *((text[:at], text[at + 1 :]) for at, c in enumerate(text) if c == "=" and 0 < at < len(text) - 1),
    ]
    for name, path in splits:
        if path == "-" or os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
            if name is None and _is_model(path):
                return load_predictor(path, settings)
            return next(origins(path, "predicted", method=name, format=format))
    if text in predictor_names():
        return load_predictor(text, settings)
    known = ", ".join([*commands, *predictor_names()])
    raise InputError(f"{splits[-1][1]}: no such file, folder or predictor. The predictors are {known}")


def _is_model(path: str) -> bool:
    if not path.endswith(".npz"):
        return False
    from eva_predictors.crn.shipped import is_model_file

    return is_model_file(Path(path))


def listed(items: object) -> list[Any]:
    """One item, or several, as a list."""
    if isinstance(items, str) or not isinstance(items, Iterable):
        return [items]
    return list(items)


def batched(items: Iterable[Item], size: int) -> Iterator[Sequence[Item]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch
