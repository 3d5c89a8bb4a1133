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
    """`files` are in the order of their stems. `fastas` may hold sequences that they lack.

    `chosen` says that the user named this very file, which is therefore no stray.
    """

    method: str
    files: Iterable[File]
    fastas: Iterable[File]
    chosen: bool = False


def walk(path: str, only: Iterable[str] | None = None) -> Iterator[Folder | FormatError]:
    """`only` restricts a folder to some of its `members`."""
    try:
        if path == "-" or not Path(path).is_dir():
            yield from _single(path)
            return
        root = path.rstrip("/") + "/"
        failures: list[FormatError] = []
        paths = _paths_under(root, "", set(), failures) if only is None else only
        name = Path(os.path.normpath(Path(path).absolute())).name
        yield from _folders(paths, root, name, lambda member: io.FileIO(root + member), None, 0)
        yield from failures
    except UNREADABLE as error:
        yield unreadable(path, error)
    except FormatError as error:
        yield error


def members(folder: str | Path) -> Iterator[str | FormatError]:
    """The paths, relative to a folder, of the files that reading it would look at."""
    failures: list[FormatError] = []
    paths = _paths_under(f"{folder}/", "", set(), failures)
    yield from sorted(path for path in paths if not is_never_data(path.rpartition("/")[2]))
    yield from failures


def _single(path: str) -> Iterator[Folder | FormatError]:
    with ExitStack() as stack:
        if path != "-" and Path(path).is_file():
            file = File(*split_name(_printable(Path(path).name)), _printable(path), partial(io.FileIO, path))
        else:  # a pipe can be read only once
            pipe = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            name = "stdin" if path == "-" else path
            file = File(*split_name(Path(name).name), name, partial(io.BytesIO, _drain(pipe, name)))
        with file.open() as stream:
            _, head = start_reading(stream)
        if is_archive(head):
            yield from _archive(file, Allowance(), 1, chosen=True)
        else:
            yield Folder(file.stem, [file], () if path == "-" else _fastas_named_alike(file), chosen=True)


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
                yield Folder(file.stem, [file._replace(open=members[""])], (), chosen)
            else:
                yield from _folders(members, file.location + "/", file.stem, lambda m: members[m](), allowance, depth)
    except UNREADABLE as error:
        yield unreadable(file.location, error)
    except FormatError as error:
        yield error


def _folders(
    paths: Iterable[str], root: str, name: str, opener: Opener, allowance: Allowance | None, depth: int
) -> Iterator[Folder | FormatError]:
    def files(folder: str, names: Iterable[str]) -> Iterator[File]:
        for marked in names:
            stem, suffix, leaf = marked.split("\0")
            path = folder + stem + leaf
            yield File(_printable(stem), suffix, _printable(root + path), partial(opener, path))

    listing = _listing(paths)
    for folder, method in _methods(listing, name).items():
        names = sorted(listing.pop(folder))
        plain = files(folder, (name for name in names if _suffix(name) not in ARCHIVES))
        fastas = files(folder, (name for name in names if _suffix(name) in SEQUENCES))
        yield Folder(_printable(method), plain, fastas)
        for file in files(folder, (name for name in names if _suffix(name) in ARCHIVES)):
            yield from _archive(file, allowance or Allowance(), depth + 1)


def _listing(paths: Iterable[str]) -> dict[str, list[str]]:
    """By folder, each file's stem, suffix and ending. As one string they sort by stem, and take little memory."""
    listing = defaultdict(list)
    for path in paths:
        folder, slash, name = path.rpartition("/")
        if name and "\0" not in name and not is_never_data(name):
            stem, suffix = split_name(name)
            listing[folder + slash].append(f"{stem}\0{suffix}\0{name[len(stem) :]}")
    return listing


def _suffix(marked: str) -> str:
    return marked.split("\0")[1]


def _printable(name: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which could be neither shown nor stored."""
    return name.encode(errors="replace").decode()


def _methods(listing: dict[str, list[str]], name: str) -> dict[str, str]:
    """The method of each folder, in order: the folder's own name, or its path where two share a name.

    A folder that is named after the file in it belongs to one target, and so to the method above it.
    """
    owners = {}
    for folder in sorted(listing):
        parts = [part for part in folder.split("/") if part not in ("", ".", "..")]
        if any(map(is_never_data, parts)):
            continue
        if parts and any(file.startswith(parts[-1] + "\0") and _suffix(file) in ONE_TARGET for file in listing[folder]):
            parts.pop()
        owners[folder] = tuple(parts)
    uses = Counter(parts[-1] for parts in set(owners.values()) if parts)
    return {
        folder: name if not parts else parts[-1] if uses[parts[-1]] == 1 else "/".join(parts)
        for folder, parts in owners.items()
    }
