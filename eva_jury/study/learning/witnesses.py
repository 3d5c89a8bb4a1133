"""Witnesses, from what the user named: a stored method, a path or a predictor."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from eva_jury.core.errors import EvaJuryError, InputError
from eva_jury.core.records import Prediction, Record
from eva_jury.study.field import Field
from eva_jury.study.files import warn
from eva_jury.study.sources import Methods, Origin, listed, method_sources

if TYPE_CHECKING:
    from eva_jury.study.study import Study


def call_witnesses(study: "Study", witnesses: Methods, *, keep: bool, **reading: Any) -> tuple["Study", list[str]]:
    """Their names, and a study that holds them: unless they are to be kept, a temporary copy where any is new."""
    before = [each.method for each in Field(study.database).methods.values()]
    stored = {name for method in before for name in method.names}
    names = [each for each in listed(witnesses) if isinstance(each, str) and each in stored]
    new = witnesses if isinstance(witnesses, Mapping) else [each for each in listed(witnesses) if each not in names]
    if not new:
        return study, names
    if not keep:
        study = type(study)(study.database.copy(), progress=study.progress)
    called: set[str] = set()

    def noted(origin: Origin) -> Iterator[Record | EvaJuryError]:
        for record in origin.records:
            if isinstance(record, Prediction):
                called.add(record.method)
            yield record

    sources = method_sources(new, **reading)
    called |= {source.methods[0].name for source in sources if not isinstance(source, Origin)}
    sources = [Origin(each.path, noted(each)) if isinstance(each, Origin) else each for each in sources]
    warn(study.add_predictions(sources, settings=reading["settings"]))
    # A predictor that fell back on another, as crn does on crn-single, makes that a witness too.
    after = Field(study.database).methods
    found = [label for label, each in after.items() if each.method.name in called or each.method not in before]
    if not found:
        raise InputError("the witness has no prediction for any target")
    return study, [*names, *found]
