"""Build a CRN on a language model:  python -m training.plm DATA crn-esm-small

Embeddings are kept under --cache, so an interrupted run resumes.
"""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from eva_jury.core.atomic import atomic_write
from eva_jury.core.records import Target
from eva_jury.core.states import Floats
from eva_predictors.crn.examples import Example, Spool
from eva_predictors.crn.fitting import fit
from eva_predictors.crn.modelfile import save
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
    chains: int  # how many of the training chains to use


PLANS = {
    "crn-esm-small": Plan("facebook/esm2_t30_150M_UR50D", 2400),
    "crn-esm": Plan("facebook/esm2_t33_650M_UR50D", 3200),
}
RECIPE = replace(LANGUAGE, epochs=6, width=128, layers="ccr", dropout=0.3, weight_decay=0.3)
CONTACT_EPOCHS = 2
_PROJECTION_DOMAINS = 100


def projection(esm: Esm, chains: Sequence[Target], carbons: Mapping[str, Floats], cache: Path) -> torch.Tensor:
    """It is kept, since the embeddings depend on it."""
    path = cache / f"projection-{esm.fingerprint}.pt"
    if not path.exists():
        domains = [t for t in chains if t.id in carbons and 60 <= len(t.sequence) <= 300][:_PROJECTION_DOMAINS]
        fitted = fit_projection(esm, [t.sequence for t in domains], [carbons[t.id] for t in domains])
        with atomic_write(path) as stream:
            torch.save(fitted, stream)
    return torch.load(path, weights_only=True)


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
    cache = FeatureCache(options.cache, esm, projection(esm, chains, carbons, options.cache))
    cache.fill(cut(target.sequence for target in validation + chains), report)
    source = replace(fit_source(plan.language_model, cache, chains, carbons, CONTACT_EPOCHS), passed=esm.width)
    learned, unseen = with_hints(options.data, source, cache, chains), examples(source, cache, validation)
    model = fit(options.model, learned, unseen, replace(RECIPE, readout_only=esm.width), progress=report)
    with atomic_write(options.out / f"{options.model}.npz") as stream:
        save(source.attached_to(model), stream)


if __name__ == "__main__":
    main()
