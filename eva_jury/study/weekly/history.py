"""Every method's own scores on every solved target, dated: what the standings, trends and warnings start from."""

from collections import Counter
from datetime import date

import pandas as pd

from eva_db.database import Database
from eva_jury.core.progress import Progress
from eva_jury.study.field import Field
from eva_jury.study.leaderboard import per_protein
from eva_jury.study.scorecard import score_field
from eva_jury.study.weekly.dates import week_of

_SCORES = ["id", "week", "method", "q3", "sov", "bad", "blind", "before_cutoff"]


class History:
    """`targets` is indexed by key. `scores` has, beside what the site shows, `key`, `name`, `order` and `counts`.

    A score counts unless it is from before the method's cut-off, or of a copy of another target of its week.
    """

    def __init__(self, database: Database, reduction: str, progress: Progress) -> None:
        self.field = field = Field(database, reduction=reduction)
        with database.reading() as store:
            self.stored, self.failures = store.methods(), store.failed_pairs()
            self.days = store.target_days([*store.target_keys(), *field.keys])
            self.predicted, blind = store.predicted_pairs(), store.blind_pairs(field.keys)
        rows = [(t.id, t.released, len(t.sequence), len(t.resolved_sequence()), t.sequence) for t in field.targets()]
        targets = pd.DataFrame(
            rows, pd.Index(field.keys, name="key"), ["id", "released", "length", "resolved", "group"]
        )
        targets.insert(1, "week", [week_of(self.days.get(key, date.min)) for key in field.keys])
        self.targets = targets.drop(columns="group")
        self.scores = pd.DataFrame(columns=[*_SCORES, "key", "name", "order", "counts"])
        if field.size and field.methods:
            scores = per_protein(score_field(field, [], extra=(), cutoffs=True, progress=progress))
            scores = scores.loc[scores["method"].isin(field.methods), ["id", "method", "q3", "sov", "bad"]]
            self.scores = self._dated(scores.merge(targets.reset_index(), on="id"), blind)
        self.scores = self.scores.astype(dict.fromkeys(["blind", "before_cutoff", "counts"], bool))

    @property
    def per_protein(self) -> pd.DataFrame:
        return self.scores[_SCORES]

    @property
    def labels(self) -> dict[int, str]:
        """By method key, also for those that have only ever failed."""
        scored = {each.key: label for label, each in self.field.methods.items()}
        versions = Counter(each.method.name for each in self.stored)
        return {each.key: each.method.names[versions[each.method.name] > 1] for each in self.stored} | scored

    def coverage(self) -> pd.DataFrame:
        labels, failed = self.labels, Counter(method for _, method in self.failures)
        rows = []
        for each in self.stored:
            own, method = self.scores[self.scores["method"] == labels[each.key]], each.method
            counts = (
                len(own),
                100 * len(own) / max(len(self.targets), 1),
                own["blind"].sum(),
                own["before_cutoff"].sum(),
            )
            rows.append([labels[each.key], method.name, method.version, method.cutoff, *counts, failed[each.key]])
        columns = ["method", "name", "version", "cutoff", "predicted", "coverage", "blind", "before_cutoff", "failed"]
        return pd.DataFrame(rows, columns=columns)

    def _dated(self, scores: pd.DataFrame, blind: set[tuple[int, int]]) -> pd.DataFrame:
        methods = [self.field.methods[label] for label in scores["method"]]
        scores = scores.assign(
            name=[each.method.name for each in methods],
            order=[each.key for each in methods],
            blind=[(key, each.key) in blind for key, each in zip(scores["key"], methods, strict=True)],
            before_cutoff=[
                bool(day and each.method.cutoff and day <= each.method.cutoff)
                for day, each in zip(scores["released"], methods, strict=True)
            ],
        )
        counts = ~scores["before_cutoff"] & ~scores.duplicated(["method", "week", "group"])
        return scores.assign(counts=counts)[[*_SCORES, "key", "name", "order", "counts"]]
