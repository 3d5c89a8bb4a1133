"""A jury's verdict where no structure is known."""

import os
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, groupby
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np
from numpy.typing import NDArray

from eva_db.store import BATCH, Store
from eva_jury.core.errors import EvaJuryError, InputError
from eva_jury.core.panel import speaks
from eva_jury.core.progress import Progress, silent
from eva_jury.core.records import Prediction, Record, Target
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
    """`predictions` has each verdict, and `problems` names the proteins that got none.

    Iterating gives each verdict beside its members' predictions, a batch at a time; `proteins` holds them all.
    """

    def __init__(self, field: Field, jury: Wish = "weighted") -> None:
        juries = line_up(field, [jury], _no_ranking)
        if not juries or (len(juries[0].members) < 2 and not juries[0].learned):
            given = ", ".join(field.methods) or "none"
            raise InputError(f"a consensus needs at least two methods; found {given}. Give each as a path of its own")
        self.jury, self.members = juries[0].name, (*juries[0].members, *juries[0].witnesses)
        if juries[0].learned and (strangers := [label for label in field.methods if label not in self.members]):
            raise InputError(f"{self.jury} was trained on {', '.join(self.members)}, and not on {', '.join(strangers)}")
        self.learned = juries[0].learned is not None
        self.predictions: list[Prediction] = []
        self.skipped: list[EvaJuryError] = []
        self._field = field
        for panel in (batch.panel for batch in field.batches()):
            verdict = juries[0].decide(panel)
            present = {label: speaks(panel.tracks[label], panel.offsets) for label in self.members}
            for k, decided in enumerate(speaks(verdict, panel.offsets)):
                if decided:
                    self.predictions.append(prediction_of(verdict, panel, k, self.jury))
                else:
                    lacking = ", ".join(label for label in self.members if not present[label][k])
                    self.skipped.append(
                        InputError(f"{panel.ids[k]} has no verdict: it lacks a prediction by {lacking}")
                    )
        with field.database.reading() as store:
            self.problems = [*store.problems(), *map(str, [*store.failures(), *self.skipped])]

    def __iter__(self) -> Iterator[ProteinConsensus]:
        verdicts = {each.target: each for each in self.predictions}
        for panel in (batch.panel for batch in self._field.batches()):
            present = {label: speaks(panel.tracks[label], panel.offsets) for label in self.members}
            for k, id in enumerate(panel.ids):
                if id in verdicts:
                    members = {m: prediction_of(panel.tracks[m], panel, k, m) for m in self.members if present[m][k]}
                    yield ProteinConsensus(verdicts[id], members)

    @cached_property
    def proteins(self) -> list[ProteinConsensus]:
        return list(self)

    def report(self, path: PathName, *, force: bool = False) -> None:
        from eva_jury.study.reporting import write_consensus

        write_consensus(self, Path(path), force=force)

    def _repr_html_(self) -> str:
        from eva_jury.study.reporting import consensus_html

        return consensus_html(self)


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
    study = Study(progress=progress)  # it lasts as long as the result, which reads the members from it
    warn(study.add_targets(sequences, role="input"), fatal=True)
    with TemporaryFile() as file:
        with study.database.writing() as store:
            if not store.has_targets():
                spool = _Spool(file)
                sources = [spool.keep(each) if isinstance(each, Origin) else each for each in sources]
                _add_their_targets(store, spool.turns)
                if not store.has_targets():
                    warn(Outcome(problems=spool.errors), fatal=True)
                    raise InputError("there is no sequence to predict; give --sequences FASTA")
        warn(study.add_predictions(sources, settings=settings))
    result = Consensus(Field(study.database, reduction=reduction, solved=False), jury)
    warn(Outcome(added=len(result.predictions), problems=result.skipped), fatal=True)
    return result


def _found(jury: Wish, db: PathName | None) -> Wish:
    """A study is opened only to look for a name, and is never made."""
    if not isinstance(jury, str) or rule_in(jury) or db is None or os.path.isfile(jury):  # noqa: PTH113 (as in lineup)
        return jury
    if "://" not in os.fspath(db) and not Path(db).exists():
        return saved_jury(None, jury)
    with Study(db) as study:
        return saved_jury(study.database, jury)


class _Spool:
    """Records wait in a temporary file of our own until their targets exist, so that memory stays flat.

    `turns` has, for each protein as some file gives it, whether it lacks a sequence and the first method to name it.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._methods: dict[str, int] = {}
        self.turns: dict[matching.Query, tuple[bool, int]] = {}
        self.errors: list[EvaJuryError] = []

    def keep(self, origin: Origin) -> Origin:
        places, errors = [], []
        for batch in batched(origin.records, BATCH):
            errors += [each for each in batch if isinstance(each, EvaJuryError)]
            places.append(self._file.tell())
            pickle.dump([each for each in batch if not isinstance(each, EvaJuryError)], self._file)
            for prediction in (each for each in batch if isinstance(each, Prediction)):
                turn = prediction.sequence is None, self._methods.setdefault(prediction.method, len(self._methods))
                query = matching.Query.of(prediction)
                self.turns[query] = min(self.turns.get(query, turn), turn)
        self.errors += errors
        return Origin(origin.path, chain(errors, chain.from_iterable(map(self._batch_at, places))))

    def _batch_at(self, place: int) -> list[Record]:
        self._file.seek(place)
        records: list[Record] = pickle.load(self._file)
        return records


def _add_their_targets(store: Store, turns: Mapping[matching.Query, tuple[bool, int]]) -> None:
    """A target for each protein that matches none so far, method by method, those with sequences first."""
    taken: set[str] = set()
    for (lacks_sequence, _), group in groupby(sorted(turns, key=turns.__getitem__), turns.__getitem__):
        if lacks_sequence and taken:
            break  # such a stranger is named later, with the advice to supply its sequence
        queries = list(group)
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
