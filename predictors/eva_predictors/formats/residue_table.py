"""The one reader of tables with a row per residue. A format is a declaration of its columns:

adapter = ResidueTable(required="AA SS pH pE pC", residue="AA", state="SS", scores="pH pE pC")
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction
from eva_jury.core.states import Floats, States, encode
from eva_predictors.formats import values
from eva_predictors.formats.columns import Columns, column_names, delimiter_of, split_columns
from eva_predictors.formats.values import ResidueError, fault, on_line
from eva_predictors.names import title_id
from eva_predictors.plugins import HEAD_SIZE, Document

_LACKING = "_"
_COUNTING = list(map(str, range(1, 2000)))


@dataclass(frozen=True, slots=True, kw_only=True)
class ResidueTable:
    """Each field holds column names, parted by spaces and in any case. A file may lack those not `required`.

    The header is the first line with all `required` names. `scores` are in the order helix, strand, coil, and
    `scores8` in the order HECGIBTS; `|` parts alternative sets, and `_` stands for a state that the program lacks.
    With no `state` column, the top score is the state.
    `digit` is a reliability from 0 to 9. `logits` allows scores that need a softmax.
    `id_comment` is a regular expression for an id above the header.
    """

    required: str
    residue: str
    number: str = ""
    id: str = ""
    state: str = ""
    state8: str = ""
    scores: str = ""
    scores8: str = ""
    digit: str = ""
    cn: str = ""
    rwco: str = ""
    logits: bool = False
    id_comment: str = ""

    def recognises(self, head: str) -> bool:
        return self._find_header(head) is not None

    def names_in(self, text: str) -> list[str]:
        """The names of the file's columns, in lower case."""
        return column_names(found[1]) if (found := self._find_header(text)) else []

    def read(self, document: Document) -> Iterator[Prediction | FormatError]:
        if (found := self._find_header(document.text)) is None:
            raise fault(document, None, f"no header with the columns {self.required}")
        start, header = found
        above = document.text[:start]
        comment = re.search(self.id_comment, above, re.MULTILINE) if self.id_comment else None
        line = above.count("\n") + 2
        body = document.text[start + len(header) + 1 :]
        target = title_id(comment[1], document.stem) if comment else document.stem
        names = column_names(header)
        return self.read_rows(
            document, names, body, line, target, delimiter_of(header, has_ids=self.id.lower() in names)
        )

    def read_rows(
        self, document: Document, names: list[str], body: str, line: int, target: str, delimiter: str | None = None
    ) -> Iterator[Prediction | FormatError]:
        """The proteins in `body`, which starts on `line`. A new id, or a return to the first number, starts one."""
        lines, columns = split_columns(document, body, line, names, delimiter)
        ids = columns.get(self.id.lower())
        counts = columns.get(self.number.lower()) if self.number else None
        starts = _changes(ids) if ids else _restarts(counts) if counts else [0]
        for index, (start, end) in enumerate(pairwise([*starts, len(lines)]), 1):
            name = target if len(starts) == 1 else f"{target}_{index}"
            part = {column: cells[start:end] for column, cells in columns.items()}
            try:
                with on_line(document, lines[start:end]):
                    if counts:
                        _check_numbering(counts[start:end])
                    yield self._prediction(document, title_id(ids[start], name) if ids else name, part)
            except FormatError as error:
                yield error

    def _find_header(self, text: str) -> tuple[int, str] | None:
        required, head = self.required.lower().split(), text[:HEAD_SIZE]
        lower, rarest, start = head.lower(), max(required, key=len), 0
        for line in head.split("\n") if all(name in lower for name in required) else ():
            if rarest in line.lower() and set(required) <= set(column_names(line)):
                return start, line
            start += len(line) + 1
        return None

    def _prediction(self, document: Document, target: str, columns: Columns) -> Prediction:
        def column(name: str) -> Sequence[str] | None:
            return next((columns[n] for n in name.lower().split("|") if n and n in columns), None)

        def states(name: str) -> States | None:
            return encode(values.single_letters(cells)) if (cells := column(name)) else None

        def numbers(name: str) -> Floats | None:
            return values.numbers(cells) if (cells := column(name)) else None

        three, eight = states(self.state), states(self.state8)
        scores, scores8 = self._scores(self.scores, columns), self._scores(self.scores8, columns)
        if scores is None and scores8 is not None and eight is None:  # the one state column has eight letters
            three, eight = None, three if three is not None else scores8.argmax(axis=1).astype(np.uint8)
        elif three is None and scores is not None:
            three = self._top_states(scores, columns)
        digits = column(self.digit)
        return values.prediction(
            document,
            target,
            values.residues(values.single_letters(column(self.residue) or ())),
            three,
            states8=eight,
            probabilities=scores,
            probabilities8=scores8,
            reliability=values.digits(digits) if digits else None,
            cn=numbers(self.cn),
            rwco=numbers(self.rwco),
        )

    def _scores(self, choices: str, columns: Columns) -> Floats | None:
        if not (names := _present(choices, columns)):
            return None
        zeros = np.zeros(len(columns[names[0]]), np.float32)
        scores = np.stack([zeros if name == _LACKING else values.numbers(columns[name]) for name in names], axis=1)
        if self.logits and scores.min() < 0:
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        return values.rescaled(scores)

    def _top_states(self, scores: Floats, columns: Columns) -> States:
        """On a tie, the state whose column comes first in the file."""
        order = np.argsort([list(columns).index(name) for name in _present(self.scores, columns)]).astype(np.uint8)
        states: States = order[scores[:, order].argmax(axis=1)]
        return states


def _present(choices: str, columns: Columns) -> list[str]:
    sets = (choice.split() for choice in choices.lower().split("|"))
    return next((names for names in sets if all(name in columns or name == _LACKING for name in names)), [])


def _changes(ids: Sequence[str]) -> list[int]:
    return [next(group)[0] for _, group in groupby(enumerate(ids), key=lambda pair: pair[1])]


def _restarts(counts: Sequence[str]) -> list[int]:
    """A row that is only repeated starts no protein."""
    if counts.count(counts[0]) == 1:
        return [0]
    return [i for i, count in enumerate(counts) if count == counts[0] and (i == 0 or counts[i - 1] != count)]


def _check_numbering(counts: Sequence[str]) -> None:
    if counts == _COUNTING[: len(counts)]:
        return
    if (steps := np.diff(values.numbers(counts)) != 1).any():
        position = int(steps.argmax()) + 1
        raise ResidueError(
            f"number {counts[position]} follows {counts[position - 1]}: a row is lost or repeated", position
        )
