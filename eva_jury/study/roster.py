"""Which proteins count in the leaderboard, and why each of the others does not."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eva_jury.core.records import Target
from eva_jury.study.field import Field
from eva_jury.study.judging import Judged
from eva_jury.study.matching import MIN_COVERAGE

# Why a protein is not ranked, by the key in the column `left_out`.
REASONS = {
    "unresolved": "no resolved residue",
    "missing": "not predicted by every method",
    "cutoff": "released before a method's training cut-off",
    "copy": "a copy of another target",
}
_COLUMNS = ["id", "length", "resolved", "released", "eight_state", "group", "left_out", "detail"]


class Roster:
    def __init__(self, field: Field, cutoffs: bool) -> None:
        dates = {label: each.method.cutoff for label, each in field.methods.items()}
        self._cutoffs = {label: day for label, day in dates.items() if day and cutoffs}
        self._rows: list[tuple[Any, ...]] = []
        self._annotations: list[Mapping[str, str]] = []
        self._groups: dict[str, int] = {}
        self._originals: dict[tuple[int, bytes], str] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, judged: Judged, scored: Mapping[str, NDArray[np.bool_]]) -> None:
        """`scored` says, for each method and jury, on which proteins it has a score."""
        complete = np.all([*scored.values()], axis=0).tolist()
        for k, (target, resolved) in enumerate(zip(judged.batch.targets, judged.resolved.tolist(), strict=True)):
            group = self._groups.setdefault(
                target.sequence if target.has_sequence else f">{target.id}", len(self._groups)
            )
            if not resolved:
                reason = "unresolved", ""
            elif not complete[k]:
                lacking = [
                    _lack(label, share[k]) for label, share in judged.coverage.items() if share[k] < MIN_COVERAGE
                ]
                reason = "missing", ", ".join(lacking or [row for row, flags in scored.items() if not flags[k]])
            else:
                reason = self._objection(target, group)
            self._rows.append(
                (target.id, len(target.sequence), resolved, target.released, target.eight_state, group, *reason)
            )
            self._annotations.append(target.annotations)

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Our facts, where `group` numbers the distinct sequences, and the user's columns: a row per protein."""
        proteins = pd.DataFrame(self._rows, columns=_COLUMNS)
        annotations = pd.DataFrame(self._annotations, index=proteins.index)
        return proteins.assign(ranked=proteins["left_out"] == ""), annotations

    def _objection(self, target: Target, group: int) -> tuple[str, str]:
        if target.released and (seen := [label for label, day in self._cutoffs.items() if target.released <= day]):
            return "cutoff", ", ".join(seen)
        assert target.observed is not None
        original = self._originals.setdefault((group, target.observed.tobytes()), target.id)
        return ("", "") if original == target.id else ("copy", original)


def _lack(method: str, coverage: float) -> str:
    return f"{method} (covers {int(100 * coverage)}%)" if coverage else method
