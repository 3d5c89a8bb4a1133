"""Walk a path, and hand out its files folder by folder, each folder with the name of its method."""

import io
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from eva_jury.core.errors import FormatError
from eva_predictors import limits
from eva_predictors.names import ARCHIVES, ONE_TARGET, SEQUENCES, is_never_data, split_name
from eva_predictors.reading.archives import Allowance, is_archive, open_archive, spool
from eva_predictors.reading.files import UNREADABLE, File, start_reading, too_large, unreadable

Opener = Callable[[str], IO[bytes]]


class Folder(NamedTuple):
    """`groups` are its files, those with one stem together. `fastas` may hold sequences that they lack.

    `chosen` says that the user named this very file, which is therefore no stray.
    """

    method: str
    groups: Iterable[list[File]]
    fastas: Iterable[File]
    chosen: bool = False


def walk(path: str) -> Iterator[Folder | FormatError]:
    try:
        if path != "-" and Path(path).is_dir():
            root = path.rstrip("/") + "/"
            failures: list[FormatError] = []
            paths = list(_paths_under(root, "", set(), failures))
            yield from failures
            name = Path(os.path.normpath(Path(path).absolute())).name
            yield from _folders(paths, root, name, lambda member: io.FileIO(root + member), None, 0)
        else:
            yield from _single(path)
    except UNREADABLE as error:
        yield unreadable(path, error)
    except FormatError as error:
        yield error


def _single(path: str) -> Iterator[Folder | FormatError]:
    with ExitStack() as stack:
        if path != "-" and Path(path).is_file():
            file = File(*split_name(Path(path).name), path, partial(io.FileIO, path))
        else:  # a pipe can be read only once
            pipe = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            name = "stdin" if path == "-" else path
            file = File(*split_name(Path(name).name), name, partial(io.BytesIO, _drain(pipe, name)))
        with file.open() as stream:
            _, head = start_reading(stream)
        if is_archive(head):
            yield from _archive(file, Allowance(), 1, chosen=True)
        else:
            yield Folder(file.stem, [[file]], () if path == "-" else _fastas_named_alike(file), chosen=True)


def _drain(pipe: IO[bytes], name: str) -> bytes:
    with spool() as copy:
        while chunk := pipe.read(1 << 20):
            copy.write(chunk)
            if copy.tell() > limits.MAX_FILE_BYTES:
                raise too_large(name)
        copy.seek(0)
        return copy.read()


def _fastas_named_alike(file: File) -> Iterator[File]:
    for suffix in sorted(SEQUENCES):
        path = Path(file.location).parent / f"{file.stem}.{suffix}"
        if os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
            yield File(file.stem, suffix, str(path), partial(io.FileIO, path))


def _paths_under(root: str, folder: str, seen: set[str], failures: list[FormatError]) -> Iterator[str]:
    """Paths relative to `root`. Links are followed, but into no folder twice."""
    seen.add(os.path.realpath(root + folder))
    children = []
    try:
        with os.scandir(root + folder) as entries:
            for entry in entries:
                if entry.is_file() or (entry.is_symlink() and not Path(entry).exists()):
                    yield folder + entry.name
                elif entry.is_dir() and not is_never_data(entry.name):
                    children.append((entry.is_symlink(), entry.name))
    except OSError as error:
        failures.append(unreadable(root + folder, error))
    for _, child in sorted(children):
        if os.path.realpath(root + folder + child) not in seen:
            yield from _paths_under(root, f"{folder}{child}/", seen, failures)


def _archive(file: File, allowance: Allowance, depth: int, *, chosen: bool = False) -> Iterator[Folder | FormatError]:
    try:
        if depth > limits.MAX_ARCHIVE_DEPTH:
            raise FormatError(file.location, None, f"is past the limit of {limits.MAX_ARCHIVE_DEPTH} nested archives")
        with file.open() as stream, open_archive(stream, file.location, allowance) as members:
            if "" in members:  # a workbook's only table
                yield Folder(file.stem, [[file._replace(open=members[""])]], (), chosen)
            else:
                yield from _folders(members, file.location + "/", file.stem, lambda m: members[m](), allowance, depth)
    except UNREADABLE as error:
        yield unreadable(file.location, error)
    except FormatError as error:
        yield error


def _folders(
    paths: Iterable[str], root: str, name: str, opener: Opener, allowance: Allowance | None, depth: int
) -> Iterator[Folder | FormatError]:
    def file(path: str) -> File:
        return File(*split_name(path.rpartition("/")[2]), root + path, partial(opener, path))

    listing: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        folder, _, leaf = path.rpartition("/")
        if not is_never_data(leaf):
            listing[folder].append(path)
    for folder, method in _methods(listing, name).items():
        stems: dict[str, list[str]] = defaultdict(list)
        archives, fastas = [], []
        for path in sorted(listing.pop(folder)):
            stem, suffix = split_name(path.rpartition("/")[2])
            (archives if suffix in ARCHIVES else stems[stem]).append(path)
            if suffix in SEQUENCES:
                fastas.append(path)
        yield Folder(method, ([file(path) for path in group] for group in stems.values()), map(file, fastas))
        for path in archives:
            yield from _archive(file(path), allowance or Allowance(), depth + 1)


def _methods(listing: dict[str, list[str]], name: str) -> dict[str, str]:
    """The method of each folder, in order: the folder's own name, or its path where two share a name.

    A folder that is named after the file in it belongs to one target, and so to the method above it.
    """
    owners = {}
    for folder in sorted(listing):
        parts = [part for part in folder.split("/") if part not in ("", ".", "..")]
        if any(map(is_never_data, parts)):
            continue
        names = (split_name(path.rpartition("/")[2]) for path in listing[folder])
        if parts and any(stem == parts[-1] and suffix in ONE_TARGET for stem, suffix in names):
            parts.pop()
        owners[folder] = tuple(parts)
    uses = Counter(parts[-1] for parts in set(owners.values()) if parts)
    return {
        folder: name if not parts else parts[-1] if uses[parts[-1]] == 1 else "/".join(parts)
        for folder, parts in owners.items()
    }
