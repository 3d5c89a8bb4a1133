"""A model behind the plugin interface."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from eva_jury.core.errors import PredictionError
from eva_jury.core.kmers import related
from eva_jury.core.records import Method, Prediction, Target
from eva_predictors.crn.features import FEATURES
from eva_predictors.crn.model import Model
from eva_predictors.crn.network import ConvergenceError
from eva_predictors.crn.threads import cores, in_order
from eva_predictors.plugins import Settings


@dataclass(frozen=True, slots=True)
class CrnPredictor:
    """`single` answers, under its own name, for targets that have no profile and get none from a search."""

    model: Model
    single: Model
    settings: Settings

    @property
    def methods(self) -> Sequence[Method]:
        reduction = self.settings.reduction
        return [Method(m.name, m.version_for(reduction), m.cutoff) for m in dict.fromkeys([self.model, self.single])]

    def predict(self, targets: Sequence[Target]) -> Iterator[Prediction | PredictionError]:
        model, settings = self.model, self.settings
        if settings.database and model is not self.single:
            from eva_predictors.profiles import with_profiles

            targets = list(with_profiles(targets, settings))
        models = [self.single if target.profile is None else model for target in targets]
        log = logging.getLogger("eva_jury")
        if model in models and not model.recipe.eight_states and settings.reduction != model.recipe.reduction:
            log.info("%s was trained on %s states, and gives those.", model.name, model.recipe.reduction)
        if model is not self.single and self.single in models:
            message = "%s needs a profile, from a PSSM, an alignment or a database; %s answers for chains with none."
            log.info(message, model.name, self.single.name)
        seen = {
            each: iter(related(each.sketch, [t.sequence for t, m in zip(targets, models, strict=True) if m is each]))
            for each in set(models)
        }
        jobs = ((target, each, bool(next(seen[each]))) for target, each in zip(targets, models, strict=True))
        yield from self._answers(jobs, inner=len(targets) < cores(settings.threads))

    def _answers(
        self, jobs: Iterable[tuple[Target, Model, bool]], inner: bool
    ) -> Iterator[Prediction | PredictionError]:
        """The threads share out the chains or, if those are few, each chain's networks."""
        threads = self.settings.threads
        over = partial(in_order, threads=threads if inner else 1)

        def answer(job: tuple[Target, Model, bool]) -> Prediction | PredictionError:
            target, model, trained_on = job
            if target.profile is not None and not np.isfinite(target.profile).all():
                return PredictionError(model.name, target.id, "its profile holds a score that is not a finite number")
            try:
                outputs = model.outputs(FEATURES[model.recipe.features](target), over)
            except ConvergenceError as error:
                return PredictionError(model.name, target.id, str(error))
            return model.answer(target, outputs, self.settings.reduction, trained_on)

        with threadpool_limits(1, "blas"):  # BLAS rounds differently on more threads
            yield from in_order(answer, jobs, 1 if inner else threads)
