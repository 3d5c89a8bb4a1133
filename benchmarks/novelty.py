"""The novelty filter against BLAST under the same rule, and what a late week costs beside an early one.

python -m benchmarks.novelty DOMAINS.tsv [--queries N] [--families FOLDER]

The table has the columns id, sccs and sequence, as for ASTRAL's domains under 40% identity.
The folder has a sub-folder of structures for each family, as in Debian's theseus-examples.
"""

import argparse
import csv
import random
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from eva_jury.core.records import Target
from eva_jury.study.learning.families import Families
from eva_predictors.novelty import Relative, Rule, screen
from eva_predictors.novelty.search import Chains, Query
from eva_predictors.reading import read_path

Pairs = set[tuple[str, str]]
RULE = Rule()
WEEK = 20


def blast_pairs(queries: Mapping[str, str], known: Mapping[str, str]) -> Pairs:
    """Each query and relative, by any of BLAST's alignments."""
    with tempfile.TemporaryDirectory() as folder:
        for name, chains in {"queries": queries, "known": known}.items():
            Path(folder, name).write_text("".join(f">{id}\n{sequence}\n" for id, sequence in chains.items()))
        subprocess.run(["makeblastdb", "-in", "known", "-dbtype", "prot"], cwd=folder, check=True, capture_output=True)
        options = ["-evalue", str(RULE.e_value), "-outfmt", "6 qseqid sseqid nident length gaps"]
        table = subprocess.check_output(
            ["blastp", "-query", "queries", "-db", "known", *options], cwd=folder, text=True
        )
    pairs = set()
    for query, hit, same, columns, gaps in map(str.split, table.splitlines()):
        length = int(columns) - int(gaps)
        if query != hit and Relative(hit, "", 100 * int(same) / length, length).hssp >= RULE.hssp:
            pairs.add((query, hit))
    return pairs


def our_pairs(queries: Mapping[str, str], known: Mapping[str, str]) -> Pairs:
    chains = Chains("", known.items())
    found = {(id, each.id) for id, sequence in queries.items() for each in Query(sequence, RULE).relatives(chains)}
    return {(query, hit) for query, hit in found if query != hit}


def week_seconds(chains: list[tuple[str, str]], week: int) -> float:
    start = time.process_time()
    screen([Target(*each) for each in chains[-WEEK:]], dict(chains[: WEEK * (week - 1)]), threads=1)
    return time.process_time() - start


def screen_families(folder: Path) -> None:
    families = {
        chain: path.parent.name
        for path in sorted(folder.glob("*/*.pdb.gz"))
        for chain in read_path(path, role="observed")
        if isinstance(chain, Target)
    }
    verdicts = screen([*families], {})
    admitted = [f"{c.id} ({families[c]})" for c, relative in zip(families, verdicts, strict=True) if relative is None]
    print(f"of {len(families)} chains in {len(set(families.values()))} families, admitted: {', '.join(admitted)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domains", type=Path)
    parser.add_argument("--queries", type=int, default=1500, help="the size of the seeded sample")
    parser.add_argument("--families", type=Path)
    arguments = parser.parse_args()
    if arguments.families:
        screen_families(arguments.families)
    rows = list(csv.DictReader(arguments.domains.read_text().splitlines(), delimiter="\t"))
    known = {row["id"]: row["sequence"] for row in rows}
    folds = {row["id"]: row["sccs"].split(".")[:2] for row in rows}
    shuffled = random.Random(0).sample([*known.items()], len(known))
    queries = dict(shuffled[: arguments.queries])
    theirs, ours = blast_pairs(queries, known), our_pairs(queries, known)
    print(f"{len(queries)} queries against {len(known)} domains")
    print(f"of BLAST's {len(theirs)} relatives, found: {len(theirs & ours)} ({len(theirs & ours) / len(theirs):.1%})")
    theirs_old, ours_old = ({query for query, _ in pairs} for pairs in (theirs, ours))
    print(f"of the {len(theirs_old)} queries that BLAST rejects, rejected: {len(theirs_old & ours_old)}")
    for name, pairs in {"BLAST": theirs, "eva-jury": ours}.items():
        print(f"{name}: {len(pairs)} relatives, {sum(folds[a] != folds[b] for a, b in pairs)} of another SCOP fold")
    families = dict(zip(known, Families.of([*known.values()]).numbers, strict=True))
    together = sum(families[a] == families[b] for a, b in theirs) / len(theirs)
    print(f"cross-validation's {len({*families.values()})} families keep {together:.1%} of BLAST's relatives together")
    early, late = (min(week_seconds(shuffled, week) for _ in range(3)) for week in (2, 52))
    print(f"{WEEK} chains: {early:.2f} s of CPU in week 2, {late:.2f} s in week 52 ({late / early:.2f} times)")


if __name__ == "__main__":
    main()
