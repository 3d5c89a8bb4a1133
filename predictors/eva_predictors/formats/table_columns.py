"""What each column of a table with a row per chain holds."""

import logging
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from eva_jury.core.errors import StateError
from eva_jury.core.states import COIL, EIGHT, HELIX, STRAND, UNKNOWN, encode
from eva_predictors.formats.sheet import CHAINS, EIGHTS, ENTRIES, IDS, OBSERVED, PREDICTED, SEQUENCES, THREES, Sheet
from eva_predictors.formats.values import is_states, names_eight_states
from eva_predictors.plugins import Document

MASKS = ("resolved", "mask", "eval_mask")
RELEASED = ("released", "release_date", "date_released", "initial_release_date", "date")
RELIABILITIES = ("reliability", "confidence", "conf", "ri")
_SURELY_STATES = ("observed", "dssp", "states", "states8", "ss", "ss3", "ss8", "predicted", "prediction")
_MISSING = ("", "NA", "N/A", "NaN", "nan", "None", "NULL", "#N/A")

# What a reduction may make of each of EIGHT.
_REDUCES_TO = [{HELIX}, {STRAND}, {COIL}, {HELIX, COIL}, {HELIX, COIL}, {STRAND, COIL}, {COIL}, {COIL}]


@dataclass(frozen=True, slots=True)
class StateColumns:
    """The columns of one answer. `eight` says that `states` is itself in eight states."""

    states: str
    eight: bool
    states8: str | None = None
    reliability: str | None = None
    cn: str | None = None
    rwco: str | None = None


@dataclass(slots=True)
class Plan:
    """Columns by their keys. `methods` go by name.

    A long table has a `method` column. If its one set of columns serves as `observed` too, that name marks the truth.
    """

    id: str | None
    sequence: str | None
    chain: str | None = None
    method: str | None = None
    released: str | None = None
    observed: StateColumns | None = None
    methods: dict[str, StateColumns] = field(default_factory=dict)
    masks: list[str] = field(default_factory=list)
    annotations: list[str] = field(default_factory=list)


def is_missing(cell: str) -> bool:
    return cell.strip() in _MISSING


def plan_columns(sheet: Sheet, document: Document) -> Plan:
    free = _Free(sheet)
    sequence = free.take(*SEQUENCES)
    ruler = sequence or _first(_SURELY_STATES, sheet.columns)
    lengths = [len(cell.strip()) for cell in sheet.columns[ruler]] if ruler else None
    ids = (name for name in IDS if name != "target" or not _holds_states(sheet.columns.get(name, []), lengths))
    plan = Plan(free.take(*ids, "#0"), sequence, released=free.take(*RELEASED))
    plan.chain = free.take(*CHAINS) if plan.id in ENTRIES else None
    plan.masks = [name for name in MASKS if free.take(name)]
    states = [name for name in list(free.names) if _is_state_column(name, sheet.columns[name], lengths)]
    free.take_all(states)

    three, eight = _first((*THREES, "target"), states), _first(EIGHTS, states)
    truth = _first(OBSERVED, states)
    named = [name for name in states if name not in (*OBSERVED, *THREES, *EIGHTS, "target")]
    rated = _first(RELIABILITIES, free.names) is not None  # only a prediction has a reliability
    long = not (truth or named) and "observed" in sheet.columns.get("method", ())
    if truth is None and not long and (named or not rated) and _are_observed(document, three, named):
        truth = three or eight
    if truth is not None:
        pair = eight if truth == three else None
        plan.observed = free.answer(truth, pair, plain=not rated)
        states = [name for name in states if name not in (truth, pair) and not _restates(sheet, name, truth, pair)]

    paired = three in states and eight in states
    methods = [name for name in states if not (paired and name == eight)]
    alone = len(methods) == 1
    unnamed = alone and methods[0] in (*THREES, *EIGHTS, *PREDICTED)
    for name in methods:
        by_file = alone and (plan.observed is None or (unnamed and document.role == "predicted"))
        title = document.method if by_file else sheet.titles[name] or name
        plan.methods[title] = free.answer(name, eight if paired and name == three else None, plain=alone)
    plan.method = free.take("method", "predictor") if unnamed else None
    if long and plan.method:
        (plan.observed,) = plan.methods.values()
    plan.annotations = [name for name in free.names if sheet.titles[name]]
    return plan


