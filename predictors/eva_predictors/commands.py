"""Predictors that are commands, described by `[predictor.NAME]` tables in a TOML file that the user names."""

import os
import re
import shlex
import tempfile
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from threading import Event
from typing import Any

from eva_jury.core.errors import EvaJuryError, FormatError, InputError, PredictionError
from eva_jury.core.records import AMINO_ACIDS, Method, Prediction, Source, Target
from eva_jury.core.text import safe_name
from eva_predictors.plugins import Predictor, Settings
from eva_predictors.processes import ProgramError, in_parallel, run
from eva_predictors.profiles import with_profiles
from eva_predictors.profiles.ascii import ascii_pssm
from eva_predictors.reading import read_path
from eva_predictors.registry import load_adapter

PRESETS: Mapping[str, Mapping[str, Any]] = {
    "reprof": {
        "program": "reprof",
        "arguments": ["{program}", "--input", "{input}", "--out", "{output}"],
        "output": "query.reprof",
    },
    "psipred": {"program": "runpsipredplus", "arguments": ["{program}", "query.fasta"], "output": "query.ss2"},
    "scratch": {
        "program": "run_SCRATCH-1D_predictors.sh",
        "arguments": ["{program}", "{input}", "query", "1"],
        "output": "query.ss",
    },
    "s4pred": {"arguments": ["python3", "{program}", "--outfmt", "ss2", "{input}"]},
}

_INPUT_FILES = {"fasta": "query.fasta", "pssm": "query.blastPsiMat"}  # reprof goes by this suffix
_STDOUT = ".stdout"
_DEFAULT_TIMEOUT = 3600
_PLACEHOLDER = re.compile(r"\{(input|output|program|here)\}")
_TEXT = (str,), "text in quotes"
_KEYS: Mapping[str, tuple[tuple[type, ...], str]] = {
    "arguments": ((list,), 'a list, such as ["program", "{input}"], since no shell splits it'),
    **dict.fromkeys(["preset", "program", "input", "output", "format", "version"], _TEXT),
    "cutoff": ((date,), "a date without quotes, such as 2021-05-31"),
    "timeout": ((int, float), "a number of seconds"),
}


@dataclass(frozen=True, slots=True)
class Command:
    """`arguments` may hold placeholders. `output` is a file in the command's own folder, or "" for standard output."""

    method: Method
    arguments: tuple[str, ...]
    places: Mapping[str, str]
    input: str
    output: str
    format: str | None
    timeout: float
    settings: Settings

    @property
    def methods(self) -> Sequence[Method]:
        return (self.method,)

    def predict(self, targets: Sequence[Target]) -> Iterator[Prediction | PredictionError]:
        ready = with_profiles(targets, self.settings) if self.input == "pssm" else targets
        return in_parallel(self._answer, ready, self.settings.threads)

    def _answer(self, target: Target, stop: Event) -> Prediction | PredictionError:
        said = ""
        try:
            with tempfile.TemporaryDirectory(prefix="eva-jury-", ignore_cleanup_errors=True) as name:
                given, output = Path(name, _INPUT_FILES[self.input]), Path(name, self.output or _STDOUT)
                given.write_bytes(self._input_text(target).encode())
                arguments = self._filled(input=str(given), output=str(output))
                said = run(arguments, Path(name, _STDOUT), stop, timeout=self.timeout)
                return self._read(output, target)
        except ProgramError as error:
            return PredictionError(self.method.name, target.id, str(error), error.said)
        except InputError as error:
            return PredictionError(self.method.name, target.id, str(error), said)

    def _filled(self, **files: str) -> list[str]:
        values = {**self.places, **files}
        return [_PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), word) for word in self.arguments]

    def _input_text(self, target: Target) -> str:
        if self.input == "fasta":
            return f">{safe_name(target.id)}\n{target.sequence}\n"
        if target.profile is None:
            raise InputError("it needs a profile, and the target has none; give one, or a --database with relatives")
        return ascii_pssm(target.sequence, target.profile)

    def _read(self, output: Path, target: Target) -> Prediction:
        if not output.is_file() or not output.stat().st_size:
            raise InputError(f"wrote nothing to {self.output or 'standard output'}")
        items = list(read_path(output, role="predicted", method=self.method.name, format=self.format))
        for item in items:
            if isinstance(item, EvaJuryError):
                raise InputError(str(item).replace(str(output), self.output or "standard output"))
        if len(items) != 1 or not isinstance(found := items[0], Prediction):
            raise InputError(f"wrote {len(items)} predictions instead of one")
        _check_residues(found, target)
        return replace(
            found,
            target=target.id,
            method=self.method.name,
            version=self.method.version,
            sequence=target.sequence,
            source=Source(shlex.join(self._filled())),
        )


