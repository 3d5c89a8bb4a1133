"""The commands, and the one place where errors become a line and an exit status."""

import logging
from collections.abc import Callable
from typing import Annotated

from typer import Exit, Option, Typer

import eva_jury
from eva_jury.cli import compare, consensus, convert, evaluate, predict, report, store, train, update
from eva_jury.cli.messages import Messages, say
from eva_jury.core.errors import EvaJuryError

FROM_FILES: list[Callable[..., None]] = [
    evaluate.demo,
    evaluate.evaluate,
    consensus.consensus,
    predict.predict,
    convert.convert,
    train.train,
]
ON_A_STUDY: list[Callable[..., None]] = [
    store.run,
    evaluate.scores,
    report.report,
    compare.compare,
    compare.which_jury,
    store.list_,
    store.remove,
    update.update,
    update.init,
    store.export,
]

app = Typer(
    no_args_is_help=True, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)
app.add_typer(store.add, name="add", rich_help_panel="On a study")
for panel, commands in (("From files, with no set-up", FROM_FILES), ("On a study", ON_A_STUDY)):
    for command in commands:
        app.command(command.__name__.rstrip("_").replace("_", "-"), rich_help_panel=panel)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"eva-jury {eva_jury.__version__}")
        raise Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Judge protein 1D-structure predictors. To see it at work: eva-jury demo"""


def main(arguments: list[str] | None = None) -> int:
    """Exit status: 0 all is well, 1 an error or an input left out, 2 wrong usage, 3 a warning from `update`."""
    log, messages = logging.getLogger("eva_jury"), Messages()
    log.setLevel(logging.INFO)
    log.addHandler(messages)
    try:
        app(arguments, prog_name="eva-jury")
    except SystemExit as ending:
        return int(ending.code or messages.had_problems)
    except EvaJuryError as error:
        say(f"error: {error}")
    except OSError as error:
        say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    finally:
        log.removeHandler(messages)
    return 1
