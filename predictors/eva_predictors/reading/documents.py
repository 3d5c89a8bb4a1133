"""Read one file: choose its adapter, and keep the records that suit their role."""

import hashlib
from dataclasses import dataclass, replace
from typing import NamedTuple

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import Prediction, Record, Source, Target
from eva_predictors import limits
from eva_predictors.formats.values import as_prediction, id_of
from eva_predictors.names import ALIGNMENTS, OTHER_FEATURES, STATES
from eva_predictors.plugins import Document, Role
from eva_predictors.reading.files import UNREADABLE, File, as_text, finish_reading, start_reading, unreadable
from eva_predictors.registry import adapters, load_adapter


class Reading(NamedTuple):
    file: File
    format: str
    items: list[Record | FormatError]


class Stray(NamedTuple):
    """A file with nothing to use. It is faulty if its suffix is that of data, unless it is known to be `harmless`."""

    suffix: str
    error: FormatError
    harmless: bool = False


@dataclass(slots=True)
class FileReader:
    role: Role
    method: str | None
    format: str | None
    trust_models: bool
    _last_format: str | None = None

    def read(self, file: File, folder_method: str, *, chosen: bool) -> Reading | Stray:
        try:
            if file.suffix in OTHER_FEATURES and not (chosen and self.format):
                return _stray(file, f"a .{file.suffix} file predicts {_feature(file.suffix)}, not secondary structure")
            with file.open() as raw:
                stream, head = start_reading(raw)
                text = as_text(head)
                format = self._choose_format(text, file, chosen)
                if format is None:
                    return _stray(file, _why_unrecognised(text))
                if self.role == "predicted" and not getattr(load_adapter(format), "holds_states", True):
                    return _stray(file, f"holds no prediction: its format is {format}", harmless=True)
                data = finish_reading(stream, head, file.location)
        except UNREADABLE as error:
            return Reading(file, "", [unreadable(file.location, error)])
        except FormatError as error:
            return Reading(file, "", [error])
        source = Source(file.location, hashlib.sha256(data).hexdigest())
        method = self.method or folder_method
        document = Document(
            text if data is head else as_text(data), source, file.stem, method, self.role, self.trust_models
        )
        return self._parse(document, file, format, chosen)

    def _choose_format(self, head: str, file: File, chosen: bool) -> str | None:
        if self.format and (chosen or load_adapter(self.format).recognises(head)):
            return self.format
        format = self._recognise(head, file)
        if self.format is None:
            return "alignment" if format == "fasta" and file.suffix in ALIGNMENTS else format
        # In a folder, --from applies to the files that look like data, and leaves logs, FASTA and profiles alone.
        if format is None:
            return self.format if file.suffix in STATES or file.suffix not in ("log", "err", "sh", "md") else None
        beside = format == "fasta" or not getattr(load_adapter(format), "holds_states", True)
        return self.format if self.role == "input" or not beside else format

    def _recognise(self, head: str, file: File) -> str | None:
        if self._last_format and load_adapter(self._last_format).recognises(head):  # most folders hold one format
            return self._last_format
        claims = [name for name, adapter in adapters().items() if adapter.recognises(head)]
        if len(claims) > 1 and self.format is None:
            raise FormatError(file.location, None, f"could be {' or '.join(claims)}; choose with --from")
        if len(claims) == 1:
            self._last_format = claims[0]
        return claims[0] if claims else None

    def _parse(self, document: Document, file: File, format: str, chosen: bool) -> Reading | Stray:
        try:
            items = [_checked(item, document) for item in load_adapter(format).read(document)]
        except FormatError as error:
            return Reading(file, format, [error])
        except InputError as error:
            return Reading(file, format, [FormatError(file.location, None, str(error))])
        if not items:
            return Reading(file, format, [FormatError(file.location, None, f"holds no records in the {format} format")])
        methods = {item.method for item in items if isinstance(item, Prediction)}
        if self.method and len(methods) == 1 and self.method not in methods and self.role == "predicted":
            items = [replace(item, method=self.method) if isinstance(item, Prediction) else item for item in items]
        targets = [item for item in items if isinstance(item, Target)]

        if self.role == "observed" and methods and not targets:
            problem = f"is a predictor's output ({format}), not observed structure; give it as a method"
            return Reading(file, format, [FormatError(file.location, None, problem)])
        if self.role == "input" and methods:
            items = [_as_input(item) for item in items if not (targets and isinstance(item, Prediction))]
        if self.role == "predicted" and targets:
            # An assignment such as STRIDE's may be a method; a table of the truth that lies in the folder is none.
            assigned = not methods and (chosen or format not in ("table", "json"))
            items = [
                as_prediction(item, document.method) if isinstance(item, Target) else item
                for item in items
                if not isinstance(item, Target) or (assigned and item.observed is not None)
            ]
            if not items:
                return _stray(file, "holds no predicted states", harmless=format in ("table", "json"))
        return Reading(file, format, items)


def _checked(item: Record | FormatError, document: Document) -> Record | FormatError:
    if isinstance(item, FormatError):
        return item
    length = len(item.sequence if isinstance(item, Target) else item.states)
    if length > limits.MAX_RESIDUES:
        problem = f"{id_of(item)} has {length:,} residues, past the limit of {limits.MAX_RESIDUES:,}"
        return FormatError(document.source.name, None, problem)
    return item if item.source.name else replace(item, source=document.source)


def _as_input(item: Record | FormatError) -> Record | FormatError:
    if not isinstance(item, Prediction):
        return item
    if item.sequence is None:
        return FormatError(item.source.name, None, f"{item.target} has states but no sequence to predict from")
    return Target(item.target, item.sequence, source=item.source)


def _stray(file: File, problem: str, *, harmless: bool = False) -> Stray:
    return Stray(file.suffix, FormatError(file.location, None, problem), harmless)


def _feature(suffix: str) -> str:
    return "accessibility" if "acc" in suffix else "disorder" if "diso" in suffix else "membrane helices"


def _why_unrecognised(head: str) -> str:
    if not head.strip():
        return "is empty"
    if "\0" in head:
        return "is not UTF-8 text; save it as UTF-8, or as .xlsx"
    return (
        "is in no known format (a table needs a header with columns such as id, sequence and states); "
        "name the format with --from"
    )
