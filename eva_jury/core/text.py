"""Users' text stays text, in a spreadsheet's cell and in a file's name."""

import re

_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_NAME = 60  # characters of up to four bytes, in file systems that allow 255


def escape_cell(text: str) -> str:
    """Put a quote before text that a spreadsheet would run as a formula.

    >>> print(escape_cell("=1+1"), escape_cell("1abc"))
    '=1+1 1abc
    """
    return "'" + text if _FORMULA.match(text) else text


def unescape_cell(text: str) -> str:
    """Undo `escape_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def safe_name(text: str) -> str:
    """A file name that is not hidden, no option, no path and no Windows device.

    >>> safe_name("../sp|P69905|HBA")
    '_._sp_P69905_HBA'
    """
    name = re.sub(r"[^\w.+-]|^[.-]|\.$", "_", text[:_LONGEST_NAME]) or "_"
    return "_" + name if _DEVICE.match(name) else name


class FileNames:
    """Hands out safe names that differ even where the file system ignores case.

    >>> names = FileNames()
    >>> names.claim("2beg_A"), names.claim("2beg_a")
    ('2beg_A', '2beg_a~2')
    """

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def claim(self, text: str) -> str:
        name = safe_name(text)
        uses = self._uses[name.casefold()] = self._uses.get(name.casefold(), 0) + 1
        return name if uses == 1 else f"{name}~{uses}"  # no safe name holds a tilde
