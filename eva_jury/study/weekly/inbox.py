"""Predictions made elsewhere, in a folder for each method: NAME or NAME@VERSION."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from eva_db.store import Store
from eva_jury.core.errors import EvaJuryError, FormatError
from eva_jury.core.records import Prediction, Record
from eva_jury.study.weekly.delivery import deliver
from eva_jury.study.weekly.folders import Found, Opened, Parcel, files_in, opened, take_in
from eva_jury.study.weekly.run import Run
from eva_predictors.names import STATES, split_name
from eva_predictors.reading import read_path


def collect(run: Run, root: Path) -> None:
    def keep(store: Store, records: Sequence[Record]) -> list[EvaJuryError]:
        outcome, unmatched = deliver(store, [each for each in records if isinstance(each, Prediction)])
        run.update.predicted += outcome.added + outcome.updated
        run.update.unmatched += unmatched
        return outcome.problems

    take_in(run, root, "inbox", _read, keep, files_in(run, root))


def _read(parcel: Parcel) -> Opened:
    return opened(parcel, _in_folder(parcel) if "/" in parcel.stem else _loose(parcel))


def _in_folder(parcel: Parcel) -> Iterator[Found]:
    name, _, version = parcel.stem.partition("/")[0].partition("@")
    for each in read_path(parcel.root, role="predicted", method=name, members=parcel.files):
        yield replace(each, version=version) if version and isinstance(each, Prediction) else each


def _loose(parcel: Parcel) -> Iterator[Found]:
    """A table or an archive names its methods. One target's file does not."""
    for file in parcel.files:
        if split_name(file)[1] in STATES:
            yield FormatError(str(parcel.root / file), None, "put it in a folder that is named after its method")
        else:
            yield from read_path(parcel.root / file, role="predicted")
