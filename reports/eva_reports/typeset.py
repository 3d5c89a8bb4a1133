"""A table as Markdown or LaTeX, with its footnotes and definitions. Users' text stays text in both."""

import re
from pathlib import Path

from eva_jury.core.atomic import write_output
from eva_reports.glossary import definitions, shown, term
from eva_reports.parts import Table

_SIGNATURE = "Written by eva-jury, which may overwrite it."

_LATEX = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's end, [ and * would be read as its options
    "*": "{*}",
    "±": r"$\pm$",
    "Δ": r"$\Delta$",
    "α": r"$\alpha$",
    "β": r"$\beta$",
}


def markdown(part: Table) -> str:
    heading, *body = [
        "| " + " | ".join(_markdown_text(text) + (f" ({mark})" if mark else "") for text, mark in row) + " |"
        for row in _cells(part)
    ]
    rule = "|" + "".join(" ---: |" if numeric else " :--- |" for numeric in _numeric(part))
    return "\n".join(
        [f"<!-- {_SIGNATURE} -->", "", heading, rule, *body, "", _markdown_text(_legend(part)), "", "<!-- End. -->", ""]
    )


def latex(part: Table) -> str:
    """A float for a document that loads booktabs."""
    heading, *body = [
        " & ".join(_latex_text(text) + (rf"\textsuperscript{{{mark}}}" if mark else "") for text, mark in row) + r" \\"
        for row in _cells(part)
    ]
    alignment = "".join("r" if numeric else "l" for numeric in _numeric(part))
    opening = [rf"% {_SIGNATURE} Needs \usepackage{{booktabs}}.", r"\begin{table}", r"\centering\footnotesize"]
    opening += [r"\setlength{\tabcolsep}{3pt}", rf"\caption{{{_latex_text(_legend(part))}}}"]
    tabular = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", heading, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*opening, *tabular, r"\end{tabular}", r"\end{table} % End.", ""])


STYLES = {".md": markdown, ".tex": latex}


def write_table(part: Table, path: Path, *, force: bool = False) -> None:
    """In the style of the path's suffix. A file with text before or after our table is the user's."""
    content = STYLES[path.suffix.lower()](part).encode()
    ours = path.is_file() and _frame(path.read_bytes()) == _frame(content)
    write_output(path, [content], force=force or ours)


def _frame(content: bytes) -> tuple[bytes, bytes]:
    lines = content.splitlines() or [b""]
    return lines[0], lines[-1]


def _cells(part: Table) -> list[list[tuple[str, str]]]:
    """The headings, then each row, as texts with their footnote marks."""
    columns = list(part.table.columns)
    return [[(term(column).heading, "") for column in columns]] + [
        [(shown(row[name], name), part.marks.get(row[name], "") if name == "method" else "") for name in columns]
        for row in part.table.to_dict("records")
    ]


def _numeric(part: Table) -> list[bool]:
    return [dtype.kind in "iuf" for dtype in part.table.dtypes]


def _legend(part: Table) -> str:
    defined = [f"{name}: {meaning}" for name, meaning in definitions(part.table.columns).items()]
    return " ".join([part.caption, *(f"({mark}) {words}" for mark, words in part.footnotes.items()), *defined])


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]|(?<=www)\.|:(?=//)|@", r"\\\g<0>", _one_line(text))


def _latex_text(text: str) -> str:
    return _one_line(text).translate(str.maketrans(_LATEX))


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)
