"""What each shipped model learns from, and by which recipe."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from eva_jury.core.records import Target
from eva_predictors.crn.examples import Example
from eva_predictors.crn.features import FEATURES
from eva_predictors.crn.recipe import DEEP, PRESETS, Recipe
from training import corpus
from training.shallow import shallow_profile

RECIPES = {
    "crn-linear": PRESETS["linear"],
    "crn-paper": replace(PRESETS["paper"], ridge=3.0, cn_ridge=3.0),  # smaller weights need fewer steps of the solver
    "crn-single": replace(PRESETS["single"], epochs=8, dropout=0.03),
    "crn": replace(DEEP, epochs=8),
}
_SHALLOW_COPIES = 3


@dataclass(frozen=True)
class Library:
    """The chains that may be learned from, and the validation domains."""

    deep: list[Target]  # ASTRAL's and JPred4's profiles; a domain in both comes twice
    shallow: list[Target]
    bare: list[Target]
    valid: list[Target]
    hints: dict[str, np.ndarray]

    @classmethod
    def read(cls, data: Path, work: Path) -> Self:
        astral, jpred, netsurf = corpus.astral(data), corpus.jpred(data), corpus.netsurf(data)
        if not (cache := work / "barred.txt").exists():
            cache.write_text("\n".join(sorted(corpus.barred(data, astral, astral + jpred + netsurf))))
        barred, valid = set(cache.read_text().split()), corpus.split(astral, "valid")
        astral, jpred, netsurf = ([t for t in part if t.sequence not in barred] for part in (astral, jpred, netsurf))
        bare = {target.sequence: target for target in netsurf + jpred + astral}
        deep = [target for target in astral + jpred if target.profile is not None]
        shallow = corpus.with_shallow_profiles(data, jpred)
        return cls(deep, shallow, list(bare.values()), valid, corpus.local_structure(data, astral))

    def example(self, target: Target, recipe: Recipe, weight: float = 1.0) -> Example:
        features = FEATURES[recipe.features](target)
        return Example(replace(target, profile=None), features, weight, self.hints.get(target.sequence))

    def course(self, recipe: Recipe) -> list[Example]:
        if recipe.features == "sequence":
            return [self.example(target, recipe, 0.25) for target in self.bare]
        if recipe.features == "pssm":
            complete = (t for t in reversed(self.deep) if t.cn is not None and t.annotations["paper"])
            firsts = {target.annotations["superfamily"]: target for target in complete}
            return [self.example(target, recipe) for target in firsts.values()]
        random, examples = np.random.default_rng(recipe.seed), []
        for target, weight in zip(self.deep, _rarity(self.deep), strict=True):
            assert target.profile is not None
            examples.append(self.example(target, recipe, 0.65 * weight))
            for _ in range(_SHALLOW_COPIES):
                thinned = replace(target, profile=shallow_profile(target.sequence, target.profile, random))
                examples.append(self.example(thinned, recipe, 0.35 * weight / _SHALLOW_COPIES))
        return examples + [self.example(target, recipe, 0.5) for target in self.shallow]


def _rarity(domains: Sequence[Target]) -> list[float]:
    """Weights that keep large superfamilies from drowning the others."""
    sizes = Counter(target.annotations["superfamily"] for target in domains)
    return [min(1.0, (6 / sizes[target.annotations["superfamily"]]) ** 0.3) for target in domains]
