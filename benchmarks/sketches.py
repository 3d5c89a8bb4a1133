"""Sensitivity and false positives of the k-mer sketches, with MMseqs2 as the judge of what is related.

python -m benchmarks.sketches TRAINING.fasta QUERIES.fasta
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from Bio import SeqIO

from eva_jury.core.kmers import related, sketch

HIS_TAG = "MGSSHHHHHHSSGLVPRGSHM"
BANDS = [(90, 100), (70, 90), (50, 70), (30, 50)]


def best_identities(queries: Path, training: Path) -> dict[str, float]:
    """Each query's best identity over at least half its length, at E < 0.001; 0 where its hits are all shorter."""
    with tempfile.TemporaryDirectory() as folder:
        hits = Path(folder, "hits")
        options = ["-e", "1e-3", "--alignment-mode", "3", "--format-output", "query,fident,qcov", "-v", "0"]
        subprocess.run(["mmseqs", "easy-search", queries, training, hits, folder, *options], check=True)
        best: dict[str, float] = {}
        for query, identity, coverage in map(str.split, hits.read_text().splitlines()):
            best[query] = max(best.get(query, 0), float(identity) * (float(coverage) >= 0.5))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("training", type=Path)
    parser.add_argument("queries", type=Path)
    arguments = parser.parse_args()
    training = [str(record.seq) for record in SeqIO.parse(arguments.training, "fasta")]
    queries = {record.id: str(record.seq) for record in SeqIO.parse(arguments.queries, "fasta")}
    kept = sketch(training)
    print(f"{len(training)} chains, {sum(map(len, training))} residues: {kept.nbytes / 1e3:.0f} kB")
    start = time.process_time()
    found = related(kept, list(queries.values()))
    print(f"{(time.process_time() - start) / len(queries) * 1e3:.2f} ms a query")
    best = best_identities(arguments.queries, arguments.training)
    identity = 100 * np.array([best.get(query, np.nan) for query in queries])
    bands = {f"{low} to {high}%": (identity > low) & (identity <= high) for low, high in BANDS}
    for name, chosen in (bands | {"no hit": np.isnan(identity)}).items():
        print(f"{name:>12}: {found[chosen].sum()} of {chosen.sum()} flagged")
    strangers = [HIS_TAG + sequence for query, sequence in queries.items() if query not in best]
    print(f"no hit, with a His tag: {related(kept, strangers).sum()} of {len(strangers)} flagged")


if __name__ == "__main__":
    main()
