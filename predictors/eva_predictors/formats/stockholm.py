"""Stockholm alignments: for each, a Target for its first sequence, with the alignment's profile.

Dropped: all annotation, and columns in which the first sequence has a gap.
"""

from collections.abc import Iterator

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Record
from eva_predictors.formats.alignment import aligned_target
from eva_predictors.formats.values import fault
from eva_predictors.names import title_id
from eva_predictors.plugins import Document


class Stockholm:
    holds_states = False

    def recognises(self, head: str) -> bool:
        return head.lstrip()[:11].upper() == "# STOCKHOLM"

    def read(self, document: Document) -> Iterator[Record | FormatError]:
        blocks: dict[str, list[str]] = {}
        lines: dict[str, int] = {}
        for line, row in enumerate(document.text.split("\n"), 1):
            match row.split(maxsplit=1):
                case ["//"] if blocks:
                    rows = ["".join(parts) for parts in blocks.values()]
                    name = title_id(next(iter(blocks)), document.stem)
                    try:
                        yield aligned_target(document, name, rows, list(lines.values()))
                    except FormatError as error:
                        yield error
                    blocks, lines = {}, {}
                case [name, letters] if not name.startswith("#"):
                    blocks.setdefault(name, []).append(letters.strip())
                    lines.setdefault(name, line)
                case [word] if word != "//" and not word.startswith("#"):
                    raise fault(document, line, "expected a name and its aligned residues")
        if blocks:
            yield fault(document, None, "the last alignment does not end with //, so the file may be cut short")


adapter = Stockholm()
