"""The command that fits a CRN to the user's own data."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eva_jury.cli import options as o
from eva_jury.cli.messages import progress_bars, say
from eva_jury.cli.tables import print_table
from eva_jury.core.errors import InputError

Observed = Annotated[list[str], Argument(metavar="OBSERVED...", help="Structures, DSSP files, or tables of states.")]
ModelFile = Annotated[
    Path | None, Option("--out", metavar="FILE.npz", help="Save the model; it takes the file's name.")
]
Preset = Annotated[
    str | None,
    Option(
        "--preset", metavar="NAME", show_default="deep; single with no profiles", help="deep, single, paper or linear."
    ),
]
LanguageModel = Annotated[
    str | None,
    Option("--language-model", metavar="NAME", help="Take features from ESM-2, as in facebook/esm2_t12_35M_UR50D."),
]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change the preset, as in beta=0.1. Repeatable.")
]
Folds = Annotated[
    int | None,
    Option("--folds", min=2, show_default="5, unless --out is given", help="Cross-validate in so many folds."),
]
Groups = Annotated[
    str | None,
    Option(
        "--groups",
        metavar="COLUMN",
        show_default="relatives by sequence",
        help="Chains that agree in this column of the table stay in one fold.",
    ),
]


def train(
    observed: Observed,
    profiles: o.Profiles = None,
    out: ModelFile = None,
    preset: Preset = None,
    language_model: LanguageModel = None,
    weights: o.Weights = None,
    changes: Changes = None,
    folds: Folds = None,
    groups: Groups = None,
    per_protein: Annotated[bool, Option("--per-protein", help="List each held-out chain's scores.")] = False,
    format: o.Format = o.TableFormat.table,
    force: o.Force = False,
    observed_from: o.ObservedFrom = None,
    trust_models: o.TrustModels = False,
    threads: o.Threads = None,
) -> None:
    """Train or cross-validate a CRN, and print its scores on held-out chains.

    Example: eva-jury train structures/ --profiles pssm/ --out mine.npz
    """
    from eva_jury.study.train import train as run

    parameters = {}
    for change in changes or ():
        name, equals, value = change.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, as in beta=0.1, not {change!r}")
        parameters[name] = value
    with progress_bars() as progress:
        training = run(
            observed,
            profiles or (),
            out=out,
            preset=preset,
            language_model=language_model,
            weights=weights,
            parameters=parameters,
            folds=folds,
            groups=groups,
            observed_format=observed_from,
            trust_models=trust_models,
            force=force,
            threads=threads,
            progress=progress,
        )
    print_table(training.per_protein if per_protein else training.summary, format)
    if out:
        say(f"Saved {out}. To use it: eva-jury predict INPUT --model {out}")
