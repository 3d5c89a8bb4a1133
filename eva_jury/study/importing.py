"""One import: a stream of records and errors into the store, in flat memory."""

from datetime import date
from tempfile import TemporaryFile

from eva_db.store import BATCH, Store
from eva_jury.core.errors import EvaJuryError
from eva_jury.core.memory import no_collections
from eva_jury.core.progress import Progress
from eva_jury.core.records import Prediction, Target
from eva_jury.study.adding_predictions import PredictionImport
from eva_jury.study.adding_targets import add_targets
from eva_jury.study.outcome import Outcome
from eva_jury.study.sources import Origin, batched


def import_origin(
    store: Store,
    origin: Origin,
    outcome: Outcome,
    progress: Progress,
    *,
    overwrite: bool,
    version: str | None = None,
    cutoff: date | None = None,
) -> None:
    earlier, done = len(outcome.problems), 0
    with TemporaryFile() as spool:
        predictions = PredictionImport(store, outcome, spool, overwrite, version, cutoff)
        for batch in batched(origin.records, BATCH):
            outcome.problems += [each for each in batch if isinstance(each, EvaJuryError)]
            if targets := [each for each in batch if isinstance(each, Target)]:
                add_targets(store, targets, outcome, overwrite=overwrite)
            with no_collections():
                predictions.add([each for each in batch if isinstance(each, Prediction)])
            progress("Reading", done := done + len(batch), None)
        predictions.finish()
    progress("Reading", done, done)
    if origin.path is not None:
        store.set_problems(origin.path, [str(problem) for problem in outcome.problems[earlier:]])
