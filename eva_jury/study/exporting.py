"""A whole study as plain files, and back.

study.json           the methods, in order, and the juries
targets/*.json       records, which `add targets` also reads
predictions/*/*.json records, a folder per method, which `add predictions` also reads
history.jsonl        when each record came, which makes a prediction blind; failures, rejections and problems
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import date
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from eva_db.store import BATCH, Store
from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.progress import Progress
from eva_jury.core.records import Jury, Method, Record
from eva_jury.core.text import FileNames
from eva_jury.study.importing import import_origin
from eva_jury.study.outcome import Outcome
from eva_jury.study.sources import Origin, batched
from eva_predictors.plugins import Role
from eva_predictors.reading import read_path
from eva_predictors.writing import write

FORMAT = 1
_MANIFEST, _HISTORY, _TARGETS, _PREDICTIONS = _PARTS = "study.json", "history.jsonl", "targets", "predictions"


def export_study(store: Store, folder: Path, progress: Progress, *, force: bool) -> None:
    taken = [part for part in _PARTS if (folder / part).exists()]
    if taken and not force:
        raise InputError(f"{folder / taken[0]} exists and was left as it is; --force overwrites it")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=folder) as name:
        staged = Path(name)
        _write_parts(store, staged, progress)
        for part in taken:  # the manifest goes first and comes last, so that a mixture is never taken for a study
            (folder / part).rename(staged / f"old-{part}")
        for part in reversed(_PARTS):
            (staged / part).rename(folder / part)


def _write_parts(store: Store, folder: Path, progress: Progress) -> None:
    methods, names, keys = store.methods(), FileNames(), store.all_target_keys()
    places = {each.key: folder / _PREDICTIONS / names.claim(each.method.name) for each in methods}
    for part in (_TARGETS, _PREDICTIONS):
        (folder / part).mkdir()
    for number, batch in enumerate(batched(keys, BATCH), 1):
        targets = store.targets_with_keys(batch, profiles=True)
        _write_records(folder / _TARGETS / f"{number:05}.json", [*targets.values()])
        for method in methods:
            placed = sorted(store.predictions(targets, [method]).items(), key=lambda item: item[0])
            _write_records(places[method.key] / f"{number:05}.json", [prediction for _, (prediction, _) in placed])
        progress("Exporting", min(number * BATCH, len(keys)), len(keys))
    _write_text(folder / _HISTORY, (json.dumps(row) + "\n" for row in store.history()))
    manifest = {
        "eva-jury study": FORMAT,
        "methods": [asdict(each.method) | {"seated": each.seated} for each in methods],
        "juries": [asdict(jury) | {"model": jury.model and b64encode(jury.model).decode()} for jury in store.juries()],
    }
    _write_text(folder / _MANIFEST, [json.dumps(manifest, indent=1, default=str), "\n"])


def _write_records(path: Path, records: Sequence[Record]) -> None:
    if records:
        path.parent.mkdir(exist_ok=True)
        _write_text(path, write(records, "json"))


def _write_text(path: Path, pieces: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(pieces)


def import_study(store: Store, folder: Path, progress: Progress, *, overwrite: bool) -> Outcome:
    """The history is taken only by an empty study; to any other, the records are new today."""
    outcome, empty = Outcome(), not store.has_targets()
    methods, juries = _read_manifest(folder / _MANIFEST)
    for method, seated in methods:
        store.method_key(method, seated=seated)
    roles: dict[str, Role] = {_TARGETS: "observed", _PREDICTIONS: "predicted"}
    for part, role in roles.items():
        for path in sorted((folder / part).rglob("*.json")):
            import_origin(store, Origin(None, read_path(path, role=role)), outcome, progress, overwrite=overwrite)
    stored = {jury.name: jury for jury in store.juries()}
    for jury in juries:
        if stored.get(jury.name, jury) != jury and not overwrite:
            outcome.problems.append(InputError(f"another jury is named {jury.name}; --replace overwrites it"))
        elif stored.get(jury.name) != jury:
            store.remove_jury(jury.name)
            store.add_jury(jury)
    if empty:
        _restore_history(store, folder / _HISTORY)
    return outcome


def _read_manifest(path: Path) -> tuple[list[tuple[Method, bool]], list[Jury]]:
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        if manifest["eva-jury study"] > FORMAT:
            raise InputError("it comes from a newer release")
        methods = [
            (Method(m["name"], m["version"], m["cutoff"] and date.fromisoformat(m["cutoff"])), m["seated"])
            for m in manifest["methods"]
        ]
        return methods, [
            Jury(j["name"], j["rule"], tuple(j["members"]), j["model"] and b64decode(j["model"]))
            for j in manifest["juries"]
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise FormatError(str(path), getattr(error, "lineno", None), f"is no study that we can read: {error}") from None


def _restore_history(store: Store, path: Path) -> None:
    try:
        with path.open(encoding="utf-8") as lines:
            for kind, rows in groupby(map(json.loads, lines), lambda row: row["kind"]):
                for batch in batched(rows, BATCH):
                    store.restore_history(kind, batch)
    except (ValueError, KeyError, TypeError) as error:
        raise FormatError(str(path), None, f"is damaged: {error}") from None
