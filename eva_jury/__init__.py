"""Judge protein 1D-structure predictors. Each name is imported when first used, so that starting is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eva_jury.core.errors import EvaJuryError as EvaJuryError
    from eva_jury.core.errors import FormatError as FormatError
    from eva_jury.core.errors import PredictionError as PredictionError
    from eva_jury.core.records import Method as Method
    from eva_jury.core.records import Prediction as Prediction
    from eva_jury.core.records import Target as Target
    from eva_jury.core.states import decode as decode
    from eva_jury.core.states import encode as encode
    from eva_jury.juries.voting import jury as jury
    from eva_jury.scores.pairs import score as score
    from eva_jury.study.consensus import consensus as consensus
    from eva_jury.study.files import evaluate as evaluate
    from eva_jury.study.files import read as read
    from eva_jury.study.predict import predict as predict
    from eva_jury.study.study import Study as Study
    from eva_jury.study.train import train as train

_HOMES = {
    "EvaJuryError": "core.errors",
    "FormatError": "core.errors",
    "Method": "core.records",
    "Prediction": "core.records",
    "PredictionError": "core.errors",
    "Study": "study.study",
    "Target": "core.records",
    "consensus": "study.consensus",
    "decode": "core.states",
    "encode": "core.states",
    "evaluate": "study.files",
    "jury": "juries.voting",
    "predict": "study.predict",
    "read": "study.files",
    "score": "scores.pairs",
    "train": "study.train",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("eva-jury")
    if name not in _HOMES:
        raise AttributeError(f"module 'eva_jury' has no attribute {name!r}")
    return getattr(import_module(f"eva_jury.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
