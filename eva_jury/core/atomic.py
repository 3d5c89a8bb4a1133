"""Files are written whole or not at all."""

import hashlib
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from eva_jury.core.errors import InputError

_HEAD_BYTES = 4096


@contextmanager
def atomic_write(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only if the block ends without an error."""
    if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/stdout, must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("xb") as stream:
            yield stream
        partial.replace(path)
    except OSError as error:
        if error.filename == str(partial):
            error.filename = str(path)
        raise
    finally:
        if partial.exists():
            partial.unlink()


def write_output(path: Path, content: Iterable[bytes], *, force: bool = False, signature: bytes | None = None) -> None:
    """Write a file that the user asked for.

    Unless forced, an existing file gives way only to the same content, or if its head holds our `signature`.
    """
    digest = hashlib.sha256()
    with atomic_write(path) as stream:
        for chunk in content:
            stream.write(chunk)
            digest.update(chunk)
        if force or not path.is_file() or not path.stat().st_size:
            return
        with path.open("rb") as existing:
            ours = signature is not None and signature in existing.read(_HEAD_BYTES)
            existing.seek(0)
            if not ours and hashlib.file_digest(existing, "sha256").digest() != digest.digest():
                raise InputError(f"{path} exists and was left as it is; --force overwrites it")
