"""What users hand in as targets or as a method: paths, names of predictors, or records."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from pathlib import Path
from typing import Any, TypeVar

from eva_jury.core.errors import EvaJuryError, InputError
from eva_jury.core.records import Prediction, Record
from eva_predictors.names import split_name
from eva_predictors.plugins import Predictor, Role, Settings
from eva_predictors.reading import read_path
from eva_predictors.registry import load_predictor, predictor_names

PathName = str | os.PathLike[str]
Input = PathName | Record
Item = TypeVar("Item")


@dataclass(frozen=True, slots=True)
class Origin:
    """Records from one place. A later import of the same `path` supersedes this one's list of problems."""

    path: str | None
    records: Iterable[Record | EvaJuryError]


MethodInput = Input | Origin | Predictor
Methods = MethodInput | Iterable[MethodInput] | Mapping[str, Input | Iterable[Input]]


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
    items = [os.fspath(item) if isinstance(item, os.PathLike) else item for item in listed(methods)]
    commands = configured_predictors(config, settings)
    names = _distinct_names([item for item in items if isinstance(item, str) and _exists(item)])
    sources: list[Origin | Predictor] = []
    for item in items:
        if isinstance(item, str):
            sources.append(commands.get(item) or _method_source(item, names.get(item), format, settings))
        elif isinstance(item, Origin) or hasattr(item, "predict"):
            sources.append(item)
    loose = [item for item in items if not isinstance(item, str | Origin) and not hasattr(item, "predict")]
    return [*sources, *origins(loose, "predicted")]


def configured_predictors(config: PathName | None, settings: Settings) -> dict[str, Predictor]:
    """The commands and servers of a TOML file that the user named. No other file is ever looked for."""
    if config is None:
        return {}
    from eva_predictors.commands import commands_from
    from eva_predictors.configuration import read_configuration

    tables = read_configuration(source := Path(config))
    predictors = commands_from(tables.get("predictor", {}), settings, source=source)
    if "server" in tables:
        from eva_predictors.services.servers import servers_from

        predictors += servers_from(tables["server"], source=source)
        if twice := tables["server"].keys() & tables.get("predictor", {}).keys():
            raise InputError(f"{source}: {min(twice)} names both a predictor and a server")
    return {predictor.methods[0].name: predictor for predictor in predictors}


def _distinct_names(paths: Sequence[str]) -> dict[str, str]:
    """Paths such as `q.ss2` and `q.jnet`, or `a/out` and `b/out`, are different methods: name them by what differs."""
    alike: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for path in paths:
        parts = Path(os.path.abspath(path)).parts  # noqa: PTH100 (a link keeps its own name)
        alike[split_name(parts[-1])[0]][path] = parts
    names: dict[str, str] = {}
    for group in alike.values():
        if (distinct := len(set(group.values()))) > 1:
            depth = next(n for n in count(1) if len({parts[-n:] for parts in group.values()}) == distinct)
            names |= {path: "/".join(parts[-depth:]) for path, parts in group.items()}
    return names


def _method_source(text: str, name: str | None, format: str | None, settings: Settings) -> Origin | Predictor:
    if (text in predictor_names() and not _exists(text)) or _is_model(text):
        return load_predictor(text, settings)
    named = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text[:-1]) if sign == "=" and at]
    for method, path in [(name, text), *named]:
        if _exists(path):
            return next(origins(path, "predicted", method=method, format=format))
    missing = named[0][1] if named else text
    raise InputError(f"{missing}: no such file, folder or predictor. The predictors are {', '.join(predictor_names())}")


def _exists(path: str) -> bool:
    return path == "-" or os.path.exists(path)  # noqa: PTH110 (Path.exists raises on an overlong name)


def _is_model(path: str) -> bool:
    if not (path.endswith(".npz") and _exists(path)):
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
