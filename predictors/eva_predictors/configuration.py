"""The TOML file that the user names, and its tables of predictors."""

import tomllib
from collections.abc import Callable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import Method
from eva_predictors.plugins import Predictor

Table = Mapping[str, Any]
Keys = Mapping[str, tuple[tuple[type, ...], str]]  # each key's types, and what to call them

TEXT = (str,), "text in quotes"
SECONDS = (int, float), "a number of seconds"
METHOD_KEYS: Keys = {"version": TEXT, "cutoff": ((date,), "a date without quotes, such as 2021-05-31")}


def read_configuration(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise FormatError(str(path), None, getattr(error, "strerror", None) or f"not TOML: {error}") from error


def built_tables(key: str, tables: object, build: Callable[[str, Table], Predictor], source: Path) -> list[Predictor]:
    """A predictor for each table `[KEY.NAME]`. An InputError from `build` is put down to its table."""
    if not isinstance(tables, Mapping) or not all(isinstance(table, Mapping) for table in tables.values()):
        raise FormatError(str(source), None, f"write each {key} as a table [{key}.NAME]")
    predictors = []
    for name, table in tables.items():
        try:
            predictors.append(build(name, table))
        except InputError as error:
            raise FormatError(str(source), None, f"[{key}.{name}]: {error}") from None
    return predictors


def check_keys(table: Table, keys: Keys) -> None:
    for key, value in table.items():
        if key not in keys:
            raise InputError(f"unknown key {key!r}; the keys are {', '.join(keys)}")
        types, expected = keys[key]
        if type(value) not in types:
            raise InputError(f"{key} must be {expected}")


def method_of(name: str, table: Table) -> Method:
    return Method(name, table.get("version", ""), table.get("cutoff"))
