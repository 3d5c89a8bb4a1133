"""Accuracy of a language-model CRN on held-out sets, with 95% intervals over proteins.

python -m benchmarks.plm DATA [SET]... [--model crn-esm-small] [--ablate]

Sequences that are not yet in the cache are embedded first, which on a processor takes minutes for each set.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import eva_jury
from benchmarks.intervals import mean
from eva_jury.core.panel import offsets_of
from eva_jury.core.records import Prediction, Target
from eva_jury.core.states import reduce_states
from eva_jury.scores.measures import scored_residues
from eva_jury.scores.reliability import calibration, rated_counts
from eva_jury.scores.significance import RESAMPLES
from eva_jury.scores.tally import tally
from eva_jury.study.accuracy import accuracy
from eva_predictors.crn.examples import Spool
from eva_predictors.crn.fitting import fit
from eva_predictors.crn.model import Model
from eva_predictors.plm.cache import FeatureCache
from eva_predictors.plm.hub import load_esm
from eva_predictors.plm.pieces import cut
from eva_predictors.plm.predictor import answers
from eva_predictors.plm.source import Source
from eva_predictors.plm.training import CACHE, examples
from eva_predictors.plugins import Settings
from eva_predictors.registry import load_predictor
from training.build import report
from training.plm import PLANS, with_hints
from training.plm_data import held_out_sets, training_sets

_ABLATION_CHAINS = 2400  # seven fits to all the chains would take over an hour


def pooled(observed: Sequence[np.ndarray], predicted: Sequence[np.ndarray], states: int) -> str:
    """The percentage of all residues that are right."""
    offsets = offsets_of([len(chain) for chain in observed])
    counts = tally(np.concatenate(observed), np.concatenate(predicted), offsets, states=states)
    hits, residues = np.einsum("paa->p", counts.confusion), scored_residues(counts)
    drawn = np.random.default_rng(0).integers(len(hits), size=(RESAMPLES, len(hits)))
    margin = 1.96 * np.std(hits[drawn].sum(axis=1) / residues[drawn].sum(axis=1))
    return f"{100 * hits.sum() / residues.sum():.2f} ± {100 * margin:.1f}"


def scores(targets: Sequence[Target], predictions: Sequence[Prediction]) -> dict[str, object]:
    table = accuracy(zip(targets, predictions, strict=True), "standard")
    eight, three = [t.observed for t in targets], [reduce_states(t.observed) for t in targets]
    probabilities = np.vstack([p.probabilities for p in predictions])
    rated = rated_counts(np.concatenate(three), probabilities.argmax(axis=1), probabilities.max(axis=1))
    return {
        "n": len(targets),
        "Q3 pooled": pooled(three, [p.states for p in predictions], 3),
        "Q8 pooled": pooled(eight, [p.states8 for p in predictions], 8) if targets[0].eight_state else "",
        "Q3": mean(table.q3, 1),
        "SOV99": mean(table.sov, 1),
        "CN Cor": mean(table.cn_cor, 3),
        "RWCO Cor": mean(table.rwco_cor, 3),
        "ECE": f"{calibration(rated).error:.3f}",
    }


def cached(name: str, folder: Path = CACHE) -> tuple[Model, FeatureCache]:
    model = load_predictor(name, Settings()).model
    return model, FeatureCache(folder, load_esm(model.about["language_model"]), Source.of(model).projection)


def predict(model: Model, cache: FeatureCache, targets: Sequence[Target]) -> list[Prediction]:
    source, sequences = Source.of(model), cut(target.sequence for target in targets)
    cache.fill(sequences, report)
    return list(answers(model, targets, (source.columns(s, cache[s]) for s in sequences)))


def ablations(model: Model, cache: FeatureCache, data: Path, work: Path) -> Iterator[tuple[str, Model]]:
    """The model fitted again, whole and without some of its parts, on the first training chains."""
    source = Source.of(model)
    chains, validation = training_sets(data, work)
    chains = chains[: PLANS[model.name].chains][:_ABLATION_CHAINS]
    cache.fill(cut(target.sequence for target in validation + chains), report)
    sets = with_hints(data, source, cache, chains), list(examples(source, cache, validation))
    mapped = replace(source, passed=0)
    bare = replace(mapped, contacts=None)
    whole = replace(model.recipe, readouts=1)
    stages = replace(whole, epochs=0, readout_only=0)
    linear = replace(stages, stages=1, networks=0, global_features=False)
    for label, used, recipe in (
        ("linear read-out", bare, linear),
        ("CRN stages", bare, stages),
        ("contact map, linear read-out", mapped, linear),
        ("contact map, the stages without their networks", mapped, replace(stages, networks=0)),
        ("contact map, CRN stages", mapped, stages),
        ("contact map, non-linear read-out", source, replace(whole, stages=0)),
        ("all", source, whole),
    ):
        width = next(examples(used, cache, validation)).features.shape[1]  # a part's columns follow the others'
        on = [Spool(replace(example, features=example.features[:, :width]) for example in each) for each in sets]
        yield label, used.attached_to(fit(model.name, *on, recipe))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds astral40/, netsurfp2/ and fields/")
    parser.add_argument("sets", nargs="*", help="recent astral40 ts115 casp12 new364 jpred4 cb513 cb513-resolved")
    parser.add_argument("--model", default="crn-esm", help="a name or a model file")
    parser.add_argument("--cache", type=Path, default=CACHE)
    parser.add_argument("--ablate", action="store_true", help="also fit and score the model without some of its parts")
    options = parser.parse_args()
    model, cache = cached(options.model, options.cache)
    sets = held_out_sets(options.data)
    models = {model.name: model} | dict(ablations(model, cache, options.data, options.cache) if options.ablate else ())
    rows, predictions = {}, {}
    for name in options.sets or sets:
        for label, each in models.items():
            predictions[name, label] = predict(each, cache, sets[name])
            rows[name, label] = scores(sets[name], predictions[name, label])
    print(pd.DataFrame.from_dict(rows, orient="index").to_string())
    if ours := predictions.get(("recent", model.name)):
        field = options.data / "fields/recent"
        methods = sorted(folder for folder in field.iterdir() if folder.is_dir())
        theirs = eva_jury.evaluate(field / "observed.tsv", methods, juries=["winner", "simple", "weighted"]).per_protein
        q3 = accuracy(zip(sets["recent"], ours, strict=True), "standard").set_index("id").q3
        print("\nLead in Q3 on recent, paired:")
        for method, scored in theirs.groupby("method", sort=False):
            print(f"  over {method} ({scored.q3.mean():.2f}): {mean(q3 - scored.set_index('id').q3, 2)}")


if __name__ == "__main__":
    main()
