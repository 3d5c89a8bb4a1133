"""Arguments and options that several commands share, each declared once."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from eva_jury.cli import completion


class TableFormat(StrEnum):
    table = "table"
    tsv = "tsv"
    json = "json"


class ReductionName(StrEnum):
    standard = "standard"
    strict = "strict"
    jnet = "jnet"


class SearchProgram(StrEnum):
    hmmer = "hmmer"
    psiblast = "psiblast"


DEFAULT_DB = "eva-jury.db"
_DAY = ["%Y-%m-%d"]
_READING, _SCORING, _PREDICTING = "Reading", "Scoring", "Predictors"

Db = Annotated[
    str, Option("--db", envvar="EVA_JURY_DB", metavar="FILE|URL", help="The study, which `add` or `update` makes.")
]
Format = Annotated[TableFormat, Option("--format", case_sensitive=False, help="How tables are printed.")]
Force = Annotated[bool, Option("--force", help="Overwrite a file that eva-jury did not write.")]
Replace = Annotated[bool, Option("--replace", help="Overwrite what the study holds where the two differ.")]
Report = Annotated[Path | None, Option("--report", metavar="FILE", help="Also write an HTML report.")]

MethodSources = Annotated[
    list[str] | None,
    Argument(
        metavar="METHOD...",
        show_default=False,
        help="PATH, NAME=PATH, or a predictor's name. A path is a file, a folder or an archive.",
    ),
]
From = Annotated[
    str | None,
    Option(
        "--from",
        metavar="FORMAT",
        autocompletion=completion.readers,
        rich_help_panel=_READING,
        help="The files' format, if content cannot tell.",
    ),
]
ObservedFrom = Annotated[
    str | None,
    Option(
        "--observed-from",
        metavar="FORMAT",
        autocompletion=completion.readers,
        rich_help_panel=_READING,
        help="The format of the observed files.",
    ),
]
TrustModels = Annotated[
    bool, Option("--trust-models", rich_help_panel=_READING, help="Accept predicted 3D models as observed structure.")
]

Methods = Annotated[
    list[str] | None,
    Option("--method", metavar="NAME", rich_help_panel=_SCORING, help="Only this method, or NAME@VERSION. Repeatable."),
]
Juries = Annotated[
    list[str] | None,
    Option(
        "--jury",
        metavar="RULE",
        autocompletion=completion.rules,
        rich_help_panel=_SCORING,
        help="winner, simple, weighted or learned; RULE:best3; RULE:A,B,C; a saved jury; or none. Repeatable.",
    ),
]
OneJury = Annotated[
    str,
    Option(
        "--jury",
        metavar="RULE",
        autocompletion=completion.rules,
        help="A rule, such as winner or weighted; a stored jury; or a jury file.",
    ),
]
Witnesses = Annotated[
    list[str] | None,
    Option(
        "--witness",
        metavar="METHOD",
        rich_help_panel=_SCORING,
        help="A method that the learned jury consults, but that is no member. Repeatable.",
    ),
]
SaveJury = Annotated[
    Path | None,
    Option("--save-jury", metavar="FILE", help="Write the learned jury, for consensus --jury FILE."),
]
Reduction = Annotated[
    ReductionName,
    Option(
        "--reduction",
        case_sensitive=False,
        rich_help_panel=_SCORING,
        help="Eight states to three. Helix and strand are HGI and EB (standard), H and E (strict), or H and EB (jnet).",
    ),
]
Extra = Annotated[
    list[str] | None,
    Option("--score", metavar="NAME", rich_help_panel=_SCORING, help="Also give sov94, sov_refine or q8. Repeatable."),
]
PerProtein = Annotated[bool, Option("--per-protein", help="List every scored pair, instead of the leaderboard.")]
IgnoreCutoffs = Annotated[
    bool,
    Option(
        "--ignore-cutoffs",
        rich_help_panel=_SCORING,
        help="Also rank on targets released before a method's training cut-off.",
    ),
]
Since = Annotated[
    datetime | None,
    Option(
        "--since",
        formats=_DAY,
        metavar="DATE",
        rich_help_panel=_SCORING,
        help="Only targets released on this day or later.",
    ),
]
Until = Annotated[
    datetime | None,
    Option(
        "--until",
        formats=_DAY,
        metavar="DATE",
        rich_help_panel=_SCORING,
        help="Only targets released on this day or earlier.",
    ),
]
Cutoff = Annotated[
    datetime | None,
    Option("--cutoff", formats=_DAY, metavar="DATE", help="The newest release date in the method's training data."),
]
Seed = Annotated[int, Option("--seed", min=0, rich_help_panel=_SCORING, help="Seed of the bootstrap.")]

Config = Annotated[
    Path | None,
    Option(
        "--config", metavar="FILE", rich_help_panel=_PREDICTING, help="A TOML file of commands to run as predictors."
    ),
]
Profiles = Annotated[
    list[str] | None,
    Option(
        "--profiles",
        metavar="PATH",
        rich_help_panel=_PREDICTING,
        help="PSSMs or alignments of the targets. Repeatable.",
    ),
]
SequenceDatabase = Annotated[
    Path | None,
    Option(
        "--database", metavar="FASTA", rich_help_panel=_PREDICTING, help="Search this for targets that have no profile."
    ),
]
Search = Annotated[
    SearchProgram,
    Option("--search", case_sensitive=False, rich_help_panel=_PREDICTING, help="What searches --database."),
]
Weights = Annotated[
    Path | None,
    Option(
        "--weights",
        metavar="DIR",
        rich_help_panel=_PREDICTING,
        help="A folder with the language model, instead of the hub.",
    ),
]
Threads = Annotated[
    int | None, Option("--threads", min=1, rich_help_panel=_PREDICTING, show_default="all cores", help="Cores to use.")
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", rich_help_panel=_PREDICTING, help="Compute on this Dask cluster."),
]
