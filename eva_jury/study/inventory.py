"""Listing and removing what a study holds."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from eva_db.store import Store
from eva_jury.core.errors import InputError
from eva_jury.study.field import find_methods

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = {
    "methods": ["method", "version", "predictions", "cutoff", "blind"],
    "targets": ["id", "length", "resolved", "profile", "released", "source"],
    "juries": ["jury", "rule", "members"],
    "problems": ["problem", "detail"],
    "rejections": ["id", "released", "reason", "detail"],
}


def listing(store: Store, what: str) -> "pd.DataFrame":
    import pandas as pd

    what = _kind(what)
    return pd.DataFrame(_rows(store, what), columns=COLUMNS[what])


def _rows(store: Store, what: str) -> Iterator[tuple[Any, ...]]:
    if what == "methods":
        counts, blind = store.prediction_counts(), Counter(key for _, key in store.blind_pairs(store.target_keys()))
        for each in store.methods():
            yield each.method.name, each.method.version, counts.get(each.key, 0), each.method.cutoff, blind[each.key]
    elif what == "juries":
        yield from ((jury.name, jury.rule, ",".join(jury.members)) for jury in store.juries())
    elif what == "problems":
        yield from ((problem, "") for problem in store.problems())
        yield from ((str(failure), failure.detail) for failure in store.failures())
    elif what == "rejections":
        yield from store.rejections()
    else:
        for target in (each for batch in store.target_batches(profiles=True) for each in batch.values()):
            resolved = 0 if target.observed is None else len(target.resolved_sequence())
            yield (
                target.id,
                len(target.sequence),
                resolved,
                target.profile is not None,
                target.released,
                target.source.name,
            )


def remove(store: Store, what: str, names: Sequence[str]) -> None:
    what = _kind(what)
    if what == "problems":
        store.remove_problems()
    elif what == "rejections":
        raise InputError("rejections are the record of `update`, and stay; `add targets` takes a chain in regardless")
    elif not names:
        raise InputError(f"name the {what} to remove")
    elif what == "methods":
        _remove_methods(store, names)
    else:
        for name in dict.fromkeys(names):
            if not (store.remove_target(name) if what == "targets" else store.remove_jury(name)):
                raise InputError(f"{name!r} is not among the study's {what}; nothing was removed")


def _remove_methods(store: Store, names: Sequence[str]) -> None:
    methods = store.methods()
    for name in names:
        found = find_methods(methods, name)
        if len(found) > 1:
            raise InputError(f"{name} has several versions; name one, such as {name}@{found[0].method.version}")
        store.remove_method(found[0].key)
    remaining = {name for each in store.methods() for name in each.method.names}
    for jury in store.juries():
        if lost := [member for member in jury.members if member not in remaining]:
            raise InputError(f"{lost[0]} sits on the jury {jury.name}; remove that first")


def _kind(what: str) -> str:
    kind = {"method": "methods", "target": "targets", "jury": "juries"}.get(what, what)
    if kind not in COLUMNS:
        raise InputError(f"a study holds {', '.join(COLUMNS)}; not {what!r}")
    return kind
