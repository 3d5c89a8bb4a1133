"""The ways in which people write one chain's id."""

import re

_PDB_CHAIN = re.compile(r"(?:pdb_0000)?(\d[a-z0-9]{3}|pdb_[a-z0-9]{8})(?:[-_:. ]([a-z0-9]{1,4})|([a-z0-9]))?", re.I)


def entry_and_chain(name: str) -> tuple[str, str]:
    """A PDB entry's id in small letters, and the chain, whose letter case matters. Other ids have no chain.

    >>> [entry_and_chain(name) for name in ("1ABC:a", "pdb_00001abc_AA", "1abcA", "T0045")]
    [('1abc', 'a'), ('1abc', 'AA'), ('1abc', 'A'), ('t0045', '')]
    """
    if not name.isdigit() and (match := _PDB_CHAIN.fullmatch(name)):
        return match[1].lower(), match[2] or match[3] or ""
    return name.casefold(), ""
