"""A page as one HTML file that works offline and makes no request."""

from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

import jinja2
import platformdirs
import vl_convert
from markupsafe import Markup

from eva_jury.core.atomic import atomic_write, write_output
from eva_jury.core.errors import InputError
from eva_reports.glossary import definitions, shown, term
from eva_reports.packing import packed_json
from eva_reports.parts import Page
from eva_reports.tsv import tsv

SIGNATURE = b'<meta name="generator" content="eva-jury">'
_FOLDER = Path(__file__).parent


def write_page(page: Page, path: Path, *, force: bool = False) -> None:
    if path.suffix.lower() in (".pdf", ".png", ".svg", ".md", ".tex", ".tsv"):
        raise InputError(f"{path}: this page is HTML; --figures DIR exports figures and tables in other formats")
    chunks = environment().get_template("page.html").generate(page=page, version=version("eva-jury"))
    write_output(path, (chunk.encode(errors="replace") for chunk in chunks), force=force, signature=SIGNATURE)


def notebook_html(page: Page) -> str:
    """The verdict, tables and figures as a fragment with no script, which every notebook shows."""
    return environment().get_template("notebook.html").render(page=page)


@cache
def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "sort_keys": False}
    templates.globals |= {"asset": asset, "vega": vega, "signature": Markup(SIGNATURE.decode())}
    templates.filters |= {"term": term, "definitions": definitions, "shown": shown, "packed": packed_json, "tsv": tsv}
    return templates


def asset(name: str) -> Markup:
    return Markup((_FOLDER / "assets" / name).read_text(encoding="utf-8"))


def vega() -> Markup:
    """The script that draws charts. Making it takes seconds, so the user's cache keeps it, if that is writable."""
    kept = platformdirs.user_cache_path("eva-jury") / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError):
        return Markup(kept.read_text(encoding="utf-8"))
    script = vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub wrongly demands a snippet
    with suppress(OSError), atomic_write(kept) as stream:
        stream.write(script.encode())
    return Markup(script)
