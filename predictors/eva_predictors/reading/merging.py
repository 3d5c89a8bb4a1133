"""One run often leaves several files for a target, such as .ss2 and .horiz. They end as one record."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from eva_jury.core.errors import FormatError
from eva_jury.core.records import Prediction, Record, Target, probability_gap
from eva_predictors.formats.values import id_of
from eva_predictors.reading.documents import Reading

T = TypeVar("T")
Item = Record | FormatError
_Key = tuple[str | None, ...]  # a method, and an id or a sequence


def merge(readings: list[Reading]) -> Iterable[Item]:
    """The records of files that share a stem. Those of one target are paired by id, else by sequence."""
    if len(readings) == 1:
        return readings[0].items
    if any(reading.file.suffix in ("ss2", "horiz") for reading in readings):
        readings = [reading for reading in readings if (reading.file.suffix, reading.format) != ("ss", "psipred")]
    single = all(len(reading.items) == 1 for reading in readings)
    merged: list[Item] = []
    places: dict[_Key, int] = {}
    for reading in sorted(readings, key=_precedence):
        added: dict[_Key, int] = {}
        ids = {id_of(item) for item in reading.items if not isinstance(item, FormatError)}
        for item in reading.items:
            if isinstance(item, FormatError):
                merged.append(item)
                continue
            method = item.method if isinstance(item, Prediction) else None
            by_id, by_sequence = (method, "" if single else id_of(item)), (method, "", item.sequence or id_of(item))
            place = places.get(by_id)
            if place is None and (place := places.pop(by_sequence, None)) is not None:
                twin = merged[place]  # which may be waiting for a record with its very id
                place = None if isinstance(twin, FormatError) or id_of(twin) in ids else place
            if place is not None and (joined := _joined(merged[place], item)) is not None:
                merged[place] = joined
            else:
                added[by_id] = added[by_sequence] = len(merged)
                merged.append(item)
        places |= added
    return merged


def _precedence(reading: Reading) -> tuple[bool, bool, bool]:
    """The first file names the record and wins where both have a value: coordinates, and a PSSM over an alignment."""
    return reading.format != "coordinates", reading.format != "fasta", reading.format != "pssm"


def _joined(first: Item, second: Record) -> Item | None:
    """None where the two are separate records."""
    if isinstance(first, Prediction) and isinstance(second, Prediction):
        return _joined_predictions(first, second)
    if isinstance(first, Target) and isinstance(second, Target):
        return _joined_targets(first, second)
    return first


def _joined_targets(first: Target, second: Target) -> Item | None:
    if first.observed is not None and second.observed is not None:
        same = (first.id, first.sequence) == (second.id, second.sequence)
        return first if same and np.array_equal(first.observed, second.observed) else None
    main = second if second.observed is not None else first
    if first.sequence == second.sequence:
        return replace(main, profile=_either(first.profile, second.profile))
    # A structure often lacks residues of the sequence beside it, but a profile must be that of its query.
    return main if main.observed is not None else _conflict(first, second, "different sequences")


def _joined_predictions(first: Prediction, second: Prediction) -> Item:
    if len(first.states) != len(second.states) or len({first.sequence, second.sequence} - {None}) > 1:
        return _conflict(first, second, "different sequences")
    three, other = (second, first) if first.from_eight and not second.from_eight else (first, second)
    same_kind = three.from_eight == other.from_eight
    if (same_kind and not np.array_equal(three.states, other.states)) or (
        first.states8 is not None and second.states8 is not None and not np.array_equal(first.states8, second.states8)
    ):
        return _conflict(first, second, "different states; give each method a folder of its own")
    probabilities = _either(three.probabilities, other.probabilities if same_kind else None)
    return replace(
        three,
        target=first.target,
        sequence=three.sequence or other.sequence,
        probabilities=probabilities,
        reliability=next((p.reliability for p in (three, other) if _has_own_index(p)), None),
        states8=_either(three.states8, other.states8),
        probabilities8=_either(three.probabilities8, other.probabilities8),
        cn=_either(three.cn, other.cn),
        rwco=_either(three.rwco, other.rwco),
    )


def _has_own_index(prediction: Prediction) -> bool:
    if prediction.reliability is None or prediction.probabilities is None:
        return prediction.reliability is not None
    return not np.array_equal(prediction.reliability, probability_gap(prediction.probabilities), equal_nan=True)


def _either(first: T | None, second: T | None) -> T | None:
    return second if first is None else first


def _conflict(first: Record, second: Record, what: str) -> FormatError:
    return FormatError(second.source.name, None, f"this file and {first.source.name} give {id_of(first)} {what}")
