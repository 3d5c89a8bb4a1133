"""A search with the user's PSI-BLAST (BLAST+), at the settings of Kinjo and Nishikawa (2005)."""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event

from eva_jury.core.errors import InputError
from eva_jury.core.records import AMINO_ACIDS, Source
from eva_jury.core.states import Floats
from eva_predictors.formats.pssm import adapter
from eva_predictors.plugins import Document
from eva_predictors.processes import run
from eva_predictors.profiles.databases import plain_file

ROUNDS = 10

_OFFLINE = {"BLAST_USAGE_REPORT": "false"}  # or BLAST+ reports each run to the NCBI


def searcher(database: Path, folder: Path, e_value: float) -> Callable[[str, Event], Floats | None]:
    """Uses the index that makeblastdb left beside the file, or makes one in `folder`."""
    if not shutil.which("psiblast"):
        raise InputError("psiblast is not on the PATH; install BLAST+, or search with hmmer")
    if not any(database.with_name(database.name + suffix).exists() for suffix in (".pin", ".pal")):
        database = plain_file(database, folder)
        run(["makeblastdb", "-dbtype", "prot", "-in", database.name], folder / "log", Event(), environment=_OFFLINE)
    return partial(_profile, database.absolute(), e_value)


def _profile(index: Path, e_value: float, sequence: str, stop: Event) -> Floats | None:
    if set(sequence).isdisjoint(AMINO_ACIDS):  # psiblast would fail
        return None
    with tempfile.TemporaryDirectory(prefix="eva-jury-") as name:
        query, hits, pssm = (Path(name, file) for file in ("query", "hits", "pssm"))
        query.write_text(f">query\n{sequence}\n")
        Path(name, "db").symlink_to(index.parent)  # BLAST cuts a path at its spaces
        arguments = ["psiblast", "-query", query.name, "-db", f"db/{index.name}", "-out_ascii_pssm", pssm.name]
        arguments += ["-num_iterations", str(ROUNDS), "-inclusion_ethresh", str(e_value), "-evalue", str(e_value)]
        run([*arguments, "-outfmt", "6 qseq sseq"], hits, stop, environment=_OFFLINE)
        pairs = (row.split("\t") for row in hits.read_text().splitlines())
        if not pssm.exists() or all(len(set(pair)) == 1 for pair in pairs):  # with no hits it exits 0 all the same
            return None
        [target] = adapter.read(Document(pssm.read_text(), Source("psiblast's profile"), "query", ""))
    return target.profile
