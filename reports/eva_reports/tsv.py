"""A table as TSV: one header line, unrounded numbers, and text that a spreadsheet takes as text."""

import pandas as pd

from eva_jury.core.text import escape_cell


def tsv(table: pd.DataFrame) -> str:
    def safe(value: object) -> object:
        return escape_cell(value) if isinstance(value, str) else value

    cells = table.rename(columns=safe).apply(lambda column: column if column.dtype.kind in "biuf" else column.map(safe))
    return str(cells.to_csv(sep="\t", index=False, lineterminator="\n"))
