"""The weekly cycle's commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from eva_jury.cli import options as o
from eva_jury.cli.common import open_study
from eva_jury.cli.messages import say

WARNED = 3


def init(
    path: Annotated[Path, Argument(metavar="FILE")] = Path("eva-jury.toml"),
    force: Annotated[bool, Option("--force", help="Overwrite the file.")] = False,
) -> None:
    """Write a commented configuration for `update`."""
    from eva_jury.core.atomic import write_output
    from eva_jury.study.weekly import TEMPLATE

    path = path / TEMPLATE.name if path.is_dir() else path
    write_output(path, [TEMPLATE.read_bytes()], force=force)
    say(f"Wrote {path}. Edit it, then run: eva-jury update --config {path}")


def update(
    db: o.Db = o.DEFAULT_DB,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="The configuration, as from `init`. None is read unless named.")
    ] = None,
    source: Annotated[
        Path | None, Option(metavar="DIR", help="A mirror or a drop folder, instead of the wwPDB's releases.")
    ] = None,
    site: Annotated[
        Path | None, Option("--site", "--out", metavar="DIR", show_default="eva-jury-site", help="The site's folder.")
    ] = None,
    no_site: Annotated[bool, Option("--no-site", help="Score nothing: write no site, and give no warnings.")] = False,
    retry: Annotated[bool, Option("--retry", help="Try again all that has failed, however often it has.")] = False,
    defaults: Annotated[
        bool, Option("--defaults", help="Do without the --config or --source that this study last had.")
    ] = False,
    scheduler: o.Scheduler = None,
    threads: o.Threads = None,
) -> None:
    """Do whatever is due: take in new structures, predict, collect the inbox, and rewrite the site.

    Safe to run at any time. Exit status 3 warns of a method that has dropped, or has stopped answering.
    """
    with open_study(db, create=True) as study:
        done = study.update(
            config,
            source=source,
            site=not no_site and (site or True),
            retry=retry,
            defaults=defaults,
            scheduler=scheduler,
            threads=threads,
        )
    for problem in done.problems:
        say(f"error: {problem}")
    for warning in done.warnings:
        say(f"warning: {warning}")
    say(f"{done} The site is {done.site / 'index.html'}" if done.site else done)
    if done.warnings or done.problems:
        raise Exit(WARNED if done.warnings else 1)
