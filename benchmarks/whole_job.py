"""From structure files and five methods' .ss2 files to the leaderboard: eva-jury against baseline.py.

Usage: python -m benchmarks.whole_job [STRUCTURES, default 1000]   (needs mkdssp)
"""

import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.timing import EVA_JURY, VOTING, run

METHODS = [f"m{k}" for k in range(5)]


def main(count: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        run([sys.executable, "-m", "benchmarks.varied", "structures", folder, str(count), str(len(METHODS))], Path())
        ours = run([*EVA_JURY, "evaluate", "structures", *METHODS, *VOTING, "--format", "tsv"], folder, repeats=3)
        theirs = run(
            [sys.executable, Path(__file__).with_name("baseline.py").absolute(), "structures", *METHODS], folder
        )
    expected, found = (pd.read_csv(io.StringIO(each.output), sep="\t", index_col=0) for each in (theirs, ours))
    print(
        "largest difference in each column:",
        (found.loc[expected.index, expected.columns] - expected).abs().max().to_dict(),
    )
    for label, each in (("eva-jury", ours), ("baseline", theirs)):
        print(f"{label}: {each.wall:.1f} s, {each.cpu:.1f} s of CPU, {each.megabytes:.0f} MB")
    print(
        f"{count:,} structures: {theirs.wall / ours.wall:.1f}x by the clock, {theirs.cpu / ours.cpu:.1f}x in CPU time"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
