"""From examples and a recipe to a calibrated model."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

from eva_jury.core.errors import InputError
from eva_jury.core.kmers import sketch
from eva_jury.core.progress import Progress, silent
from eva_jury.core.records import Target
from eva_jury.core.states import REDUCTIONS, UNKNOWN, Floats, reduce_states
from eva_predictors.crn.examples import Example, Spool, drawn
from eva_predictors.crn.model import Model, softmax
from eva_predictors.crn.readout import Readout, readout_inputs
from eva_predictors.crn.recipe import Recipe
from eva_predictors.crn.ridge import fit_stage
from eva_predictors.crn.stage import Stage, run_stages
from eva_predictors.crn.threads import in_order


def fit(
    name: str,
    examples: Sequence[Example],
    validation: Iterable[Example],
    recipe: Recipe,
    *,
    checkpoint: Path | None = None,
    progress: Progress = silent,
    threads: int | None = None,
) -> Model:
    """`validation` sets only the calibration. The read-outs resume from the folder `checkpoint`."""
    [model] = fit_without([()], name, examples, recipe, checkpoint=checkpoint, progress=progress, threads=threads)
    model = calibrated(model, _outputs(model, validation, threads))
    dates = [example.target.released for example in examples]
    cutoff = max(day for day in dates if day) if all(dates) else None  # one undated chain could be the newest
    return replace(model, sketch=sketch(example.target.sequence for example in examples), cutoff=cutoff)


def fit_without(
    left_out: Sequence[Collection[int]],
    name: str,
    examples: Sequence[Example],
    recipe: Recipe,
    *,
    checkpoint: Path | None = None,
    progress: Progress = silent,
    threads: int | None = None,
) -> Iterator[Model]:
    """An uncalibrated model for each set of examples left out. All the first stages cost little more than one."""
    if recipe.epochs and not find_spec("torch"):
        raise InputError('a non-linear read-out (epochs above 0) is trained with torch: pip install ".[plm]"')
    weights, contacts = zip(*((e.weight, e.target.cn is not None) for e in examples), strict=True)
    chosen = drawn(weights, np.random.default_rng(recipe.seed))
    firsts = fit_stage(examples, chosen, [], recipe, left_out, progress, threads) if recipe.stages else []
    for fold, without in enumerate(left_out):
        stages = firsts[fold : fold + 1]
        while len(stages) < recipe.stages:
            kept = [index for index in chosen if index not in without]
            stages += fit_stage(examples, kept, stages, recipe, progress=progress, threads=threads)
        readouts: list[Readout] = []
        if recipe.epochs:
            from eva_predictors.crn.descent import fit_readouts

            rest = (example for index, example in enumerate(examples) if index not in without)
            readouts = fit_readouts(_after(stages, rest, recipe, threads), recipe, checkpoint, progress)
        learned = any(known for index, known in enumerate(contacts) if index not in without)
        yield Model(name, recipe, stages, readouts, contacts=learned)


def held_out_answers(
    left_out: Sequence[Collection[int]],
    examples: Sequence[Example],
    recipe: Recipe,
    progress: Progress = silent,
    threads: int | None = None,
) -> Iterator[tuple[Model, Iterator[tuple[Target, Floats]]]]:
    """Cross-validation: for each set of examples, a model of all the others and its outputs for that set."""
    models = fit_without(left_out, "held out", examples, recipe, progress=progress, threads=threads)
    for model, indices in zip(models, left_out, strict=True):
        yield model, _outputs(model, (examples[index] for index in sorted(indices)), threads)


def _outputs(model: Model, examples: Iterable[Example], threads: int | None) -> Iterator[tuple[Target, Floats]]:
    return in_order(lambda example: (example.target, model.outputs(example.features)), examples, threads)


def _after(stages: Sequence[Stage], examples: Iterable[Example], recipe: Recipe, threads: int | None) -> Spool[Example]:
    def advance(example: Example) -> Example:
        inputs = readout_inputs(example.features, run_stages(stages, example.features, recipe))
        return replace(example, features=inputs.astype(example.features.dtype))

    return Spool(in_order(advance, examples, threads))


def calibrated(model: Model, answers: Iterable[tuple[Target, Floats]]) -> Model:
    """Scale the scores to make the observed states of unseen chains likeliest. No predicted state changes."""
    chains = [(target.observed, outputs) for target, outputs in answers if target.observed is not None]
    observed, outputs = (np.concatenate(column) for column in zip(*chains, strict=True))
    observed, outputs = observed[observed != UNKNOWN], outputs[observed != UNKNOWN]
    truths = {name: reduce_states(observed, name) for name in REDUCTIONS if model.reduction(name) == name}
    if model.recipe.eight_states:
        truths["eight"] = observed
    return replace(model, sharpness={k: _sharpness(model.scores(outputs, k), truth) for k, truth in truths.items()})


def _sharpness(scores: Floats, truth: NDArray[np.uint8]) -> float:
    def surprise(factor: float) -> float:
        return -float(np.log(softmax(factor * scores)[np.arange(len(truth)), truth] + 1e-12).mean(dtype=np.float64))

    return float(minimize_scalar(surprise, bounds=(0.05, 20), options={"xatol": 1e-3}).x)
