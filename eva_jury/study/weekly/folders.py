"""Reading what is new in a folder. The files are the user's: none is moved or changed."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from urllib.parse import quote

import numpy as np

from eva_db.store import Item, Store
from eva_jury.core.errors import EvaJuryError, InputError
from eva_jury.core.records import Record
from eva_jury.study.weekly.dates import one_more
from eva_jury.study.weekly.run import Run
from eva_predictors.names import split_name
from eva_predictors.reading import members

_FILES_TOGETHER, _RECORDS_TOGETHER = 100, 2_000
_DIGEST_BYTES = 8

Found = Record | EvaJuryError


@dataclass(frozen=True, slots=True)
class Parcel:
    """Files of one folder that share a stem, and so are read together. `before` is what was known of them."""

    root: Path
    stem: str
    files: tuple[str, ...]
    stamp: str
    before: Item


@dataclass(frozen=True, slots=True)
class Opened:
    """`records` are those that the parcel did not hold before. `errors` is None if its content is as it was."""

    parcel: Parcel
    item: Item
    records: Sequence[Record] = ()
    errors: Sequence[EvaJuryError] | None = None


def take_in(
    run: Run,
    root: Path,
    kind: str,
    read: Callable[[Parcel], Opened],
    keep: Callable[[Store, Sequence[Record]], list[EvaJuryError]],
    files: Iterable[str],
) -> None:
    """`read` runs on the workers. `keep` stores its records, in the transaction that marks the parcel as read."""
    with run.database.reading() as store:
        known = store.items(f"{kind}/")
    parcels = [each for each in _parcels(root, files, known) if _is_due(run, each)]
    done = 0
    for batch in _batches(run.executor.map(read, parcels)):
        with run.database.writing() as store:
            store.set_items(f"{kind}/", {_item_name(each.parcel.stem): _kept(run, store, each, keep) for each in batch})
        run.progress(f"Reading the {kind}", done := done + len(batch), len(parcels))


def files_in(run: Run, root: Path) -> list[str]:
    if not root.is_dir():
        raise InputError(f"{root} is not a folder")
    found = list(members(root))
    run.update.problems += [each for each in found if not isinstance(each, str)]
    return [each for each in found if isinstance(each, str)]


def opened(parcel: Parcel, found: Iterable[Found], *, whole: bool = False) -> Opened:
    """`found` is not started if the files are as they were. With `whole`, one new record brings all the others."""
    digest = _digest(parcel)
    if digest == parcel.before.digest and parcel.before.tries is None:
        return Opened(parcel, replace(parcel.before, stamp=parcel.stamp))
    everything = list(found)
    records = [each for each in everything if not isinstance(each, EvaJuryError)]
    new, digests = unseen(records, parcel.before)
    errors = [each for each in everything if isinstance(each, EvaJuryError)]
    changed = digests != parcel.before.records
    return Opened(parcel, Item(parcel.stamp, digest, digests), records if whole and changed else new, errors)


def unseen(records: Sequence[Record], before: Item) -> tuple[list[Record], bytes]:
    """The records that an item did not hold before, and the digests of all. A growing table costs only its new rows."""
    seen = {before.records[at : at + _DIGEST_BYTES] for at in range(0, len(before.records), _DIGEST_BYTES)}
    digests = [_record_digest(record) for record in records]
    return [record for record, digest in zip(records, digests, strict=True) if digest not in seen], b"".join(digests)


def _kept(run: Run, store: Store, each: Opened, keep: Callable[[Store, Sequence[Record]], list[EvaJuryError]]) -> Item:
    if each.errors is None:
        return each.item
    before, errors = each.parcel.before, [*each.errors, *keep(store, each.records)]
    origin = str(each.parcel.root / each.parcel.stem)
    told = store.problems(origin) if each.item.digest == before.digest and not run.retry else []
    run.update.problems += [error for error in errors if str(error) not in told]
    store.set_problems(origin, [*map(str, errors)])
    if each.errors and not each.item.records:  # the fault may be the disk's, or a permission's
        return replace(each.item, records=before.records, tries=one_more(before.tries, store.now))
    return each.item


def _parcels(root: Path, files: Iterable[str], known: Mapping[str, Item]) -> Iterator[Parcel]:
    groups = defaultdict(list)
    for file in files:
        folder, slash, name = file.rpartition("/")
        groups[folder + slash + split_name(name)[0]].append(file)
    for stem, group in groups.items():
        stamp = hashlib.blake2b(ascii([_status(f"{root}/{file}") for file in group]).encode(), digest_size=12)
        yield Parcel(root, stem, tuple(group), stamp.hexdigest(), known.get(_item_name(stem), Item()))


def _is_due(run: Run, parcel: Parcel) -> bool:
    return parcel.stamp != parcel.before.stamp or (parcel.before.tries is not None and run.due(parcel.before.tries))


def _item_name(stem: str) -> str:
    return quote(os.fsencode(stem))


def _status(path: str) -> tuple[object, ...]:
    try:
        status = os.stat(path)  # noqa: PTH116 (a mirror has a million files, and Path is slow)
    except OSError:
        return (path,)
    return path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _digest(parcel: Parcel) -> str:
    digests = []
    try:
        for file in parcel.files:
            with (parcel.root / file).open("rb") as stream:
                digests.append(hashlib.file_digest(stream, "sha256").hexdigest())
    except OSError:  # reading it will name the fault
        return "unreadable"
    return " ".join(digests)


def _record_digest(record: Record) -> bytes:
    values = (getattr(record, each.name) for each in fields(record) if each.name != "source")
    parts = (value.tobytes() if isinstance(value, np.ndarray) else ascii(value).encode() for value in values)
    return hashlib.blake2b(b"\0".join(parts), digest_size=_DIGEST_BYTES).digest()


def _batches(parcels: Iterable[Opened]) -> Iterator[list[Opened]]:
    batch, records = [], 0
    for each in parcels:
        batch.append(each)
        records += len(each.records)
        if len(batch) == _FILES_TOGETHER or records >= _RECORDS_TOGETHER:
            yield batch
            batch, records = [], 0
    if batch:
        yield batch
