"""A plain table with a row for each residue, joined into one with a row for each chain."""

import re
from itertools import pairwise

from eva_predictors.formats.sheet import Sheet
from eva_predictors.formats.table_columns import Plan, is_missing
from eva_predictors.formats.values import fault
from eva_predictors.plugins import Document

POSITIONS = ("position", "pos", "residue_number", "resnum", "res_num", "resid", "res_id", "number", "n", "no")
_POSITION = re.compile(r"\s*(-?[0-9]{1,9})(?:\.0)?([A-Za-z]?)\s*")  # with any insertion code


def is_per_residue(sheet: Sheet, plan: Plan) -> bool:
    """Most rows decide, or one faulty row would make a chain of every residue."""
    cells = sheet.columns[plan.sequence] if plan.sequence else []
    return sum(len(cell.strip()) == 1 for cell in cells) > len(cells) / 2


def by_chain(document: Document, sheet: Sheet, plan: Plan) -> Sheet:
    """Columns that the plan does not name are dropped."""
    answers = [answer for answer in (plan.observed, *plan.methods.values()) if answer]
    states = [name for answer in answers for name in (answer.states, answer.states8) if name]
    lists = [name for answer in answers for name in (answer.reliability, answer.cn, answer.rwco)]
    labels = [name for name in (plan.id, plan.chain, plan.method, plan.released) if name and name != "#0"]
    chains: dict[tuple[str, ...], list[int]] = {}
    for row in range(len(sheet.lines)):
        chains.setdefault(tuple(sheet.columns[name][row].strip() for name in labels), []).append(row)
    for rows in chains.values():
        _check_order(document, sheet, rows)
    for name in states:
        _check_coil(document, sheet, name)
    columns = {name: [label[index] for label in chains] for index, name in enumerate(labels)}
    for name, cells in sheet.columns.items():
        if name in (plan.sequence, *plan.masks, *states):
            columns[name] = ["".join(_one_letter(cells[row]) for row in rows) for rows in chains.values()]
        elif name in lists:
            columns[name] = ["".join(f"{cells[row].strip()};" for row in rows) for rows in chains.values()]
    return Sheet(sheet.titles, columns, [sheet.lines[rows[0]] for rows in chains.values()])


def _check_order(document: Document, sheet: Sheet, rows: list[int]) -> None:
    """A sorted spreadsheet keeps its Q3 but not its segments. Rows with no positions must at least stand together."""
    cells = next((sheet.columns[name] for name in POSITIONS if name in sheet.columns), None)
    for before, row in pairwise(rows):
        if cells and (first := _POSITION.fullmatch(cells[before])) and (second := _POSITION.fullmatch(cells[row])):
            if (int(second[1]), second[2]) <= (int(first[1]), first[2]):
                problem = f"position {second[0].strip()} follows {first[0].strip()} in one chain"
                raise fault(document, sheet.lines[row], f"{problem}; sort the rows, and give each chain its own id")
        elif row != before + 1:
            problem = f"this chain broke off at line {sheet.lines[before]}; sort the rows, or add a column `position`"
            raise fault(document, sheet.lines[row], problem)


def _check_coil(document: Document, sheet: Sheet, name: str) -> None:
    """DSSP's coil is a space, which programs trim. Read as unknown, it would drop out of every score."""
    cells = sheet.columns[name]
    letters = {_one_letter(cell).upper() for cell in set(cells)} - {"?"}
    empty = (line for line, cell in zip(sheet.lines, cells, strict=True) if is_missing(cell))
    if letters and letters.isdisjoint("CL- ") and (line := next(empty, None)):
        problem = f"column {sheet.titles[name]} has empty cells but no coil; write coil as C, and unknown as ?"
        raise fault(document, line, problem)


def _one_letter(cell: str) -> str:
    return cell if cell == " " else "?" if is_missing(cell) else cell.strip()
