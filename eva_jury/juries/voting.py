"""The three juries of Rost et al. (2001), as computed by the first author's program.

Each member casts one vote per residue, all for its own state. The vote's size is 1 (`winner`), the member's
reliability there (`simple`), or that reliability over its mean in this protein (`weighted`). We depart from that
program in two places: a tie goes to the earliest member that voted for a tied state, and a residue where every vote
is zero falls back to `winner`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.errors import InputError
from eva_jury.core.panel import Offsets, Panel, Track, in_steps, offsets_of, predicted_track
from eva_jury.core.records import Prediction
from eva_jury.core.states import UNKNOWN, Floats

VOTING_RULES = ("winner", "simple", "weighted")
TIE = 1e-6


def vote(members: Sequence[Track], offsets: Offsets, rule: str = "weighted") -> Track:
    """The verdict. Its reliability is the winning share of the vote: agreement, not a probability of being right."""
    totals = vote_totals(members, offsets, rule)
    top = totals.max(axis=0)
    leading = totals >= top - TIE
    states = (leading[1] + 2 * leading[2].view(np.uint8)).astype(np.uint8)
    tied = np.flatnonzero(leading.view(np.uint8).sum(axis=0, dtype=np.uint8) > 1)
    states[tied] = UNKNOWN
    for member in reversed(members):
        spoke = tied[member.states[tied] != UNKNOWN]
        decides = spoke[leading[member.states[spoke], spoke]]
        states[decides] = member.states[decides]
    share = top / np.where(top > 0, totals.sum(axis=0), np.nan)
    cn, rwco = (mean_of([getattr(member, name) for member in members]) for name in ("cn", "rwco"))
    return Track(states, share.astype(np.float32), cn=cn, rwco=rwco)


def vote_totals(members: Sequence[Track], offsets: Offsets, rule: str) -> NDArray[np.float64]:
    """The votes for each state, as [state, residue]."""
    if rule not in VOTING_RULES:
        raise InputError(f"unknown jury rule {rule!r}; choose from {', '.join(VOTING_RULES)}")
    totals = np.zeros((3, offsets[-1]))
    for member in members:
        size = _vote_size(member, offsets, rule)
        for state, total in enumerate(totals):
            total += size * (member.states == state)
    if len(void := np.flatnonzero(totals.sum(axis=0) == 0)):
        totals[:, void] = sum(member.states[void] == np.arange(3)[:, None] for member in members)
    return totals


def _vote_size(member: Track, offsets: Offsets, rule: str) -> NDArray[Any] | bool:
    if rule == "winner" or member.reliability is None or member.mean_reliability is None:
        return True
    # A member with no reliability in a protein, or only zeros, votes 1 there.
    scale = np.where(member.mean_reliability > 0, member.mean_reliability if rule == "weighted" else 1, np.nan)
    size: NDArray[np.float64] = in_steps(member.reliability) / np.repeat(scale, np.diff(offsets))
    size[np.isnan(size)] = 1
    return size


def mean_of(columns: Sequence[Floats | None]) -> Floats | None:
    """The mean of the members that give a number at each residue."""
    if not (given := [column for column in columns if column is not None]):
        return None
    counts = np.isfinite(given).sum(axis=0)
    mean: Floats = (np.nansum(given, axis=0) / np.where(counts, counts, np.nan)).astype(np.float32)
    return mean


def jury(predictions: Sequence[Prediction | str], rule: str = "weighted") -> Prediction:
    """The verdict of several predictions, or strings of states, for one protein.

    >>> jury(["HHC", "HEC", "CEC"]).states.tolist()
    [0, 1, 2]
    """
    members = [Prediction.from_letters("protein", "", each) if isinstance(each, str) else each for each in predictions]
    if not members:
        raise InputError("a jury needs at least one prediction")
    sequences = {member.sequence for member in members if member.sequence}
    if len(sequences) > 1 or len({len(member.states) for member in members}) > 1:
        raise InputError("these predictions are of different sequences; eva_jury.consensus matches and aligns them")
    offsets = offsets_of([len(members[0].states)])
    verdict = vote([predicted_track([(member, None)], offsets) for member in members], offsets, rule)
    return prediction_of(verdict, Panel([members[0].target], [*sequences] or [""], offsets, {}), 0, f"jury-{rule}")


def prediction_of(verdict: Track, panel: Panel, protein: int, method: str) -> Prediction:
    """One protein's stretch of a verdict, as a Prediction."""
    span = slice(*panel.offsets[protein : protein + 2])
    columns: dict[str, Any] = {name: getattr(verdict, name) for name in ("reliability", "probabilities", "cn", "rwco")}
    known = {name: each[span] for name, each in columns.items() if each is not None and np.isfinite(each[span]).any()}
    sequence = panel.sequences[protein] or None
    return Prediction(panel.ids[protein], method, verdict.states[span], sequence=sequence, seated=False, **known)
