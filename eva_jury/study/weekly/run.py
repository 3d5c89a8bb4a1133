"""What the steps of one run share, and what the run came to."""

from dataclasses import dataclass, field
from pathlib import Path

from eva_db.database import Database, now
from eva_db.store import Tries
from eva_jury.core.errors import EvaJuryError
from eva_jury.core.progress import Progress
from eva_jury.study.executors import Executor
from eva_jury.study.weekly.configuration import Configuration
from eva_jury.study.weekly.dates import worth_trying


@dataclass(slots=True)
class Update:
    """Counts of chains and of predictions. `ran` is false where another update was at work, and nothing was done.

    `problems` are inputs that could not be had or used. `warnings` are of methods that dropped or fell silent.
    """

    ran: bool = True
    admitted: int = 0
    announced: int = 0
    revised: int = 0
    withdrawn: int = 0
    rejected: int = 0
    predicted: int = 0
    failed: int = 0
    unmatched: int = 0
    problems: list[EvaJuryError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    site: Path | None = None

    def __str__(self) -> str:
        if not self.ran:
            return "Another update is at work on this study; this one did nothing."
        chains = {name: getattr(self, name) for name in ("announced", "revised", "withdrawn", "rejected")}
        answers = {"failed": self.failed, "waiting for a target": self.unmatched}
        return f"Chains: {self.admitted} admitted{_also(chains)}. Predictions: {self.predicted} added{_also(answers)}."


@dataclass(frozen=True, slots=True)
class Run:
    database: Database
    configuration: Configuration
    executor: Executor
    threads: int | None
    retry: bool
    progress: Progress
    update: Update = field(default_factory=Update)

    def due(self, tries: Tries | None) -> bool:
        return self.retry or worth_trying(tries, now())


def _also(counts: dict[str, int]) -> str:
    return "".join(f", {count} {what}" for what, count in counts.items() if count)
