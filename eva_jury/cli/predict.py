"""The command that runs a predictor on files."""

from typing import Annotated

from typer import Argument, Option

from eva_jury.cli import completion
from eva_jury.cli import options as o
from eva_jury.cli.common import predictor_settings
from eva_jury.cli.convert import Out, To, emit
from eva_jury.cli.messages import progress_bars
from eva_jury.core.progress import silent

Inputs = Annotated[
    list[str],
    Argument(metavar="INPUT...", help="PSSMs, alignments, FASTA files, folders or archives of them, or a sequence."),
]
ModelName = Annotated[
    str,
    Option(
        "--model",
        metavar="NAME|FILE",
        autocompletion=completion.predictors,
        help="crn, crn-single, crn-esm, crn-esm-small, crn-paper, crn-linear, another predictor, or a model file.",
    ),
]
States = Annotated[
    o.ReductionName | None,
    Option(
        "--reduction",
        case_sensitive=False,
        show_default="the model's own",
        help="Which of DSSP's states count as helix and strand.",
    ),
]


def predict(
    inputs: Inputs,
    model: ModelName = "crn",
    to: To = None,
    out: Out = None,
    force: o.Force = False,
    reduction: States = None,
    from_: o.From = None,
    database: o.SequenceDatabase = None,
    search: o.Search = o.SearchProgram.hmmer,
    weights: o.Weights = None,
    threads: o.Threads = None,
) -> None:
    """Predict secondary structure, contact numbers and contact orders.

    Example: eva-jury predict 1abc.pssm --to psipred
    """
    from eva_jury.study.predict import predictions

    settings = predictor_settings(database, search, weights, threads, reduction and reduction.value)
    with progress_bars() as progress:
        emit(predictions(inputs, model, settings, format=from_, progress=progress if out else silent), to, out, force)
