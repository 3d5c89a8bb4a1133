"""A server's jobs and answers, on disk, so that a later run takes up where this one ended or was killed."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from eva_jury.core.atomic import atomic_write
from eva_predictors.services.protocols import Result

DAY = 86_400
_KEPT_SECONDS = {"answer": 30 * DAY, "failure": DAY, "partial": 0}
_JOB_SECONDS = 14 * DAY  # by then a server has dropped it


@dataclass(slots=True)
class Job:
    """Times are in seconds since 1970. `misses` counts the polls in a row at which the server did not know it."""

    id: str
    submitted: float
    polled: float
    misses: int = 0


@dataclass(slots=True)
class Ledger:
    """The open jobs by their keys, the times of the last day's submissions, and when the server may be asked again."""

    open: dict[str, Job] = field(default_factory=dict)
    submissions: list[float] = field(default_factory=list)
    not_before: float = 0


@dataclass(frozen=True, slots=True)
class JobFolder:
    """Change it only while `locked`. A damaged file counts as absent: at worst, a job is run twice."""

    path: Path

    @contextmanager
    def locked(self) -> Iterator[Ledger]:
        """The ledger, less all that is too old to matter. Runs that share the folder take turns."""
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / "lock"):
            now = time.time()
            for suffix, seconds in _KEPT_SECONDS.items():
                for file in self.path.glob(f"*.{suffix}"):
                    if file.stat().st_mtime < now - seconds:
                        file.unlink()
            kept = self._read("ledger.json") or asdict(Ledger())
            yield Ledger(
                {key: Job(**job) for key, job in kept["open"].items() if job["submitted"] > now - _JOB_SECONDS},
                [moment for moment in kept["submissions"] if moment > now - DAY],
                kept["not_before"],
            )

    def save(self, ledger: Ledger) -> None:
        self._write("ledger.json", asdict(ledger))

    def settle(self, key: str, outcome: Result | str) -> None:
        """Keep a job's result, or why it has none."""
        self._write(f"{key}.{'failure' if isinstance(outcome, str) else 'answer'}", outcome)
        if isinstance(outcome, str):
            (self.path / f"{key}.answer").unlink(missing_ok=True)

    def outcome(self, key: str) -> Result | str | None:
        if answer := self._read(f"{key}.answer"):
            return Result(*answer)
        failure: str | None = self._read(f"{key}.failure")
        return failure

    def _read(self, name: str) -> Any:
        try:
            return json.loads((self.path / name).read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def _write(self, name: str, content: object) -> None:
        with atomic_write(self.path / name) as stream:
            stream.write(json.dumps(content).encode())
