"""A field, scored."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from eva_jury.core.atomic import write_output
from eva_jury.core.errors import InputError
from eva_jury.core.progress import Progress, silent
from eva_jury.core.states import reduction_label
from eva_jury.scores.measures import percent, scored_residues
from eva_jury.scores.pairs import check_extra
from eva_jury.scores.significance import Bootstrap, bootstrap
from eva_jury.study import leaderboard, verdict
from eva_jury.study.field import Field
from eva_jury.study.judging import Judged, judge
from eva_jury.study.lineup import Wish, default_line_up, line_up
from eva_jury.study.scorecard import Scorecard, score_field
from eva_jury.study.sources import PathName, listed

if TYPE_CHECKING:
    from eva_jury.study.jury_sizes import JurySizes
    from eva_reports.figure import Figure
    from eva_reports.parts import Page


class Evaluation:
    """The methods of a field and their juries, scored on the proteins and residues that all of them predict.

    `problems` names each file or prediction that did not reach the study.
    """

    def __init__(
        self,
        field: Field,
        juries: Sequence[Wish] | None = None,
        *,
        extra: Collection[str] = (),
        cutoffs: bool = True,
        seed: int = 0,
        progress: Progress = silent,
    ) -> None:
        check_extra(extra)
        if not field.size and (field.since or field.until):
            raise InputError("no solved target has a release date in that period")
        if not field.size:
            raise InputError("there is no solved target to score against")
        if not field.methods:
            raise InputError("there is no prediction to score")
        if field.witnesses and not field.members:
            raise InputError("a witness needs a jury to speak to: give at least one other method")
        self.field, self.extra, self.cutoffs, self.seed, self.progress = field, extra, cutoffs, seed, progress
        with field.database.reading() as store:
            self.problems = [*store.problems(), *map(str, store.failures())]
        if juries is None:
            self.juries, self._declined = default_line_up(field, progress)
        else:
            self.juries, self._declined = line_up(field, juries, cache(self._ranking), progress), []
        self.scorecard: Scorecard = score_field(field, self.juries, extra=extra, cutoffs=cutoffs, progress=progress)
        labels = {reduction_label(field.reduction, eight_state) for eight_state in set(self.proteins["eight_state"])}
        self.reduction = " and ".join(sorted(labels, reverse=True))

    @property
    def proteins(self) -> pd.DataFrame:
        """A row per solved target, with `ranked`, or else `left_out` and `detail` to say why not."""
        return self.scorecard.proteins

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """A row per method, then per jury, then `best-per-protein`."""
        table = leaderboard.leaderboard_table(self.field, self.juries, self.scorecard, self.resampled, self.pairwise)
        return table.assign(
            field_average=table["q3"][table["method"].isin(self.field.members)].mean(),
            baseline=self.baseline,
            reduction=self.reduction,
        )

    @cached_property
    def per_protein(self) -> pd.DataFrame:
        return leaderboard.per_protein(self.scorecard).assign(reduction=self.reduction)

    @cached_property
    def pairwise(self) -> pd.DataFrame:
        rows, tested = [*self.scorecard.cards], leaderboard.contenders(self.field, self.juries)
        table = leaderboard.pairwise_table(rows, tested, self.resampled, self.scorecard.q3(rows))
        return table.assign(reduction=self.reduction)

    @cached_property
    def resampled(self) -> Bootstrap:
        """The bootstrap of Q3, with a column for each row of the leaderboard."""
        groups = self.proteins["group"].to_numpy()[self.scorecard.ranked]
        return bootstrap(self.scorecard.q3([*self.scorecard.cards]), groups, seed=self.seed)

    @cached_property
    def baseline(self) -> float:
        """A floor: the Q3 of the best answer that is one state everywhere."""
        counts = next(iter(self.scorecard.cards.values())).counts[self.scorecard.ranked]
        shares = percent(counts.confusion.sum(axis=2), scored_residues(counts)[:, None])
        return float(shares.mean(axis=0).max()) if len(shares) else np.nan

    @property
    def verdict(self) -> str:
        """Who leads, by how much, and whether a jury does better."""
        return verdict.verdict(self.leaderboard, self.pairwise)

    @cached_property
    def notes(self) -> list[str]:
        """What a reader must know to take the leaderboard rightly."""
        return [*verdict.notes(self.leaderboard, self.proteins), *self._declined]

    @cached_property
    def trust(self) -> pd.DataFrame:
        """Whom each learned jury trusts, and where."""
        from eva_jury.study.learning.trust import trust_table

        return trust_table(self.field, self.juries, self.scorecard.ranked)

    def save_jury(self, path: PathName, *, force: bool = False) -> None:
        """Write the first learned jury to a file, which `consensus` can apply to other proteins."""
        from eva_jury.study.learning.juryfile import dumps

        if not (learned := [jury.learned for jury in self.juries if jury.learned]):
            raise InputError(" ".join(["there is no learned jury to save.", *(self._declined or ["See --jury."])]))
        write_output(Path(path), [dumps(learned[0])], force=force)

    def jury_sizes(self, rule: str = "weighted") -> "JurySizes":
        """Accuracy against the jury's size, cross-validated, and what each member adds."""
        from eva_jury.study.jury_sizes import jury_sizes

        return jury_sizes(self, rule)

    def report(self, path: PathName, *, force: bool = False) -> None:
        """Write the HTML report or, to a name that ends in .md or .tex, the leaderboard."""
        from eva_jury.study.reporting import write_report

        write_report(self, Path(path), force=force)

    def save_figures(
        self, folder: PathName, formats: str | Sequence[str] = "svg", *, force: bool = False
    ) -> list[Path]:
        """Write the report's figures as svg, pdf or png, its tables as Markdown and LaTeX, and the TSV of each."""
        from eva_reports.export import export

        return export(self.page, Path(folder), listed(formats), force=force)

    @property
    def figures(self) -> dict[str, "Figure"]:
        """The report's figures by name. Each shows in Jupyter, and has its `table` and an Altair `chart`."""
        return self.page.figures()

    @cached_property
    def page(self) -> "Page":
        from eva_jury.study.reporting import report_page

        return report_page(self)

    def _repr_html_(self) -> str:
        from eva_jury.study.reporting import evaluation_html

        return evaluation_html(self)

    def judged(self) -> Iterator[Judged]:
        """Walk the residues again, in batches that follow the order of `proteins`."""
        return (judge(batch, self.juries) for batch in self.field.batches())

    def _ranking(self) -> list[str]:
        methods = [*self.field.methods]
        q3 = score_field(self.field, [], extra=(), cutoffs=self.cutoffs, progress=self.progress).q3(methods)
        return [methods[column] for column in np.argsort(-q3.sum(axis=0), kind="stable")]
