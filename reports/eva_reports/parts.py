"""What a page is made of. Each kind of part is drawn by the macro of its name in templates/parts.html."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from eva_reports.figure import Figure


@dataclass(frozen=True, slots=True, eq=False)
class Table:
    """`marks` has, by the text in a row's `method` column, the footnotes that apply to it; `kinds` has its style."""

    name: str
    title: str
    caption: str
    table: pd.DataFrame
    marks: Mapping[str, str] = field(default_factory=dict)
    footnotes: Mapping[str, str] = field(default_factory=dict)
    kinds: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Prose:
    """A paragraph with a button that copies it."""

    title: str
    text: str


@dataclass(frozen=True, slots=True)
class Lines:
    title: str
    lines: Sequence[str]


@dataclass(frozen=True, slots=True)
class Facts:
    title: str
    facts: Mapping[str, str]


@dataclass(frozen=True, slots=True, eq=False)
class Proteins:
    """A searchable table whose rows open their tracks. Both come from `eva_reports.tracks`."""

    columns: Sequence[Mapping[str, Any]]
    tracks: Mapping[str, Any]
    terms: Sequence[str] = ()  # the columns of the glossary that it defines
    inline: bool = False  # the tracks stand in the page, with the first protein open, instead of over it


Part = Figure | Table | Prose | Lines | Facts | Proteins


@dataclass(frozen=True, slots=True)
class Section:
    name: str
    title: str
    introduction: str
    parts: Sequence[Part]


@dataclass(frozen=True, slots=True)
class Tile:
    """A headline number."""

    label: str
    value: str
    detail: str


@dataclass(frozen=True, slots=True)
class Page:
    """A section with no parts is not shown."""

    title: str
    verdict: str
    sections: Sequence[Section]
    notes: Sequence[str] = ()
    tiles: Sequence[Tile] = ()

    def parts(self) -> Iterator[Part]:
        return (part for section in self.sections for part in section.parts)

    def figures(self) -> dict[str, Figure]:
        return {part.name: part for part in self.parts() if isinstance(part, Figure)}
