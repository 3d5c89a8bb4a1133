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


def merge(readings: list[Reading]) -> Iterable[Item]:
    """The records of files that share a stem. Those of one target are paired by id, else by sequence."""
    if len(readings) == 1:
        return readings[0].items
    if any(reading.file.suffix in ("ss2", "horiz") for reading in readings):
        readings = [reading for reading in readings if (reading.file.suffix, reading.format) != ("ss", "psipred")]
    merged: list[Item] = []
    places: dict[tuple[str | None, str, str | None], int] = {}
    for reading in sorted(readings, key=_precedence):
        added = {}
        ids = {id_of(item) for item in reading.items if not isinstance(item, FormatError)}
        for item in reading.items:
            if isinstance(item, FormatError):
                merged.append(item)
                continue
            method = item.method if isinstance(item, Prediction) else None
            by_id, by_sequence = (method, id_of(item), None), (method, "", item.sequence or id_of(item))
            place = places.get(by_id)
            if place is None and (place := places.get(by_sequence)) is not None:
                twin = merged[place]
                place = None if isinstance(twin, FormatError) or id_of(twin) in ids else places.pop(by_sequence)
            joined = None if place is None else _joined(merged[place], item)
            if place is None or joined is None:
                added[by_id] = added[by_sequence] = len(merged)
                merged.append(item)
            else:
                merged[place] = joined
        places |= added
    return _without_bare_targets(merged)


def _precedence(reading: Reading) -> tuple[bool, bool, bool]:
    """The first file names the record and wins where both have a value: coordinates, and a PSSM over an alignment."""
    return reading.format != "coordinates", reading.format != "fasta", reading.format != "pssm"


def _without_bare_targets(items: list[Item]) -> list[Item]:
    """A FASTA file beside a prediction or a structure only lends it a sequence."""

    def bare(item: Item) -> bool:
        return isinstance(item, Target) and item.observed is None and item.profile is None

    used = {key for i in items if not isinstance(i, FormatError) and not bare(i) for key in (id_of(i), i.sequence)}
    return [item for item in items if not (isinstance(item, Target) and bare(item) and item.sequence in used)]


def _joined(first: Item, second: Record) -> Item | None:
    """None where the two are separate records."""
    if isinstance(first, Prediction) and isinstance(second, Prediction):
        return _joined_predictions(first, second)
    if isinstance(first, Target) and isinstance(second, Target):
        return _joined_targets(first, second)
    return first


def _joined_targets(first: Target, second: Target) -> Item | None:
    if first.sequence != second.sequence:
        solved = first.observed is not None or second.observed is not None
        return None if solved else _conflict(first, second, "different sequences")
    if first.observed is not None and second.observed is not None:
        return first if first.id == second.id and np.array_equal(first.observed, second.observed) else None
    main = second if second.observed is not None else first
    return replace(main, profile=_either(first.profile, second.profile))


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
