"""Inputs of any size, made by varying the demo's real chains and predictions. Seeded.

    python -m benchmarks.varied tables|structures FOLDER PROTEINS METHODS

It runs as a process of its own, since a command's peak memory counts that of the process that started it.
"""

import gzip
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from Bio.SeqUtils import seq3

import eva_jury
from eva_jury import Prediction, Target
from eva_jury.study.demo import FOLDER
from eva_jury.study.saving import save
from eva_jury.study.sources import batched

_INTERCHANGEABLE = [*"ACDEFHIKLMNQRSTVWY"]  # without G and P, DSSP's answer stays the same
_MODIFIED = ("1a8o_A", "1kyo_W")  # mkdssp drops some of their residues


def chains(count: int, methods: int) -> Iterator[tuple[Path, Target, list[Prediction]]]:
    """The real chain's file, a copy of it with half its residues changed, and PSIPRED's answer with noise added."""
    random = np.random.default_rng(0)
    paths = [path for path in sorted((FOLDER / "structures").iterdir()) if not path.name.startswith(_MODIFIED)]
    targets = [eva_jury.read(path)[0] for path in paths]
    answers = [eva_jury.read(FOLDER / "psipred" / f"{target.id}.ss2")[0] for target in targets]
    real = [each for each in zip(paths, targets, answers, strict=True) if each[1].sequence == each[2].sequence]
    for number in range(count):
        path, target, answer = real[number % len(real)]
        name, letters = f"t{number:06}_{target.id[-1]}", np.array([*target.sequence])
        changed = np.isin(letters, _INTERCHANGEABLE) & (random.random(len(letters)) < 0.5)
        sequence = "".join(np.where(changed, random.choice(_INTERCHANGEABLE, len(letters)), letters))
        noise = random.normal(size=(methods, len(letters) + 2, 3))
        odds = np.exp(0.8 * (noise[:, 2:] + noise[:, 1:-1] + noise[:, :-2])) * (answer.probabilities + 0.01)
        scores = (odds / odds.sum(axis=2, keepdims=True)).astype(np.float32)
        predictions = [
            Prediction(name, f"m{k}", each.argmax(axis=1).astype(np.uint8), sequence=sequence, probabilities=each)
            for k, each in enumerate(scores)
        ]
        yield path, replace(target, id=name, sequence=sequence, cn=None, rwco=None), predictions


def write_structures(folder: Path, count: int, methods: int) -> None:
    """structures/ID.pdb, and m0/ID.ss2 and so on."""
    (folder / "structures").mkdir()
    for path, target, predictions in chains(count, methods):
        atoms = [line for line in gzip.decompress(path.read_bytes()).decode().splitlines() if line.startswith("ATOM")]
        letters = dict(zip(dict.fromkeys(line[22:27] for line in atoms), target.sequence, strict=True))
        lines = [line[:17] + seq3(letters[line[22:27]]).upper() + line[20:] for line in atoms]
        header = ["HEADER".ljust(80), "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1"]
        (folder / "structures" / f"{target.id}.pdb").write_text("\n".join([*header, *lines, "END\n"]))
        for prediction in predictions:
            save([prediction], "ss2", f"{folder / prediction.method}/")


def write_tables(folder: Path, count: int, methods: int) -> None:
    """observed/*.tsv, and m0/*.tsv and so on, with a thousand proteins in each file and reliabilities in ninths."""
    for number, batch in enumerate(batched(chains(count, methods), 1000)):
        rows = {"observed": ["id\tsequence\tobserved\n"]}
        for _, target, predictions in batch:
            start = f"{target.id}\t{target.sequence}\t"
            rows["observed"].append(f"{start}{eva_jury.decode(target.observed)}\n")
            for each in predictions:
                digits = (np.minimum(10 * each.reliability, 9).astype(np.uint8) + ord("0")).tobytes().decode()
                table = rows.setdefault(each.method, ["id\tsequence\tstates\treliability\n"])
                table.append(f"{start}{eva_jury.decode(each.states)}\t{digits}\n")
        for name, lines in rows.items():
            (folder / name).mkdir(exist_ok=True)
            (folder / name / f"{number:03}.tsv").write_text("".join(lines))


if __name__ == "__main__":
    kind, folder, *counts = sys.argv[1:]
    {"tables": write_tables, "structures": write_structures}[kind](Path(folder), *map(int, counts))
