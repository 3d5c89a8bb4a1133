"""Rebuild shipped models:  python -m training.build DATA crn-linear crn-paper crn-single crn

An interrupted run resumes from --work.
"""

import argparse
import shutil
import sys
from pathlib import Path

from eva_jury.core.atomic import atomic_write
from eva_predictors.crn.fitting import fit
from eva_predictors.crn.modelfile import save
from eva_predictors.crn.shipped import WEIGHTS
from training.courses import RECIPES, Library


def report(task: str, done: int, total: int | None) -> None:
    if done == total or (total or 0) < 100:
        print(f"{task}: {done} of {total}", file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds astral40/, jpred4/, netsurfp2/ and fields/")
    parser.add_argument("models", nargs="+", choices=list(RECIPES))
    parser.add_argument("--work", type=Path, default=Path(".training_cache"), help="for homologues and checkpoints")
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    library = Library.read(options.data, options.work)
    for name in options.models:
        recipe, checkpoint = RECIPES[name], options.work / f"{name}.checkpoint"
        model = fit(
            name,
            library.course(recipe),
            [library.example(target, recipe) for target in library.valid],
            recipe,
            checkpoint=checkpoint,
            progress=report,
            threads=options.threads,
        )
        with atomic_write(options.out / f"{name}.npz") as stream:
            save(model, stream)
        shutil.rmtree(checkpoint, ignore_errors=True)


if __name__ == "__main__":
    main()
