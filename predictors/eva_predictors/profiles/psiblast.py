"""A search with the user's PSI-BLAST (BLAST+), at the settings of Kinjo and Nishikawa (2005)."""

import gzip
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Event

from eva_jury.core.errors import InputError
from eva_jury.core.records import Source
from eva_jury.core.states import Floats
from eva_predictors.formats.pssm import adapter
from eva_predictors.plugins import Document
from eva_predictors.processes import run
from eva_predictors.reading.files import UNREADABLE, unreadable

ROUNDS = 10

_OFFLINE = {"BLAST_USAGE_REPORT": "false"}  # or BLAST+ reports each run to the NCBI


@contextmanager
def searcher(database: Path, e_value: float) -> Iterator[Callable[[str, Event], Floats | None]]:
    if not shutil.which("psiblast"):
        raise InputError("psiblast is not on the PATH; install BLAST+, or search with hmmer")
    with tempfile.TemporaryDirectory(prefix="eva-jury-") as folder:
        yield partial(_profile, _indexed(database, Path(folder)), e_value)


def _indexed(database: Path, folder: Path) -> Path:
    """The index that makeblastdb left beside the file, or a new one."""
    if any(database.with_name(database.name + suffix).exists() for suffix in (".pin", ".pal")):
        return database.absolute()
    plain = folder / "database"
    if database.suffix == ".gz":
        try:
            with gzip.open(database) as packed, plain.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        except UNREADABLE as error:
            raise unreadable(str(database), error) from error
    else:
        plain.symlink_to(database.absolute())
    run(["makeblastdb", "-dbtype", "prot", "-in", plain.name], folder / "log", Event(), environment=_OFFLINE)
    return plain


def _profile(index: Path, e_value: float, sequence: str, stop: Event) -> Floats | None:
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
