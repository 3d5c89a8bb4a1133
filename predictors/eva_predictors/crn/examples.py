"""What a model learns from, and the columns that it learns: the states, then CN, then RWCO."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from eva_jury.core.records import Target
from eva_jury.core.states import UNKNOWN, Floats, reduce_states
from eva_predictors.crn.recipe import Recipe

Item = TypeVar("Item")

# CN / ln L and RWCO / L are shifted and scaled to about unit size, which a linear fit does not notice.
_TYPICAL = np.array([4.5, 5], np.float32)
_SPREAD = np.array([1.8, 3.8], np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    """A solved chain and its features.

    `weight` is its chance of being drawn in one pass over the data. `hints` are further columns of about unit size,
    such as torsion angles, that a non-linear read-out learns on the side; NaN where unknown.
    """

    target: Target
    features: Floats
    weight: float = 1.0
    hints: Floats | None = None


def labels(target: Target, recipe: Recipe) -> Floats:
    """The right outputs: 1 for the observed state and 0 for the others, then the contacts. NaN where unknown."""
    assert target.observed is not None
    count = recipe.outputs - 2
    states = target.observed if recipe.eight_states else reduce_states(target.observed, recipe.reduction)
    columns = np.full((len(states), count + 2), np.nan, np.float32)
    known = states != UNKNOWN
    columns[known, :count] = np.eye(count)[states[known]]
    if target.cn is not None and target.rwco is not None:
        columns[:, count:] = (np.stack([target.cn, target.rwco], axis=1) / _size(len(states)) - _TYPICAL) / _SPREAD
    return columns


def contacts_from(outputs: Floats) -> tuple[Floats, Floats]:
    """CN and RWCO in their own units."""
    cn, rwco = np.maximum((outputs[:, -2:] * _SPREAD + _TYPICAL) * _size(len(outputs)), 0).T.copy()
    return cn, rwco


def _size(length: int) -> Floats:
    return np.array([np.log(max(length, 2)), length], np.float32)


def drawn(weights: Sequence[float], random: np.random.Generator) -> list[int]:
    """The indices of the examples of one pass."""
    return [int(index) for index in np.flatnonzero(random.random(len(weights)) < weights)]


class Spool(Sequence[Item]):
    """A list kept in a nameless temporary file, so that memory does not grow with the number of chains."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._starts = []
        for item in items:
            self._starts.append(self._file.tell())
            pickle.dump(item, self._file)

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: Any) -> Any:
        self._file.seek(self._starts[index])
        return pickle.load(self._file)
