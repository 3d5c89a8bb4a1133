"""What each column of a table with a row per chain holds."""

import logging
from dataclasses import dataclass, field

import numpy as np

from eva_jury.core.errors import StateError
from eva_jury.core.states import COIL, EIGHT, HELIX, STRAND, UNKNOWN, encode
from eva_predictors.formats.sheet import EIGHTS, IDS, OBSERVED, PREDICTED, SEQUENCES, THREES, Sheet
from eva_predictors.formats.values import is_states, names_eight_states
from eva_predictors.plugins import Document

MASKS = ("resolved", "mask", "eval_mask")
RELEASED = ("released", "release_date", "date_released", "initial_release_date")
RELIABILITIES = ("reliability", "confidence", "conf", "ri")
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
    """Columns by their keys. `methods` go by name."""

    id: str | None
    sequence: str | None
    method: str | None = None
    released: str | None = None
    observed: StateColumns | None = None
    methods: dict[str, StateColumns] = field(default_factory=dict)
    masks: list[str] = field(default_factory=list)
    annotations: list[str] = field(default_factory=list)


def is_missing(cell: str) -> bool:
    return cell.strip() in _MISSING


def plan_columns(sheet: Sheet, document: Document) -> Plan:
    free = dict(sheet.columns)

    def take(*names: str) -> str | None:
        name = next((name for name in names if name in free), None)
        free.pop(name or "", None)
        return name

    def answer(name: str, states8: str | None = None, *, plain: bool) -> StateColumns:
        """`plain` columns, such as `reliability`, belong to the table's one answer."""
        stem = name.removesuffix("_prediction").removesuffix("_pred").removesuffix("_states")
        letters = "".join(cell for cell in sheet.columns[name] if not is_missing(cell))
        return StateColumns(
            name,
            names_eight_states(letters) or name in (*EIGHTS, "dssp8"),
            states8,
            take(*(f"{stem}_{word}" for word in RELIABILITIES), *(RELIABILITIES if plain else ())),
            take(f"{stem}_cn", *["cn"] * plain),
            take(f"{stem}_rwco", *["rwco"] * plain),
        )

    sequence = take(*SEQUENCES)
    lengths = [len(cell.strip()) for cell in sheet.columns[sequence]] if sequence else None
    id = take(*(name for name in IDS if name != "target" or not _holds_states(free.get(name, []), lengths)), "#0")
    plan = Plan(id, sequence, released=take(*RELEASED))
    plan.masks = [name for name in MASKS if take(name)]
    states = [name for name, cells in free.items() if _is_state_column(name, cells, lengths)]
    for name in states:
        take(name)

    truth = next((name for name in OBSERVED if name in states), None)
    three = next((name for name in (*THREES, "target") if name in states), None)
    eight = next((name for name in EIGHTS if name in states), None)
    others = [name for name in states if name not in (*OBSERVED, *THREES, *EIGHTS, "target")]
    rated = any(name in free for name in RELIABILITIES) and not others
    if truth is None and not rated and _plain_columns_are_observed(document, three, others):
        truth = three or eight
    if truth is not None:
        pair = eight if truth == three else None
        plan.observed = answer(truth, pair, plain=not any(name in free for name in RELIABILITIES))
        states = [name for name in states if name not in (truth, pair)]
        states = [name for name in states if not _restates(sheet, name, pair or truth, truth)]
    if document.role == "predicted" and truth not in OBSERVED and not states and plan.observed:
        states, plan.observed = [plan.observed.states], None
    paired = three in states and eight in states
    names = [name for name in states if not (paired and name == eight)]
    for name in names:
        alone = len(names) == 1
        title = document.method if alone and plan.observed is None else sheet.titles[name] or name
        if alone and name in (*THREES, *EIGHTS, *PREDICTED) and document.role == "predicted":
            title = document.method
        plan.methods[title] = answer(name, eight if paired and name == three else None, plain=alone)
    if len(names) == 1 and (plan.observed is None or document.role == "predicted"):
        plan.method = take("method", "predictor")
    plan.annotations = [name for name in free if sheet.titles[name]]
    return plan


def _plain_columns_are_observed(document: Document, three: str | None, others: list[str]) -> bool:
    """Whether columns such as `ss` and `ss8`, which say nothing of their origin, hold the truth."""
    if document.role in ("observed", "input"):
        return True
    return three != "states" and (bool(others) or document.role == "any")


def _is_state_column(name: str, cells: list[str], lengths: list[int] | None) -> bool:
    if name in (*OBSERVED[:2], *PREDICTED[:3], "dssp", "states", "states8", "ss", "ss3", "ss8"):
        return True  # so that wrong letters in it are an error
    letters = set("".join(cells[:100]).upper())
    burial = "B" in letters and letters <= set("BE-")
    return _holds_states(cells, lengths) and not burial


def _holds_states(cells: list[str], lengths: list[int] | None) -> bool:
    """Whether most cells are state letters, and too long for a word or as long as their sequence."""
    given = [(cell, lengths[row] if lengths else None) for row, cell in enumerate(cells) if not is_missing(cell)][:100]
    fits = [
        is_states(cell, 0.75) and (len(cell) == n or len(cell.strip()) >= (12 if n else 5) or len(cell.strip()) == n)
        for cell, n in given
    ]
    letters = "".join(cell for cell, _ in given).upper()
    return sum(fits) > len(fits) / 2 and ("H" in letters or "E" in letters or is_states(letters, 1))


def _restates(sheet: Sheet, name: str, finest: str, truth: str) -> bool:
    """Whether a column only says again what is observed, in fewer states or in more."""
    for observed in {finest, truth}:
        pairs = _state_pairs(sheet.columns[observed], sheet.columns[name])
        swapped = {(second, first) for first, second in pairs}
        synonym = name in (*OBSERVED, *THREES, *EIGHTS)
        identical = all(first == second for first, second in pairs)
        if (synonym and _is_reduction(swapped)) or ((synonym or not identical) and _is_reduction(pairs)):
            logging.getLogger("eva_jury").info("column %s restates %s, and is no method", name, observed)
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
        if counts[HELIX * (UNKNOWN + 1) + COIL]:  # which no reduction gives
            break
    pairs = (divmod(int(code), UNKNOWN + 1) for code in np.flatnonzero(counts))
    return {(one, other) for one, other in pairs if max(one, other) < len(EIGHT)}


def _is_reduction(pairs: set[tuple[int, int]]) -> bool:
    one_each = len(dict(pairs)) == len(pairs) > 0
    return one_each and all(after == before or after in _REDUCES_TO[before] for before, after in pairs)