class _Free:
    """The columns whose use is not yet known."""

    def __init__(self, sheet: Sheet) -> None:
        self.names, self._columns = dict.fromkeys(sheet.columns), sheet.columns

    def take(self, *names: str) -> str | None:
        if name := _first(names, self.names):
            del self.names[name]
        return name

    def take_all(self, names: list[str]) -> None:
        for name in names:
            del self.names[name]

    def answer(self, name: str, states8: str | None, *, plain: bool) -> StateColumns:
        """A column of states with those that go with it. With `plain`, these need not bear its name."""
        stem = name.removesuffix("_prediction").removesuffix("_pred").removesuffix("_states")

        def companion(*words: str) -> str | None:
            return self.take(*(f"{stem}_{word}" for word in words), *(words if plain else ()))

        letters = "".join(cell for cell in self._columns[name] if not is_missing(cell))
        eight = names_eight_states(letters) or name in (*EIGHTS, "dssp8")
        return StateColumns(name, eight, states8, companion(*RELIABILITIES), companion("cn"), companion("rwco"))


def _first(names: Iterable[str], present: Container[str]) -> str | None:
    return next((name for name in names if name in present), None)


def _are_observed(document: Document, three: str | None, methods: list[str]) -> bool:
    """Whether columns such as `ss` and `ss8`, which say nothing of their origin, hold the truth."""
    if document.role in ("observed", "input"):
        return True
    return three != "states" and (bool(methods) or document.role == "any")


def _is_state_column(name: str, cells: list[str], lengths: list[int] | None) -> bool:
    letters = set("".join(cells[:100]).upper())
    burial = "B" in letters and letters <= set("BE-")
    return name in _SURELY_STATES or (_holds_states(cells, lengths) and not burial)


def _holds_states(cells: list[str], lengths: list[int] | None) -> bool:
    """Whether most cells are state letters, and as long as their sequence or too long for a word."""

    def fits(row: int) -> bool:
        cell = cells[row]
        if lengths and lengths[row] in (len(cell), len(cell.strip())):
            return is_states(cell, 0.6)
        return is_states(cell, 0.9) and len(cell.strip()) >= (12 if lengths else 5)

    rows = list(islice((row for row, cell in enumerate(cells) if not is_missing(cell)), 100))
    letters = "".join(cells[row] for row in rows).upper()
    return sum(map(fits, rows)) > len(rows) / 2 and ("H" in letters or "E" in letters or is_states(letters, 1))


def _restates(sheet: Sheet, name: str, truth: str, truth8: str | None) -> bool:
    """Whether a column only says again what is observed, in fewer states or in more.

    A method that equals the observed column is merely perfect.
    """
    synonym = name in (*OBSERVED, *THREES, *EIGHTS) and name != "states"
    for observed in filter(None, (truth, truth8)):
        pairs = _state_pairs(sheet.columns[observed], sheet.columns[name])
        swapped = {(second, first) for first, second in pairs}
        if (synonym and _is_reduction(swapped)) or ((synonym or pairs != swapped) and _is_reduction(pairs)):
            logging.getLogger("eva_jury").info("column %s only restates %s, so it is no method", name, observed)
            return True
    return False


def _state_pairs(first: list[str], second: list[str]) -> set[tuple[int, int]]:
    """The pairs of known states that two columns hold at the same residue."""
    counts = np.zeros((UNKNOWN + 1) ** 2, np.int64)
    for one, other in zip(first, second, strict=True):
        if len(one) != len(other):
            one, other = one.strip(), other.strip()
        try:
            if len(one) == len(other):
                counts += np.bincount(encode(one) * np.uint8(UNKNOWN + 1) + encode(other), minlength=len(counts))
        except StateError:
            continue  # its row reports it
        if counts[HELIX * (UNKNOWN + 1) + STRAND] or counts[COIL * (UNKNOWN + 1) + STRAND]:  # as no reduction does
            break
    pairs = (divmod(int(code), UNKNOWN + 1) for code in np.flatnonzero(counts))
    return {(one, other) for one, other in pairs if max(one, other) < len(EIGHT)}


def _is_reduction(pairs: set[tuple[int, int]]) -> bool:
    one_each = len(dict(pairs)) == len(pairs) > 0
    return one_each and all(after == before or after in _REDUCES_TO[before] for before, after in pairs)
