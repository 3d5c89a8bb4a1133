"""Setting up a comparison without changing the study."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from eva_jury.core.errors import InputError
from eva_jury.core.records import Method, Prediction
from eva_jury.study.field import Field
from eva_jury.study.files import warn
from eva_jury.study.sources import Methods, Origin, method_sources
from eva_jury.study.study import Study
from eva_predictors.plugins import Predictor

NEW_VERSION = "new"  # for files that bear a stored method's name


def field_with(
    study: Study, method: Methods, against: Sequence[str], reduction: str, **reading: Any
) -> tuple[Field, str]:
    """The field, and the newcomer's name in it. What is not stored goes into a temporary copy of the study."""
    stored = {name for each in Field(study.database).methods.values() for name in each.method.names}

    def is_stored(given: object) -> bool:
        return isinstance(given, str) and given in stored

    if not all(map(is_stored, [method, *against])):
        study = Study(study.database.copy(), progress=study.progress)
    rivals = [name for each in against for name in ([each] if is_stored(each) else _added(study, each, reading))]
    names = [str(method)] if is_stored(method) else _added(study, method, reading)
    if len(names) != 1:
        found = ", ".join(name.removesuffix("@") for name in names) or "none"
        raise InputError(f"compare takes one method, but found {found}")
    return Field(study.database, [*rivals, *names] if rivals else (), reduction=reduction), names[0]


def _added(study: Study, method: Methods, reading: dict[str, Any]) -> list[str]:
    before = [each.method for each in Field(study.database).methods.values()]
    try:
        sources = method_sources(method, **reading)
    except InputError as error:
        if not before:
            raise
        raise InputError(f"{error}. The study has {', '.join(Field(study.database).methods)}") from None
    warn(
        study.add_predictions([_apart(source, before) for source in sources], settings=reading["settings"]), fatal=True
    )
    after = [each.method for each in Field(study.database).methods.values()]
    added = [each for each in after if each not in before]
    # A predictor that the study already holds is the method to compare; one that fell back brings its stand-in along.
    own = [source.methods[0] for source in sources if not isinstance(source, Origin)]
    return [each.names[1] for each in [each for each in own if each in after] or added]


def _apart(source: Origin | Predictor, stored: Sequence[Method]) -> Origin | Predictor:
    """Files must not mix with a stored method of the same name and version."""
    if not isinstance(source, Origin):
        return source
    taken = {(each.name, each.version) for each in stored}
    records = (
        replace(each, version=NEW_VERSION)
        if isinstance(each, Prediction) and (each.method, each.version) in taken
        else each
        for each in source.records
    )
    return Origin(source.path, records)
