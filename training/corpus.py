"""The public training sets as Targets, and the chains of them that a model may learn from."""

import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd

import eva_jury
from eva_jury.core.records import Target
from eva_jury.core.states import UNKNOWN, encode
from eva_jury.structure.contacts import contacts

OVERLAPPING = {"d3c9ua1", "d4a1ia1", "d1k0ra4", "d2wbma1"}  # each shares residues with another JPred4 domain


def table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def ragged(path: Path, column: str) -> dict[str, np.ndarray]:
    with np.load(path) as arrays:
        return dict(
            zip(arrays["ids"].tolist(), np.split(arrays[column].astype("f"), arrays["offsets"][1:-1]), strict=True)
        )


def _domains(folder: Path, rows: pd.DataFrame, released: date) -> list[Target]:
    """No entry's own date is given, so `released` is the end of the year in which the set came out."""
    profiles, carbons = ragged(folder / "pssm.npz", "logodds"), ragged(folder / "coords.npz", "cb")
    targets = []
    for row in rows.to_dict("records"):
        complete = row["id"] in carbons and np.isfinite(carbons[row["id"]]).all()
        cn, rwco = contacts(carbons[row["id"]]) if complete else (None, None)
        notes = {key: row.get(key, "") for key in ("sccs", "split", "paper")}
        notes["superfamily"] = ".".join(row["sccs"].split(".")[:3]) or row["id"]
        profile = profiles.get(row["id"])
        targets.append(Target(row["id"], row["sequence"], encode(row["ss8"]), True, cn, rwco, profile, released, notes))
    return targets


def astral(data: Path) -> list[Target]:
    folder = data / "astral40"
    rows = table(folder / "domains.tsv").merge(table(folder / "splits.tsv"), on="id")
    return _domains(folder, rows, date(2013, 12, 31))


def jpred(data: Path) -> list[Target]:
    rows = table(data / "jpred4/domains.tsv")
    return _domains(data / "jpred4", rows[~rows["id"].isin(OVERLAPPING)], date(2014, 12, 31))


def with_shallow_profiles(data: Path, domains: Iterable[Target]) -> list[Target]:
    """Those JPred4 domains that also have a profile from Swiss-Prot, with that profile."""
    profiles = ragged(data / "jpred4/pssm_shallow.npz", "logodds")
    return [replace(target, profile=profiles[target.id]) for target in domains if target.id in profiles]


def netsurf(data: Path) -> list[Target]:
    targets = []
    for row in table(data / "netsurfp2/train.tsv.gz").to_dict("records"):
        states = np.where(np.array(list(row["resolved"])) == "1", encode(row["ss8"]), UNKNOWN).astype(np.uint8)
        targets.append(Target(row["id"], row["sequence"], states, True, released=date(2018, 12, 31)))
    return targets


def split(domains: Iterable[Target], *names: str) -> list[Target]:
    return [target for target in domains if target.annotations["split"] in names]


def local_structure(data: Path, domains: Iterable[Target]) -> dict[str, np.ndarray]:
    """By sequence: the sines and cosines of φ and ψ, and the root of the accessible area, about unit size."""
    phi, psi, area = (ragged(data / "astral40/coords.npz", column) for column in ("phi", "psi", "acc"))
    hints = {}
    for target in domains:
        angles = np.stack([phi[target.id], psi[target.id]], axis=1)
        angles = np.radians(np.where(np.abs(angles) <= 180, angles, np.nan))
        exposure = np.sqrt(area[target.id].clip(0))[:, None] / 3 - 2
        hints[target.sequence] = np.hstack([1.5 * np.sin(angles), 1.5 * np.cos(angles), exposure])
    return hints


def barred(data: Path, domains: Sequence[Target], candidates: Iterable[Target]) -> set[str]:
    """The candidates' sequences that are related to any chain on which the models are tuned or reported.

    For `test` and `valid` that is their superfamilies, and any hit of any of their members at E < 0.001. For the
    recent and the demo chains it is 30% identity over half the chain at E < 0.001.
    """
    families = {target.annotations["superfamily"] for target in split(domains, "test", "valid")}
    demo = eva_jury.read(Path(eva_jury.__file__).parent / "demo/structures")
    chains = [*table(data / "fields/recent/observed.tsv")["sequence"], *(record.sequence for record in demo)]
    queries = {f"chain{k}": sequence for k, sequence in enumerate(chains)}
    queries |= {f"domain{k}": target.sequence for k, target in enumerate(split(domains, "test", "valid", "unused"))}
    candidates = list(candidates)
    sequences = sorted({target.sequence for target in candidates})
    hits = _search(queries, {f"s{k}": sequence for k, sequence in enumerate(sequences)})
    close = (hits.identity >= 30) & (2 * (hits.end - hits.start + 1) >= hits["query"].map(queries).str.len())
    related = {sequences[int(name[1:])] for name in hits.subject[close | hits["query"].str.startswith("domain")]}
    return related | {target.sequence for target in candidates if target.annotations.get("superfamily") in families}


def _search(queries: Mapping[str, str], subjects: Mapping[str, str]) -> pd.DataFrame:
    """The hits of MMseqs2, and those of BLAST for the chains, which have no superfamily to go by."""
    chains = {name: sequence for name, sequence in queries.items() if name.startswith("chain")}
    with tempfile.TemporaryDirectory() as name:
        for file, records in (("all.fa", queries), ("chains.fa", chains), ("subjects.fa", subjects)):
            Path(name, file).write_text("".join(f">{key}\n{sequence}\n" for key, sequence in records.items()))
        for command in (
            "mmseqs easy-search all.fa subjects.fa 1.tsv tmp -s 7 -e 1e-3 --max-seqs 500 -a --threads 1 "
            "--format-output query,target,pident,alnlen,mismatch,gapopen,qstart,qend",
            "makeblastdb -in subjects.fa -dbtype prot",
            "blastp -query chains.fa -db subjects.fa -evalue 1e-3 -outfmt 6 -out 2.tsv",
        ):
            subprocess.run(command.split(), cwd=name, check=True, stdout=subprocess.DEVNULL)
        columns = {0: "query", 1: "subject", 2: "identity", 6: "start", 7: "end"}
        found = (pd.read_csv(Path(name, file), sep="\t", header=None) for file in ("1.tsv", "2.tsv"))
        return pd.concat(found, ignore_index=True).rename(columns=columns)
