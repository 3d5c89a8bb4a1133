"""New structures from the wwPDB: each weekly release that the study has not had, and the sequences of the next."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from eva_db.store import Item, Rejection
from eva_jury.core.errors import EvaJuryError, FormatError, InputError
from eva_jury.core.records import Target
from eva_jury.study.sources import batched
from eva_jury.study.weekly.admission import admit_announced, admit_solved
from eva_jury.study.weekly.announcements import close_announcements
from eva_jury.study.weekly.configuration import Configuration
from eva_jury.study.weekly.dates import one_more
from eva_jury.study.weekly.folders import unseen
from eva_jury.study.weekly.revisions import entries_of, withdraw_obsolete
from eva_jury.study.weekly.run import Run
from eva_predictors.reading import read_path
from eva_predictors.services.http import Manners, NotFound, ServiceError
from eva_predictors.services.wwpdb import Addresses, Archive, Week

_WEEKS, _ENTRIES, _PRERELEASE = "wwpdb-week/", "wwpdb-entry/", "wwpdb-prerelease"
_SAVED_TOGETHER = 25
_FAILURES_IN_A_ROW = 5  # and the fault is taken to be the archive's, not the entries'


@dataclass(frozen=True, slots=True)
class Download:
    """An entry as one week's lists name it. Workers are sent its bytes, since they may not see our files."""

    week: date
    entry: str
    content: bytes = b""
    failure: str = ""

    @property
    def name(self) -> str:
        return f"{self.week}/{self.entry}"


def open_archive(configuration: Configuration) -> Archive:
    table = configuration.wwpdb
    try:
        addresses, manners = (
            {f.name: table[f.name] for f in fields(c) if f.name in table} for c in (Addresses, Manners)
        )
        return Archive(Addresses(**addresses), Manners(**manners))
    except InputError as error:
        raise FormatError(str(configuration.path), None, f"[wwpdb]: {error}") from None


def take_releases(run: Run, archive: Archive) -> None:
    """A week that cannot be had holds back the later ones. A single entry does not: it is tried again in later runs."""
    weeks = _weeks_due(run, archive)
    with run.database.reading() as store:
        items, done = store.items(_ENTRIES), store.items(_WEEKS)
    failed = [name.split("/") for name, item in sorted(items.items()) if item.tries and run.due(item.tries)]
    _fetch(run, archive, [Download(date.fromisoformat(w), entry) for w, entry in failed if w in done], items)
    if not weeks:
        admit_solved(run)
    for week in weeks:
        _take_week(run, archive, week, items)


def take_prerelease(run: Run, archive: Archive) -> None:
    with run.database.reading() as store:
        before = store.items(_PRERELEASE).get("", Item())
    new, digests = unseen(archive.prerelease(), before)
    if new:
        with run.database.writing() as store:
            store.add_arrivals([each for each in new if isinstance(each, Target)])
            store.set_items(_PRERELEASE, {"": Item(records=digests)})
    admit_announced(run)


def _weeks_due(run: Run, archive: Archive) -> list[Week]:
    """With no date to start from, a study starts at the release that was the latest when it first asked."""
    with run.database.reading() as store:
        first, done = store.fact("first week"), store.items(_WEEKS)
    since = run.configuration.filters.since or (first and date.fromisoformat(first))
    weeks = archive.weeks(since) if since else archive.weeks(date.min)[-1:]
    if weeks and not first:
        with run.database.writing() as store:
            store.set_fact("first week", str(weeks[0].released))
    return [week for week in weeks if str(week.released) not in done]


def _take_week(run: Run, archive: Archive, week: Week, items: Mapping[str, Item]) -> None:
    changes, filters, day = archive.changes(week), run.configuration.filters, week.released
    with run.database.reading() as store:
        solved = [each for each in store.targets_of_entries(changes.modified).values() if each.observed is not None]
    downloads = [Download(day, entry) for entry in dict.fromkeys([*changes.added, *sorted(entries_of(solved))])]
    downloads = [each for each in downloads if each.name not in items or items[each.name].tries]
    unfit = archive.unfit(
        [each.entry for each in downloads if each.entry in changes.added],
        resolution=filters.resolution if filters.resolution < math.inf else None,
        experiments=filters.wwpdb_experiments,
    )
    with run.database.writing() as store:
        store.add_rejections([Rejection(entry, day, "entry", why) for entry, why in unfit.items()])
    run.update.rejected += len(unfit)
    _fetch(run, archive, [each for each in downloads if each.entry not in unfit], items)
    admit_solved(run)
    withdraw_obsolete(run, changes.obsolete)
    with run.database.writing() as store:
        close_announcements(run, store, unfit)
        store.set_items(_WEEKS, {str(day): Item()})


def _fetch(run: Run, archive: Archive, downloads: list[Download], items: Mapping[str, Item]) -> None:
    done = 0
    for batch in batched(run.executor.map(_read, _downloaded(archive, downloads)), _SAVED_TOGETHER):
        with run.database.writing() as store:
            for each, chains, errors in batch:
                # A modified entry keeps the date of its first release.
                dates = [old.released for old in store.targets_of_entries([each.entry]).values() if old.released]
                day = min([each.week, *dates])
                store.add_arrivals([replace(chain, released=day) for chain in chains])
                if errors:
                    store.add_rejections([Rejection(each.entry, day, "entry", "; ".join(errors))])
                tries = one_more(items.get(each.name, Item()).tries, store.now) if each.failure else None
                store.set_items(_ENTRIES, {each.name: Item(tries=tries)})
                store.set_problems(_ENTRIES + each.name, [each.failure] if each.failure else [])
        run.update.problems += [ServiceError(each.failure) for each, *_ in batch if each.failure]
        run.update.rejected += sum(bool(errors) for *_, errors in batch)
        run.progress("Fetching entries", done := done + len(batch), len(downloads))


def _downloaded(archive: Archive, downloads: list[Download]) -> Iterator[Download]:
    failures = 0
    for each in downloads:
        try:
            with TemporaryDirectory(prefix="eva-jury-") as folder:
                each, failures = replace(each, content=archive.download(each.entry, Path(folder)).read_bytes()), 0
        except ServiceError as error:
            failures += not isinstance(error, NotFound)
            if failures == _FAILURES_IN_A_ROW:
                raise
            each = replace(each, failure=str(error))
        yield each


def _read(download: Download) -> tuple[Download, list[Target], list[str]]:
    """The entry's chains, and why any is unusable."""
    if download.failure:
        return download, [], []
    with TemporaryDirectory(prefix="eva-jury-") as folder:
        path = Path(folder, f"{download.entry}.cif.gz")
        path.write_bytes(download.content)
        found = list(read_path(path, role="observed"))
    named = (each for each in found if isinstance(each, Target))
    chains = [replace(each, source=replace(each.source, name=f"wwPDB/{path.name}")) for each in named]
    errors = [
        each.problem if isinstance(each, FormatError) else str(each) for each in found if isinstance(each, EvaJuryError)
    ]
    return replace(download, content=b""), chains, errors
