"""Reading and storing .ss2 files, against pandas.read_csv merely reading them. Times are CPU times.

Usage: python -m benchmarks.reading [FILES]   (default 20,000; a tenth as many are run too, to show the scaling)

The files are the demo's PSIPRED outputs, each copy with a sequence of its own. They are read from the page cache.
The two sides take turns, and each time is the least of three.
"""

import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from importlib.resources import files
from multiprocessing import get_context
from pathlib import Path

from eva_jury import Study
from eva_jury.core.records import AMINO_ACIDS
from eva_predictors.reading import read_path


def make_files(folder: Path, count: int) -> None:
    """A folder of predictions, and a study with their targets."""
    demo = sorted(files("eva_jury").joinpath("demo/psipred").iterdir(), key=lambda path: path.name)
    models = [path.read_text().splitlines(keepends=True) for path in demo]
    (folder / "psipred").mkdir()
    with (folder / "observed.fasta").open("w") as observed:
        for index in range(count):
            header, blank, *rows = models[index % len(models)]
            for place in range(5):
                rows[place] = rows[place][:5] + AMINO_ACIDS[index // 20**place % 20] + rows[place][6:]
            (folder / f"psipred/t{index}.ss2").write_text(header + blank + "".join(rows))
            observed.write(f">t{index}\n{''.join(row[5] for row in rows)}\n{''.join(row[7] for row in rows)}\n")
    with Study(folder / "study.db") as study:
        study.add_targets(folder / "observed.fasta")


def timed(job: Callable[[], int], count: int) -> float:
    start = time.process_time()
    done = job()
    assert done == count, f"{done} of {count} files were read"
    return time.process_time() - start


def ours(folder: Path, count: int) -> tuple[float, float, float]:
    """Seconds to read, seconds to read and store, and the process's peak memory in MB."""
    with tempfile.TemporaryDirectory() as name, Study(shutil.copy(folder / "study.db", name)) as study:
        storing = timed(lambda: count - len(study.add_predictions([folder / "psipred"]).problems), count)
        reading = timed(lambda: sum(1 for _ in read_path(folder / "psipred", role="predicted")), count)
    return reading, storing, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def with_pandas(folder: Path, count: int) -> float:
    import pandas as pd

    paths = sorted((folder / "psipred").iterdir())
    return timed(lambda: sum(len(pd.read_csv(path, sep=r"\s+", skiprows=2, header=None)) > 0 for path in paths), count)


def bytes_stored(folder: Path) -> float:
    """For each predicted residue, with its probabilities."""
    before = (path := folder / "study.db").stat().st_size
    with Study(path) as study:
        study.add_predictions([folder / "psipred"])
        residues = study.list("targets")["length"].sum()
    return (path.stat().st_size - before) / residues


def main(most: int) -> None:
    print("files\tread µs\tread and store µs\tpandas µs\tshare of pandas\tpeak MB\tbytes a residue")
    for count in (most // 10, most):
        # Each step gets a fresh process, so that the peak of memory is its own.
        pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
        with tempfile.TemporaryDirectory() as name, pool:
            pool.submit(make_files, Path(name), count).result()
            runs = [
                (*pool.submit(ours, Path(name), count).result(), pool.submit(with_pandas, Path(name), count).result())
                for _ in range(3)
            ]
            size = pool.submit(bytes_stored, Path(name)).result()
        reading, storing, peak, theirs = map(min, zip(*runs, strict=True))
        times = (f"{seconds / count * 1e6:.0f}" for seconds in (reading, storing, theirs))
        print(f"{count:,}", *times, f"{storing / theirs:.2f}", f"{peak:.0f}", f"{size:.1f}", sep="\t")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20_000)
