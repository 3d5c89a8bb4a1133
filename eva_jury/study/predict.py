"""Predictions for sequences and profiles, with no study."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Literal

from eva_jury.core.errors import EvaJuryError, InputError
from eva_jury.core.progress import Progress, silent
from eva_jury.core.records import Prediction, Record, Target
from eva_jury.study.sources import Input, PathName, batched, listed
from eva_predictors.limits import MAX_RESIDUES
from eva_predictors.plugins import Predictor, Settings
from eva_predictors.reading import read_path
from eva_predictors.registry import load_predictor

_TOGETHER = 500  # chains handed to a predictor at once
_SHORTEST_GENE = 30  # a shorter peptide might happen to be spelt in the four letters
# Small letters count only at a length that no mistyped file name has.
_SEQUENCE = re.compile(r"[A-Z]+|[A-Za-z]{20,}")


def predict(
    inputs: Input | Iterable[Input],
    model: PathName | Predictor = "crn",
    *,
    reduction: str | None = None,
    database: PathName | None = None,
    search: Literal["hmmer", "psiblast"] = "hmmer",
    weights: PathName | None = None,
    threads: int | None = None,
    format: str | None = None,
    progress: Progress = silent,
) -> list[Prediction]:
    """One prediction for each chain in `inputs`: paths, bare sequences or Targets. The first fault is raised.

    `model` is a predictor's name or a model file. A chain with no profile gets one from `database`, a FASTA file;
    failing that, `crn-single` answers. `reduction` chooses the three states, where the model has a choice.
    """
    settings = Settings(reduction, _path(database), search, _path(weights), threads)
    answers = []
    for answer in predictions(inputs, model, settings, format=format, progress=progress):
        if isinstance(answer, EvaJuryError):
            raise answer
        answers.append(answer)
    return answers


def predictions(
    inputs: Input | Iterable[Input],
    model: PathName | Predictor,
    settings: Settings,
    *,
    format: str | None = None,
    progress: Progress = silent,
) -> Iterator[Prediction | EvaJuryError]:
    """As `predict`, but one by one, with each fault among the answers."""
    predictor = load_predictor(os.fspath(model), settings) if isinstance(model, str | os.PathLike) else model
    task, done = f"Running {predictor.methods[0].name}", 0
    for batch in batched(_targets(inputs, format), _TOGETHER):
        yield from (item for item in batch if isinstance(item, EvaJuryError))
        for answer in predictor.predict([item for item in batch if isinstance(item, Target)]):
            progress(task, done := done + 1, None)
            yield answer
    progress(task, done, done)


def _targets(inputs: Input | Iterable[Input], format: str | None) -> Iterator[Target | EvaJuryError]:
    numbers = count(1)
    for item in listed(inputs):
        if isinstance(item, Record):
            yield _unsolved(item)
        elif not isinstance(item, str | os.PathLike):
            raise InputError(f"expected a path, a sequence or a Target, not {type(item).__name__}")
        elif sequence := _bare_sequence(item):
            name = f"sequence{next(numbers)}"
            too_long = InputError(f"{name} has more than {MAX_RESIDUES:,} residues")
            yield too_long if len(sequence) > MAX_RESIDUES else _protein(Target(name, sequence))
        else:
            records = read_path(os.fspath(item), role="input", format=format)
            yield from (each if isinstance(each, EvaJuryError) else _unsolved(each) for each in records)


def _bare_sequence(item: PathName) -> str | None:
    if not isinstance(item, str) or os.path.lexists(item):
        return None
    letters = "".join(item.split()).removesuffix("*")
    return letters.upper() if _SEQUENCE.fullmatch(letters) else None


def _unsolved(record: Record) -> Target | EvaJuryError:
    """A predictor is shown no structure."""
    name, profile = (record.id, record.profile) if isinstance(record, Target) else (record.target, None)
    if not (sequence := (record.sequence or "").upper()).strip("X"):
        return InputError(f"{name} has no sequence to predict from")
    return _protein(Target(name, sequence, profile=profile))


def _protein(target: Target) -> Target | EvaJuryError:
    if len(target.sequence) >= _SHORTEST_GENE and set(target.sequence) - {"N"} in (set("ACGT"), set("ACGU")):
        return InputError(f"{target.id} is DNA or RNA; give the protein's sequence")
    return target


def _path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name)
