"""Run other programs: with no shell, side by side, and never leaving one behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import IO, TypeVar

from eva_jury.core.errors import EvaJuryError
from eva_predictors import limits
from eva_predictors.crn.threads import cores

Job = TypeVar("Job")
Result = TypeVar("Result")

_KEPT_BYTES = 4000
_JOBS_AHEAD = 64  # for each thread, so that one slow job does not idle the rest


class ProgramError(EvaJuryError):
    """`said` is the end of the program's standard error or, if that is empty, of its standard output."""

    def __init__(self, problem: str, said: str) -> None:
        super().__init__(problem, said)
        self.problem, self.said = problem, said

    def __str__(self) -> str:
        return ": ".join([self.problem, *self.said.splitlines()[-1:]])


def in_parallel(work: Callable[[Job, Event], Result], jobs: Iterable[Job], threads: int | None) -> Iterator[Result]:
    """Results in the order of the jobs. The event is set when the caller stops listening, as on Ctrl-C."""
    threads = cores(threads)
    pool, stop = ThreadPoolExecutor(threads), Event()
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job, stop))
            while pending and (pending[0].done() or len(pending) > threads * _JOBS_AHEAD):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def run(
    arguments: Sequence[str],
    stdout: Path,
    stop: Event,
    *,
    timeout: float = float("inf"),
    environment: Mapping[str, str] | None = None,
) -> str:
    """Run a program in the folder of `stdout`, and return the end of its standard error. Failure is a ProgramError."""
    with stdout.open("w+b") as output, tempfile.TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                arguments,
                cwd=stdout.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                env=os.environ | dict(environment or {}),
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise ProgramError(f"cannot run {arguments[0]}: {getattr(error, 'strerror', error)}", "") from error
        try:
            problem = _wait(process, (output, errors), stop, timeout)
        finally:
            _kill_group(process)
        if problem:
            raise ProgramError(f"{Path(arguments[0]).name} {problem}", _tail(errors) or _tail(output))
        return _tail(errors)


def _wait(process: subprocess.Popen[bytes], streams: Sequence[IO[bytes]], stop: Event, timeout: float) -> str:
    """What went wrong, or ""."""
    start = time.monotonic()
    while (status := process.poll()) is None:
        elapsed = time.monotonic() - start
        if elapsed > timeout:
            return f"timed out after {timeout:g} s"
        if any(os.fstat(stream.fileno()).st_size > limits.MAX_FILE_BYTES for stream in streams):
            return f"printed more than {limits.in_units(limits.MAX_FILE_BYTES)}"
        if stop.wait(min(0.001 + elapsed / 50, 0.1)):
            return "was stopped"
    return f"was killed by signal {-status}" if status < 0 else f"exited with status {status}" if status else ""


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _tail(stream: IO[bytes]) -> str:
    stream.seek(max(stream.seek(0, os.SEEK_END) - _KEPT_BYTES, 0))
    return stream.read(_KEPT_BYTES).decode(errors="replace").replace("\0", "").strip()
