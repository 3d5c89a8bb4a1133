"""One method, the newcomer, against a field and against a jury that never contains it."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from eva_jury.core.errors import InputError
from eva_jury.core.records import Jury
from eva_jury.core.wording import counted
from eva_jury.scores.significance import FEWEST_GROUPS, LEVEL, shared_ranks
from eva_jury.study import weaknesses
from eva_jury.study.evaluation import Evaluation
from eva_jury.study.field import Field
from eva_jury.study.lineup import BEST_PER_PROTEIN, rule_in, saved_jury
from eva_jury.study.sources import PathName, listed

_MOST_UNANSWERED = 0.1
WORST_SHOWN = 10


class Comparison:
    """`jury` and `jury_with` name the rows of the jury without and with the newcomer; `jury` needs two other methods.

    Each difference is a planned test of its own, so unlike the leaderboard's it is not corrected for other pairs.
    """

    def __init__(self, field: Field, newcomer: str, jury: str = "weighted", **scoring: Any) -> None:
        self.method = field.label(newcomer)
        name = field.methods[self.method].method.name
        kin = [label for label, each in field.methods.items() if each.method.name == name]
        field.methods |= {label: replace(field.methods[label], seated=False) for label in kin}
        if len(field.methods) < 2:
            raise InputError(f"there is no other method to compare {self.method} with")
        without = _opposing_jury(field, jury, kin)
        self.jury = without.name if len(without.members) > 1 else None
        self.jury_with = f"{without.name}+{self.method}" if without.members and not without.model else None
        wishes = [without] if self.jury else []
        wishes += [Jury(self.jury_with, without.rule, (*without.members, self.method))] if self.jury_with else []
        self.evaluation = Evaluation(field, wishes, **scoring)
        if not self.evaluation.scorecard.ranked.any():
            raise InputError(f"no protein counts for every method. {' '.join(self.evaluation.notes)}")
        self._board = self.evaluation.leaderboard.set_index("method")
        self._others = [label for label in field.methods if label != self.method]
        self.best = str(self._board.loc[self._others, "q3"].idxmax())
        self.q3 = float(self._board["q3"][self.method])

    @property
    def rank(self) -> int:
        """Among the methods; shared with those that it cannot be told apart from."""
        return int(self._ranks[self.method])

    @cached_property
    def _ranks(self) -> "pd.Series[int]":
        methods = [*self.evaluation.field.methods]
        differs = self.evaluation.pairwise.pivot(index="method", columns="other", values="significant")
        ranks = shared_ranks(self._board["q3"][methods].to_numpy(), differs.loc[methods, methods].eq(True).to_numpy())
        return pd.Series(ranks, methods)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """The newcomer's Q3 less each other row's; and last, that of the jury with it less that of the jury without."""
        others = [row for row in self._board.index if row not in (self.method, self.jury_with, BEST_PER_PROTEIN)]
        pairs = [(self.method, other) for other in sorted(others, key=lambda row: -self._board["q3"][row])]
        pairs += [(self.jury_with, self.jury)] if self.jury and self.jury_with else []
        return pd.DataFrame([self._difference(*pair) for pair in pairs]).astype({"proteins_needed": "Int64"})

    @property
    def overlap(self) -> pd.DataFrame:
        """How the newcomer's errors fall beside each other method's."""
        return self._weaknesses[0]

    @property
    def failures(self) -> pd.DataFrame:
        """Accuracy by state, place in a segment, length and class: the newcomer's, the jury's and the best method's."""
        return self._weaknesses[1]

    @cached_property
    def worst(self) -> pd.DataFrame:
        """The proteins on which it falls furthest below the jury, or below the best method where there is no jury."""
        scorecard = self.evaluation.scorecard
        table = scorecard.proteins.loc[scorecard.ranked, ["id", "length"]]
        table[[*self._rivals]] = scorecard.q3([*self._rivals.values()])
        table["difference"] = table["q3"] - table["q3_jury" if self.jury else "q3_best"]
        return table.nsmallest(WORST_SHOWN, "difference").reset_index(drop=True)

    @property
    def verdict(self) -> str:
        rivals = [(self.jury, "the jury"), (self.best, "the best other method")]
        gaps = [f"{self._gap(self.method, row)} against {role} ({row})" for row, role in rivals if row]
        standing = f"{'shares' if (self._ranks == self.rank).sum() > 1 else 'has'} rank {self.rank}"
        words = f"{self.method} has a Q3 of {self.q3:.1f} on {counted(self._board['n'].iloc[0], 'protein')}: "
        words += f"{', and '.join(gaps)}. It {standing} among {len(self._ranks)} methods."
        if self.jury and self.jury_with:
            words += f" Taking it in changes the jury's Q3 by {self._gap(self.jury_with, self.jury)}."
        return words

    def is_worse_than(self, name: str) -> bool:
        """Whether its Q3 is significantly below that of a method, a jury, `jury` or `best`.

        On too few proteins for any difference to be significant, a lower Q3 is enough. So is a tenth of the other's
        proteins left unanswered, or a predictor could pass by failing.
        """
        row = name if name in self._board.index else {"jury": self.jury, "best": self.best}.get(name)
        row = row or next((label for label in self._others if label.rpartition("@")[0] == name), None)
        if row is None or row == self.method:
            choices = ", ".join([*self.differences["other"].unique(), *(["jury"] if self.jury else []), "best"])
            raise InputError(f"cannot compare {self.method} with {name!r}; choose from {choices}")
        ours, theirs = (self.evaluation.scorecard.cards[each].scored for each in (self.method, row))
        if (lacking := (theirs & ~ours).sum()) > _MOST_UNANSWERED * theirs.sum():
            logging.getLogger("eva_jury").warning("%s lacks %d of %s's proteins.", self.method, lacking, row)
            return True
        found = self._difference(self.method, row)
        return bool(
            found["difference"] < 0 and (found["significant"] or self.evaluation.resampled.groups < FEWEST_GROUPS)
        )

    def report(self, path: PathName, *, force: bool = False) -> None:
        from eva_jury.study.reporting import write_comparison

        write_comparison(self, Path(path), force=force)

    def save_figures(
        self, folder: PathName, formats: str | Sequence[str] = "svg", *, force: bool = False
    ) -> list[Path]:
        from eva_jury.study.reporting import comparison_page
        from eva_reports.export import export

        return export(comparison_page(self), Path(folder), listed(formats), force=force)

    def _repr_html_(self) -> str:
        from eva_jury.study.reporting import comparison_html

        return comparison_html(self)

    @property
    def _rivals(self) -> dict[str, str]:
        return {"q3": self.method} | ({"q3_jury": self.jury} if self.jury else {}) | {"q3_best": self.best}

    @cached_property
    def _weaknesses(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        return weaknesses.tables(self.evaluation, self.method, self._others, self._rivals)

    def _difference(self, row: str, other: str) -> dict[str, Any]:
        estimate, at = self.evaluation.resampled.differences(), tuple(map([*self._board.index].index, (row, other)))
        value, margin, significant = estimate.value[at], estimate.margin[at], bool(estimate.p[at] < LEVEL)
        signs = np.sign(np.subtract(*self.evaluation.scorecard.q3([row, other]).T))
        needed = len(signs) * estimate.enlargement[at]
        return {
            "method": row,
            "other": other,
            "n": len(signs),
            "q3": self._board["q3"][row],
            "q3_other": self._board["q3"][other],
            "difference": value,
            "low": value - margin,
            "high": value + margin,
            "p": estimate.p[at],
            "significant": significant,
            **{name: int((signs == sign).sum()) for name, sign in (("wins", 1), ("ties", 0), ("losses", -1))},
            "proteins_needed": None if significant or not needed < 1e12 else int(float(f"{needed:.2g}")),
            "reduction": self.evaluation.reduction,
        }

    def _gap(self, row: str, other: str) -> str:
        found = self._difference(row, other)
        remarks = [f"95% interval {found['low']:+.2f} to {found['high']:+.2f}"] if np.isfinite(found["low"]) else []
        remarks.append("significant" if found["significant"] else "not significant")
        if found["proteins_needed"]:
            remarks.append(f"about {counted(found['proteins_needed'], 'protein')} would settle it")
        return f"{found['difference']:+.2f} ({'; '.join(remarks)})"


def _opposing_jury(field: Field, wish: str, excluded: Sequence[str]) -> Jury:
    rule = ":" not in wish and rule_in(wish)
    jury = Jury(f"jury-{rule}", rule, tuple(field.members)) if rule else saved_jury(field.database, wish)
    if seated := [member for member in jury.members if field.label(member) in excluded]:
        raise InputError(f"{seated[0]} sits on the jury {wish}, so it cannot be measured against it")
    return jury
