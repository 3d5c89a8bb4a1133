"""The sets on which the language-model CRNs are trained, tuned and tested, with homologues kept apart."""

import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from eva_jury.core.records import Target
from eva_jury.core.states import UNKNOWN, Floats, encode
from eva_jury.structure.contacts import contacts

JPRED4_SAMPLE = 500
_VALIDATION_CHAINS = 60
_LONGEST_TRAINING_CHAIN = 400  # attention's cost per residue grows with the length
_DOMAINS_PER_CHAIN = 3


@dataclass(frozen=True)
class Split:
    train: list[Target]  # in order of use: any first part of it is a varied set
    valid: list[Target]


def test_sets(data: Path) -> dict[str, list[Target]]:
    jpred4 = _table(data / "fields/jpred4/observed.tsv")
    sample = np.sort(np.random.default_rng(0).permutation(len(jpred4))[:JPRED4_SAMPLE])
    return {
        "recent": _targets(_table(data / "fields/recent/observed.tsv"), "observed", eight_state=False),
        "astral40": _domains(data, "test"),
        **{name: netsurfp_test(data, name) for name in ("ts115", "casp12", "new364")},
        "jpred4": _targets(jpred4.iloc[sample], "observed"),
        "cb513": netsurfp_test(data, "cb513"),
    }


def netsurfp_test(data: Path, name: str, masks: Sequence[str] = ("resolved", "eval_mask")) -> list[Target]:
    return _targets(_table(data / f"netsurfp2/{name}.tsv"), "ss8", masks)


def beta_carbons(data: Path) -> dict[str, Floats]:
    with np.load(data / "astral40/coords.npz") as coords:
        return dict(zip(coords["ids"].tolist(), np.split(coords["cb"], coords["offsets"][1:-1]), strict=True))


def split(data: Path, work: Path) -> Split:
    """No training or validation protein has a homologue in a test set, nor a training protein one in validation."""
    tests = [target for targets in test_sets(data).values() for target in targets]
    chains = _table(data / "netsurfp2/train.tsv.gz").sample(frac=1, random_state=0)
    chains = chains[chains.sequence.str.len() <= _LONGEST_TRAINING_CHAIN]
    groups = _domains(data, "train"), _domains(data, "valid"), _targets(chains, "ss8", ["resolved"])
    barred = homologues(tests, [target for group in groups for target in group], work / "test-homologues.txt")
    domains, valid, whole = ([target for target in group if target.id not in barred] for group in groups)
    valid, whole = valid + whole[:_VALIDATION_CHAINS], whole[_VALIDATION_CHAINS:]
    barred = homologues(valid, domains + whole, work / "validation-homologues.txt")
    domains = [domain for domain in domains if len(domain.sequence) <= _LONGEST_TRAINING_CHAIN]
    # Domains have contacts; whole chains have the loose ends and tags that real queries have.
    places = [(i / _DOMAINS_PER_CHAIN, domain) for i, domain in enumerate(domains)] + list(enumerate(whole))
    return Split([target for _, target in sorted(places, key=lambda p: p[0]) if target.id not in barred], valid)


def homologues(queries: Sequence[Target], candidates: Sequence[Target], record: Path) -> set[str]:
    """Ids of the candidates that MMseqs2 aligns to a query at E < 0.001, whatever the identity and coverage."""
    if not record.exists():
        with tempfile.TemporaryDirectory() as folder:
            for name, targets in ("queries", queries), ("candidates", candidates):
                Path(folder, name).write_text("".join(f">{t.id}\n{t.sequence}\n" for t in targets))
            options = "-s 7.5 -e 0.001 --max-seqs 2000 --format-output target -v 1"
            command = ["mmseqs", "easy-search", "queries", "candidates", "hits", "tmp", *options.split()]
            subprocess.run(command, cwd=folder, check=True)
            record.parent.mkdir(parents=True, exist_ok=True)
            record.write_text(Path(folder, "hits").read_text())
    return set(record.read_text().split())


def _domains(data: Path, part: str) -> list[Target]:
    """Domains of one part of astral40: one of each superfamily, then a second of each, and so on."""
    table = _table(data / "astral40/domains.tsv").merge(_table(data / "astral40/splits.tsv"))
    table = table[table.split == part].sample(frac=1, random_state=0)
    table["turn"] = table.groupby(table.sccs.str.rsplit(".", n=1).str[0]).cumcount()
    points = beta_carbons(data)
    return [
        Target(row["id"], row["sequence"], encode(row["ss8"]), True, *contacts(points[row["id"]]))
        for row in table.sort_values("turn", kind="stable").to_dict("records")
    ]


def _targets(table: pd.DataFrame, column: str, masks: Iterable[str] = (), eight_state: bool = True) -> list[Target]:
    targets = []
    for row in table.to_dict("records"):
        observed = encode(row[column]).copy()
        for mask in masks:
            observed[np.array(list(row[mask])) == "0"] = UNKNOWN
        targets.append(Target(row["id"], row["sequence"], observed, eight_state))
    return targets


def _table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
