"""Sequences for files that have none, from FASTA files beside them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Record, Target
from eva_predictors.formats.values import id_of, known
from eva_predictors.reading.documents import FileReader, Reading
from eva_predictors.reading.files import File


class Companions:
    """The FASTA files of one folder. None is opened until a record needs it."""

    def __init__(self, fastas: Iterable[File]) -> None:
        self._fastas = fastas

    def complete(self, reading: Reading) -> Reading:
        if all(isinstance(item, FormatError) or known(item.sequence) for item in reading.items):
            return reading
        own = _sequences(self._by_stem.get(reading.file.stem, []))
        if len(own) == 1:  # its title need not be the file's name
            alone = reading.items[0] if len(reading.items) == 1 else None
            own.setdefault(id_of(alone) if isinstance(alone, Record) else reading.file.stem, *own.values())
        return reading._replace(items=[self._completed(item, own) for item in reading.items])

    def _completed(self, item: Record | FormatError, own: dict[str, str]) -> Record | FormatError:
        if isinstance(item, FormatError) or known(item.sequence):
            return item
        name, length = id_of(item), len(item.sequence if isinstance(item, Target) else item.states)
        sequence = own.get(name) or self._all.get(name, "")
        if len(sequence) == length:
            return replace(item, sequence=sequence)
        if own.get(name):
            problem = f"{name} has {length} states, but {len(sequence)} residues in the FASTA file beside it"
            return FormatError(item.source.name, None, problem)
        return item

    @cached_property
    def _by_stem(self) -> dict[str, list[File]]:
        files: dict[str, list[File]] = {}
        for file in self._fastas:
            files.setdefault(file.stem, []).append(file)
        return files

    @cached_property
    def _all(self) -> dict[str, str]:
        return _sequences(file for files in self._by_stem.values() for file in files)


def _sequences(files: Iterable[File]) -> dict[str, str]:
    """By id. An id with two different sequences gets an empty one."""
    reader = FileReader("any", None, "fasta", False)
    sequences: dict[str, str] = {}
    for file in files:
        reading = reader.read(file, "", chosen=True)
        for item in reading.items if isinstance(reading, Reading) else ():
            if isinstance(item, Target) and sequences.setdefault(item.id, item.sequence) != item.sequence:
                sequences[item.id] = ""
    return sequences
