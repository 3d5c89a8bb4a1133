"""Which jury? Accuracy against its size, and what each member adds.

Members are chosen on four fifths of the proteins and scored on the fifth that had no say, in turn.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eva_jury.core.errors import InputError
from eva_jury.core.panel import Track, offsets_of, per_protein_sum
from eva_jury.core.states import UNKNOWN
from eva_jury.juries.voting import vote
from eva_jury.scores.measures import Values
from eva_jury.scores.significance import LEVEL, bootstrap
from eva_jury.study.evaluation import Evaluation
from eva_jury.study.judging import judge

FOLDS = 5
FEWEST_SEQUENCES = 2 * FOLDS
MOST_PROTEINS = 2_000  # a larger study is sampled

Members = tuple[int, ...]
Q3Of = Callable[[Members], Values]


@dataclass(frozen=True, slots=True)
class JurySizes:
    """`difference` is against the jury of all members, with its 95% interval from `low` to `high`.

    `sizes` has a row per `choice` and `size`: `search` adds whichever member helps most, and `best` takes the most
    accurate, as Rost et al. did. Its `members` are those chosen on all the proteins, for use on new ones.
    `contributions` has a row per member: what the jury of all gains over the jury without it.
    """

    sizes: pd.DataFrame
    contributions: pd.DataFrame
    rule: str

    @property
    def verdict(self) -> str:
        best = self.sizes[self.sizes["choice"] == "best"].to_dict("records")
        few, whole = best[min(2, len(best) - 2)], best[-1]
        test = "significant" if few["significant"] else "not significant"
        return (
            f"Cross-validated on {whole['n']:,} proteins, the {self.rule} jury of the best {few['size']} has a Q3 of "
            f"{few['q3']:.1f} and that of all {whole['size']} has {whole['q3']:.1f}: a difference of "
            f"{few['difference']:+.2f} (95% interval {few['low']:+.2f} to {few['high']:+.2f}; {test})."
        )


def obstacle(evaluation: Evaluation) -> str | None:
    """Why jury sizes cannot be compared, if they cannot."""
    if len(evaluation.field.members) < 2:
        return "choosing a jury needs at least two methods"
    if evaluation.resampled.groups < FEWEST_SEQUENCES:
        return f"choosing a jury needs at least {FEWEST_SEQUENCES} different proteins that every method predicts"
    return None


def jury_sizes(evaluation: Evaluation, rule: str = "weighted") -> JurySizes:
    if reason := obstacle(evaluation):
        raise InputError(reason)
    random, labels = np.random.default_rng(evaluation.seed), evaluation.field.members
    chosen = evaluation.scorecard.ranked.copy()
    chosen[random.permutation(np.flatnonzero(chosen))[MOST_PROTEINS:]] = False
    distinct, groups = np.unique(evaluation.proteins["group"].to_numpy()[chosen], return_inverse=True)
    folds = random.permutation(len(distinct))[groups] % FOLDS
    q3_of, everyone = _scorer(evaluation, chosen, rule), tuple(range(len(labels)))

    rows, held_out = [], np.zeros((len(groups), 2, len(labels)))
    for column, (choice, orders) in enumerate({"search": _searched, "best": _ranked}.items()):
        for fold in range(FOLDS):
            for members in orders(everyone, q3_of, folds != fold):
                held_out[folds == fold, column, len(members) - 1] = q3_of(members)[folds == fold]
        for members in orders(everyone, q3_of, folds >= 0):
            rows.append({"choice": choice, "size": len(members), "members": ",".join(labels[k] for k in members)})
    sizes = _against(held_out.reshape(len(groups), -1), q3_of(everyone), groups, evaluation.seed, sign=1)
    without = np.column_stack([q3_of(everyone[:k] + everyone[k + 1 :]) for k in everyone])
    gains = _against(without, q3_of(everyone), groups, evaluation.seed, sign=-1).rename(columns={"q3": "q3_without"})
    return JurySizes(pd.DataFrame(rows).join(sizes), pd.DataFrame({"member": labels}).join(gains), rule)


def _ranked(everyone: Members, q3_of: Q3Of, choosers: NDArray[np.bool_]) -> Iterator[Members]:
    order = sorted(everyone, key=lambda member: -q3_of((member,))[choosers].mean())
    return (tuple(sorted(order[: size + 1])) for size in everyone)


def _searched(everyone: Members, q3_of: Q3Of, choosers: NDArray[np.bool_]) -> Iterator[Members]:
    members: Members = ()
    for _ in everyone:
        larger = [tuple(sorted((*members, new))) for new in everyone if new not in members]
        members = max(larger, key=lambda jury: q3_of(jury)[choosers].mean())
        yield members


def _against(q3: Values, whole: Values, groups: NDArray[np.intp], seed: int, sign: int) -> pd.DataFrame:
    gap = bootstrap(sign * (q3 - whole[:, None]), groups, seed=seed).means()
    interval = {"low": gap.value - gap.margin, "high": gap.value + gap.margin, "significant": gap.p < LEVEL}
    return pd.DataFrame({"n": len(q3), "q3": q3.mean(axis=0), "difference": gap.value, **interval})


def _scorer(evaluation: Evaluation, chosen: NDArray[np.bool_], rule: str) -> Q3Of:
    """Per-protein Q3 of any jury. Only residues on which the members differ are kept, since only they need a vote."""
    labels, truths, counts = evaluation.field.members, [], []
    pieces: list[list[Sequence[NDArray[np.generic]]]] = [[] for _ in labels]
    for batch in evaluation.field.only(np.flatnonzero(chosen).tolist()).batches():
        judged, offsets = judge(batch, ()), batch.panel.offsets
        tracks, scored = [judged.panel.tracks[label] for label in labels], judged.truth != UNKNOWN
        disputed = scored & np.any([track.states != tracks[0].states for track in tracks], axis=0)
        agreed_right = scored & ~disputed & (tracks[0].states == judged.truth)
        counts.append(per_protein_sum(np.array([scored, disputed, agreed_right]), offsets))
        truths.append(judged.truth[disputed])
        for piece, track in zip(pieces, tracks, strict=True):
            reliability = np.full(offsets[-1], np.nan, np.float32) if track.reliability is None else track.reliability
            mean = np.full(len(offsets) - 1, np.nan) if track.mean_reliability is None else track.mean_reliability
            piece.append((track.states[disputed], reliability[disputed], mean))
    truth, (residues, in_dispute, sure) = np.concatenate(truths), np.concatenate(counts, axis=1)
    members = [Track(*map(np.concatenate, zip(*piece, strict=True))) for piece in pieces]
    bounds = offsets_of(in_dispute.astype(np.int64))

    @cache
    def q3_of(jury: Members) -> Values:
        right = offsets_of(vote([members[k] for k in jury], bounds, rule).states == truth)  # a running count
        q3: Values = 100 * (sure + np.diff(right[bounds])) / residues
        return q3

    return q3_of
