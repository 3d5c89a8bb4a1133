"""The wwPDB's weekly releases: what each changed, the coordinates, and the sequences of the coming one."""

import logging
import re
from calendar import WEDNESDAY
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Self
from urllib.parse import urljoin

from eva_jury.core.atomic import atomic_write
from eva_jury.core.errors import InputError
from eva_jury.core.ids import entry_and_chain
from eva_jury.core.records import Source, Target
from eva_predictors import limits
from eva_predictors.services import rcsb
from eva_predictors.services.http import (
    Manners,
    NotFound,
    ServiceError,
    Web,
    checked_address,
    whole_gzip,
    whole_lines,
)

_ENTRY = re.compile(r"\d[a-z0-9]{3}|pdb_[a-z0-9]{8}", re.IGNORECASE | re.ASCII)
_WEEK_FOLDER = re.compile(r"""href=["']?(?:[^"'>\s]{0,200}/)?(\d{8})/?["'>]""", re.IGNORECASE | re.ASCII)
_MODIFIED_RESIDUE = re.compile(r"\(\w+\)")
_NUCLEOTIDES = set("ACGTUINX")


@dataclass(frozen=True, slots=True)
class Addresses:
    """`archive` is the folder that holds `data/`. An empty `search` turns RCSB's search off."""

    archive: str = "https://files.wwpdb.org/pub/pdb"
    prerelease: str = "https://www.wwpdb.org/files/new_release_structure_sequence_canonical.tsv"
    search: str = "https://search.rcsb.org/rcsbsearch/v2/query"

    def __post_init__(self) -> None:
        object.__setattr__(self, "archive", checked_address(self.archive))
        for address in filter(None, (self.prerelease, self.search)):
            checked_address(address)


@dataclass(frozen=True, slots=True, order=True)
class Week:
    """A release's folder is named after the day on which it was made up; it comes out on the next Wednesday."""

    folder: str

    @property
    def released(self) -> date:
        day = date.fromisoformat(self.folder)
        return day + timedelta((WEDNESDAY - day.weekday()) % 7)


@dataclass(frozen=True, slots=True)
class Changes:
    added: tuple[str, ...]
    modified: tuple[str, ...]
    obsolete: tuple[str, ...]


class Archive:
    """Failures are ServiceErrors."""

    def __init__(self, addresses: Addresses, manners: Manners) -> None:
        self._addresses, self._web = addresses, Web(manners)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._web.__exit__()

    def weeks(self, since: date) -> list[Week]:
        """The releases of that day and later, oldest first."""
        reply = self._web.get(f"{self._addresses.archive}/data/status/")
        released = {}
        for week in map(Week, _WEEK_FOLDER.findall(reply.text)):
            with suppress(ValueError, OverflowError):  # eight digits that are no date
                released[week] = week.released
        if not released:
            raise ServiceError(f"{reply.address}: lists no weekly folders")
        return sorted(week for week, day in released.items() if day >= since)

    def changes(self, week: Week) -> Changes:
        """Without its list of added entries a week is not ready; the other two may be absent."""
        lists = {"added": self._entries(week, "added"), "modified": (), "obsolete": ()}
        for name in ("modified", "obsolete"):
            with suppress(NotFound):
                lists[name] = self._entries(week, name)
        return Changes(**lists)

    def unfit(
        self, entries: Iterable[str], *, resolution: float | None, experiments: Collection[str]
    ) -> dict[str, str]:
        """The entries that are known to be of no use, each with the reason. The others may still be of none."""
        if not (entries := list(entries)) or not self._addresses.search:
            return {}
        try:
            return rcsb.unfit(self._web, self._addresses.search, entries, resolution, experiments)
        except ServiceError as error:
            logging.getLogger("eva_jury").warning("%s; every entry is downloaded and filtered here", error)
            return {}

    def download(self, entry: str, folder: Path) -> Path:
        """The entry's mmCIF file, as ENTRY.cif.gz."""
        if not _ENTRY.fullmatch(entry):
            raise InputError(f"{entry!r} is no PDB id")
        entry, archive = entry_and_chain(entry)[0], self._addresses.archive
        name = f"{entry}.cif.gz"
        try:
            body = self._gzipped(f"{archive}/data/structures/divided/mmCIF/{entry[-3:-1]}/{name}")
        except NotFound:  # the divided folders have short ids only, whereas this address finds any entry by name
            body = self._gzipped(urljoin(archive, f"/download/{name}"))
        with atomic_write(folder / name) as stream:
            stream.write(body)
        return folder / name

    def prerelease(self) -> list[Target]:
        """The proteins of the coming release, named ENTRY_NUMBER. The number counts polymers, and is no chain id."""
        if not self._addresses.prerelease:
            return []
        reply = self._web.get(self._addresses.prerelease, whole=whole_lines)
        targets = []
        for line, row in enumerate(reply.text.split("\n"), 1):
            cells = row.split()
            if not cells or cells[0].upper() == "PDB_ID":
                continue
            sequence = _MODIFIED_RESIDUE.sub("X", "".join(cells[2:])).upper()
            if not _ENTRY.fullmatch(cells[0]) or not re.fullmatch(r"\w+", "".join(cells[1:2])):
                raise ServiceError(f"{reply.address}:{line}: expected a PDB id, a number and a sequence")
            is_protein = re.fullmatch("[A-Z]+", sequence) and not _NUCLEOTIDES.issuperset(sequence)
            if is_protein and len(sequence) <= limits.MAX_RESIDUES:
                name = f"{entry_and_chain(cells[0])[0]}_{cells[1]}"
                targets.append(Target(name, sequence, source=Source(reply.address)))
        return targets

    def _entries(self, week: Week, name: str) -> tuple[str, ...]:
        reply = self._web.get(f"{self._addresses.archive}/data/status/{week.folder}/{name}.pdb", whole=whole_lines)
        words = reply.text.split()
        if not all(map(_ENTRY.fullmatch, words)):
            raise ServiceError(f"{reply.address}: expected one PDB id a line: {reply.gist}")
        return tuple(dict.fromkeys(entry_and_chain(word)[0] for word in words))

    def _gzipped(self, address: str) -> bytes:
        return self._web.get(address, whole=whole_gzip, limit=limits.MAX_FILE_BYTES).body
