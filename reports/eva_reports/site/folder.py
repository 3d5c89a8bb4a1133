"""Replacing the site's folder in one step, so that a visitor sees the old site or the new."""

import ctypes
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from eva_jury.core.errors import InputError

MANIFEST = ".eva-jury-site"
_AT_FDCWD, _EXCHANGE = -100, 2  # macOS gives RENAME_SWAP the same value


def kept_with(folder: Path) -> Mapping[str, Any]:
    """What was given to `replace_site` to keep, if all of that site is still there."""
    manifest = _manifest(folder)
    whole = all((folder / name).is_file() for name in manifest.get("files", ()))
    return manifest.get("kept", {}) if whole else {}


def replace_site(folder: Path, files: Iterable[tuple[str, str]], keep: Mapping[str, Any]) -> None:
    """Files that the user put into the site, such as CNAME, are carried over. Any other folder is refused."""
    folder = folder.resolve()
    new, old = (folder.with_name(f".{folder.name}.{state}") for state in ("partial", "previous"))
    if old.is_dir() and not folder.exists():
        old.rename(folder)
    if folder.exists() and not (folder / MANIFEST).is_file() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is not a site of eva-jury's, and was left as it is; choose another with --site")
    _remove(new, old)
    try:
        _start(folder, new)
        names = [_write(new, name, text) for name, text in files]
        _write(new, MANIFEST, json.dumps({"kept": keep, "files": names}))
        if not folder.exists():
            new.rename(folder)
        elif not _exchange(folder, new):  # for a moment there is no site; if that lasts, the next run restores it
            folder.rename(old)
            new.rename(folder)
    finally:
        if folder.exists() or not old.exists():
            _remove(new, old)


def _manifest(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    return {}


def _start(folder: Path, new: Path) -> None:
    if not folder.exists():
        new.mkdir(parents=True)
        return
    ours = {str(folder / name) for name in _manifest(folder).get("files", ())}
    shutil.copytree(folder, new, symlinks=True, ignore=lambda at, names: [n for n in names if str(Path(at, n)) in ours])


def _write(folder: Path, name: str, text: str) -> str:
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(errors="replace"))
    return name


def _exchange(first: Path, second: Path) -> bool:
    """Whether the system could. Python has no call for it, and a rename cannot replace a folder that holds files."""
    libc = ctypes.CDLL(None) if os.name == "posix" else None
    one, other = bytes(first), bytes(second)
    if libc and hasattr(libc, "renameat2"):
        return not libc.renameat2(_AT_FDCWD, one, _AT_FDCWD, other, _EXCHANGE)
    return bool(libc and hasattr(libc, "renamex_np") and not libc.renamex_np(one, other, _EXCHANGE))


def _remove(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
