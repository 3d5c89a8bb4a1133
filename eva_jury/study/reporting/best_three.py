"""The paper's juries of the best three, scored on the report's own walk and so on the same residues as every row."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from eva_jury.core.records import Jury
from eva_jury.juries.voting import VOTING_RULES
from eva_jury.scores.pairs import extra_tally
from eva_jury.scores.significance import bootstrap
from eva_jury.scores.tally import Tally, tally
from eva_jury.study.evaluation import Evaluation
from eva_jury.study.judging import Judged
from eva_jury.study.leaderboard import leaderboard_table
from eva_jury.study.lineup import BEST_THREE, seat
from eva_jury.study.scorecard import Card


class BestThree:
    """A jury for each rule that sits over a larger field. `rows` are the leaderboard's, from the best down."""

    def __init__(self, evaluation: Evaluation, rows: Sequence[str]) -> None:
        self._evaluation, members = evaluation, evaluation.field.members
        best = [row for row in rows if row in members][:3]
        wishes = [
            Jury(f"jury-{rule}:{BEST_THREE}", rule, tuple(row for row in members if row in best))
            for rule in VOTING_RULES
            if len(members) > 3 and f"jury-{rule}" in rows and f"jury-{rule}:{BEST_THREE}" not in rows
        ]
        self._juries = [seat(evaluation.field, wish, picked_on_scored=True) for wish in wishes]
        self._tallies: dict[str, dict[str, list[Tally]]] = defaultdict(lambda: defaultdict(list))

    def add(self, judged: Judged) -> None:
        for jury in self._juries:
            verdict, offsets = jury.decide(judged.panel), judged.panel.offsets
            three, eight = (judged.truth, verdict.states), (judged.observed.states8, verdict.states8)
            self._tallies[jury.name][""].append(tally(*three, offsets))
            for name in self._evaluation.extra:
                self._tallies[jury.name][name].append(extra_tally(name, three, eight, offsets))

    def rows(self) -> list[pd.DataFrame]:
        """Their rows of the leaderboard, if there are any, once every batch is added."""
        if not self._juries:
            return []
        evaluation, cards = self._evaluation, dict(self._evaluation.scorecard.cards)
        for jury in self._juries:
            tallies = {name: Tally.joined(parts) for name, parts in self._tallies[jury.name].items()}
            cards[jury.name] = Card(tallies, {}, np.any([cards[each].trained_on for each in jury.members], axis=0))
        scorecard, juries = replace(evaluation.scorecard, cards=cards), [*evaluation.juries, *self._juries]
        groups = scorecard.proteins["group"].to_numpy()[scorecard.ranked]
        resampled = bootstrap(scorecard.q3([*cards]), groups, seed=evaluation.seed)
        board = leaderboard_table(evaluation.field, juries, scorecard, resampled, evaluation.pairwise)
        return [board[board["method"].isin(self._tallies)]]
