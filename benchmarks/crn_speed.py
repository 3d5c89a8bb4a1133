"""`eva-jury predict` against the authors' program CRNPRED, on the same PSSM files, from the command line.

    python -m benchmarks.crn_speed DATA [--crnpred PATH/xpredm2000] [--proteins 300]

CRNPRED has 20 networks of 2,000 units, and needs CRNPRED_DIR set as its manual says. It takes seconds for a protein.
"""

import argparse
import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numba
import numpy as np

from benchmarks.timing import EVA_JURY, Run, run
from eva_jury.core.records import Target
from eva_predictors.crn.lanes import PIECE, load, load_piece, total
from eva_predictors.crn.stage import drive
from eva_predictors.plugins import Settings
from eva_predictors.profiles.ascii import ascii_pssm
from eva_predictors.registry import load_predictor
from training import corpus

PEER_NETWORKS, OUR_NETWORKS = 20, 10


def predict(folder: Path, files: list[Path], model: str, threads: int, repeats: int = 3) -> Run:
    return run([*EVA_JURY, "predict", *files, "--model", model, "--threads", str(threads)], folder, repeats)


def show_peer(folder: Path, files: list[Path], peer: Path) -> None:
    answered = {}
    for file in files:
        with suppress(SystemExit):  # it crashes on a few
            answered[file] = run([peer.absolute(), file], folder).cpu
    print(f"CRNPRED answered for {len(answered)}, on which both are timed")
    files, seconds = [*answered], sum(answered.values())
    paper, best = (predict(folder, files, model, 1).cpu for model in ("crn-paper", "crn"))
    print(f"CPU seconds: CRNPRED {seconds:.1f}, crn-paper {paper:.2f}, crn {best:.2f}")
    print(f"crn-paper, per network: {seconds / PEER_NETWORKS / (paper / OUR_NETWORKS):.0f}x")
    print(f"crn, per protein: {seconds / best:.0f}x")


def show_scaling(folder: Path, files: list[Path]) -> None:
    cores = len(os.sched_getaffinity(0))
    one, threaded = (predict(folder, files, "crn-paper", threads).wall for threads in (1, cores))
    with ThreadPoolExecutor(cores) as pool:
        apart = max(pool.map(lambda k: predict(folder, files[k::cores], "crn-paper", 1).wall, range(cores)))
    print(f"on {cores} cores: {one / threaded:.2f}x with threads, {one / apart:.2f}x with separate processes")


@numba.njit
def multiply_adds(rounds: int, start: np.ndarray) -> float:
    """Nothing but independent multiply-adds in registers, 4 * PIECE of them in a round."""
    a, b, c = load_piece(start, 0), load_piece(start, PIECE), load_piece(start, 2 * PIECE)
    d, factor = load_piece(start, 3 * PIECE), load(start, 0)
    for _ in range(rounds):
        a, b, c, d = a * factor + factor, b * factor + factor, c * factor + factor, d * factor + factor
    return total(a + b + c + d)


def show_arithmetic(domains: list[Target]) -> None:
    model = load_predictor("crn-paper", Settings()).model
    network, recipe, start = model.stages[0].network, model.recipe, time.thread_time()
    work = sum(network.settle(drive(each.profile, None), recipe.beta, recipe.tolerance)[1] for each in domains)
    ours = 2 * work / (time.thread_time() - start) / 1e9
    halves, rounds = np.full(4 * PIECE, 0.5, np.float32), 10**8
    multiply_adds(1, halves)
    start = time.thread_time()
    multiply_adds(rounds, halves)
    peak = 2 * 4 * PIECE * rounds / (time.thread_time() - start) / 1e9
    print(f"solver: {ours:.0f} GFLOP/s in matrix products alone, {ours / peak:.0%} of the core's peak of {peak:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds astral40/")
    parser.add_argument("--crnpred", type=Path, help="the program, built for 2,000 units")
    parser.add_argument("--proteins", type=int, default=300)
    options = parser.parse_args()
    domains = corpus.split(corpus.astral(options.data), "test")[: options.proteins]
    print(f"{len(domains)} domains, {sum(len(each.sequence) for each in domains):,} residues")
    with TemporaryDirectory() as name:
        files = [Path(name, f"{each.id}.pssm") for each in domains]
        for file, each in zip(files, domains, strict=True):
            file.write_text(ascii_pssm(each.sequence, each.profile))
        if options.crnpred:
            show_peer(Path(name), files, options.crnpred)
        show_scaling(Path(name), files)
    show_arithmetic(domains)


if __name__ == "__main__":
    main()
