"""Agreement and speed of our DSSP against mkdssp, reading included.

    python -m benchmarks.dssp [FOLDER]...

The demo's structures are always among the files.
"""

import argparse
import resource
import statistics
import tempfile
import time
from pathlib import Path

from tests.structures.oracle import DEMO, Agreement, mkdssp, read_text, targets, with_plain_residues


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def our_seconds(path: Path) -> float:
    start = time.process_time()
    targets(path.read_text())
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    paths = [path for folder in [DEMO, *parser.parse_args().folders] for path in sorted(folder.iterdir())]
    as_given, renamed, ours, theirs = Agreement(), Agreement(), [], []
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "structure")
        for path in paths:
            plain.write_text(text := read_text(path))
            start = children_seconds()
            if not (rows := mkdssp(plain)):
                print(f"{path.name}: mkdssp gives no answer")
                continue
            theirs.append(children_seconds() - start)
            wrong = as_given.add(text, rows)
            ours.append(statistics.median(our_seconds(plain) for _ in range(5)))
            if with_plain_residues(text) != text:
                plain.write_text(with_plain_residues(text))
                rows = mkdssp(plain)
            if (still := renamed.add(text, rows)) or wrong:
                print(f"{path.name}: {wrong} residues differ; {still} if mkdssp gets modified residues as alanine")
    for name, agreement in (("as given", as_given), ("modified residues as alanine", renamed)):
        print(f"{name}: {agreement.same} of {agreement.total} residues agree, {agreement.percent:.3f}%")
    mine, other = 1e3 * statistics.mean(ours), 1e3 * statistics.mean(theirs)
    print(f"CPU time a structure, over {len(ours)}: ours {mine:.2f} ms, mkdssp {other:.0f} ms")
    ratios = [their / our for their, our in zip(theirs, ours, strict=True)]
    print(f"{other / mine:.0f} times faster in all; median {statistics.median(ratios):.0f}, least {min(ratios):.0f}")


if __name__ == "__main__":
    main()
