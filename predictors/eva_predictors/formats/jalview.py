"""Jalview annotations, to be loaded onto an alignment whose sequences bear the targets' ids."""

from collections.abc import Iterable, Iterator

import numpy as np

from eva_jury.core.records import Prediction
from eva_jury.core.states import decode


def write(predictions: Iterable[Prediction]) -> Iterator[str]:
    yield "JALVIEW_ANNOTATION\n"
    for prediction in predictions:
        method = _label(prediction.method)
        cells = "|".join(state if state in "HE" else "" for state in decode(prediction.states))
        yield f"\nSEQUENCE_REF\t{_label(prediction.target)}\nNO_GRAPH\t{method}\tSecondary structure\t{cells}|\n"
        if prediction.reliability is not None:
            cells = "|".join("" if np.isnan(value) else f"{value:.3f}" for value in prediction.reliability)
            yield f"BAR_GRAPH\t{method} reliability\tFrom 0 to 1\t{cells}|\n"


def _label(text: str) -> str:
    """Tabs part the fields, and Jalview renders a label that starts with <html>."""
    return "_".join(text.split()).replace("<", "_")
