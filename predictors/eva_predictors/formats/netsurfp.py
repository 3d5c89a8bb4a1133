"""NetSurfP 1 to 3: text, CSV and JSON. Accessibility, angles and disorder are dropped.

The text has no state column, so the top score is the state; its first column, E or B, is burial.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import Prediction
from eva_jury.core.states import EIGHT, Floats, encode
from eva_predictors.formats import values
from eva_predictors.formats.json_values import json_objects, numbers, text
from eva_predictors.formats.residue_table import ResidueTable
from eva_predictors.formats.values import fault
from eva_predictors.names import title_id
from eva_predictors.plugins import Document

_TEXT_ROW = re.compile(r"\s*+(?:#.*\n\s*+)*+[EB][ \t]+[A-Z][ \t]+\S+[ \t]+\d+(?:[ \t]+-?\d[\d.,e-]*){6}[ \t]*$", re.M)
_TEXT_COLUMNS = ["burial", "aa", "name", "n", "rsa", "asa", "z", "h", "e", "c"]
_TEXT = ResidueTable(required="", id="name", number="n", residue="aa", scores="h e c")
_JSON_KEY = re.compile(r'"q[38](?:_prob)?"\s*:\s*["\[]|"(?:rsa|asa|disorder)"\s*:\s*\[')
_JSON_ORDER8 = ["GHIBESTC".index(state) for state in EIGHT]


class Text:
    def recognises(self, head: str) -> bool:
        return "Probability for Alpha-Helix" in head or _TEXT_ROW.match(head) is not None

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        return _TEXT.read_rows(document, _TEXT_COLUMNS, document.text, 1, document.stem)


class Json:
    def recognises(self, head: str) -> bool:
        return head.lstrip().startswith(("{", "[")) and _JSON_KEY.search(head) is not None and '"kind"' not in head

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        for line, item in json_objects(document):
            try:
                yield _prediction(document, item)
            except KeyError as error:
                yield fault(document, line, f"no field {error}")
            except InputError as error:
                yield fault(document, line, error)


def _prediction(document: Document, item: dict[str, Any]) -> Prediction:
    """`id` is the title behind a running number, and `desc` the title itself."""
    title = text(item.get("desc") or item.get("id") or "")
    return values.prediction(
        document,
        title_id(title, document.stem),
        values.residues(text(item["seq"])),
        encode(text(item["q3"])),
        states8=encode(text(item["q8"])) if "q8" in item else None,
        probabilities=values.rescaled(numbers(item["q3_prob"], 3)) if "q3_prob" in item else None,
        probabilities8=_probabilities8(item["q8_prob"]) if "q8_prob" in item else None,
    )


def _probabilities8(rows: Any) -> Floats:
    """Version 3 leaves out the last column, coil."""
    try:
        scores = numbers(rows, 8)
    except InputError:
        scores = numbers(rows, 7)
        scores = np.column_stack([scores, np.maximum(1 - scores.sum(axis=1), 0)])
    return values.rescaled(scores[:, _JSON_ORDER8])


text_adapter = Text()
json_adapter = Json()
csv_adapter = ResidueTable(
    required="seq q3 p[q3_H]",
    id="id",
    number="n",
    residue="seq",
    state="q3",
    state8="q8",
    scores="p[q3_H] p[q3_E] p[q3_C]",
    scores8=" ".join(f"p[q8_{state}]" for state in EIGHT),
)