def _check_residues(prediction: Prediction, target: Target) -> None:
    """Programs turn rare residues, such as U, into others, or into X; any other change means another protein."""
    if len(prediction.states) != len(target.sequence):
        raise InputError(f"predicted {len(prediction.states)} residues of {len(target.sequence)}")
    for position, (given, returned) in enumerate(zip(target.sequence, prediction.sequence or "", strict=False), 1):
        if given != returned and given in AMINO_ACIDS and returned != "X":
            raise InputError(f"predicted another sequence: residue {position} is {returned}, not {given}")


def load_commands(path: Path, settings: Settings) -> list[Predictor]:
    """The predictors in a TOML file. Keys other than `predictor` are left to whoever else reads it."""
    try:
        tables = tomllib.loads(path.read_text("utf-8-sig")).get("predictor", {})
    except (OSError, ValueError, RecursionError) as error:
        raise FormatError(str(path), None, getattr(error, "strerror", None) or f"not TOML: {error}") from error
    return commands_from(tables, settings, source=path)


def commands_from(tables: Mapping[str, Any], settings: Settings, *, source: Path) -> list[Predictor]:
    """The predictors in the parsed value of the key `predictor`. Relative paths start beside `source`."""
    if not isinstance(tables, Mapping) or not all(isinstance(table, Mapping) for table in tables.values()):
        raise FormatError(str(source), None, "write each predictor as a table [predictor.NAME]")
    commands: list[Predictor] = []
    for name, table in tables.items():
        try:
            commands.append(_command(name, _completed(table), source.absolute().parent, settings))
        except InputError as error:
            raise FormatError(str(source), None, f"[predictor.{name}]: {error}") from None
    return commands


def _completed(table: Mapping[str, Any]) -> dict[str, Any]:
    for key, value in table.items():
        if key not in _KEYS:
            raise InputError(f"unknown key {key!r}; the keys are {', '.join(_KEYS)}")
        types, expected = _KEYS[key]
        if type(value) not in types:
            raise InputError(f"{key} must be {expected}")
    if "preset" not in table:
        return dict(table)
    if (preset := PRESETS.get(table["preset"].lower())) is None:
        raise InputError(f"unknown preset {table['preset']!r}; choose from {', '.join(PRESETS)}")
    return {**preset, **table}


def _command(name: str, table: dict[str, Any], here: Path, settings: Settings) -> Command:
    arguments, kind = table.get("arguments", []), table.get("input", "fasta")
    output, timeout = table.get("output", ""), table.get("timeout", _DEFAULT_TIMEOUT)
    if not arguments or not all(isinstance(word, str) for word in arguments):
        raise InputError("give a preset, or arguments with each word in quotes")
    for key in ("program", "output"):
        if f"{{{key}}}" in " ".join(arguments) and not table.get(key):
            raise InputError(f"the arguments use {{{key}}}, so give the key {key}")
    if kind not in _INPUT_FILES:
        raise InputError(f"unknown input {kind!r}; choose from {', '.join(_INPUT_FILES)}")
    if Path(output).is_absolute() or ".." in Path(output).parts:
        raise InputError("output must be a file within the command's own folder")
    if not timeout > 0:
        raise InputError("timeout must be above 0")
    if "format" in table:
        load_adapter(table["format"])
    method = Method(name, table.get("version", ""), table.get("cutoff"))
    places = {"here": str(here), "program": _located(table.get("program", ""), here)}
    words = (_located(arguments[0], here), *arguments[1:])
    return Command(method, words, places, kind, output, table.get("format"), timeout, settings)


def _located(program: str, here: Path) -> str:
    """A bare name is left to the PATH. A path starts at the configuration, as the command runs somewhere else."""
    return str(here / os.path.expanduser(program)) if "/" in program and not _PLACEHOLDER.match(program) else program  # noqa: PTH111
