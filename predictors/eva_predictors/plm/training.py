"""From solved chains to a source of features, and to the examples that the CRN's own training takes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from platformdirs import user_cache_path
from torch import Tensor

from eva_jury.core.progress import Progress
from eva_jury.core.records import Target
from eva_jury.core.states import Floats
from eva_predictors.crn.examples import Example, labels
from eva_predictors.crn.recipe import DEEP
from eva_predictors.plm.cache import FeatureCache
from eva_predictors.plm.contact_network import fit_contact_network
from eva_predictors.plm.hub import load_esm
from eva_predictors.plm.narrowing import fit_narrowing
from eva_predictors.plm.pieces import blend, cut
from eva_predictors.plm.projection import contact_maps
from eva_predictors.plm.source import Source

CACHE = user_cache_path("eva-jury") / "plm"
LANGUAGE = replace(
    DEEP, features="language", window=0, rwco_window=0, alpha=0.01, ridge=1000.0, cn_ridge=3000.0, rwco_ridge=10_000.0
)
_NARROWING_CHAINS = 3200  # enough for a linear map
_LONGEST_MAP = 450  # a map's cost grows with the square of the length


def fit_source(
    name: str, cache: FeatureCache, targets: Sequence[Target], beta_carbons: Mapping[str, Floats], epochs: int
) -> Source:
    """A source that learns from the labels of `targets`, which fit the window, and the contacts of some of them."""
    chains = ((cache.states(t.sequence).numpy(), labels(t, LANGUAGE)) for t in targets[:_NARROWING_CHAINS])
    source = _narrowed(name, cache, chains)
    mapped = [target for target in targets if target.id in beta_carbons and len(target.sequence) <= _LONGEST_MAP]

    def example(target: Target) -> tuple[Tensor, Tensor, Tensor]:
        features = cache[target.sequence]
        return source.narrow(features.states), features.pairs, contact_maps(beta_carbons[target.id])

    return replace(source, contacts=fit_contact_network(example, mapped, epochs))


def unlabelled_source(
    name: str, folder: Path | None, targets: Sequence[Target], progress: Progress
) -> tuple[Source, Iterator[Example]]:
    """A source that sees no label and no coordinates, so that any of its examples may be held out."""
    esm = load_esm(name, folder)
    cache = FeatureCache(CACHE, esm, torch.zeros(esm.depth, 0, esm.heads))
    sequences = cut(target.sequence for target in targets)
    cache.fill(sequences, progress)
    source = _narrowed(name, cache, ((cache.states(s).numpy(), np.zeros((len(s), 0), "f")) for s in sequences))
    return source, examples(source, cache, targets)


def examples(source: Source, cache: FeatureCache, targets: Iterable[Target]) -> Iterator[Example]:
    """Their features are in half precision, as the cache's are: a training set takes gigabytes."""
    for target in targets:
        columns = [source.columns(piece, cache[piece]) for piece in cut([target.sequence])]
        yield Example(replace(target, profile=None), blend(len(target.sequence), columns).astype(np.float16))


def _narrowed(name: str, cache: FeatureCache, chains: Iterable[tuple[Floats, Floats]]) -> Source:
    matrix, offset = map(torch.from_numpy, fit_narrowing(chains))
    return Source(name, cache.esm.fingerprint, cache.projection, matrix, offset)
