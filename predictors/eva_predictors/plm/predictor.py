"""A language-model CRN behind the plugin interface."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from threadpoolctl import threadpool_limits

from eva_jury.core.errors import PredictionError
from eva_jury.core.kmers import related
from eva_jury.core.records import Method, Prediction, Target
from eva_jury.core.states import Floats
from eva_predictors.crn.examples import contacts_from
from eva_predictors.crn.model import Model
from eva_predictors.crn.network import ConvergenceError
from eva_predictors.plm.pieces import blend, cut, pieces
from eva_predictors.plm.shipped import require_extra
from eva_predictors.plugins import Settings


class LanguagePredictor:
    def __init__(self, model: Model, settings: Settings) -> None:
        require_extra(model.name)
        self.model, self.settings = model, settings

    @property
    def methods(self) -> Sequence[Method]:
        return [Method(self.model.name, self.model.version_for(self.settings.reduction), self.model.cutoff)]

    def predict(self, targets: Sequence[Target]) -> Iterator[Prediction | PredictionError]:
        if not targets:
            return
        columns = self._describe(cut(target.sequence for target in targets))
        with threadpool_limits({"blas": 1, "openmp": self.settings.threads}):  # the threads go to the language model
            yield from answers(self.model, targets, columns, self.settings.reduction)

    @cached_property
    def _describe(self) -> Callable[[Sequence[str]], Iterator[Floats]]:
        from eva_predictors.plm.source import describer

        return describer(self.model, self.settings.weights)


def answers(
    model: Model, targets: Sequence[Target], columns: Iterable[Floats], reduction: str | None = None
) -> Iterator[Prediction | PredictionError]:
    """`columns` holds the CRN's input for each piece of each target in turn."""
    remaining = iter(columns)
    for target, trained_on in zip(targets, related(model.sketch, [t.sequence for t in targets]), strict=True):
        length = len(target.sequence)
        own = [next(remaining) for _ in pieces(length)]
        try:
            outputs = [model.outputs(piece) for piece in own]
        except ConvergenceError as error:
            yield PredictionError(model.name, target.id, str(error))
            continue
        answer = model.answer(target, blend(length, outputs), reduction, bool(trained_on))
        if model.contacts:  # they are learned relative to the length, which for a piece is the piece's
            cn, rwco = blend(length, [np.stack(contacts_from(piece), axis=1) for piece in outputs]).T.copy()
            answer = replace(answer, cn=cn, rwco=rwco)
        yield answer
