"""Scoring the study and rewriting its site, if anything that the site shows has changed."""

import hashlib
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from eva_jury.study.weekly.run import Run
from eva_reports.site.folder import kept_with, replace_site


def publish(run: Run, site: Path, predictors: Sequence[str]) -> None:
    configuration = run.configuration
    with run.database.reading() as store:
        today = store.now.date()  # a method's files may have become overdue
        state: tuple[object, ...] = store.fingerprint(), predictors, today, version("eva-jury")
    state += configuration.title, configuration.reduction, configuration.retired
    digest = hashlib.sha256(ascii(state).encode()).hexdigest()
    if (kept := kept_with(site)).get("digest") == digest:
        run.update.warnings = kept["warnings"]
    else:
        from eva_jury.study.weekly.compiling import compile_contents
        from eva_reports.site.rendering import site_files

        contents = compile_contents(run, predictors, today)
        run.update.warnings = list(contents.warnings)
        replace_site(site, site_files(contents), {"digest": digest, "warnings": contents.warnings})
    run.update.site = site
