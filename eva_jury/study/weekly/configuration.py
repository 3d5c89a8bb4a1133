"""The weekly cycle's settings, from the TOML file that the user names. No other file is ever looked for."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.states import reduction_table
from eva_jury.study.sources import PathName
from eva_jury.study.weekly.filters import Filters, experiments_named
from eva_predictors.configuration import METHOD_KEYS, SECONDS, TEXT, Keys, Table, check_keys, read_configuration
from eva_predictors.novelty import Rule

BUILT_IN = ("crn-single", "crn", "crn-paper", "crn-linear")  # those that need no extra
DEFAULT_SITE = "eva-jury-site"

_DATE = METHOD_KEYS["cutoff"]
_WHOLE, _NUMBER = ((int,), "a whole number"), ((int, float), "a number")
_WORDS, _TABLE = ((list,), 'a list, such as ["one", "two"]'), ((dict,), "a table, under its name in brackets")
_PATHS = ("source", "inbox", "site", "database", "weights", "reference")
_TABLES: Mapping[str, Keys] = {
    "filter": {"min_length": _WHOLE, "max_length": _WHOLE, "resolution": _NUMBER, "experiments": _WORDS},
    "novelty": {"check": ((bool,), "true or false"), "reference": TEXT, "hssp": _NUMBER, "e_value": _NUMBER},
    "wwpdb": dict.fromkeys(["archive", "prerelease", "search"], TEXT)
    | dict.fromkeys(["timeout", "backoff", "interval"], SECONDS)
    | {"retries": _WHOLE},
}
_TOP: Keys = {
    **dict.fromkeys(["source", "inbox", "site", "title", "reduction", "database", "search", "weights"], TEXT),
    "since": _DATE,
    **dict.fromkeys(["models", "retired"], _WORDS),
    **dict.fromkeys([*_TABLES, "cutoffs", "predictor", "server"], _TABLE),
}


@dataclass(frozen=True, slots=True)
class Configuration:
    """With no `source`, structures come from the wwPDB. With no `novelty` rule, every chain counts as new."""

    path: Path | None = None
    source: Path | None = None
    inbox: Path | None = None
    site: Path | None = Path(DEFAULT_SITE)
    title: str = "Continuous evaluation"
    reduction: str = "standard"
    models: tuple[str, ...] = BUILT_IN
    retired: tuple[str, ...] = ()
    database: Path | None = None
    search: str = "hmmer"
    weights: Path | None = None
    filters: Filters = field(default_factory=Filters)
    novelty: Rule | None = field(default_factory=Rule)
    reference: Path | None = None
    cutoffs: Mapping[str, date] = field(default_factory=dict)
    wwpdb: Table = field(default_factory=dict)

    @property
    def novelty_check(self) -> str:
        """What a chain must be new against: a `reference` too, `earlier` targets only, or `none`."""
        return "none" if not self.novelty else "reference" if self.reference else "earlier"


def configure(config: PathName | None, source: PathName | None, site: PathName | bool) -> Configuration:
    """The file's settings or the defaults, with those of the command line in their place."""
    configuration = Configuration() if config is None else _load(Path(config))
    if source is not None:
        configuration = replace(configuration, source=Path(source).absolute())
    if site is not True:
        configuration = replace(configuration, site=None if site is False else Path(site))
    if configuration.source and not configuration.source.is_dir():
        raise InputError(f"the source {configuration.source} is not a folder")
    for name, path in (("reference", configuration.reference), ("database", configuration.database)):
        if path and not path.is_file():
            raise InputError(f"the {name} {path} is not a file")
    return configuration


def _load(path: Path) -> Configuration:
    """Relative paths start beside the file."""
    top, here = read_configuration(path), path.absolute().parent
    with _blaming(path, ""):
        _check(top, _TOP)
        reduction_table(top.get("reduction", "standard"))
        if top.get("search", "hmmer") not in ("hmmer", "psiblast"):
            raise InputError("search must be hmmer or psiblast")
    tables = {name: top.pop(name, {}) for name in (*_TABLES, "cutoffs")}
    for name, table in tables.items():
        with _blaming(path, name):
            _check(table, _TABLES.get(name) or dict.fromkeys(table, _DATE))
    with _blaming(path, "filter"):
        experiments = experiments_named(tables["filter"].pop("experiments", ()))
        filters = Filters(**tables["filter"], experiments=experiments, since=top.pop("since", None))
    with _blaming(path, "novelty"):
        check, reference = tables["novelty"].pop("check", True), tables["novelty"].pop("reference", "")
        rule = Rule(**tables["novelty"]) if check else None
    brings_predictors = any([top.pop("predictor", None), top.pop("server", None)])
    models = top.pop("models", () if brings_predictors else BUILT_IN)
    values: dict[str, Any] = top | {"site": top.get("site") or DEFAULT_SITE, "reference": reference}
    values |= {name: _beside(here, values[name]) if values.get(name) else None for name in _PATHS}
    values |= {"retired": tuple(top.get("retired", ())), "cutoffs": tables["cutoffs"], "wwpdb": tables["wwpdb"]}
    models = tuple(str(_beside(here, name)) if name.endswith(".npz") else name for name in models)
    return Configuration(path.absolute(), **values, models=models, filters=filters, novelty=rule)


def _beside(here: Path, name: str) -> Path:
    return here / os.path.expanduser(name)  # noqa: PTH111 (Path.expanduser raises on an unknown user)


def _check(table: Table, keys: Keys) -> None:
    check_keys(table, keys)
    for key, value in table.items():
        if isinstance(value, list) and not all(isinstance(word, str) for word in value):
            raise InputError(f"{key} must be {_WORDS[1]}")
        if "\0" in "".join(value if isinstance(value, str | list) else ""):
            raise InputError(f"{key} holds a NUL character")


@contextmanager
def _blaming(path: Path, table: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise FormatError(str(path), None, f"[{table}]: {error}" if table else str(error)) from None
