"""Fitting a stage by least squares.

Only sums of products are kept, so memory does not grow with the data, and leaving chains out is a subtraction.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from eva_jury.core.progress import Progress, silent
from eva_jury.core.states import Floats
from eva_predictors.crn.examples import Example, labels
from eva_predictors.crn.network import Drawn, Matrix, Network, draw
from eva_predictors.crn.recipe import Recipe
from eva_predictors.crn.stage import Stage, beyond, bias_column, design, drive, for_stages, run_stages
from eva_predictors.crn.threads import in_order

_BATCH = 8192  # rows multiplied in float32 before they join the float64 sums

Sums = dict[bool, Matrix]  # of [design, states, labels] with itself, over the residues with and without contacts


def fit_stage(
    examples: Sequence[Example],
    chosen: Sequence[int],
    before: Sequence[Stage],
    recipe: Recipe,
    left_out: Sequence[Collection[int]] = ((),),
    progress: Progress = silent,
    threads: int | None = None,
) -> list[Stage]:
    """The stage that follows `before`, fitted to the chosen examples: once for each set of them in `left_out`."""
    alike = defaultdict(list)
    for index in chosen:
        alike[tuple(fold for fold, indices in enumerate(left_out) if index in indices)].append(index)
    sample = examples[chosen[0]].features
    previous, sample = run_stages(before, sample, recipe), for_stages(sample, recipe)
    networks = _networks(drive(sample, previous).shape[1] - 1, len(before), recipe)
    members: Sequence[Network | None] = [Network.arrange([each], recipe.alpha) for each in networks] or [None]
    solutions: list[list[Matrix]] = [[] for _ in left_out]
    done = 0

    def reading(indices: list[int]) -> Iterator[Example]:
        nonlocal done
        for index in indices:
            yield examples[index]
            progress(f"Fitting stage {len(before) + 1}", done := done + 1, len(members) * len(chosen))

    for network in members:
        whole: Sums = {}
        folds: list[Sums] = [{} for _ in left_out]
        for without, indices in alike.items():
            sums = _sums(in_order(partial(_rows, before, network, recipe), reading(indices), threads))
            for total in (whole, *(folds[fold] for fold in without)):
                total |= {kind: total.get(kind, 0) + part for kind, part in sums.items()}
        for solution, fold_sums in zip(solutions, folds, strict=True):
            kept = {kind: total - fold_sums.get(kind, 0) for kind, total in whole.items()}
            solution.append(_solve(kept, sample.shape[1], recipe))
    together = Network.arrange(networks, recipe.alpha) if networks else None
    return [_ensemble(together, solution) for solution in solutions]


def _networks(inputs: int, depth: int, recipe: Recipe) -> list[Drawn]:
    blocks = recipe.smallest_block, recipe.largest_block
    seeds = (network_seed(recipe, depth, member) for member in range(recipe.networks))
    return [draw(recipe.units, inputs, blocks, seed) for seed in seeds]


def network_seed(recipe: Recipe, depth: int, member: int) -> int:
    return (recipe.seed * 100 + depth) * 100 + member


def _rows(before: Sequence[Stage], network: Network | None, recipe: Recipe, example: Example) -> Floats:
    previous, features = run_stages(before, example.features, recipe), for_stages(example.features, recipe)
    parts = [design(features, previous, recipe)]
    if network:
        parts.append(network.states(drive(features, previous), recipe.beta, recipe.tolerance))
    rows = np.hstack([*parts, labels(example.target, recipe)])
    unknown = np.isnan(rows[:, -3])
    return rows[~unknown] if unknown.any() else rows


def _sums(chains: Iterable[Floats]) -> Sums:
    sums: Sums = {}
    waiting: dict[bool, list[Floats]] = {True: [], False: []}

    def flush(kind: bool) -> None:
        rows = np.concatenate(waiting[kind])
        waiting[kind].clear()
        if not kind:
            rows[:, -2:] = 0
        sums[kind] = sums.get(kind, 0) + (rows.T @ rows).astype(np.float64)

    for chain in chains:
        has_contacts = np.isfinite(chain[:, -2:]).all(axis=1)
        for kind, rows in waiting.items():
            if (wanted := has_contacts == kind).any():
                rows.append(chain if wanted.all() else chain[wanted])
                if sum(map(len, rows)) >= _BATCH:
                    flush(kind)
    for kind, rows in waiting.items():
        if rows:
            flush(kind)
    return sums


def _solve(sums: Sums, features: int, recipe: Recipe) -> Matrix:
    """Weights as [design and states, outputs]. The bias is not shrunk."""
    everything = sums[True] + sums[False] if len(sums) == 2 else next(iter(sums.values()))
    outputs = recipe.outputs
    inputs = len(everything) - outputs
    # Outputs that agree in rows, window and ridge share a factorisation.
    heads: dict[tuple[bool, int, float], list[int]] = defaultdict(list)
    heads[len(sums) == 1, recipe.window, recipe.ridge] += range(outputs - 2)
    if True in sums:
        heads[True, recipe.window, recipe.cn_ridge].append(outputs - 2)
        heads[True, recipe.rwco_window, recipe.rwco_ridge].append(outputs - 1)
    weights = np.zeros((inputs, outputs))
    for (with_contacts, half, ridge), columns in heads.items():
        products = sums.get(True, everything) if with_contacts else everything
        used = np.delete(np.arange(inputs), beyond(half, features, recipe))
        gram = products[used].take(used, axis=1)
        gram[np.diag_indices_from(gram)] += np.where(used == bias_column(features, recipe), 1e-6, ridge)
        factor = cho_factor(gram.T, lower=True, overwrite_a=True, check_finite=False)
        weights[used[:, None], columns] = cho_solve(factor, products[used, inputs:][:, columns], check_finite=False)
    return weights


def _ensemble(network: Network | None, solutions: list[Matrix]) -> Stage:
    linear = len(solutions[0]) - (len(network.columns) // len(solutions) if network else 0)
    shares = np.vstack([solution[linear:] for solution in solutions]) / len(solutions)
    return Stage(np.mean(solutions, axis=0)[:linear].astype(np.float32), network and network.sharing(shares))
