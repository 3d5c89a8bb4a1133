"""Our own JSON, which keeps every field of targets and predictions: a list with one record on each line.

JSON Lines and a lone object are read too. Fields that are absent or false are left out, and NaN is null.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, fields
from datetime import date
from typing import Any

import numpy as np

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import AMINO_ACIDS, Prediction, Record, Source, Target
from eva_jury.core.states import EIGHT, THREE, Floats, decode, encode, has_eight_states
from eva_predictors.formats import values
from eva_predictors.formats.json_values import json_objects, numbers, text
from eva_predictors.formats.values import fault
from eva_predictors.plugins import Document

_START = re.compile(r"\s*+(?:\[\s*+)?\{")
_KEY = re.compile(r'"kind"\s*:\s*"(?:target|prediction)"|"(?:states|observed)"\s*:\s*"')


class Json:
    def recognises(self, head: str) -> bool:
        return bool(_START.match(head) and _KEY.search(head)) and '"q3_prob"' not in head

    def read(self, document: Document) -> Iterator[Record | FormatError]:
        for line, item in json_objects(document):
            try:
                yield _record(document, item)
            except InputError as error:
                yield fault(document, line, error)


def _record(document: Document, item: dict[str, Any]) -> Record:
    given = {name: value for name, value in item.items() if value is not None}
    observed = "observed" in given or (document.role == "observed" and "reliability" not in given)
    solved = given.get("kind", "target" if observed else "prediction") == "target"
    read = {}
    for name in (field.name for field in fields(Target if solved else Prediction) if field.name in given):
        try:
            read[name] = _READERS[name](given[name])
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{name}: {error}") from None
    name = text(given.get("id", given.get("target", document.stem)))
    read.setdefault("source", document.source)
    if solved:
        if (
            states := read.setdefault("observed", encode(text(given["states"])) if "states" in given else None)
        ) is not None:
            read["eight_state"] = read.get("eight_state", False) or has_eight_states(states)
            read.setdefault("sequence", "X" * len(states))
        return Target(**{"sequence": "", **read, "id": name})
    if "states" not in read:
        raise InputError(f"{name} has no states")
    if has_eight_states(read["states"]):
        return values.prediction(document, name, read.get("sequence"), read["states"], method=read.get("method"))
    return Prediction(**{"method": document.method, **read, "target": name})


def _flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise InputError("expected true or false")
    return value


def _probabilities(value: object, width: int) -> Floats:
    scores = numbers(value, width)
    gaps = np.isnan(scores)
    if (gaps.any(axis=1) != gaps.all(axis=1)).any():
        raise InputError("a residue has only some of its probabilities")
    if (scores < 0).any() or (np.abs(scores.sum(axis=1) - 1) > 1e-3).any():
        return values.rescaled(scores)
    return scores


_READERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("id", "target", "method", "version"), text),
    **dict.fromkeys(("states", "states8", "observed"), lambda value: encode(text(value))),
    **dict.fromkeys(("eight_state", "from_eight", "trained_on", "seated"), _flag),
    **dict.fromkeys(("cn", "rwco"), numbers),
    "sequence": lambda value: values.residues(text(value)),
    "reliability": lambda value: values.fractions(numbers(value)),
    "probabilities": lambda value: _probabilities(value, len(THREE)),
    "probabilities8": lambda value: _probabilities(value, len(EIGHT)),
    "profile": lambda value: numbers(value, len(AMINO_ACIDS)),
    "released": date.fromisoformat,
    "annotations": lambda value: {name: text(note) for name, note in value.items()},
    "source": lambda value: Source(text(value.get("name", "")), text(value.get("sha256", ""))),
}


def write(records: Iterable[Record]) -> Iterator[str]:
    separator = "["
    for record in records:
        kind = "target" if isinstance(record, Target) else "prediction"
        members = [f'"kind": "{kind}"']
        for field in fields(record):
            value = getattr(record, field.name)
            if isinstance(value, np.ndarray) or (value != field.default and value != {}):
                members.append(f'"{"id" if field.name == "target" else field.name}": {_as_json(value)}')
        yield f"{separator}\n{{{', '.join(members)}}}"
        separator = ","
    yield "[]\n" if separator == "[" else "\n]\n"


def _as_json(value: Any) -> str:
    if isinstance(value, np.ndarray) and value.dtype != np.uint8:
        cells = np.where(np.isfinite(value), value.astype(str), "null").tolist()  # the fewest digits that are exact
        return _list(cells if value.ndim == 1 else map(_list, cells))
    if isinstance(value, np.ndarray):
        return f'"{decode(value)}"'
    if isinstance(value, Source):
        return json.dumps(asdict(value))
    return json.dumps(value, default=lambda other: other.isoformat() if isinstance(other, date) else dict(other))


def _list(cells: Iterable[str]) -> str:
    return f"[{','.join(cells)}]"


adapter = Json()
