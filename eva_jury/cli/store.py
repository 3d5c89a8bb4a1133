"""Commands that change a study, or list what it holds."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from eva_jury.cli import completion
from eva_jury.cli import options as o
from eva_jury.cli.common import announce, is_absent, open_study, predictor_settings
from eva_jury.cli.messages import say
from eva_jury.cli.tables import print_table

add = Typer(help="Add targets, profiles, predictions, a jury or an export to the study.", no_args_is_help=True)

Paths = Annotated[list[str], Argument(metavar="PATH...", help="Files, folders or archives; - is standard input.")]
Kind = Annotated[
    str,
    Argument(
        metavar="WHAT", autocompletion=completion.listings, help="methods, targets, juries, problems or rejections."
    ),
]


@add.command()
def targets(
    paths: Paths,
    db: o.Db = o.DEFAULT_DB,
    replace: o.Replace = False,
    from_: o.From = None,
    trust_models: o.TrustModels = False,
) -> None:
    """Add structures, DSSP files, tables of observed states, or unsolved sequences."""
    with open_study(db, create=True) as study:
        announce("Records", study.add_targets(paths, format=from_, trust_models=trust_models, replace=replace))


@add.command()
def profiles(paths: Paths, db: o.Db = o.DEFAULT_DB, replace: o.Replace = False) -> None:
    """Give PSSMs or alignments to the study's targets, for predictors to run on."""
    with open_study(db) as study:
        announce("Targets", study.add_profiles(paths, replace=replace))


@add.command()
def predictions(
    methods: Annotated[
        list[str], Argument(metavar="METHOD...", help="PATH or NAME=PATH: a file, a folder or an archive.")
    ],
    db: o.Db = o.DEFAULT_DB,
    version: Annotated[str | None, Option(help="The method's version.")] = None,
    cutoff: o.Cutoff = None,
    replace: o.Replace = False,
    from_: o.From = None,
) -> None:
    """Add predictors' outputs.

    Example: eva-jury add predictions psipred=results/ --version 4.0
    """
    with open_study(db) as study:
        outcome = study.add_predictions(
            methods, format=from_, version=version, cutoff=cutoff and cutoff.date(), replace=replace
        )
        announce("Predictions", outcome)


@add.command()
def jury(
    name: Annotated[str, Argument(metavar="NAME")],
    members: Annotated[list[str], Argument(metavar="MEMBER...", help="Methods; the earliest breaks a tie.")],
    rule: Annotated[
        str,
        Option("--jury", "--rule", metavar="RULE", help="winner, simple, weighted, or learned, which is trained now."),
    ] = "weighted",
    db: o.Db = o.DEFAULT_DB,
    replace: o.Replace = False,
    witness: o.Witnesses = None,
    reduction: o.Reduction = o.ReductionName.standard,
) -> None:
    """Keep a jury over named members; it joins the leaderboard."""
    with open_study(db) as study:
        study.add_jury(name, members, rule=rule, witnesses=witness or (), reduction=reduction.value, replace=replace)
    say(f"The jury {name} is in the study.")


@add.command()
def study(
    folder: Annotated[Path, Argument(metavar="DIR")], db: o.Db = o.DEFAULT_DB, replace: o.Replace = False
) -> None:
    """Add all that `eva-jury export` wrote."""
    with open_study(db, create=True) as opened:
        announce("Records", opened.add_study(folder, replace=replace))


def export(
    out: Annotated[Path, Option(metavar="DIR", help="Where the files go.")] = Path("eva-jury-export"),
    db: o.Db = o.DEFAULT_DB,
    force: o.Force = False,
) -> None:
    """Write the whole study as plain files, which `add study` reads back."""
    with open_study(db) as study:
        study.export(out, force=force)
    say(f"Wrote {out}")


def run(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME]...",
            autocompletion=completion.predictors,
            help="Predictors or model files. Default: all of --config, else crn.",
        ),
    ] = None,
    db: o.Db = o.DEFAULT_DB,
    config: o.Config = None,
    database: o.SequenceDatabase = None,
    search: o.Search = o.SearchProgram.hmmer,
    weights: o.Weights = None,
    threads: o.Threads = None,
    scheduler: o.Scheduler = None,
) -> None:
    """Run predictors on the study's targets that they lack."""
    with open_study(db) as study:
        settings = predictor_settings(database, search, weights, threads)
        announce("Predictions", study.run(names or (), settings=settings, config=config, scheduler=scheduler))


def list_(what: Kind = "methods", db: o.Db = o.DEFAULT_DB, format: o.Format = o.TableFormat.table) -> None:
    """List what the study holds."""
    absent = is_absent(db)
    with open_study(None if absent else db) as study:
        print_table(study.list(what), format)
    if absent:
        say(f"There is no study {db} yet.")


def remove(
    what: Kind,
    names: Annotated[list[str] | None, Argument(metavar="NAME...", help="A method may be NAME@VERSION.")] = None,
    db: o.Db = o.DEFAULT_DB,
) -> None:
    """Remove methods or targets with their predictions, or juries; or clear the list of problems."""
    with open_study(db) as study:
        study.remove(what, names or ())
    say(f"Removed {', '.join(names or [what])}.")
