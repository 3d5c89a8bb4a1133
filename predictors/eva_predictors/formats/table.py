"""The plain table, with a row per chain: `id`, `sequence`, and columns of states. docs/formats.md lists its columns."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np

from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import Prediction, Record, Target
from eva_jury.core.states import UNKNOWN, Floats, States, encode, reduce_states
from eva_predictors.formats import values
from eva_predictors.formats.sheet import Sheet, find_header, read_sheet
from eva_predictors.formats.table_columns import Plan, StateColumns, is_missing, plan_columns
from eva_predictors.formats.table_residues import by_chain, is_per_residue
from eva_predictors.formats.values import fault, on_line
from eva_predictors.plugins import Document

_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y")


class Table:
    def recognises(self, head: str) -> bool:
        return find_header(head) is not None

    def read(self, document: Document) -> Iterator[Record | FormatError]:
        sheet, misfits = read_sheet(document)
        for line, width in misfits:
            yield fault(document, line, f"expected {len(sheet.columns)} columns, found {width}")
        if not sheet.lines:
            return
        with on_line(document, sheet.lines[0]):
            plan = plan_columns(sheet, document)
            if is_per_residue(sheet, plan):
                sheet = by_chain(document, sheet, plan)
                plan = plan_columns(sheet, document)
        if not (plan.sequence or plan.observed or plan.methods):
            raise fault(document, None, "no column holds sequences or states")
        for index, line in enumerate(sheet.lines):
            yield from _Row(document, sheet, plan, index, line).records()


@dataclass(slots=True)
class _Row:
    document: Document
    sheet: Sheet
    plan: Plan
    index: int
    line: int
    id: str = ""
    sequence: str = ""

    def records(self) -> Iterator[Record | FormatError]:
        """A faulty cell of one method costs only that prediction."""
        plan, role = self.plan, self.document.role
        self.id = self._name()
        method = self._cell(plan.method).strip()
        long = plan.observed in plan.methods.values()
        observed = method == "observed" if long else plan.observed is not None or not plan.methods
        try:
            with on_line(self.document, self.line, self.id):
                if not self.id:
                    raise InputError("the id is empty")
                self.sequence = values.residues(self._cell(plan.sequence))
                if observed and not (role == "predicted" and plan.methods):
                    yield self._target()
        except FormatError as error:
            yield error
            return
        for title, columns in () if long and observed else plan.methods.items():
            try:
                with on_line(self.document, self.line, f"{self.id}, column {self.sheet.titles[columns.states]}"):
                    if record := self._prediction(method or title, columns):
                        yield record
            except FormatError as error:
                yield error

    def _name(self) -> str:
        if self.plan.id is None:
            return self.document.stem + (f"_{self.index + 1}" if len(self.sheet.lines) > 1 else "")
        name, chain = self._cell(self.plan.id).strip(), self._cell(self.plan.chain).strip()
        return f"{name.lower()}_{chain}" if name and chain else name

    def _target(self) -> Target:
        plan, titles = self.plan, self.sheet.titles
        notes = {titles[name]: text for name in plan.annotations if (text := self._cell(name).strip())}
        observed, eight, cn, rwco = None, False, None, None
        if columns := plan.observed:
            observed, eight = self._states(columns.states8), True
            if observed is None:
                observed, eight = self._states(columns.states), columns.eight
        if columns and observed is not None:
            for mask in plan.masks:
                if not is_missing(self._cell(mask)):
                    observed = values.masked(observed, self._cell(mask))
            cn, rwco = (_without_unknown(self._numbers(name), observed) for name in (columns.cn, columns.rwco))
        sequence = self.sequence or "X" * (0 if observed is None else len(observed))
        released = _date(self._cell(plan.released))
        return Target(
            self.id,
            sequence,
            observed,
            eight,
            cn,
            rwco,
            released=released,
            annotations=notes,
            source=self.document.source,
        )

    def _prediction(self, method: str, columns: StateColumns) -> Prediction | None:
        states, states8 = self._states(columns.states), self._states(columns.states8)
        if states is None and states8 is None:
            return None
        if columns.eight and states8 is None:
            states, states8 = None, states
        elif states is not None and states8 is not None and np.array_equal(states, reduce_states(states8)):
            states = None
        return values.prediction(
            self.document,
            self.id,
            self.sequence,
            states,
            states8=states8,
            method=method,
            reliability=self._reliability(columns.reliability),
            cn=self._numbers(columns.cn),
            rwco=self._numbers(columns.rwco),
        )

    def _cell(self, name: str | None) -> str:
        return self.sheet.columns[name][self.index] if name else ""

    def _states(self, name: str | None) -> States | None:
        """Spaces at a cell's ends are coil, unless the states fit the sequence without them."""
        cell, length = self._cell(name), len(self.sequence)
        if (is_missing(cell) and not (cell.isspace() and len(cell) == length)) or set(cell) == {"?"}:
            return None
        if len(cell.strip()) == length or (not length and re.search("[CL-]", cell, re.IGNORECASE)):
            cell = cell.strip()
        states = encode(cell)
        if length and len(states) != length:
            hint = " (if coil is a space, none may be trimmed)" if " " in cell else ""
            raise InputError(f"{length} residues, but {len(states)} states{hint}")
        return states

    def _numbers(self, name: str | None) -> Floats | None:
        """A list parted by commas, or by spaces or semicolons, which leave room for decimal commas."""
        if is_missing(cell := self._cell(name)):
            return None
        cell = cell.strip("[] ").replace(", ", ",")
        cells = cell.removesuffix(";").split(";") if ";" in cell else cell.split() if " " in cell else cell.split(",")
        return values.numbers(cells, gaps=True)

    def _reliability(self, name: str | None) -> Floats | None:
        cell = self._cell(name).strip()
        if cell.isdigit() and len(cell) > 1:
            return values.digits(cell)
        if re.fullmatch(r"\d[.,]?\d*[eE]\+\d*[1-9]\d*", cell):
            raise InputError(f"a spreadsheet made the number {cell} of the reliability digits; format them as text")
        if (numbers := self._numbers(name)) is None:
            return None
        return values.fractions(numbers, 9 if re.fullmatch(r"[\d,; ]*", cell) and numbers.max() > 1 else 1)


def _without_unknown(numbers: Floats | None, observed: States) -> Floats | None:
    if numbers is not None and len(numbers) == len(observed):
        numbers[observed == UNKNOWN] = np.nan
    return numbers


def _date(cell: str) -> date | None:
    """A day and a month parted by slashes or dashes could be either way round, so they are refused."""
    if is_missing(cell):
        return None
    text = re.sub(r"[T ]\d\d:\d\d.*", "", cell.strip())
    for layout in _DATES:
        with suppress(ValueError):
            return datetime.strptime(text, layout).date()
    raise InputError(f"the date {cell[:30]!r} is ambiguous or impossible; write it as YYYY-MM-DD")


adapter = Table()
