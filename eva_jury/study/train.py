"""Fitting and cross-validating a CRN on the user's own chains."""

import io
import logging
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eva_jury.core.atomic import write_output
from eva_jury.core.errors import InputError
from eva_jury.core.progress import Progress, silent
from eva_jury.core.records import Target
from eva_jury.core.states import UNKNOWN
from eva_jury.core.wording import counted
from eva_jury.study.accuracy import MEASURES, accuracy
from eva_jury.study.files import warn
from eva_jury.study.learning.families import Families, deal
from eva_jury.study.sources import Input, PathName, listed
from eva_jury.study.study import Study
from eva_predictors.crn.examples import Example, Spool
from eva_predictors.crn.features import FEATURES
from eva_predictors.crn.fitting import fit, held_out_answers
from eva_predictors.crn.model import Model
from eva_predictors.crn.modelfile import save
from eva_predictors.crn.recipe import PRESETS, Recipe
from eva_predictors.plm.shipped import require_extra
from eva_predictors.registry import predictor_names

_HELD_BACK = 10  # one chain in this many calibrates a saved model, and is not learned from
_MOST_HELD_BACK = 200


@dataclass(frozen=True, slots=True, eq=False)
class Training:
    """`per_protein` scores each chain by a model that never saw its group. `path` is the saved model, if any."""

    per_protein: pd.DataFrame
    path: Path | None

    @property
    def summary(self) -> pd.DataFrame:
        """Means over proteins: a row for each fold, and one for all of them."""
        scores = self.per_protein
        parts = [*scores.groupby("fold")] if scores["fold"].nunique() > 1 else []
        rows = [
            {"fold": str(fold), "n": len(part), **part[MEASURES].mean(), "reduction": part["reduction"].iloc[0]}
            for fold, part in [*parts, ("all", scores)]
        ]
        return pd.DataFrame(rows)


