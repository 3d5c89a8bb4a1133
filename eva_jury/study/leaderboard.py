"""The leaderboard, the pairwise differences and the per-protein table, from a scorecard."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eva_jury.scores import contacts
from eva_jury.scores.measures import Values, accuracy, matthews, measures, scored_residues, structural_classes
from eva_jury.scores.pairs import extra_score, per_protein_table
from eva_jury.scores.significance import LEVEL, Bootstrap, eva_threshold, holm, shared_ranks
from eva_jury.study.field import Field
from eva_jury.study.lineup import BEST_PER_PROTEIN, SeatedJury
from eva_jury.study.scorecard import Card, Scorecard

_POOLED_FIRST = ("mcc_", "q_obs_", "q_prd_")  # a bare name is the pooled score for these, and the mean for all others
_ALWAYS_DEFINED = ("q3", "sov", "bad", "content_error_h", "content_error_e", "expected_q3")
_FIRST = ["method", "n", "q3", "sov", "bad", "mcc_h", "mcc_e", "rank", "q3_low", "q3_high", "kind", "version"]


def contenders(field: Field, juries: Sequence[SeatedJury]) -> list[str]:
    """The rows that are tested and ranked: none that looked at the structures which score it."""
    return [*field.methods, *(jury.name for jury in juries if not jury.picked_on_scored)]


def pairwise_table(rows: Sequence[str], tested: Sequence[str], resampled: Bootstrap, q3: Values) -> pd.DataFrame:
    """Q3 of `method` less that of `other`, for each ordered pair. `p` is corrected for the number of pairs."""
    index = np.array([rows.index(row) for row in tested])
    differences, grid = resampled.differences(), np.ix_(index, index)
    value, margin, p = differences.value[grid], differences.margin[grid], holm(differences.p[grid])
    threshold = eva_threshold(q3[:, index])
    first, second = np.nonzero(~np.eye(len(tested), dtype=bool))
    columns = {
        "difference": value,
        "low": value - margin,
        "high": value + margin,
        "p": p,
        "significant": p < LEVEL,
        "eva_significant": np.abs(value) > np.maximum.outer(threshold, threshold),
    }
    names = {"method": np.array(tested, object)[first], "other": np.array(tested, object)[second]}
    return pd.DataFrame(names | {name: matrix[first, second] for name, matrix in columns.items()})


def leaderboard_table(
    field: Field, juries: Sequence[SeatedJury], scorecard: Scorecard, resampled: Bootstrap, pairwise: pd.DataFrame
) -> pd.DataFrame:
    rows, ranked = [*scorecard.cards], scorecard.ranked
    table = pd.DataFrame([_summary(card, ranked) for card in scorecard.cards.values()], index=rows)
    margin, q3 = resampled.means().margin, scorecard.q3(rows)
    resolved = scorecard.proteins["resolved"].to_numpy()
    members = {jury.name: jury.members for jury in juries}
    by_row: dict[str, Mapping[str, Any]] = {
        "version": {label: each.method.version for label, each in field.methods.items()},
        "members": {name: ",".join(labels) for name, labels in members.items()},
        "witnesses": {jury.name: ",".join(jury.witnesses) for jury in juries},
        "kind": {label: "witness" if label in field.witnesses else "method" for label in field.methods}
        | dict.fromkeys(members, "jury")
        | {BEST_PER_PROTEIN: "ceiling"},
    }
    gap_shares = {name: _gap_share(q3[:, rows.index(name)], scorecard.q3(labels)) for name, labels in members.items()}
    table = table.assign(
        method=rows,
        q3_low=table["q3"] - margin,
        q3_high=table["q3"] + margin,
        eva_threshold=eva_threshold(q3),
        gap_share=pd.Series(gap_shares, dtype=float),
        coverage=100 * table["n_own"] / max((resolved > 0).sum(), 1),
        residue_coverage=pd.Series(
            {label: _mean(100 * share[share > 0]) for label, share in scorecard.coverage.items()}, dtype=float
        ),
        picked_on_scored=[row in {jury.name for jury in juries if jury.picked_on_scored} for row in rows],
        **{column: [values.get(row, "") for row in rows] for column, values in by_row.items()},
    )
    tested = contenders(field, juries)
    for column, test in (("rank", "significant"), ("eva_rank", "eva_significant")):
        differs = np.zeros((len(tested), len(tested)), bool)
        differs[~np.eye(len(tested), dtype=bool)] = pairwise[test]
        ranks = pd.Series(shared_ranks(table.loc[tested, "q3"].to_numpy(), differs), tested, "Int64")
        table[column] = ranks if ranked.any() else ranks[:0]
    return table[[*_FIRST, *table.columns.drop(_FIRST)]].reset_index(drop=True)


def per_protein(scorecard: Scorecard) -> pd.DataFrame:
    """A row for each protein and each row of the leaderboard that has a score on it."""
    parts = []
    for row, card in scorecard.cards.items():
        table = per_protein_table(card.counts).assign(**_optional_scores(card))
        table.insert(0, "id", scorecard.proteins["id"])
        table.insert(1, "method", row)
        parts.append(table.assign(ranked=scorecard.ranked, trained_on=card.trained_on)[card.scored])
    table = pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
    return table[[*table.columns.drop(["ranked", "trained_on"]), "ranked", "trained_on"]]


def _optional_scores(card: Card) -> dict[str, Values]:
    scores = {name: extra_score(name, counts) for name, counts in card.tallies.items() if name}
    for name, values in card.contacts.items():
        scores |= {f"{name}_cor": values[:, 0], f"{name}_deva": values[:, 1], f"{name}_q2": contacts.q2(values[:, 2:])}
    return scores if card.expected_q3 is None else scores | {"expected_q3": card.expected_q3}


def _summary(card: Card, ranked: NDArray[np.bool_]) -> dict[str, Any]:
    """Each score as a mean over proteins and pooled, with the number of proteins in each mean that may skip some."""
    counts = card.counts[ranked]
    each = measures(counts) | {name: values[ranked] for name, values in _optional_scores(card).items()}
    pooled = measures(counts.pooled())
    pooled |= {name: extra_score(name, extra[ranked].pooled()) for name, extra in card.tallies.items() if name}
    headline: dict[str, Any] = {"n": int(ranked.sum())}
    further: dict[str, Any] = {}
    for name, values in each.items():
        if name.startswith(_POOLED_FIRST):
            headline[name], further[f"{name}_mean"] = pooled[name][0], _mean(values)
        else:
            headline[name] = _mean(values)
            further |= {f"{name}_pooled": pooled[name][0]} if name in pooled else {}
        if name not in _ALWAYS_DEFINED:
            further[f"{name}_n"] = int(np.isfinite(values).sum())
    for name, values in card.contacts.items():
        totals = values[ranked, 2:].sum(axis=0, keepdims=True)
        headline[f"{name}_mcc"], further[f"{name}_q2_pooled"] = matthews(*totals.T)[0], contacts.q2(totals)[0]
    own = card.counts[card.scored]
    return headline | further | {
        "class_agreement": _mean(100 * np.equal(*structural_classes(counts))),
        "residues": int(scored_residues(counts).sum()),
        "n_own": len(own.confusion),
        "q3_own": _mean(accuracy(own)),
        "trained_on": int(card.trained_on[ranked].sum()),
        "one_state": np.count_nonzero(own.confusion.sum(axis=(0, 1))) == 1,
    }  # fmt: skip


def _gap_share(jury: Values, members: Values) -> float:
    """The percentage that a jury takes of the gap from its best member to its best member per protein."""
    if not len(jury):
        return np.nan
    best, ceiling = members.mean(axis=0).max(), members.max(axis=1).mean()
    return float(100 * (jury.mean() - best) / (ceiling - best)) if ceiling > best + 1e-9 else np.nan


def _mean(values: NDArray[Any]) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan
