"""What a chain must be like to become a target, apart from being new."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from eva_jury.core.errors import InputError
from eva_jury.core.records import AMINO_ACIDS, Target

# By our name for each: how files and people write it, and the wwPDB's own names.
_EXPERIMENTS = {
    "x-ray": (r"x.?ray", ["X-RAY DIFFRACTION"]),
    "em": (r"microscopy|\b(cryo.?)?em\b", ["ELECTRON MICROSCOPY"]),
    "nmr": (r"nmr", ["SOLUTION NMR", "SOLID-STATE NMR"]),
    "neutron": (r"neutron", ["NEUTRON DIFFRACTION"]),
    "micro-ed": (r"electron (crystallography|diffraction)|micro.?ed", ["ELECTRON CRYSTALLOGRAPHY"]),
}
_EXPERIMENT_COLUMNS = ("experiment", "experimental_method", "exptl_method", "expdta")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")

Objection = tuple[str, str]  # a reason in one word, and in full


@dataclass(frozen=True, slots=True)
class Filters:
    """A chain that states no resolution, experiment or date passes that filter. No `experiments` means any."""

    min_length: int = 30
    max_length: int = 2000
    resolution: float = 3.0
    experiments: frozenset[str] = frozenset()
    since: date | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.min_length <= self.max_length:
            raise InputError("min_length must lie between 1 and max_length")
        if not self.resolution > 0:
            raise InputError("resolution must be above 0; inf lets all pass")

    @property
    def wwpdb_experiments(self) -> list[str]:
        return [name for kind in sorted(self.experiments) for name in _EXPERIMENTS[kind][1]]

    def objection(self, chain: Target) -> Objection | None:
        residues = chain.resolved_sequence()
        if chain.released and self.since and chain.released < self.since:
            return "date", f"released before {self.since}"
        if len(chain.sequence) > self.max_length:
            return "length", f"{len(chain.sequence)} residues, more than {self.max_length}"
        if len(residues) < self.min_length:
            kind = "residues" if chain.observed is None else "resolved residues"
            return "length", f"{len(residues)} {kind}, fewer than {self.min_length}"
        if 2 * sum(map(residues.count, AMINO_ACIDS)) < len(residues):
            return "sequence", "most of its residues are unknown"
        experiment = _annotation(chain, _EXPERIMENT_COLUMNS)
        if self.experiments and experiment and not self.experiments & _kinds(experiment):
            return "experiment", f"solved by {experiment}, not by {' or '.join(sorted(self.experiments))}"
        if self.resolution < (resolution := resolution_of(chain)) < math.inf:
            return "resolution", f"{resolution:g} Å, worse than {self.resolution:g}"
        return None


def experiments_named(names: Iterable[str]) -> frozenset[str]:
    """
    >>> sorted(experiments_named(["X-RAY DIFFRACTION", "cryo-EM"]))
    ['em', 'x-ray']
    """
    kinds = {name: _kinds(name) for name in names}
    if unknown := [name for name, found in kinds.items() if not found]:
        raise InputError(f"unknown experiment {unknown[0]!r}; choose from {', '.join(_EXPERIMENTS)}")
    return frozenset().union(*kinds.values())


def resolution_of(chain: Target) -> float:
    """In Å; infinite where none is stated."""
    number = _NUMBER.search(_annotation(chain, ("resolution",)))
    return (number and float(number[0].replace(",", "."))) or math.inf


def _kinds(text: str) -> frozenset[str]:
    return frozenset(kind for kind, (pattern, _) in _EXPERIMENTS.items() if re.search(pattern, text, re.IGNORECASE))


def _annotation(chain: Target, titles: tuple[str, ...]) -> str:
    """A table's column may be titled `Resolution (Å)`."""
    found = (text for title, text in chain.annotations.items() if re.sub(r"\W", "_", title.lower()).startswith(titles))
    return next(found, "")
