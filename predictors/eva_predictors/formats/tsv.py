"""Write the plain table: a row per chain, and each optional column only if some row has it."""

import csv
import io
import json
import tempfile
from collections.abc import Iterable, Iterator

from eva_jury.core.records import Record, Target
from eva_jury.core.states import Floats, decode, reduce_states
from eva_jury.core.text import escape_cell
from eva_predictors.formats.values import id_of, known

_ALWAYS = ("id", "sequence", "states")
_OPTIONAL = ("states8", "reliability", "cn", "rwco", "method")


def write(records: Iterable[Record], reduction: str) -> Iterator[str]:
    """`method` is a column only if it is needed to tell two rows of one chain apart."""
    used: set[str] = set()
    methods: dict[str, str] = {}
    with tempfile.SpooledTemporaryFile(1 << 23, "w+") as rows:  # the header must wait for the last record
        for record in records:
            row = _row(record, reduction)
            used.update(name for name, cell in row.items() if cell and name != "method")
            if methods.setdefault(row["id"], row["method"]) != row["method"]:
                used.add("method")
            rows.write(json.dumps(row) + "\n")
        header = [*_ALWAYS, *(name for name in _OPTIONAL if name in used)]
        yield _line(header)
        rows.seek(0)
        for row in map(json.loads, rows):
            yield _line([row.get(name, "") for name in header])


def _row(record: Record, reduction: str) -> dict[str, str]:
    row = {
        "id": escape_cell(id_of(record)),
        "sequence": known(record.sequence) or "",
        "cn": _list(record.cn),
        "rwco": _list(record.rwco),
    }
    if isinstance(record, Target):
        if record.observed is None:
            return row | {"states": "?" * len(record.sequence), "method": "observed"}
        states8 = decode(record.observed) if record.eight_state else ""
        return row | {
            "states": decode(reduce_states(record.observed, reduction)),
            "states8": states8,
            "method": "observed",
        }
    record = record.reduced(reduction)
    return row | {
        "states": decode(record.states),
        "states8": "" if record.states8 is None else decode(record.states8),
        "reliability": _list(record.reliability),
        "method": escape_cell(record.method),
    }


def _list(numbers: Floats | None) -> str:
    """Each number in the fewest digits that read back exactly."""
    return "" if numbers is None else ",".join(numbers.astype(str).tolist())


def _line(cells: list[str]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerow(cells)
    return text.getvalue()
