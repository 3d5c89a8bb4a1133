"""Build a CRN on a language model:  python -m training.plm DATA crn-esm-small

Embeddings, the attention's projection and the contact network are kept under --cache, so an interrupted run resumes.
Delete source-*.pt there to train the contact network again.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from eva_jury.core.atomic import atomic_write
from eva_jury.core.records import Target
from eva_jury.core.states import Floats
from eva_predictors.crn.examples import Example, Spool
from eva_predictors.crn.fitting import fit
from eva_predictors.crn.modelfile import save
from eva_predictors.crn.recipe import Recipe
from eva_predictors.plm.cache import FeatureCache
from eva_predictors.plm.esm import Esm
from eva_predictors.plm.hub import load_esm
from eva_predictors.plm.pieces import cut
from eva_predictors.plm.projection import fit_projection
from eva_predictors.plm.shipped import WEIGHTS
from eva_predictors.plm.source import Source
from eva_predictors.plm.training import CACHE, LANGUAGE, examples, fit_source
from training import corpus
from training.build import report
from training.plm_data import training_sets


@dataclass(frozen=True)
class Plan:
    language_model: str
    chains: int | None  # how many of the training chains to use; None is all
    recipe: Recipe


_SMALL = replace(
    LANGUAGE, epochs=6, width=128, layers="ccr", dropout=0.15, input_dropout=0.3, stage_share=0.5, weight_decay=0.3
)
_LARGE = replace(_SMALL, readouts=2, epochs=8, width=256, dropout=0.1, input_dropout=0.4, weight_decay=0.1)
PLANS = {
    "crn-esm-small": Plan("facebook/esm2_t30_150M_UR50D", 2400, _SMALL),
    "crn-esm": Plan("facebook/esm2_t33_650M_UR50D", None, _LARGE),
}
CONTACT_EPOCHS = 3
_PROJECTION_DOMAINS = 100


def kept(path: Path, make: Callable[[], Any]) -> Any:
    if not path.exists():
        made = make()
        with atomic_write(path) as stream:
            torch.save(made, stream)
    return torch.load(path, weights_only=True)


def projection(esm: Esm, chains: Sequence[Target], carbons: Mapping[str, Floats]) -> torch.Tensor:
    domains = [t for t in chains if t.id in carbons and 60 <= len(t.sequence) <= 300][:_PROJECTION_DOMAINS]
    return fit_projection(esm, [t.sequence for t in domains], [carbons[t.id] for t in domains])


def with_hints(data: Path, source: Source, cache: FeatureCache, chains: Sequence[Target]) -> Spool[Example]:
    hints = corpus.local_structure(data, [chain for chain in chains if chain.cn is not None])
    return Spool(replace(each, hints=hints.get(each.target.sequence)) for each in examples(source, cache, chains))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds astral40/, netsurfp2/ and fields/")
    parser.add_argument("model", choices=list(PLANS))
    parser.add_argument("--cache", type=Path, default=CACHE, help="for homologues and embeddings")
    parser.add_argument("--weights", type=Path, help="a folder with the language model, instead of the hub")
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="the folder for the model file")
    options = parser.parse_args()
    plan = PLANS[options.model]
    chains, validation = training_sets(options.data, options.cache)
    chains = chains[: plan.chains]
    carbons = corpus.ragged(options.data / "astral40/coords.npz", "cb")
    esm = load_esm(plan.language_model, options.weights)
    channels = kept(options.cache / f"projection-{esm.fingerprint}.pt", lambda: projection(esm, chains, carbons))
    cache = FeatureCache(options.cache, esm, channels)
    cache.fill(cut(target.sequence for target in validation + chains), report)
    weights = kept(
        options.cache / f"source-{esm.fingerprint}.pt",
        lambda: fit_source(plan.language_model, cache, chains, carbons, CONTACT_EPOCHS).weights,
    )
    source = Source.with_weights(plan.language_model, esm.fingerprint, weights, passed=esm.width)
    learned, unseen = with_hints(options.data, source, cache, chains), examples(source, cache, validation)
    model = fit(options.model, learned, unseen, replace(plan.recipe, readout_only=esm.width), progress=report)
    with atomic_write(options.out / f"{options.model}.npz") as stream:
        save(source.attached_to(model), stream)


if __name__ == "__main__":
    main()
