"""Read one file: choose its adapter, and keep the records that suit their role."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import Prediction, Record, Source, Target
from eva_predictors import limits
from eva_predictors.formats.values import as_prediction, fault, id_of
from eva_predictors.names import ALIGNMENTS, OTHER_FEATURES, STATES
from eva_predictors.plugins import Document, Role
from eva_predictors.reading.files import UNREADABLE, File, as_text, finish_reading, start_reading, unreadable
from eva_predictors.registry import adapters, load_adapter

_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


class Reading(NamedTuple):
    file: File
    format: str
    items: list[Record | FormatError]


class Stray(NamedTuple):
    """A file with nothing to use. It is faulty if its suffix is that of data, unless it is known to be `harmless`."""

    file: File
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
        """`chosen` says that the user named this very file, and not the folder that it lies in."""
        needs_states = self.role == "predicted" or (self.role == "any" and not chosen)
        if file.suffix in OTHER_FEATURES and not (chosen and self.format):
            return _stray(file, f"predicts {OTHER_FEATURES[file.suffix]}, not secondary structure")
        try:
            with file.open() as raw:
                stream, start = start_reading(raw)
                head = as_text(start)
                found = self.format if chosen and self.format else self._recognise(head, file)
                if not (format := self._overridden(found)):
                    return _stray(file, _why_unrecognised(head))
                if needs_states and not _holds_states(format):
                    return _stray(file, f"holds no prediction: its format is {format}", harmless=True)
                data = finish_reading(stream, start, file.location)
        except UNREADABLE as error:
            return Reading(file, "", [unreadable(file.location, error)])
        except FormatError as error:
            return Reading(file, "", [error])
        source = Source(file.location, hashlib.sha256(data).hexdigest())
        text = head if data is start else as_text(data)
        document = Document(text, source, file.stem, self.method or folder_method, self.role, self.trust_models)
        items = _parse(document, format)
        if found is None and isinstance(items[0], FormatError):  # --from met a log, or the like
            return Stray(file, items[0])
        if needs_states and all(isinstance(item, Target) and item.observed is None for item in items):
            companion = len(items) > 1 or self.role == "any"  # a lone sequence may be a prediction that was cut short
            problem = "holds sequences, but no states such as H, E and C"
            return _stray(file, problem, harmless=companion and file.suffix not in STATES)
        return self._for_role(Reading(file, format, items), document.method, chosen)

    def _recognise(self, head: str, file: File) -> str | None:
        for likely in (self.format, self._last_format):  # most folders hold one format
            if likely and load_adapter(likely).recognises(head):
                claims = [likely]
                break
        else:
            claims = [name for name, adapter in adapters().items() if adapter.recognises(head)]
        if len(claims) > 1 and self.format is None:
            raise FormatError(file.location, None, f"could be {' or '.join(claims)}; choose with --from")
        self._last_format = claims[0] if claims else self._last_format
        if claims == ["fasta"] and file.suffix in ALIGNMENTS:  # content cannot show an alignment that has no gaps
            return "alignment"
        return claims[0] if claims else None

    def _overridden(self, found: str | None) -> str | None:
        """In a folder, --from leaves alone the sequences and profiles that lie beside the files it is meant for."""
        beside = found is not None and self.role != "input" and (found == "fasta" or not _holds_states(found))
        return self.format if self.format and not beside else found

    def _for_role(self, reading: Reading, method: str, chosen: bool) -> Reading | Stray:
        file, format, items = reading
        methods = {item.method for item in items if isinstance(item, Prediction)}
        has_targets = any(isinstance(item, Target) for item in items)
        if self.role == "observed" and methods and not has_targets:
            problem = f"is a predictor's output ({format}), not observed structure; give it as a method"
            items = [FormatError(file.location, None, problem)]
        elif self.role == "input" and methods:
            items = _as_inputs(item for item in items if not (has_targets and isinstance(item, Prediction)))
        elif self.role == "predicted" and methods:
            items = [item for item in items if not isinstance(item, Target)]
            if self.method and len(methods) == 1 and method not in methods:
                items = [replace(item, method=method) if isinstance(item, Prediction) else item for item in items]
        elif self.role == "predicted" and has_targets:
            # An assignment such as STRIDE's may be a method; a table of the truth that lies in the folder is none.
            if format in ("table", "json") and not chosen:
                return _stray(file, "holds observed states, but no predicted ones", harmless=True)
            solved = (item for item in items if not isinstance(item, Target) or item.observed is not None)
            items = [as_prediction(item, method) if isinstance(item, Target) else item for item in solved]
        return Reading(file, format, items)


def _holds_states(format: str) -> bool:
    return getattr(load_adapter(format), "holds_states", True)


def _parse(document: Document, format: str) -> list[Record | FormatError]:
    """At least one item. An error that the adapter raises takes the place of all."""
    if not document.text or document.text.isspace():
        return [fault(document, None, "is empty")]
    if (colour := document.text.find("\x1b[")) >= 0:  # their letters and digits would pass for data
        line = document.text.count("\n", 0, colour) + 1
        return [fault(document, line, "holds a terminal's colour codes; save the output without them")]
    try:
        items = [_checked(item, document) for item in load_adapter(format).read(document)]
    except FormatError as error:
        return [error]
    except InputError as error:
        return [fault(document, None, error)]
    return items or [fault(document, None, f"holds no records in the {format} format")]


def _checked(item: Record | FormatError, document: Document) -> Record | FormatError:
    if isinstance(item, FormatError):
        return item
    if _CONTROL.search(id_of(item)):
        return fault(document, None, f"the id {id_of(item)[:40]!r} holds a line break or another control character")
    length = len(item.sequence if isinstance(item, Target) else item.states)
    if length > limits.MAX_RESIDUES:
        problem = f"{id_of(item)} has {length:,} residues, past the limit of {limits.MAX_RESIDUES:,}"
        return fault(document, None, problem)
    return item if item.source.name else replace(item, source=document.source)


def _as_inputs(items: Iterable[Record | FormatError]) -> list[Record | FormatError]:
    """The sequences of predictions, each once, however many methods predicted it."""
    inputs: dict[object, Record | FormatError] = {}
    for item in items:
        if not isinstance(item, Prediction):
            inputs[item] = item
        elif item.sequence is None:
            inputs[item] = FormatError(item.source.name, None, f"{item.target} has states, but no sequence")
        else:
            inputs[item.target, item.sequence] = Target(item.target, item.sequence, source=item.source)
    return list(inputs.values())


def _stray(file: File, problem: str, *, harmless: bool = False) -> Stray:
    return Stray(file, FormatError(file.location, None, problem), harmless)


def _why_unrecognised(head: str) -> str:
    if not head.strip():
        return "is empty"
    if "\0" in head:
        return "is not UTF-8 text; save it as UTF-8, or as .xlsx"
    return (
        "is in no known format (a table needs a header with columns such as id, sequence and states); "
        "name the format with --from"
    )
