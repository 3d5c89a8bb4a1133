"""Write records in the formats that other programs read."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from eva_jury.core.errors import InputError
from eva_jury.core.records import Prediction, Record, Target
from eva_jury.core.states import reduction_table
from eva_predictors.formats import casp, fasta, horiz, jalview, json_records, psipred, tsv
from eva_predictors.formats.values import as_prediction


@dataclass(frozen=True, slots=True)
class Writer:
    """`single` says that other programs expect one record in a file. `write` takes records and a reduction."""

    suffix: str
    single: bool
    write: Callable[[Iterable[Record], str], Iterator[str]]


def write(records: Iterable[Record], format: str, *, reduction: str = "standard") -> Iterator[str]:
    """The pieces of a file's text. JSON keeps records as they are; the other formats apply the reduction."""
    reduction_table(reduction)  # refuses an unknown name
    return writer(format).write(records, reduction)


def writer(format: str) -> Writer:
    if (name := _ALIASES.get(format.lower(), format.lower())) not in WRITERS:
        raise InputError(f"cannot write {format!r}; choose from {', '.join(WRITERS)}")
    return WRITERS[name]


def _predictions(records: Iterable[Record], reduction: str) -> Iterator[Prediction]:
    for record in records:
        yield (as_prediction(record, "observed") if isinstance(record, Target) else record).reduced(reduction)


def _write_fasta(records: Iterable[Record], reduction: str) -> Iterator[str]:
    for record in records:
        unsolved = isinstance(record, Target) and record.observed is None
        yield fasta.write(record if unsolved else next(_predictions([record], reduction)))


def _one_per_file(suffix: str, write_one: Callable[[Prediction], str]) -> Writer:
    return Writer(suffix, True, lambda records, reduction: map(write_one, _predictions(records, reduction)))


WRITERS = {
    "tsv": Writer(".tsv", False, tsv.write),
    "json": Writer(".json", False, lambda records, _: json_records.write(records)),
    "fasta": Writer(".fasta", False, _write_fasta),
    "casp": _one_per_file(".casp", casp.write),
    "psipred": _one_per_file(".ss2", psipred.write),
    "psipred-horiz": _one_per_file(".horiz", horiz.write),
    "jalview": Writer(".jalview", False, lambda records, reduction: jalview.write(_predictions(records, reduction))),
}
_ALIASES = {"ss2": "psipred", "psipred-ss2": "psipred", "horiz": "psipred-horiz", "table": "tsv"}
