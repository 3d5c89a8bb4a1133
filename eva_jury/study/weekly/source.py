"""New structures from a folder: a mirror of the archive, or a drop folder of structures, tables and sequences."""

from collections.abc import Sequence
from pathlib import Path

from eva_db.store import Store
from eva_jury.core.errors import EvaJuryError
from eva_jury.core.ids import entry_and_chain
from eva_jury.core.records import Prediction, Record, Target
from eva_jury.study.weekly.admission import admit_announced, admit_solved
from eva_jury.study.weekly.delivery import deliver
from eva_jury.study.weekly.folders import Opened, Parcel, files_in, opened, take_in
from eva_jury.study.weekly.revisions import holds_coordinates, withdraw_obsolete
from eva_jury.study.weekly.run import Run
from eva_predictors.reading import read_path

_OBSOLETE_LISTS = ("obsolete.pdb", "obsolete.dat", "obsolete.txt")
_OTHER_LISTS = ("added.pdb", "modified.pdb")  # lists of ids, whatever their suffix says


def take_folder(run: Run, root: Path) -> None:
    configuration = run.configuration
    names = {file: file.rpartition("/")[2].lower() for file in files_in(run, root)}
    data = [file for file, name in names.items() if name not in (*_OBSOLETE_LISTS, *_OTHER_LISTS)]
    ours = (configuration.site, configuration.inbox, configuration.reference, configuration.database)
    take_in(run, root, "source", _read, lambda store, records: _keep(run, store, records), _less(data, root, ours))
    admit_solved(run)
    admit_announced(run)
    lists = (root / file for file, name in names.items() if name in _OBSOLETE_LISTS)
    withdraw_obsolete(run, {entry for path in lists for entry in _obsolete_entries(path)})


def _less(files: list[str], root: Path, paths: Sequence[Path | None]) -> list[str]:
    """The folder may hold the cycle's other files, which are no new structures."""
    inside = [path.resolve() for path in paths if path and path.resolve().is_relative_to(root.resolve())]
    prefixes = tuple(f"{path.relative_to(root.resolve()).as_posix()}/" for path in inside)
    return [file for file in files if not f"{file}/".startswith(prefixes)]


def _read(parcel: Parcel) -> Opened:
    found = read_path(parcel.root, role="observed", members=parcel.files)
    return opened(parcel, found, whole=any(map(holds_coordinates, parcel.files)))


def _keep(run: Run, store: Store, records: Sequence[Record]) -> list[EvaJuryError]:
    """A table may hold methods beside the observed states."""
    store.add_arrivals([each for each in records if isinstance(each, Target)])
    outcome, _ = deliver(store, [each for each in records if isinstance(each, Prediction)])
    run.update.predicted += outcome.added + outcome.updated
    return outcome.problems


def _obsolete_entries(path: Path) -> list[str]:
    """An id a line, or the wwPDB's lines `OBSLTE date old new...` under their title."""
    rows = [line.split() for line in path.read_text("utf-8-sig", "replace").splitlines()]
    ids = [
        row[0] if len(row) == 1 else row[2] for row in rows if len(row) == 1 or (len(row) > 2 and row[0] == "OBSLTE")
    ]
    return [entry_and_chain(each)[0] for each in ids if each.isprintable()]
