"""One file's bytes, wherever it lies and however it is compressed."""

import bz2
import gzip
import lzma
import tarfile
import zipfile
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable
from typing import IO, NamedTuple, cast

from eva_jury.core.errors import FormatError
from eva_predictors import limits
from eva_predictors.plugins import HEAD_SIZE

_SMALL_BYTES = 1 << 24
_OPENERS: dict[bytes, Callable[[IO[bytes]], object]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7z": lzma.open,
}

# What reading a damaged or forbidden file raises. zipfile uses RuntimeError for encryption and unknown methods.
UNREADABLE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


class File(NamedTuple):
    """`location` is how messages name it. `open` gives a stream that can seek."""

    stem: str
    suffix: str
    location: str
    open: Callable[[], IO[bytes]]


def start_reading(stream: IO[bytes]) -> tuple[IO[bytes], bytes]:
    """The stream, decompressed if need be, and the head that has been read from it."""
    head = stream.read(HEAD_SIZE)
    if opener := _OPENERS.get(head[:3]):
        stream.seek(0)
        stream = cast(IO[bytes], opener(stream))
        head = stream.read(HEAD_SIZE)
    return stream, head


def finish_reading(stream: IO[bytes], head: bytes, location: str) -> bytes:
    """All of a stream. A large one is measured first, so that refusing it takes no memory."""
    if len(head) < HEAD_SIZE:
        return head
    data = head + stream.read(min(_SMALL_BYTES, limits.MAX_FILE_BYTES))
    if not stream.read(1) and len(data) <= limits.MAX_FILE_BYTES:
        return data
    stream.seek(limits.MAX_FILE_BYTES)
    if stream.read(1):
        raise too_large(location)
    stream.seek(0)
    return stream.read()


def as_text(data: bytes) -> str:
    text = data.removeprefix(BOM_UTF8).decode(errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def too_large(location: str) -> FormatError:
    limit = limits.in_units(limits.MAX_FILE_BYTES)
    return FormatError(location, None, f"larger than the limit of {limit} for one file, uncompressed; split it")


def unreadable(location: str, error: Exception) -> FormatError:
    return FormatError(location, None, f"cannot be read: {getattr(error, 'strerror', None) or error}")
