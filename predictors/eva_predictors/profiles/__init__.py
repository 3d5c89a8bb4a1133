"""Profiles for targets that have none, from a search of the user's sequence database."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from eva_jury.core.errors import InputError
from eva_jury.core.records import Target
from eva_predictors.plugins import Settings
from eva_predictors.processes import in_parallel

__all__ = ["with_profiles"]

INCLUSION_E_VALUE = 0.0005  # Kinjo and Nishikawa (2005)


def with_profiles(targets: Iterable[Target], settings: Settings) -> Iterator[Target]:
    """The targets in order. One stays without a profile if there is no database, or it finds nothing but itself."""
    remaining = iter(targets)
    for first in remaining:
        if first.profile is None and settings.database is not None:
            break
        yield first
    else:
        return
    if not settings.database.is_file():
        raise InputError(f"the sequence database {settings.database} is not a file")
    if settings.search == "psiblast":
        from eva_predictors.profiles.psiblast import searcher
    else:
        from eva_predictors.profiles.hmmer import searcher

    with TemporaryDirectory(prefix="eva-jury-") as folder:
        search = searcher(settings.database, Path(folder), INCLUSION_E_VALUE)

        def complete(target: Target, stop: Event) -> Target:
            return replace(target, profile=search(target.sequence, stop)) if target.profile is None else target

        yield from in_parallel(complete, chain([first], remaining), settings.threads)
