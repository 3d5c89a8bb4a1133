"""Every table of the site as TSV and as JSON, unrounded."""

import json
from collections.abc import Iterator

import pandas as pd

from eva_reports.site.contents import Contents
from eva_reports.tsv import tsv

DOWNLOADS = {
    "leaderboard": "Every score of the ranked methods and juries, for all time and each recent period.",
    "weekly-leaderboards": "The same for each week.",
    "trend": "Each method's and jury's weekly Q3, with its 95% interval.",
    "per-protein": "Each method's scores on each protein, and whether it predicted blind.",
    "coverage": "Each version's cut-off date, and its counts of predictions and failures.",
    "targets": "The solved targets.",
    "failures": "The targets on which a method gave no answer.",
    "rejections": "The chains that were not admitted or were withdrawn, with the reason.",
}


def downloads(contents: Contents) -> Iterator[tuple[str, str]]:
    tables = {
        "leaderboard": _stacked({name: each.leaderboard for name, each in contents.periods.items()}, "period"),
        "weekly-leaderboards": _stacked({str(day): each.leaderboard for day, each in contents.weeks.items()}, "week"),
    }
    for name in DOWNLOADS:
        table = tables[name] if name in tables else getattr(contents, name.replace("-", "_"))
        yield f"data/{name}.tsv", tsv(table)
        yield f"data/{name}.json", _json(table)
    status = {"warnings": contents.warnings, "notes": contents.notes, "latest_week": max(contents.weeks, default=None)}
    yield "data/status.json", json.dumps(status, default=str, indent=1) + "\n"
    yield "data/awaiting.fasta", "".join(f">{name}\n{sequence}\n" for name, sequence in contents.awaiting.items())


def _stacked(tables: dict[str, pd.DataFrame], column: str) -> pd.DataFrame:
    filled = {name: table for name, table in tables.items() if len(table)}
    if not filled:
        return pd.DataFrame(columns=[column, "method"])
    return pd.concat(filled, names=[column]).reset_index(level=0).reset_index(drop=True)


def _json(table: pd.DataFrame) -> str:
    rows = table.astype(object).where(table.notna(), None).to_dict("records")
    return "[" + ",\n".join(json.dumps(row, default=str) for row in rows) + "]\n"
