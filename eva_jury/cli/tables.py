"""Tables on standard output."""

import json
import sys
from typing import TYPE_CHECKING, Any

from eva_jury.cli.messages import printable, say
from eva_jury.cli.options import TableFormat

if TYPE_CHECKING:
    import pandas as pd

    from eva_jury.study.evaluation import Evaluation

_HEADINGS = {
    "q3": "Q3", "sov": "SOV99", "bad": "BAD", "mcc_h": "MCC H", "mcc_e": "MCC E", "sov94": "SOV94",
    "sov_refine": "SOV_refine", "q8": "Q8", "cn_cor": "CN Cor", "rwco_cor": "RWCO Cor",
}  # fmt: skip
_DIGITS = dict.fromkeys(["mcc_h", "mcc_e", "cn_cor", "rwco_cor", "p"], 3) | dict.fromkeys(
    ["difference", "low", "high"], 2
)


def print_table(table: "pd.DataFrame", format: TableFormat) -> None:
    """Rounded for reading, or whole for programs."""
    if format is TableFormat.tsv:
        from eva_reports.tsv import tsv

        sys.stdout.write(tsv(table))
    elif format is TableFormat.json:
        rows = table.astype(object).where(table.notna(), None).to_dict("records")
        print("[" + ",\n".join(json.dumps(row, default=str) for row in rows) + "]")
    else:
        _print_aligned(table)


def print_evaluation(evaluation: "Evaluation", format: TableFormat, *, per_protein: bool = False) -> None:
    table = evaluation.per_protein if per_protein else evaluation.leaderboard
    if format is TableFormat.table:
        scores = [name for name in _HEADINGS if name in table]
        table = table[["id", "method", *scores, "ranked"]] if per_protein else _ranked(table, scores)
    print_table(table, format)
    if format is TableFormat.table:
        first = evaluation.leaderboard.iloc[0]
        if first["n"] and not per_protein:
            print(f"\n{printable(evaluation.verdict)}")
            print(
                f"The field's average Q3 is {first['field_average']:.1f}; "
                f"one state everywhere would give {first['baseline']:.1f}."
            )
        print(f"Reduction to three states: {evaluation.reduction}.")
    if not evaluation.scorecard.ranked.any():
        say(evaluation.verdict)
    for note in evaluation.notes:
        say(note)


def _ranked(leaderboard: "pd.DataFrame", scores: list[str]) -> "pd.DataFrame":
    table = leaderboard.sort_values(["q3", "q3_own"], ascending=False, kind="stable")
    if not table["n"].any():
        return table[["method", "n_own", "q3_own"]].set_axis(["method", "own proteins", "Q3 on them"], axis=1)
    table = table.assign(**{"±95%": table["q3_high"] - table["q3"], "EVA": table["eva_rank"]})
    table["method"] += table["kind"].map({"witness": " (witness)"}).fillna("")
    partial = ["coverage"] if (table["coverage"] < 100).any() else []
    return table[["rank", "EVA", "method", "n", "q3", "±95%", *scores[1:], *partial]]


def _print_aligned(table: "pd.DataFrame") -> None:
    from rich.cells import cell_len

    columns = []
    for name, values in table.items():
        digits = _DIGITS.get(str(name), 1)
        cells = ["" if empty else _cell(value, digits) for value, empty in zip(values, values.isna(), strict=True)]
        cells.insert(0, _HEADINGS.get(str(name), str(name)))
        width = max(map(cell_len, cells))
        pads = [" " * (width - cell_len(cell)) for cell in cells]
        numeric = values.dtype.kind in "iuf"
        columns.append([pad + cell if numeric else cell + pad for pad, cell in zip(pads, cells, strict=True)])
    # Plain lines: a Rich table takes a minute for the rows of a large study, and cuts numbers to fit a terminal.
    sys.stdout.writelines("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.{digits}f}" if isinstance(value, float) else printable(str(value))
