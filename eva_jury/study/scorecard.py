"""Every method's and jury's counts on every protein of a field, gathered in one walk."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eva_jury.core.panel import Track, per_protein_sum
from eva_jury.core.progress import Progress
from eva_jury.core.residues import RESIDUE_TYPES, residue_codes
from eva_jury.core.states import UNKNOWN
from eva_jury.scores import contacts
from eva_jury.scores.measures import Values, accuracy, ratio, scored_residues
from eva_jury.scores.pairs import extra_tally
from eva_jury.scores.tally import Tally, tally
from eva_jury.study.field import Field
from eva_jury.study.judging import Judged, judge
from eva_jury.study.lineup import BEST_PER_PROTEIN, SeatedJury
from eva_jury.study.roster import Roster

CONTACTS = ("cn", "rwco")


@dataclass(frozen=True, slots=True, eq=False)
class Card:
    """One row's results, with an entry for each protein.

    `tallies` has the three-state counts under "", and those of each extra score under its name.
    `contacts` has, for `cn` and `rwco` where they were scored, the columns Cor, DevA and the four two-state counts.
    `expected_q3` is what a learned jury expects to score, from its own probabilities.
    """

    tallies: Mapping[str, Tally]
    contacts: Mapping[str, Values]
    trained_on: NDArray[np.bool_]
    expected_q3: Values | None = None

    @property
    def counts(self) -> Tally:
        return self.tallies[""]

    @property
    def scored(self) -> NDArray[np.bool_]:
        return scored_residues(self.counts) > 0


@dataclass(frozen=True, slots=True, eq=False)
class Scorecard:
    """`proteins` is the roster's table. `coverage` is, by method, the share of each one's resolved residues."""

    proteins: pd.DataFrame
    annotations: pd.DataFrame
    cards: Mapping[str, Card]
    coverage: Mapping[str, Values]

    @property
    def ranked(self) -> NDArray[np.bool_]:
        return self.proteins["ranked"].to_numpy()

    def q3(self, rows: Sequence[str]) -> Values:
        """Q3 as [ranked protein, row]."""
        return np.column_stack([accuracy(self.cards[row].counts)[self.ranked] for row in rows])


def score_field(
    field: Field, juries: Sequence[SeatedJury], *, extra: Collection[str], cutoffs: bool, progress: Progress
) -> Scorecard:
    roster, thresholds = Roster(field, cutoffs), _BurialThresholds(field)
    parts: dict[str, list[Card]] = defaultdict(list)
    coverage: dict[str, list[Values]] = defaultdict(list)
    members = {label: (label,) for label in field.methods} | {j.name: (*j.members, *j.witnesses) for j in juries}
    learned = {jury.name for jury in juries if jury.learned}
    for batch in field.batches():
        judged = judge(batch, juries)
        for row, track in judged.panel.tracks.items():
            trained_on = np.any([batch.trained_on[member] for member in members[row]], axis=0)
            scores = _tallies(judged, track, extra), _contacts(judged, track, thresholds)
            parts[row].append(Card(*scores, trained_on, _expected_q3(judged, track) if row in learned else None))
        for label, share in judged.coverage.items():
            coverage[label].append(share)
        roster.add(judged, {row: cards[-1].scored for row, cards in parts.items()})
        progress("Scoring", len(roster), field.size)
    cards = {row: _joined(parts.pop(row)) for row in members}
    if len(field.members) > 1:
        cards[BEST_PER_PROTEIN] = _best_per_protein([cards[label] for label in field.members])
    return Scorecard(*roster.tables(), cards, {label: np.concatenate(each) for label, each in coverage.items()})


def _tallies(judged: Judged, track: Track, extra: Collection[str]) -> dict[str, Tally]:
    three, eight, offsets = (judged.truth, track.states), (judged.observed.states8, track.states8), judged.panel.offsets
    return {"": tally(*three, offsets)} | {name: extra_tally(name, three, eight, offsets) for name in extra}


def _expected_q3(judged: Judged, track: Track) -> Values:
    assert track.reliability is not None
    scored = (judged.truth != UNKNOWN) & (track.states != UNKNOWN)
    return 100 * ratio(
        *per_protein_sum(np.array([np.where(scored, track.reliability, 0), scored]), judged.panel.offsets)
    )


class _BurialThresholds(dict[str, Values]):
    """Each residue type's mean observed CN or RWCO in the field: a further walk, made only when first needed."""

    def __init__(self, field: Field) -> None:
        super().__init__()
        self.field = field

    def __missing__(self, name: str) -> Values:
        totals = np.zeros((2, RESIDUE_TYPES))
        for target in self.field.targets():
            if (observed := getattr(target, name)) is not None:
                totals += contacts.totals_by_type(observed, residue_codes(target.sequence))
        self[name] = ratio(*totals)
        return self[name]


def _contacts(judged: Judged, track: Track, thresholds: Mapping[str, Values]) -> dict[str, Values]:
    scores = {}
    for name in CONTACTS:
        if (observed := getattr(judged.observed, name)) is None or (predicted := getattr(track, name)) is None:
            continue
        observed, offsets = np.where(judged.truth == UNKNOWN, np.float32(np.nan), observed), judged.panel.offsets
        limits = thresholds[name][residue_codes(*judged.panel.sequences)]
        two_states = contacts.two_state_counts(observed, predicted, limits, offsets)
        scores[name] = np.column_stack([*contacts.cor_and_deva(observed, predicted, offsets), two_states])
    return scores


def _joined(parts: Sequence[Card]) -> Card:
    def blank(part: Card) -> Values:
        return np.tile([np.nan, np.nan, 0, 0, 0, 0], (len(part.trained_on), 1))

    given = [name for name in CONTACTS if any(name in part.contacts for part in parts)]
    expected = [part.expected_q3 for part in parts if part.expected_q3 is not None]
    return Card(
        {name: Tally.joined([part.tallies[name] for part in parts]) for name in parts[0].tallies},
        {name: np.concatenate([part.contacts.get(name, blank(part)) for part in parts]) for name in given},
        np.concatenate([part.trained_on for part in parts]),
        np.concatenate(expected) if expected else None,
    )


def _best_per_protein(members: Sequence[Card]) -> Card:
    """For each protein, the member with the highest Q3; the earliest on a tie."""
    best = np.argmax([np.nan_to_num(accuracy(member.counts), nan=-1) for member in members], axis=0)
    chosen: NDArray[Any] = best * len(best) + np.arange(len(best))
    tallies = {name: Tally.joined([member.tallies[name] for member in members])[chosen] for name in members[0].tallies}
    return Card(tallies, {}, np.concatenate([member.trained_on for member in members])[chosen])
