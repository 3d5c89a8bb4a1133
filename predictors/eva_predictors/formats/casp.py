"""CASP's SS format, and its CASP2 ancestor ABF1. EVA took Prof (Ouali and King) by this route.

A method is judged on its first model. Further models are read only where no role is given, as `NAME-model2` and so on.
Accessibility rows are dropped.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction
from eva_jury.core.states import encode
from eva_predictors.formats import values
from eva_predictors.formats.notes import apply_note, filled, write_note
from eva_predictors.formats.values import fault, on_line
from eva_predictors.names import title_id
from eva_predictors.plugins import Document

_START = re.compile(r"^[ \t]*PFRMAT[ \t]+(SS|ABF1)\b", re.MULTILINE | re.IGNORECASE)
_IGNORED = {"AUTHOR", "METHOD", "REMARK", "SCORE", "PARENT", "TER", "BEGDAT"}


@dataclass(slots=True)
class _Model:
    lines: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


class Casp:
    def recognises(self, head: str) -> bool:
        return "PFRMAT" in head.upper() and _START.search(head) is not None

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        starts = [match.start() for match in _START.finditer(document.text)] or [0]
        line = document.text.count("\n", 0, starts[0]) + 1
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            submission = document.text[start:end]
            try:
                yield from _read_submission(document, submission, line)
            except FormatError as error:
                yield error
            line += submission.count("\n")


def _read_submission(document: Document, text: str, first_line: int) -> Iterator[Prediction]:
    target, models = _split_models(document, text, first_line)
    for rank, number in enumerate(sorted(models)[: None if document.role == "any" else 1]):
        model = models[number]
        if not model.rows:
            raise fault(document, first_line, f"model {number} has no residues")
        with on_line(document, model.lines):
            residues, states, *confidence = zip(*model.rows, strict=True)
            prediction = values.prediction(
                document,
                target,
                values.residues(values.single_letters(residues)),
                encode(values.single_letters(states)),
                method=f"{document.method}-model{number}" if rank else None,
                reliability=values.fractions(values.numbers(confidence[0])) if confidence else None,
            )
            yield apply_note(prediction, text)


def _split_models(document: Document, text: str, first_line: int) -> tuple[str, dict[int, _Model]]:
    target, models = document.stem, {}
    model = None
    for line, cells in enumerate(map(str.split, text.split("\n")), first_line):
        if not cells:
            continue
        keyword = cells[0].upper()
        if model is not None and len(keyword) == 1 and keyword != "#":
            width = len(model.rows[0]) if model.rows else min(max(len(cells), 2), 3)
            if len(cells) != width:
                raise fault(
                    document, line, f"expected {width} columns (residue, state, confidence), found {len(cells)}"
                )
            model.lines.append(line)
            model.rows.append(cells)
        elif keyword == "TARGET":
            target = title_id("".join(cells[1:2]), document.stem)
        elif keyword == "MODEL" and re.fullmatch("[0-9]{0,4}", number := "".join(cells[1:2])):
            model = models[int(number or 1)] = _Model()  # a number sent again replaces the earlier model
        elif keyword == "SS" and len(cells) <= 2:
            if model is None:
                model = models[len(models) + 1] = _Model()
        elif keyword in ("END", "ENDDAT", "ACC"):
            model = None
        elif model is not None and keyword not in _IGNORED and not keyword.startswith("#"):
            raise fault(document, line, f"expected a residue, its state and a confidence, found {cells[0][:20]!r}")
    if not models:
        raise fault(document, first_line, "no MODEL line opens the residues")
    if model is not None:
        raise fault(document, (model.lines or [first_line])[-1], "no END line: the file is cut short")
    return target, models


def write(prediction: Prediction) -> str:
    rows = "".join(f"{aa} {state} {value:.3f}\n" for aa, state, value in zip(*filled(prediction), strict=True))
    return (
        f"PFRMAT SS\nTARGET {'_'.join(prediction.target.split())}\nAUTHOR 0000-0000-0000\n"
        f"REMARK {write_note(prediction)}\nMETHOD {' '.join(prediction.method.split())}\nMODEL 1\n{rows}END\n"
    )


adapter = Casp()
