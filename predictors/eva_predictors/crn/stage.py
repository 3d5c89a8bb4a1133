"""One CRN stage: a linear window plus an ensemble of random networks (Kinjo and Nishikawa 2005, equation 6)."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eva_jury.core.states import Floats
from eva_predictors.crn.features import position, windows
from eva_predictors.crn.network import Network
from eva_predictors.crn.recipe import Recipe

Map = Callable[[Callable[[Any], Floats], Iterable[Any]], Iterable[Floats]]  # `map`, or a thread pool's

_FEEDBACK = 2.0  # how strongly the stage before drives the networks, beside the features


@dataclass(frozen=True, slots=True, eq=False)
class Stage:
    """`linear` is the members' mean window weights; `network` holds all their networks and shares of the mean."""

    linear: Floats
    network: Network | None

    def outputs(self, features: Floats, previous: Floats | None, recipe: Recipe, over: Map = map) -> Floats:
        outputs: Floats = design(features, previous, recipe) @ self.linear
        if not (network := self.network):
            return outputs
        inputs = drive(features, previous)

        def share(part: slice) -> Floats:
            return network.settle(inputs, recipe.beta, recipe.tolerance, part)[0][:, : recipe.outputs]

        return sum(over(share, network.parts), outputs)


def run_stages(stages: Sequence[Stage], features: Floats, recipe: Recipe, over: Map = map) -> Floats | None:
    outputs = None
    for stage in stages:
        outputs = stage.outputs(for_stages(features, recipe), outputs, recipe, over)
    return outputs


def for_stages(features: Floats, recipe: Recipe) -> Floats:
    return features[:, : features.shape[1] - recipe.readout_only]


def drive(features: Floats, previous: Floats | None) -> Floats:
    """The networks' input, with its unit bias."""
    feedback = [] if previous is None else [_FEEDBACK * previous]
    return np.ascontiguousarray(np.hstack([features, *feedback, np.ones((len(features), 1), "f")]), np.float32)


def design(features: Floats, previous: Floats | None, recipe: Recipe) -> Floats:
    """The linear part's inputs. The window comes first, each site with the paper's terminal residue as a column."""
    length, count = features.shape
    half = max(recipe.window, recipe.rwco_window)
    terminal = np.eye(count + 1, dtype=np.float32)[count]
    parts = [windows(np.hstack([features, np.zeros((length, 1), np.float32)]), half, terminal)]
    if previous is not None:
        parts.append(windows(previous, recipe.context))
    if recipe.global_features:
        mean = np.concatenate([each.mean(axis=0) for each in (features, previous) if each is not None])
        parts += [np.broadcast_to(mean, (length, len(mean))), position(length)]
    columns = np.hstack(parts)
    columns[:, bias_column(count, recipe)] = 1
    return columns


def bias_column(features: int, recipe: Recipe) -> int:
    """The terminal residue of the window's centre, which is always 1."""
    return (max(recipe.window, recipe.rwco_window) + 1) * (features + 1) - 1


def beyond(half: int, features: int, recipe: Recipe) -> list[int]:
    """The columns of the design that lie outside a narrower window."""
    widest = max(recipe.window, recipe.rwco_window)
    offsets = np.repeat(np.arange(-widest, widest + 1), features + 1)
    return [int(column) for column in np.flatnonzero(np.abs(offsets) > half)]
