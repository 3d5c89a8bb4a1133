"""Time and memory of a whole command."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

EVA_JURY = [sys.executable, "-m", "eva_jury"]
VOTING = ["--jury", "winner", "--jury", "simple", "--jury", "weighted"]


@dataclass(frozen=True)
class Run:
    wall: float
    cpu: float
    megabytes: float
    output: str


def run(command: list[str | Path], folder: Path, repeats: int = 1) -> Run:
    """The quickest of several runs. CPU time includes the command's own children."""
    return min((_once(command, folder) for _ in range(repeats)), key=lambda each: each.wall)


def _once(command: list[str | Path], folder: Path) -> Run:
    with TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{err.read()[-2000:]}")
        return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read(100_000))
