"""A chart with the table behind it. One definition serves the page, the exported files and Jupyter."""

from dataclasses import dataclass
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
import vl_convert

from eva_jury.core.errors import InputError
from eva_reports.glossary import shown
from eva_reports.theme import CONFIG, DATASET

# XML allows none of these, and vl-convert aborts the whole process on meeting one.
_NOT_XML = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"}
_NOT_XML |= dict.fromkeys([*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD)

MOST_PROTEINS = 10_000  # more marks show nothing more, and take a browser or an export minutes


@dataclass(frozen=True, slots=True, eq=False)
class Figure:
    """`drawing` is built on `theme.ROWS`, which has the table's columns and, for each of floats, `COLUMN_text`.

    `terms` names the scores to define beneath it. A click on a mark that has an `id` opens that protein.
    """

    name: str
    title: str
    caption: str
    table: pd.DataFrame
    drawing: Any
    terms: tuple[str, ...] = ()
    wide: bool = False

    def spec(self) -> dict[str, Any]:
        """The Vega-Lite specification, with its data."""
        rows = _rows(self.table.iloc[:: self.stride])
        spec = {**self.drawing.to_dict(validate=False), "config": CONFIG, "datasets": {DATASET: rows}}
        if self.stride > 1:  # in the drawing itself, since an exported image has no caption
            words = f"One protein in {self.stride} is drawn, of {len(self.table):,}"
            spec["title"] = {"text": words, "orient": "bottom", "anchor": "end", "fontSize": 10, "fontWeight": "normal"}
        return spec

    @property
    def stride(self) -> int:
        """One protein in so many is drawn. The table has them all."""
        return max(-(-len(self.table) // MOST_PROTEINS), 1) if "id" in self.table else 1

    @property
    def chart(self) -> Any:
        """An Altair chart, to change at will."""
        return alt.Chart.from_dict(self.spec())

    def image(self, format: str = "svg") -> bytes:
        """The figure as `svg`, `pdf` or `png`. No browser is needed."""
        spec = _fit_for_xml(self.spec())
        match format.lower():
            case "svg":
                return vl_convert.vegalite_to_svg(spec).encode()
            case "pdf":
                return vl_convert.vegalite_to_pdf(spec)
            case "png":
                return vl_convert.vegalite_to_png(spec, ppi=300)
        raise InputError(f"unknown figure format {format!r}; choose from svg, pdf, png")

    def _repr_svg_(self) -> str:
        return self.image().decode()

    def __repr__(self) -> str:
        return f"<Figure {self.name}: {self.title}>"


def _fit_for_xml(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _fit_for_xml(each) for key, each in value.items()}
    if isinstance(value, list):
        return [*map(_fit_for_xml, value)]
    return value.translate(_NOT_XML) if isinstance(value, str) else value


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns: dict[str, list[Any]] = {}
    for name in table:
        values = table[name]
        if values.dtype.kind == "f":
            columns[f"{name}_text"] = [shown(value, str(name)) for value in values.tolist()]
            values = values.round(4).replace([np.inf, -np.inf], np.nan)
        columns[str(name)] = values.astype(object).where(values.notna(), None).tolist()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
