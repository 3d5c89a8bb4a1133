"""A page's figures and tables as files in a folder."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from eva_jury.core.atomic import write_output
from eva_jury.core.errors import InputError
from eva_reports.figure import Figure
from eva_reports.parts import Page, Table
from eva_reports.tsv import tsv
from eva_reports.typeset import STYLES

# A PDF or a TSV has no room for a signature, so we list what we wrote. A file edited since is no longer ours.
MANIFEST = "eva-jury.sha256"


def export(page: Page, folder: Path, formats: Sequence[str], *, force: bool = False) -> list[Path]:
    """Write each figure in each format, each table as Markdown and LaTeX, and the TSV behind both."""
    files, manifest = dict(_files(page, formats)), folder / MANIFEST
    ours = set(manifest.read_bytes().splitlines()) if manifest.is_file() else set()
    ours |= {_entry(name, content) for name, content in files.items()}
    for name in files:
        if not force and (folder / name).exists() and _entry(name, (folder / name).read_bytes()) not in ours:
            raise InputError(f"{folder / name} exists, so nothing was written to {folder}; --force overwrites it")
    for name, content in files.items():
        write_output(folder / name, [content], force=True)
    present = {_entry(path.name, path.read_bytes()) for path in folder.iterdir() if _listed(path, ours)}
    write_output(manifest, [entry + b"\n" for entry in sorted(present & ours)], force=True)
    return [folder / name for name in files]


def _files(page: Page, formats: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    for part in page.parts():
        if isinstance(part, Figure):
            yield from ((f"{part.name}.{format.lower()}", part.image(format)) for format in formats)
        if isinstance(part, Table):
            yield from ((part.name + suffix, style(part).encode()) for suffix, style in STYLES.items())
        if isinstance(part, Figure | Table):
            yield f"{part.name}.tsv", tsv(part.table).encode()


def _entry(name: str, content: bytes) -> bytes:
    """A line as sha256sum writes it."""
    return f"{hashlib.sha256(content).hexdigest()}  {name}".encode()


def _listed(path: Path, entries: set[bytes]) -> bool:
    return path.is_file() and any(entry.endswith(b"  " + bytes(Path(path.name))) for entry in entries)
