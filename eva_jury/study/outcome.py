"""What a change to a study came to."""

from dataclasses import dataclass, field

from eva_jury.core.errors import EvaJuryError


@dataclass(slots=True)
class Outcome:
    """Counts of records, and a problem for each file or record that did not go in."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    problems: list[EvaJuryError] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {"updated": self.updated, "already there": self.unchanged, "left out": len(self.problems)}
        return ", ".join([f"{self.added} added", *(f"{count} {what}" for what, count in counts.items() if count)])
