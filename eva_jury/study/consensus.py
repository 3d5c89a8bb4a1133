"""A jury's verdict where no structure is known."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eva_db.store import BATCH, Store
from eva_jury.core.errors import EvaJuryError, InputError
from eva_jury.core.panel import speaks
from eva_jury.core.progress import Progress, silent
from eva_jury.core.records import Prediction, Target
from eva_jury.core.states import UNKNOWN
from eva_jury.juries.voting import prediction_of
from eva_jury.study import matching
from eva_jury.study.field import Field
from eva_jury.study.files import warn
from eva_jury.study.lineup import BEST_THREE, Wish, line_up, rule_in, saved_jury
from eva_jury.study.outcome import Outcome
from eva_jury.study.sources import Input, Methods, Origin, PathName, batched, method_sources
from eva_jury.study.study import Study
from eva_predictors.plugins import Settings


@dataclass(frozen=True, slots=True, eq=False)
class ProteinConsensus:
    """A voting jury's `verdict.reliability` is the winning share of the vote: agreement, not confidence.

    A learned jury's is the probability of being right. Its witnesses stand among the `members` here.
    """

    verdict: Prediction
    members: Mapping[str, Prediction]  # each placed in the verdict's sequence

    @property
    def expected_q3(self) -> float | None:
        """What a learned jury expects to score on this protein."""
        if self.verdict.probabilities is None or self.verdict.reliability is None:
            return None
        return float(100 * np.nanmean(self.verdict.reliability))

    @property
    def disputed(self) -> NDArray[np.bool_]:
        """Where any member names another state than the jury."""
        states = np.array([member.states for member in self.members.values()])
        disputed: NDArray[np.bool_] = ((states != self.verdict.states) & (states != UNKNOWN)).any(axis=0)
        return disputed


class Consensus:
    """`proteins` has each protein that got a verdict, and `problems` names the others."""

    def __init__(self, field: Field, jury: Wish = "weighted") -> None:
        juries = line_up(field, [jury], _no_ranking)
        if not juries or (len(juries[0].members) < 2 and not juries[0].learned):
            given = ", ".join(field.methods) or "none"
            raise InputError(f"a consensus needs at least two methods; found {given}. Give each as a path of its own")
        self.jury, self.members = juries[0].name, (*juries[0].members, *juries[0].witnesses)
        if juries[0].learned and (strangers := [label for label in field.methods if label not in self.members]):
            raise InputError(f"{self.jury} was trained on {', '.join(self.members)}, and not on {', '.join(strangers)}")
        self.proteins: list[ProteinConsensus] = []
        self.skipped: list[EvaJuryError] = []
        for panel in (batch.panel for batch in field.batches()):
            verdict = juries[0].decide(panel)
            present = {label: speaks(panel.tracks[label], panel.offsets) for label in self.members}
            for k, decided in enumerate(speaks(verdict, panel.offsets)):
                if decided:
                    members = {m: prediction_of(panel.tracks[m], panel, k, m) for m in self.members if present[m][k]}
                    self.proteins.append(ProteinConsensus(prediction_of(verdict, panel, k, self.jury), members))
                else:
                    lacking = ", ".join(label for label in self.members if not present[label][k])
                    self.skipped.append(
                        InputError(f"{panel.ids[k]} has no verdict: it lacks a prediction by {lacking}")
                    )
        with field.database.reading() as store:
            self.problems = [*store.problems(), *map(str, [*store.failures(), *self.skipped])]

    @property
    def predictions(self) -> list[Prediction]:
        return [protein.verdict for protein in self.proteins]

    def report(self, path: PathName, *, force: bool = False) -> None:
        from eva_jury.study.reporting import write_consensus

        write_consensus(self, Path(path), force=force)


def consensus(
    methods: Methods,
    *,
    jury: Wish = "weighted",
    db: PathName | None = None,
    sequences: Input | Iterable[Input] = (),
    format: str | None = None,
    reduction: str = "standard",
    settings: Settings | None = None,
    config: PathName | None = None,
    progress: Progress = silent,
) -> Consensus:
    """The jury's verdict on each protein that the methods predict, or on each of `sequences`.

    `jury` is a voting rule, a learned jury's file, or the name of a jury in the study `db`.
    """
    jury = _found(jury, db)
    sources = method_sources(methods, format=format, settings=settings or Settings(), config=config)
    sources = [Origin(each.path, list(each.records)) if isinstance(each, Origin) else each for each in sources]
    with Study(progress=progress) as study:
        warn(study.add_targets(sequences, role="input"), fatal=True)
        read = [record for each in sources if isinstance(each, Origin) for record in each.records]
        with study.database.writing() as store:
            if not store.has_targets():
                _add_their_targets(store, [each for each in read if isinstance(each, Prediction)])
            if not store.has_targets():
                warn(Outcome(problems=[each for each in read if isinstance(each, EvaJuryError)]), fatal=True)
                raise InputError("there is no sequence to predict; give --sequences FASTA")
        warn(study.add_predictions(sources, settings=settings))
        result = Consensus(Field(study.database, reduction=reduction, solved=False), jury)
    warn(Outcome(added=len(result.proteins), problems=result.skipped), fatal=True)
    return result


def _found(jury: Wish, db: PathName | None) -> Wish:
    """A study is opened only to look for a name, and is never made."""
    if not isinstance(jury, str) or rule_in(jury) or db is None or os.path.isfile(jury):  # noqa: PTH113 (as in lineup)
        return jury
    if "://" not in os.fspath(db) and not Path(db).exists():
        return saved_jury(None, jury)
    with Study(db) as study:
        return saved_jury(study.database, jury)


def _add_their_targets(store: Store, predictions: Sequence[Prediction]) -> None:
    """A target for each prediction that matches none so far, method by method, those with sequences first."""
    taken: set[str] = set()
    order = {method: at for at, method in enumerate(dict.fromkeys(each.method for each in predictions))}

    def turn(prediction: Prediction) -> tuple[bool, int]:
        return prediction.sequence is None, order[prediction.method]

    for (lacks_sequence, _), group in groupby(sorted(predictions, key=turn), turn):
        if lacks_sequence and taken:
            break  # such a stranger is named later, with the advice to supply its sequence
        queries = [*dict.fromkeys(map(matching.Query.of, group))]
        for matcher in (matching.by_id, matching.by_sequence, matching.by_alignment):
            found = [matches for batch in batched(queries, BATCH) for matches in matcher(store, batch)]
            queries = [query for query, matches in zip(queries, found, strict=True) if not matches]
        targets = []
        for query in queries:
            name = next(name for n in count(1) if (name := query.id if n == 1 else f"{query.id}~{n}") not in taken)
            taken.add(name)
            targets.append(Target(name, query.sequence or "X" * query.length))
        store.add_targets(targets)


def _no_ranking() -> Sequence[str]:
    raise InputError(f"{BEST_THREE} needs solved structures to rank the methods on")
