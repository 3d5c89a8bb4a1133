"""JPred and Jnet: named rows, as `name:v,v,v,` in .jnet and .concise, or as the records of .concise.fasta.

The answer is the row `jnetpred`. The component networks, burial and coiled coils are dropped, and so are score rows
that fit neither a sum of 1 nor the states, which some old versions wrote.

The first JPred's .concise has no commas and holds a whole field: `dssp` is observed, six rows are methods, and `cons`
is their consensus. The other assignments, `stride` and `define`, are no predictions and are dropped.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction, Record, Target
from eva_jury.core.states import Floats, States, encode, has_eight_states
from eva_predictors.formats import values
from eva_predictors.formats.titled import entries, kind
from eva_predictors.formats.values import fault, on_line
from eva_predictors.plugins import Document

_MARK = re.compile(r"\n(?:(?:jnetpred|JNET[A-Z0-9]+|Lupas_\d+|align1;.*|OrigSeq):\S|seq_\S+:[A-Z.]{50})")
_FIELD = {
    "phd": "phd",
    "dsc": "dsc",
    "nnssp": "nnssp",
    "pred": "predator",
    "mul": "mulpred",
    "zpred": "zpred",
    "cons": "cons",
}
_FIELD_DIGITS = {"phd": "PHD", "pred": "Pred"}


@dataclass(frozen=True, slots=True)
class _Rows:
    """Each named row's line and text."""

    document: Document
    rows: dict[str, tuple[int, str]]

    def cells(self, name: str) -> list[str]:
        text = self.rows[name][1]
        return text.removesuffix(",").split(",") if "," in text else list(text)

    def check_lengths(self, names: list[str]) -> None:
        lengths = {name: len(self.cells(name)) for name in names if name in self.rows}
        for name, length in lengths.items():
            if length != lengths[names[0]]:
                problem = f"rows of unequal length: {names[0]} has {lengths[names[0]]} residues, {name} has {length}"
                raise fault(self.document, self.rows[name][0], problem)

    def states(self, name: str) -> States:
        with on_line(self.document, self.rows[name][0], name):
            return encode(values.single_letters(self.cells(name)))

    def residues(self, name: str) -> str:
        with on_line(self.document, self.rows[name][0], name):
            return values.residues(values.single_letters(self.cells(name)))

    def digits(self, name: str | None) -> Floats | None:
        if name is None or name not in self.rows:
            return None
        with on_line(self.document, self.rows[name][0], name):
            return values.digits(self.cells(name))


class Jpred:
    def recognises(self, head: str) -> bool:
        found = kind(head)
        return found == "jpred" or (found is None and _MARK.search("\n" + head) is not None)

    def read(self, document: Document) -> Iterator[Record | FormatError]:
        rows = _Rows(document, _named_rows(document))
        if "jnetpred" in rows.rows:
            yield _jnet(rows)
        elif "OrigSeq" in rows.rows:
            yield from _field(rows)
        else:
            raise fault(document, None, "no row named jnetpred")


def _named_rows(document: Document) -> dict[str, tuple[int, str]]:
    if records := list(entries(document.text)):
        rows = {entry.title: (entry.line, "".join(map(str.strip, entry.rows))) for entry in records}
        return rows if re.match("(?i)jnet|lupas", records[0].title) else rows | {"align1": rows[records[0].title]}
    rows = {}
    for line, row in enumerate(document.text.split("\n"), 1):
        name, colon, text = row.strip().rpartition(":")
        name = name.partition(";")[0]
        if name in rows and name in ("jnetpred", "OrigSeq"):
            raise fault(document, line, f"a second row named {name}; give each protein a file of its own")
        if colon:
            rows[name] = line, text
    return rows


def _jnet(rows: _Rows) -> Prediction:
    query = next((name for name in ("align1", "OrigSeq") if name in rows.rows), None)
    scores = ["JNETPROPH", "JNETPROPE" if "JNETPROPE" in rows.rows else "JNETPROPB", "JNETPROPC"]
    rows.check_lengths(["jnetpred", "JNETCONF", query or ""])
    states = rows.states("jnetpred")
    return values.prediction(
        rows.document,
        rows.document.stem,
        rows.residues(query) if query else None,
        states,
        reliability=rows.digits("JNETCONF"),
        probabilities=_probabilities(rows, scores, states) if states.size else None,
    )


def _probabilities(rows: _Rows, names: list[str], states: States) -> Floats | None:
    if not all(name in rows.rows and "," in rows.rows[name][1] for name in names):
        return None
    rows.check_lengths(["jnetpred", *names])
    columns = []
    for name in names:
        with on_line(rows.document, rows.rows[name][0], name):
            columns.append(values.numbers(rows.cells(name)))
    scores = np.stack(columns, axis=1)
    sound = (np.abs(scores.sum(axis=1) - 1) < 0.35).mean() > 0.9 and (scores.argmax(axis=1) == states).mean() > 0.5
    return values.rescaled(scores) if sound else None


def _field(rows: _Rows) -> Iterator[Record]:
    document = rows.document
    rows.check_lengths(["OrigSeq", "dssp", *_FIELD, *_FIELD_DIGITS.values()])
    sequence = rows.residues("OrigSeq")
    if "dssp" in rows.rows:
        observed = rows.states("dssp")
        yield Target(document.stem, sequence, observed, has_eight_states(observed), source=document.source)
    for name in _FIELD:
        if name in rows.rows:
            reliability = rows.digits(_FIELD_DIGITS.get(name))
            if name == "pred" and reliability is not None:
                reliability[reliability == 0] = 1  # PREDATOR prints 1.0 as 0
            yield values.prediction(
                document,
                document.stem,
                sequence,
                rows.states(name),
                method=_FIELD[name],
                reliability=reliability,
                seated=name != "cons",
            )


adapter = Jpred()
