"""Whether our profiles are on PSI-BLAST's scale, and what the difference costs the CRN.

    python -m benchmarks.profiles DATABASE.fasta OBSERVED [--chains N]

OBSERVED is any readable set of solved chains.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np

from eva_jury.core.records import Target
from eva_jury.core.states import UNKNOWN, reduce_states
from eva_predictors.plugins import Settings
from eva_predictors.profiles import INCLUSION_E_VALUE, with_profiles
from eva_predictors.profiles.hmmer import aligner
from eva_predictors.profiles.log_odds import profile_of
from eva_predictors.reading import read_path
from eva_predictors.registry import load_predictor
from tests.profiles.oracle import agreement, psiblast_profile


def q3(targets: list[Target]) -> np.ndarray:
    answers = load_predictor("crn", Settings()).predict(targets)
    right = [
        (a.states == reduce_states(t.observed))[t.observed != UNKNOWN] for t, a in zip(targets, answers, strict=True)
    ]
    return 100 * np.array([hits.mean() for hits in right])


def compare(title: str, ours: list[Target], theirs: list[Target]) -> None:
    both = [(a, b) for a, b in zip(ours, theirs, strict=True) if a.profile is not None and b.profile is not None]
    ours, theirs = map(list, zip(*both, strict=True))
    slope, offset, correlation, equal = agreement([t.profile for t in ours], [t.profile for t in theirs])
    print(f"{title}, {len(both)} chains with a profile from both:")
    print(f"  slope {slope:.3f}, offset {offset:+.3f}, correlation {correlation:.3f}, {equal:.1%} of scores equal")
    mine, other, single = q3(ours), q3(theirs), q3([replace(target, profile=None) for target in ours])
    error = (mine - other).std(ddof=1) / len(both) ** 0.5
    print(f"  Q3 of crn: {mine.mean():.2f} on ours, {other.mean():.2f} on PSI-BLAST's (gap's s.e. {error:.2f})")
    print(f"  Q3 with no profile: {single.mean():.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("observed", type=Path)
    parser.add_argument("--chains", type=int, default=40)
    arguments = parser.parse_args()
    records = read_path(arguments.observed, role="observed")
    targets = [record for record in records if isinstance(record, Target)][: arguments.chains]

    start = sum(os.times()[:4])
    with TemporaryDirectory() as folder:
        align = aligner(arguments.database, Path(folder), INCLUSION_E_VALUE)
        alignments = [align(target.sequence, Event()) for target in targets]
    ours = [replace(target, profile=profile_of(rows)) for target, rows in zip(targets, alignments, strict=True)]
    middle = sum(os.times()[:4])
    searched = list(with_profiles(targets, Settings(database=arguments.database, search="psiblast")))
    mine, other = (middle - start) / len(targets), (sum(os.times()[:4]) - middle) / len(targets)

    same = [
        target if target.profile is None else replace(target, profile=psiblast_profile(rows))
        for target, rows in zip(ours, alignments, strict=True)
    ]
    compare("The same alignments", ours, same)
    compare("Each its own search", ours, searched)
    print(f"Median depth {np.median([len(rows) for rows in alignments]):.0f} sequences")
    print(f"CPU time a search: ours {mine:.2f} s, PSI-BLAST {other:.2f} s")


if __name__ == "__main__":
    main()
