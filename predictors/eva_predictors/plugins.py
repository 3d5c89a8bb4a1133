"""What a plugin implements. Built-in formats and predictors implement the same, and register the same way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

from eva_jury.core.errors import FormatError, PredictionError
from eva_jury.core.records import Method, Prediction, Record, Source, Target

FORMATS_GROUP = "eva_jury.formats.v1"  # each entry point names an Adapter
PREDICTORS_GROUP = "eva_jury.predictors.v1"  # each entry point names a PredictorFactory

HEAD_SIZE = 1 << 15  # how much of a file an adapter sees to recognise it

# What the user gave the file as: solved structure, a method's output, a predictor's input, or unsaid.
Role = Literal["observed", "predicted", "input", "any"]


@dataclass(frozen=True, slots=True)
class Document:
    """One file, decompressed and decoded, with "\\n" line ends.

    `stem` is its name less the known suffixes: the id of a record that names none.
    `method` is the name for predictions that name none.
    `trust_models` says that the user insists on taking a 3D model as observed structure.
    """

    text: str
    source: Source
    stem: str
    method: str
    role: Role = "any"
    trust_models: bool = False


class Adapter(Protocol):
    """A format of sequences or profiles may set `holds_states = False`, to be passed over among predictions."""

    def recognises(self, head: str) -> bool:
        """Whether a file that starts with `head` is in this format."""

    def read(self, document: Document) -> Iterator[Record | FormatError]:
        """The file's records. Raise a FormatError to refuse the file; yield one to refuse a single record."""


@dataclass(frozen=True, slots=True)
class Settings:
    """The user's wishes for a predictor, which takes those that apply to it."""

    reduction: str | None = None  # None is the model's own
    database: Path | None = None  # a FASTA file to search for targets that have no profile
    search: Literal["hmmer", "psiblast"] = "hmmer"
    weights: Path | None = None  # a folder with a language model, instead of the hub
    threads: int | None = None  # None is all cores


class Deferred(PredictionError):
    """No answer yet, and no failure: a later run asks again."""


class Predictor(Protocol):
    @property
    def methods(self) -> Sequence[Method]:
        """The method that this is, then any other under whose name it may answer."""

    def predict(self, targets: Sequence[Target]) -> Iterator[Prediction | PredictionError]:
        """One answer per target, in the order given."""


PredictorFactory = Callable[[Settings], Predictor]