def train(
    observed: Input | Iterable[Input],
    profiles: Input | Iterable[Input] = (),
    *,
    out: PathName | None = None,
    preset: str | None = None,
    language_model: str | None = None,
    weights: PathName | None = None,
    parameters: Mapping[str, Any] | None = None,
    folds: int | None = None,
    groups: str | None = None,
    observed_format: str | None = None,
    trust_models: bool = False,
    force: bool = False,
    threads: int | None = None,
    progress: Progress = silent,
) -> Training:
    """Save a model to `out`, cross-validate in `folds`, or both. With neither, cross-validate in five.

    `preset` is deep, single, paper or linear; `parameters` change its recipe. `groups` names a column of the targets
    whose equal values stay in one fold; by default, relatives found by sequence do. `language_model` is the hub's name
    of an ESM-2 model to take the features from, and `weights` a folder that holds it.
    """
    path = None if out is None else Path(out)
    if path:
        _check_destination(path, force)
    if folds is not None and folds < 2:
        raise InputError("cross-validation needs at least 2 folds")
    if language_model:
        require_extra("training on a language model")
        if preset or listed(profiles):
            raise InputError("a language model takes the place of --preset and --profiles; --set changes its recipe")
    elif weights:
        raise InputError("--weights needs --language-model, the name of the model that the folder holds")
    folds = folds or (None if path else 5)
    targets = _solved(observed, profiles, observed_format, trust_models, progress)
    if language_model:
        from eva_predictors.plm.training import LANGUAGE, unlabelled_source

        recipe = LANGUAGE.changed(parameters or {})
        source, described = unlabelled_source(language_model, Path(weights) if weights else None, targets, progress)
    else:
        recipe = _recipe(targets, preset, parameters or {})
        source, described = None, _examples(targets, recipe)
    recipe = replace(recipe, eight_states=recipe.eight_states and all(target.eight_state for target in targets))
    examples = Spool(described)
    labels = _groups(examples, groups)
    if (count := len(set(labels))) < (folds or 2):
        raise InputError(f"the chains form {counted(count, 'group')} of relatives, and {folds or 2} are needed")

    def scored(fold: int, model: Model, answers: Iterable[tuple[Target, Any]]) -> pd.DataFrame:
        pairs = ((target, model.answer(target, outputs)) for target, outputs in answers)
        return accuracy(pairs, recipe.reduction).assign(fold=fold)

    tables = []
    if folds:
        trials = held_out_answers(_folds(labels, folds, recipe.seed), examples, recipe, progress, threads)
        tables = [scored(fold, *trial) for fold, trial in enumerate(trials, 1)]
    if path:
        parts = min(count, max(_HELD_BACK, len(examples) // _MOST_HELD_BACK))
        held_back = min(_folds(labels, parts, recipe.seed), key=len)
        unseen = [examples[index] for index in sorted(held_back)]
        seen = Spool(example for index, example in enumerate(examples) if index not in held_back)
        model = fit(path.stem, seen, unseen, recipe, progress=progress, threads=threads)
        save(source.attached_to(model) if source else model, content := io.BytesIO())
        write_output(path, [content.getvalue()], force=force)
        tables = tables or [scored(1, model, ((each.target, model.outputs(each.features)) for each in unseen))]
    return Training(pd.concat(tables, ignore_index=True), path)


def _check_destination(path: Path, force: bool) -> None:
    """Before the long work rather than after it."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file, such as {path / 'mine.npz'}")
    if path.suffix != ".npz":
        raise InputError(f"a model file's name ends in .npz, as in {path.stem}.npz")
    if path.stem in predictor_names():
        raise InputError(f"a model is named after its file, and {path.stem} is a predictor already")
    if path.exists() and not force:
        raise InputError(f"{path} exists and was left as it is; --force overwrites it")


def _solved(
    observed: Input | Iterable[Input],
    profiles: Input | Iterable[Input],
    format: str | None,
    trust_models: bool,
    progress: Progress,
) -> Spool[Target]:
    """A study on disk pairs the profiles with the chains."""
    with tempfile.TemporaryDirectory() as folder, Study(Path(folder, "training.db"), progress=progress) as study:
        warn(study.add_targets(observed, format=format, trust_models=trust_models), fatal=True)
        warn(study.add_profiles(profiles))
        with study.database.reading() as store:
            chains = (target for batch in store.target_batches(profiles=True) for target in batch.values())
            targets = Spool(
                t for t in chains if t.has_sequence and t.observed is not None and t.observed.min() < UNKNOWN
            )
    if not targets:
        raise InputError("no chain has both a sequence and an observed structure")
    return targets


def _recipe(targets: Sequence[Target], preset: str | None, parameters: Mapping[str, Any]) -> Recipe:
    preset = preset or ("deep" if any(target.profile is not None for target in targets) else "single")
    if preset not in PRESETS:
        raise InputError(f"unknown preset {preset!r}; choose from {', '.join(PRESETS)}")
    recipe = PRESETS[preset].changed(parameters)
    if recipe.features not in FEATURES:
        raise InputError(f"unknown features {recipe.features!r}; choose from {', '.join(FEATURES)}")
    return recipe


def _examples(targets: Sequence[Target], recipe: Recipe) -> Iterator[Example]:
    lacking = []
    for target in targets:
        if target.profile is None and recipe.features != "sequence":
            lacking.append(target.id)
        else:
            yield Example(replace(target, profile=None), FEATURES[recipe.features](target))
    if len(lacking) == len(targets):
        raise InputError("no chain has a profile; give --profiles, or use --preset single")
    if lacking:
        logging.getLogger("eva_jury").warning(
            "Left out %s with no profile, such as %s.", counted(len(lacking), "chain"), lacking[0]
        )


def _folds(groups: Sequence[str], folds: int, seed: int) -> list[set[int]]:
    """The indices in each fold."""
    names, numbers = np.unique(groups, return_inverse=True)
    numbers = np.random.default_rng(seed).permutation(len(names))[numbers]
    dealt = deal(np.bincount(numbers), folds)[numbers]
    return [set(np.flatnonzero(dealt == fold).tolist()) for fold in range(folds)]


def _groups(examples: Sequence[Example], column: str | None) -> Sequence[str]:
    if column is None:
        sequences = [example.target.sequence for example in examples]
        return [str(number) for [number] in Families.of([*dict.fromkeys(sequences)]).related_to(sequences)]
    labels = []
    for target in (example.target for example in examples):
        values = {name.casefold(): value for name, value in target.annotations.items()}
        if not (label := values.get(column.casefold())):
            known = ", ".join(target.annotations) or "none"
            raise InputError(f"{target.id} has no value in the column {column!r}; its further columns are: {known}")
        labels.append(label)
    return labels
