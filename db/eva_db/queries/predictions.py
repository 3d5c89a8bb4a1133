"""Methods, their predictions and failures, and juries."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from sqlalchemy import ColumnElement, Exists, func, or_, select

from eva_db.packing import Row, answer_row, placed_of, provenance_row
from eva_db.queries.base import Pair, Queries, Tries, chunks
from eva_db.queries.targets import LIVE, SOLVED
from eva_db.schema import failures, juries, jury_models, methods, predictions, targets
from eva_jury.core.errors import PredictionError
from eva_jury.core.panel import Placed
from eva_jury.core.records import Jury, Method, Target


@dataclass(frozen=True, slots=True)
class StoredMethod:
    key: int
    method: Method
    seated: bool


class MethodQueries(Queries):
    def methods(self) -> list[StoredMethod]:
        rows = self._execute(select(methods).order_by(methods.c.id))
        return [StoredMethod(row.id, Method(row.name, row.version, row.cutoff), row.seated) for row in rows]

    def method_key(self, method: Method, *, seated: bool = True) -> int:
        """The key of a method, which is added if new. A cut-off date that is given is recorded."""
        if (row := self._execute(select(methods).where(_is(method))).first()) is None:
            values = {"name": method.name, "version": method.version, "cutoff": method.cutoff, "seated": seated}
            return int(self._execute(methods.insert().values(values).returning(methods.c.id)).scalar_one())
        if method.cutoff is not None and method.cutoff != row.cutoff:
            self.set_cutoff(row.id, method.cutoff)
        return int(row.id)

    def set_cutoff(self, key: int, cutoff: date) -> None:
        self._execute(methods.update().where(methods.c.id == key).values(cutoff=cutoff))

    def remove_method(self, key: int) -> None:
        self._execute(methods.delete().where(methods.c.id == key))

    def juries(self) -> list[Jury]:
        rows = self._execute(select(juries).order_by(juries.c.id))
        return [Jury(row.name, row.rule, tuple(row.members), row.model) for row in rows]

    def add_jury(self, jury: Jury) -> None:
        self._insert(juries, [{"name": jury.name, "rule": jury.rule, "members": jury.members, "model": jury.model}])

    def remove_jury(self, name: str) -> bool:
        return self._execute(juries.delete().where(juries.c.name == name)).rowcount > 0

    def jury_models(self) -> dict[str, bytes | None]:
        return {row.digest: row.model for row in self._execute(select(jury_models))}

    def add_jury_model(self, digest: str, model: bytes | None) -> None:
        self._put(jury_models, [{"digest": digest, "model": model}])

    def remove_jury_models(self, digests: Collection[str]) -> None:
        self._delete(jury_models, [(digest,) for digest in digests])


class PredictionQueries(Queries):
    def predictions(self, of: Mapping[int, Target], by: Sequence[StoredMethod]) -> dict[Pair, Placed]:
        known = {each.key: each for each in by}
        return {
            (target, method): placed_of(row, of[target], known[method].method, known[method].seated)
            for (target, method), row in self._prediction_rows(of, known).items()
        }

    def blind_pairs(self, target_keys: Collection[int]) -> set[Pair]:
        """The predictions of these targets that were stored before the structure was known, which it now is."""
        query = select(predictions.c.target_id, predictions.c.method_id).join_from(predictions, targets)
        query = query.where(predictions.c.added_at < targets.c.revealed_at)
        rows = (row for chunk in chunks(target_keys) for row in self._execute(query.where(targets.c.id.in_(chunk))))
        return {(target, method) for target, method in rows}

    def predicted_pairs(self) -> set[Pair]:
        return {(row[0], row[1]) for row in self._execute(select(predictions.c.target_id, predictions.c.method_id))}

    def keys_lacking(self, method: Method, stand_ins: Sequence[Method] = ()) -> list[int]:
        """The targets that a method has not predicted; first the unsolved, for which time is short.

        Left out are those that have no profile, and for which one of `stand_ins` has answered.
        """
        query = select(targets.c.id).where(LIVE, ~_answered_by([method]))
        if stand_ins:
            query = query.where(targets.c.profile.is_not(None) | ~_answered_by(stand_ins))
        return list(self._execute(query.order_by(SOLVED, targets.c.id)).scalars())

    def same_as_stored(self, offers: Sequence[tuple[Pair, Placed, Target]]) -> list[bool | None]:
        """Whether each offer says what the stored prediction says; None where there is none."""
        stored = self._prediction_rows({pair[0] for pair, *_ in offers}, {pair[1] for pair, *_ in offers})
        return [
            answer_row(placed, target).items() <= stored[pair].items() if pair in stored else None
            for pair, placed, target in offers
        ]

    def add_predictions(self, offers: Sequence[tuple[Pair, Placed, Target]]) -> None:
        """Each takes the place of any failure."""
        rows = [
            {"target_id": pair[0], "method_id": pair[1], "added_at": self.now}
            | answer_row(placed, target)
            | provenance_row(placed[0])
            for pair, placed, target in offers
        ]
        if rows:
            # Binding a NULL costs as much as binding a value, and most methods leave most columns empty.
            for name in [name for name in rows[0] if all(row[name] is None for row in rows)]:
                for row in rows:
                    del row[name]
            self._insert(predictions, rows)
            self._forget_mended({method for (_, method), *_ in offers})

    def remove_predictions(self, pairs: Collection[Pair]) -> None:
        self._delete(predictions, pairs)

    def move_prediction(self, pair: Pair, placed: Placed, target: Target) -> None:
        """Place a prediction anew in a target whose sequence changed. Its provenance stays."""
        this = (predictions.c.target_id == pair[0]) & (predictions.c.method_id == pair[1])
        self._execute(predictions.update().where(this).values(answer_row(placed, target)))

    def prediction_counts(self) -> dict[int, int]:
        rows = self._execute(select(predictions.c.method_id, func.count()).group_by(predictions.c.method_id))
        return {row[0]: row[1] for row in rows}

    def failures(self) -> list[PredictionError]:
        return [*self.failed_pairs().values()]

    def failed_pairs(self) -> dict[Pair, PredictionError]:
        columns = targets.c.id, methods.c.id, methods.c.name, targets.c.name, failures.c.problem, failures.c.detail
        query = select(*columns).select_from(failures.join(methods).join(targets)).where(LIVE)
        rows = self._execute(query.order_by(methods.c.id, targets.c.id))
        return {(target, method): PredictionError(*error) for target, method, *error in rows}

    def tries_of(self, method: Method) -> dict[int, Tries]:
        """By the key of each target on which it has failed."""
        query = select(failures.c.target_id, failures.c.tries, failures.c.tried_at).join_from(failures, methods)
        return {key: Tries(count, last) for key, count, last in self._execute(query.where(_is(method)))}

    def add_failures(self, errors: Mapping[Pair, PredictionError]) -> None:
        if not errors:
            return
        query = select(failures.c.target_id, failures.c.method_id, failures.c.tries)
        earlier = self._execute(query.where(failures.c.target_id.in_({target for target, _ in errors})))
        tries = {(target, method): count for target, method, count in earlier}
        rows = [
            {"target_id": pair[0], "method_id": pair[1], "problem": error.problem, "detail": error.detail}
            | {"tries": tries.get(pair, 0) + 1, "tried_at": self.now}
            for pair, error in errors.items()
        ]
        self._put(failures, rows)
        self._forget_mended({method for _, method in errors})  # another run may have answered meanwhile

    def _forget_mended(self, method_keys: Collection[int]) -> None:
        mended = select(1).where(
            predictions.c.target_id == failures.c.target_id, predictions.c.method_id == failures.c.method_id
        )
        self._execute(failures.delete().where(failures.c.method_id.in_(method_keys), mended.exists()))

    def _prediction_rows(self, target_keys: Collection[int], method_keys: Collection[int]) -> dict[Pair, Row]:
        query = select(predictions).where(predictions.c.method_id.in_(method_keys))
        return {
            (row["target_id"], row["method_id"]): row
            for chunk in chunks(target_keys)
            for row in self._rows(query.where(predictions.c.target_id.in_(chunk)))
        }


def _is(method: Method) -> ColumnElement[bool]:
    return (methods.c.name == method.name) & (methods.c.version == method.version)


def _answered_by(any_of: Sequence[Method]) -> Exists:
    keys = select(methods.c.id).where(or_(*map(_is, any_of)))
    return select(1).where(predictions.c.target_id == targets.c.id, predictions.c.method_id.in_(keys)).exists()
