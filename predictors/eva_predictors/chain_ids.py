"""The id of a chain of a structure, such as `1a8o_A`."""

import re

_ENTRY = r"[1-9](?!\d{3})[a-z\d]{3}|pdb_[a-z\d]{8}"
_HEADER_ID = re.compile(_ENTRY, re.IGNORECASE)
_FILE_NAME = re.compile(rf"(?:pdb)?(?P<entry>{_ENTRY})(?P<chain>_[a-z\d]{{1,4}})?", re.IGNORECASE)


def entry_id(text: str) -> str:
    """A PDB id, short or extended, in small letters; "" for anything else, such as the placeholder XXXX."""
    return text.lower() if _HEADER_ID.fullmatch(text) else ""


def chain_id(entry: str, stem: str, chain: str, *, alone: bool, model: bool = False) -> str:
    """The entry from the file's content, else from its name, then the chain. `alone`: the file has no other chain.

    A file of one chain that is named after its target keeps that name, whatever it calls the chain.

    >>> chain_id("1a8o", "download", "a", alone=True), chain_id("", "pdb1LCD", "A", alone=True)
    ('1a8o_a', '1lcd_A')
    >>> chain_id("", "1a7g_E", "A", alone=True), chain_id("", "T1024", "A", alone=True, model=True)
    ('1a7g_E', 'T1024')
    """
    named = _FILE_NAME.fullmatch(stem)
    if not entry and named and not named["chain"]:
        entry = entry_id(named["entry"])
    if not entry and alone and (model or named or stem.endswith(f"_{chain}")):
        return stem
    return f"{entry or stem}_{chain}" if chain else entry or stem
