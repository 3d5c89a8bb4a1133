"""The members of zip and tar archives, and the sheets of workbooks. No member's name ever becomes a path on disk."""

import io
import posixpath
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO

from eva_jury.core.errors import FormatError
from eva_predictors import limits
from eva_predictors.reading.files import start_reading, too_large

Members = dict[str, Callable[[], IO[bytes]]]  # by their paths within the archive

_IN_MEMORY_BYTES = 1 << 23


@dataclass(slots=True)
class Allowance:
    """What an archive and those inside it have unpacked to so far."""

    size: int = 0
    members: int = 0

    def spend(self, size: int, location: str) -> None:
        self.size += size
        self.members += 1
        if self.size > limits.MAX_ARCHIVE_BYTES:
            limit = limits.in_units(limits.MAX_ARCHIVE_BYTES)
            raise FormatError(location, None, f"unpacks to more than the limit of {limit} for one archive; split it")
        if self.members > limits.MAX_ARCHIVE_MEMBERS:
            raise FormatError(location, None, f"holds more than the limit of {limits.MAX_ARCHIVE_MEMBERS:,} files")


def is_archive(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06")) or head[257:263] in (b"ustar\0", b"ustar ")


def spool() -> IO[bytes]:
    """A nameless temporary file, which stays in memory while it is small."""
    return tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)


@contextmanager
def open_archive(raw: IO[bytes], location: str, allowance: Allowance) -> Iterator[Members]:
    stream, head = start_reading(raw)
    stream.seek(0)
    if not head.startswith(b"PK"):
        with spool() as contents:
            yield _tar_members(stream, contents, location, allowance)
        return
    try:
        archive = zipfile.ZipFile(stream)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from error
    with archive:
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
        for entry in entries:
            allowance.spend(entry.file_size, location)
        if "xl/workbook.xml" in archive.namelist():
            from eva_predictors.reading.workbooks import sheets

            if sum(entry.file_size for entry in entries) > limits.MAX_FILE_BYTES:
                raise too_large(location)
            yield {name: partial(io.BytesIO, text.encode()) for name, text in sheets(stream, location).items()}
        else:
            yield {entry.filename.replace("\\", "/"): partial(_open_zipped, archive, entry) for entry in entries}


def _open_zipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(entry)
    except ValueError as error:
        raise zipfile.BadZipFile(error) from error


def _tar_members(stream: IO[bytes], contents: IO[bytes], location: str, allowance: Allowance) -> Members:
    """A compressed tar cannot jump to a member, so one pass copies them all, end to end, into `contents`."""

    class Checked(tarfile.TarInfo):
        def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:  # tarfile's hook for every header
            if not 0 <= self.size <= limits.MAX_FILE_BYTES:
                raise too_large(f"{location}/{self.name}")
            allowance.spend(self.size, location)
            try:
                return super()._proc_member(archive)  # type: ignore[misc, no-any-return]
            except (ValueError, IndexError) as error:
                raise error if isinstance(error, FormatError) else tarfile.ReadError(error) from None

    def reopen(offset: int, size: int) -> IO[bytes]:
        contents.seek(offset)
        return io.BytesIO(contents.read(size))

    members: Members = {}
    links = {}
    with tarfile.open(fileobj=stream, mode="r:", tarinfo=Checked) as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # or tarfile keeps every header
            name = posixpath.normpath(member.name)
            if member.size > limits.MAX_FILE_BYTES:  # an extended header may state another size
                raise too_large(f"{location}/{name}")
            if member.isfile() and (data := archive.extractfile(member)):
                allowance.size += member.size if member.issparse() else 0
                members[name] = partial(reopen, contents.tell(), member.size)
                contents.writelines(iter(partial(data.read, 1 << 20), b""))
            elif member.islnk() or member.issym():
                folder = posixpath.dirname(name) if member.issym() else ""
                links[name] = posixpath.normpath(posixpath.join(folder, member.linkname))
        stream.seek(archive.offset)
        if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):  # tarfile takes a bad header for the end
            raise tarfile.ReadError("the archive is cut short or damaged")
        stream.read(1 << 20)  # reaching the end verifies the checksum of the compression
    return members | {name: members.get(target, partial(_dead_link, target)) for name, target in links.items()}


def _dead_link(target: str) -> IO[bytes]:
    raise OSError(f"it is a link to {target}, which is no file of the archive")
