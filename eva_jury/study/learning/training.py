"""Training a jury on a field, so that every protein of the field has a stacker that saw none of its homologues."""

import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.panel import per_protein_sum, speaks
from eva_jury.core.progress import Progress, silent
from eva_jury.core.states import UNKNOWN
from eva_jury.core.wording import counted
from eva_jury.juries.learned.stacking import Examples, fit_stackers
from eva_jury.study.field import Field
from eva_jury.study.learning import Declined
from eva_jury.study.learning.alignment import Integers
from eva_jury.study.learning.families import Families, deal
from eva_jury.study.learning.jury import LearnedJury, Voice
from eva_jury.study.sources import batched

FOLDS = 5
FEWEST_FAMILIES = 30
MOST_RESIDUES = 300_000  # a larger study is sampled,
_LEAST_SAMPLE = 200  # but never down to fewer proteins than these


class _Candidate(NamedTuple):
    """Sorted, those that most voices predict come first, in an order that owes nothing to the study's own."""

    absences: int
    checksum: int
    sequence: str
    position: int


def train(
    field: Field, members: Sequence[str], witnesses: Sequence[str] = (), *, progress: Progress = silent
) -> LearnedJury:
    """Members and witnesses are labels in the field. Raises Declined if there is too little to learn from."""
    labels = [*members, *witnesses]
    candidates, eight_state = _survey(field, labels)
    if len(candidates) < FEWEST_FAMILIES:
        raise _too_few(f"there {'is' if len(candidates) == 1 else 'are'} only {len(candidates)}")
    fitting = np.searchsorted(np.cumsum([len(each.sequence) for each in candidates]), MOST_RESIDUES, "right")
    sample = candidates[: max(int(fitting), _LEAST_SAMPLE)]
    families = Families.of([each.sequence for each in sample])
    if len(families) < FEWEST_FAMILIES:
        raise _too_few(f"these {len(sample):,} are homologues of only {len(families)}")

    sizes = np.bincount(families.numbers)
    saw = deal(sizes, FOLDS) != np.arange(FOLDS)[:, None]
    for done, batch in enumerate(batched(candidates[len(sample) :], 1_000)):
        progress("Finding homologues", len(sample) + 1_000 * done + len(batch), len(candidates))
        _make_room(saw, sizes, families.related_to([each.sequence for each in batch]))
    if (left := saw.sum(axis=1).min()) < FEWEST_FAMILIES // 2:
        raise _too_few(f"only {left} are left once the homologues of the others are set aside")

    positions = np.array([each.position for each in sample])
    examples = Examples.of((b.panel for b in field.only(np.sort(positions).tolist()).batches()), labels, eight_state)
    weights = (saw / np.sqrt(sizes))[:, families.numbers].astype(np.float32)  # a large family must not drown the rest
    stackers = fit_stackers(examples, positions.argsort().argsort(), weights, progress)
    voices = [Voice(label, field.methods[label].method, label in witnesses, label in eight_state) for label in labels]
    return LearnedJury(voices, field.reduction, stackers, families, saw)


def _survey(field: Field, labels: Sequence[str]) -> tuple[list[_Candidate], list[str]]:
    """One candidate for each sequence that is solved and predicted; and the voices that give eight states."""
    best: dict[str, _Candidate] = {}
    eight_state: set[str] = set()
    first = unknown = 0
    for batch in field.batches():
        panel = batch.panel
        assert panel.observed is not None
        tracks = {label: panel.tracks[label] for label in labels}
        eight_state |= {label for label, track in tracks.items() if track.states8 is not None}
        absences = np.sum([~speaks(track, panel.offsets) for track in tracks.values()], axis=0).tolist()
        heard = np.any([track.states != UNKNOWN for track in tracks.values()], axis=0)
        for k in np.flatnonzero(per_protein_sum(heard & (panel.observed.states != UNKNOWN), panel.offsets)).tolist():
            sequence = panel.sequences[k]
            unknown += not batch.targets[k].has_sequence
            candidate = _Candidate(absences[k], zlib.crc32(sequence.encode()), sequence, first + k)
            best[sequence] = min(best.get(sequence, candidate), candidate)
        first += len(panel.ids)
    if unknown:
        raise Declined(
            f"the learned jury needs sequences to keep homologues apart, and has none for {counted(unknown, 'target')}"
        )
    return sorted(best.values()), [label for label in labels if label in eight_state]


def _make_room(saw: NDArray[np.bool_], sizes: Integers, relatives: Iterable[Integers]) -> None:
    """A protein outside the sample may have homologues in several folds: the stacker that loses least gives them up."""
    for families in relatives:
        saw[(saw[:, families] @ sizes[families]).argmin(), families] = False


def _too_few(found: str) -> Declined:
    return Declined(f"the learned jury needs {FEWEST_FAMILIES} unrelated solved proteins, and {found}")
