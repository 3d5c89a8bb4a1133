"""The site's files, from its contents."""

from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from eva_reports.figure import Figure
from eva_reports.glossary import Term, shown, term
from eva_reports.pages import environment
from eva_reports.site.contents import Contents
from eva_reports.site.downloads import DOWNLOADS, downloads
from eva_reports.site.pages import Listing, Pages

_TERMS = {
    "name": Term("Method"),
    "cutoff": Term("Cut-off", "the newest release in its training data."),
    "before_cutoff": Term("Before cut-off", "proteins released up to that date, on which it is not ranked."),
    "blind": Term("Blind", "predictions that were stored before the structure came out."),
    "blind_by": Term("Predicted blind by"),
    "n_shared": Term("In common"),
}
_UNSHOWN = ("kind", "version_page")


class Cell(NamedTuple):
    text: str
    link: str | None
    numeric: bool


def site_files(contents: Contents) -> Iterator[tuple[str, str]]:
    """Each file's path and text. The pages need no network, and no script but to sort their tables."""
    pages, shared = Pages(contents), environment()
    assert shared.loader is not None
    loader = jinja2.ChoiceLoader([jinja2.FileSystemLoader(Path(__file__).with_name("templates")), shared.loader])
    templates = shared.overlay(loader=loader)
    common = {
        "navigation": pages.navigation,
        "warnings": contents.warnings,
        "downloads": DOWNLOADS,
        "version": version("eva-jury"),
        "columns": _columns,
        "rows": lambda listing: _rows(listing, pages.links),
        "svg": cache(_svg),
    }
    for page in pages:
        root = "../" * page.path.count("/")
        yield page.path, templates.get_template(page.template).render(common, page=page, root=root)
    yield from downloads(contents)


def _svg(figure: Figure) -> Markup:
    return Markup(figure.image("svg").decode())  # Vega escapes the text that it draws


def _columns(listing: Listing) -> list[tuple[Term, bool]]:
    """Each one's term, and whether it holds numbers."""
    return [
        (Term(name[1:]) if name in listing.scores else _TERMS.get(name) or term(name), kind.kind in "iuf")
        for name, kind in zip(listing.table.columns, listing.table.dtypes, strict=True)
        if name not in _UNSHOWN
    ]


def _rows(listing: Listing, links: Mapping[str, Mapping[Any, str]]) -> Iterator[tuple[str, list[Cell]]]:
    names = [name for name in listing.table.columns if name not in _UNSHOWN]
    numeric = [is_numeric for _, is_numeric in _columns(listing)]
    for row in listing.table.to_dict("records"):
        cells = []
        for name, is_numeric in zip(names, numeric, strict=True):
            text = shown(row[name], name)
            link = row.get("version_page") if name == "version" else links.get(name, {}).get(row[name])
            cells.append(Cell(text, link if text and isinstance(link, str) else None, is_numeric))
        yield row.get("kind", ""), cells
