"""Every verb's time and peak memory, through the command line and the Python API, with ten methods.

The baseline at each size is a process that only reads the same tables with pandas.
Usage: python -m benchmarks.verbs [--sizes 1 200 10000 100000] [--verbs scores report] [--interfaces cli]
"""

import argparse
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import EVA_JURY, VOTING, Run, run

METHODS = [f"m{k}" for k in range(10)]
RULES = VOTING[1::2]
BASELINE = "import glob, pandas\nfor path in glob.glob('[om]*/*.tsv'): pandas.read_csv(path, sep='\\t', dtype=str)"

# The first three build the study, so they always run.
VERBS = {
    "add-targets": (["add", "targets", "observed"], "study().add_targets('observed')"),
    "add-9-methods": (["add", "predictions", *METHODS[:9]], f"study().add_predictions({METHODS[:9]})"),
    "add-10th": (["add", "predictions", "m9"], "study().add_predictions('m9')"),
    "scores": (["scores", *VOTING], f"study().scores(juries={RULES}).leaderboard"),
    "scores-learned": (["scores"], "study().scores().leaderboard"),
    "report": (["report", *VOTING, "--out", "r.html"], f"study().scores(juries={RULES}).report('r.html')"),
    "compare": (["compare", "m0"], "(c := study().compare('m0')).verdict, c.failures"),
    "list": (["list", "targets"], "study().list('targets')"),
    "export": (["export", "--force"], "study().export('eva-jury-export', force=True)"),
    "evaluate": (
        ["evaluate", "observed", *METHODS, *VOTING],
        f"e.evaluate('observed', {METHODS}, juries={RULES}).leaderboard",
    ),
    "consensus": (["consensus", *METHODS, "--to", "fasta"], f"e.consensus({METHODS})"),
    "convert": (["convert", "m0", "--to", "fasta"], "e.read('m0')"),
    "predict": (["predict", "observed", "--model", "crn-single"], "e.predict('observed', model='crn-single')"),
    "run": (["run", "crn-single"], "study().run('crn-single')"),
    "remove": (["remove", "methods", "m9"], "study().remove('methods', 'm9')"),
}


def command(verb: str, interface: str) -> list[str | Path]:
    arguments, call = VERBS[verb]
    prelude = "import eva_jury as e\nstudy = lambda: e.Study('eva-jury.db')\n"
    return [*EVA_JURY, *arguments] if interface == "cli" else [sys.executable, "-c", prelude + call]


def show(size: int, what: str, interface: str, found: Run, baseline: Run) -> None:
    figures = f"{found.wall:.2f}\t{found.cpu:.2f}\t{found.wall / baseline.wall:.2f}\t{found.megabytes:.0f}"
    print(f"{size}\t{what}\t{interface}\t{figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1, 200, 10_000, 100_000])
    parser.add_argument("--verbs", nargs="+", choices=VERBS, default=VERBS)
    parser.add_argument("--interfaces", nargs="+", choices=["cli", "api"], default=["cli", "api"])
    wanted = parser.parse_args()
    print("proteins\tverb\tinterface\tseconds\tcpu\tof baseline\tpeak MB")
    importing = run([sys.executable, "-c", "import pandas"], Path(), repeats=5)
    show(0, "import pandas", "baseline", importing, importing)
    show(0, "--help", "cli", run([*EVA_JURY, "--help"], Path(), repeats=5), importing)
    for size in wanted.sizes:
        with TemporaryDirectory() as name:
            folder = Path(name)
            run([sys.executable, "-m", "benchmarks.varied", "tables", folder, str(size), str(len(METHODS))], Path())
            baseline = run([sys.executable, "-c", BASELINE], folder, repeats=3)
            show(size, "read_csv", "baseline", baseline, baseline)
            for interface in wanted.interfaces:
                (folder / "eva-jury.db").unlink(missing_ok=True)
                shutil.rmtree(folder / "eva-jury-export", ignore_errors=True)
                for verb in (verb for at, verb in enumerate(VERBS) if at < 3 or verb in wanted.verbs):
                    show(size, verb, interface, run(command(verb, interface), folder), baseline)


if __name__ == "__main__":
    main()
