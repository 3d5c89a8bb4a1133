"""The sets on which the language-model CRNs are trained, tuned and tested, with homologues kept apart."""

import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from eva_jury.core.records import Target
from eva_jury.core.states import UNKNOWN, encode
from eva_predictors.plm.pieces import WINDOW
from training import corpus

_JPRED4_SAMPLE = 500
_VALIDATION_CHAINS = 60
_LONGEST_CHAIN = 400  # attention's cost per residue grows with the length
_DOMAINS_PER_CHAIN = 3


def held_out_sets(data: Path) -> dict[str, list[Target]]:
    jpred4 = _read(data / "fields/jpred4/observed.tsv", "observed")
    sample = np.sort(np.random.default_rng(0).permutation(len(jpred4))[:_JPRED4_SAMPLE])
    masks = "resolved", "eval_mask"
    return {
        "recent": _read(data / "fields/recent/observed.tsv", "observed", eight_state=False),
        "astral40": corpus.split(corpus.astral(data), "test"),
        **{name: _read(data / f"netsurfp2/{name}.tsv", "ss8", masks) for name in ("ts115", "casp12", "new364")},
        "jpred4": [jpred4[index] for index in sample],
        "cb513": _read(data / "netsurfp2/cb513.tsv", "ss8", masks),
        "cb513-resolved": _read(data / "netsurfp2/cb513.tsv", "ss8", ["resolved"]),
    }


def training_sets(data: Path, work: Path) -> tuple[list[Target], list[Target]]:
    """Chains to train on, of which any first part is a varied set, and chains to validate on.

    None has a homologue in a held-out set, nor a training chain one among the validation chains.
    """
    held_out = list({target.sequence: target for each in held_out_sets(data).values() for target in each}.values())
    astral = corpus.astral(data)
    chains = [chain for chain in _shuffled(corpus.netsurf(data)) if len(chain.sequence) <= _LONGEST_CHAIN]
    groups = _varied(corpus.split(astral, "train")), corpus.split(astral, "valid"), chains
    barred = _homologues(held_out, [target for group in groups for target in group], work / "test-homologues.txt")
    domains, validation, chains = ([target for target in group if target.id not in barred] for group in groups)
    validation, chains = validation + chains[:_VALIDATION_CHAINS], chains[_VALIDATION_CHAINS:]
    barred = _homologues(validation, domains + chains, work / "validation-homologues.txt")
    # Domains have contacts; whole chains have the loose ends and tags that real queries have.
    places = [(i / _DOMAINS_PER_CHAIN, domain) for i, domain in enumerate(domains)] + list(enumerate(chains))
    mixed = [target for _, target in sorted(places, key=lambda place: place[0])]
    return [target for target in mixed if target.id not in barred and len(target.sequence) <= WINDOW], validation


def _homologues(queries: Sequence[Target], candidates: Sequence[Target], record: Path) -> set[str]:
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


def _varied(domains: Sequence[Target]) -> list[Target]:
    """One domain of each superfamily, then a second of each, and so on."""
    seen: Counter[str] = Counter()

    def turn(domain: Target) -> int:
        seen[domain.annotations["superfamily"]] += 1
        return seen[domain.annotations["superfamily"]]

    return sorted(_shuffled(domains), key=turn)


def _shuffled(targets: Sequence[Target]) -> list[Target]:
    return [targets[index] for index in np.random.RandomState(0).permutation(len(targets))]


def _read(path: Path, column: str, masks: Sequence[str] = (), eight_state: bool = True) -> list[Target]:
    targets = []
    for row in corpus.table(path).to_dict("records"):
        observed = encode(row[column]).copy()
        for mask in masks:
            observed[np.array(list(row[mask])) == "0"] = UNKNOWN
        targets.append(Target(row["id"], row["sequence"], observed, eight_state))
    return targets
