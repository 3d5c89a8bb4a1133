"""Running a predictor on the targets that lack its prediction."""

from collections.abc import Mapping

from eva_db.database import Database
from eva_jury.core.errors import PredictionError
from eva_jury.core.progress import Progress
from eva_jury.core.records import Method, Prediction, Target
from eva_jury.study.matching import Query, place
from eva_jury.study.outcome import Outcome
from eva_jury.study.sources import batched
from eva_predictors.plugins import Predictor

_SAVED_TOGETHER = 50  # an interrupted run loses no more than these


def run_predictor(database: Database, predictor: Predictor, outcome: Outcome, progress: Progress) -> set[str]:
    """Returns the names that it answered under. No lock is held while it computes."""
    own = predictor.methods[0]
    answered: set[str] = set()
    with database.reading() as store:
        lacking = store.keys_lacking(own)
    done = 0
    for keys in batched(lacking, 10 * _SAVED_TOGETHER):
        with database.reading() as store:
            targets = store.targets_with_keys(keys, profiles=True)
        progress(f"Running {own.name}", done, len(lacking))
        # A predictor is shown no structure.
        answers = predictor.predict([Target(each.id, each.sequence, profile=each.profile) for each in targets.values()])
        for batch in batched(zip(targets, answers, strict=True), _SAVED_TOGETHER):
            answered |= {answer.method for _, answer in batch if isinstance(answer, Prediction)}
            _save(database, dict(batch), targets, {method.name: method for method in predictor.methods}, outcome)
            progress(f"Running {own.name}", done := done + len(batch), len(lacking))
    return answered


def _save(
    database: Database,
    answers: Mapping[int, Prediction | PredictionError],
    targets: Mapping[int, Target],
    methods: Mapping[str, Method],
    outcome: Outcome,
) -> None:
    own = next(iter(methods.values()))
    with database.writing() as store:
        keys = {
            name: store.method_key(methods.get(name, own)) for name in dict.fromkeys(a.method for a in answers.values())
        }
        offers, failures = [], {}
        for key, answer in answers.items():
            pair, target = (key, keys[answer.method]), targets[key]
            if isinstance(answer, PredictionError):
                failures[pair] = answer
            elif placed := place(Query.of(answer), Target(target.id, target.sequence)):
                offers.append((pair, (answer, placed.placement), target))
            else:
                failures[pair] = PredictionError(answer.method, target.id, "its answer is for another sequence")
        new = [offer for offer, same in zip(offers, store.same_as_stored(offers), strict=True) if same is None]
        store.add_predictions(new)
        store.add_failures(failures)
    outcome.added += len(new)
    outcome.unchanged += len(offers) - len(new)
    outcome.problems += failures.values()
