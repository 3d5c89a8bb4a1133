"""`predict` against a plain transformers loop that only embeds, in float32, one sequence at a time; and peak memory.

python -m benchmarks.plm_speed [--model crn-esm-small] [--threads 1]
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from transformers import AutoTokenizer, EsmModel

import eva_jury
from eva_jury.core.records import Target
from eva_predictors.plugins import Settings
from eva_predictors.registry import load_predictor

LENGTHS = (40, 500, 70, 250, 110, 350, 150, 200)
LONG = 5000


def residues() -> str:
    chains = eva_jury.read(Path(eva_jury.__file__).parent / "demo/structures")
    return "".join(chain.sequence for chain in chains)


def speed(name: str, threads: int) -> None:
    """Both have their weights loaded. They take turns, so that a busy machine slows them alike."""
    torch.set_num_threads(threads)
    predictor = load_predictor(name, Settings(threads=threads))
    hub_name = predictor.model.about["language_model"]
    tokeniser, plain = AutoTokenizer.from_pretrained(hub_name), EsmModel.from_pretrained(hub_name).float().eval()

    def ours(sequences: list[str]) -> None:
        eva_jury.predict([Target(str(i), sequence) for i, sequence in enumerate(sequences)], predictor)

    @torch.inference_mode()
    def theirs(sequences: list[str]) -> None:
        for sequence in sequences:
            plain(**tokeniser(sequence, return_tensors="pt"))

    text, clock = residues(), time.process_time if threads == 1 else time.perf_counter
    sequences = [text[500 * i :][:length] for i, length in enumerate(LENGTHS)]
    seconds = dict.fromkeys((ours, theirs), 0.0)
    for run in seconds:
        run(sequences[:1])
    for run in (ours, theirs, theirs, ours):
        start = clock()
        run(sequences)
        seconds[run] += (clock() - start) / 2
    print(f"{len(LENGTHS)} chains of {min(LENGTHS)} to {max(LENGTHS)} residues, on {threads} thread(s)")
    print(f"predict: {sum(LENGTHS) / seconds[ours]:.0f} residues/s; plain loop: {sum(LENGTHS) / seconds[theirs]:.0f}")
    print(f"predict is {seconds[theirs] / seconds[ours]:.2f} times as fast")


def memory(name: str, threads: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (fasta := Path(folder, "long.fasta")).write_text(f">long\n{residues()[:LONG]}\n")
        command = [Path(sys.executable).with_name("eva-jury"), "predict", fasta, "--model", name]
        subprocess.run([*command, "--threads", str(threads)], check=True, stdout=subprocess.DEVNULL)
    print(f"peak memory at {LONG} residues: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20:.2f} GiB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default="crn-esm-small")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    memory(options.model, options.threads)
    speed(options.model, options.threads)
