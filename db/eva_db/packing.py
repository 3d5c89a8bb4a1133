"""Records to rows and back. All numbers are little-endian."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eva_jury.core.ids import entry_and_chain
from eva_jury.core.panel import Placed
from eva_jury.core.records import RELIABILITY_STEPS, Method, Prediction, Source, Target
from eva_jury.core.states import Floats

Row = dict[str, Any]

_NO_VALUE = 0xFFFF
_STEPS, _LARGEST = np.array(float(RELIABILITY_STEPS)), np.array(float(_NO_VALUE))  # ufuncs take arrays fastest
_FRACTIONS = np.full(_NO_VALUE + 1, np.nan, np.float32)
_FRACTIONS[: RELIABILITY_STEPS + 1] = np.arange(RELIABILITY_STEPS + 1) / RELIABILITY_STEPS


def sequence_key(sequence: str) -> int:
    """A short key to look a sequence up by. Whoever finds a row by it compares the sequences."""
    return int.from_bytes(hashlib.blake2b(sequence.encode(), digest_size=8).digest(), "little", signed=True)


def target_row(target: Target) -> Row:
    resolved = target.resolved_sequence()
    return chain_row(target) | {
        "entry": entry_and_chain(target.id)[0],
        "sequence_key": sequence_key(target.sequence),
        "resolved_key": None if resolved == target.sequence else sequence_key(resolved),
    }


def chain_row(target: Target) -> Row:
    return {
        "name": target.id,
        "sequence": target.sequence,
        "observed": _packed(target.observed, "u1"),
        "eight_state": target.eight_state,
        "cn": _packed(target.cn, "<f4"),
        "rwco": _packed(target.rwco, "<f4"),
        "profile": _packed(target.profile, "<f4"),
        "released": target.released,
        "annotations": dict(target.annotations),
        **_source_row(target.source),
    }


def target_of(row: Mapping[Any, Any]) -> Target:
    profile = _unpacked(row.get("profile"), "<f4")
    return Target(
        row["name"],
        row["sequence"],
        _unpacked(row["observed"], "u1"),
        row["eight_state"],
        _unpacked(row["cn"], "<f4"),
        _unpacked(row["rwco"], "<f4"),
        None if profile is None else profile.reshape(-1, 20),
        row["released"],
        row["annotations"],
        _source_of(row),
    )


def answer_row(placed: Placed, target: Target) -> Row:
    """What a prediction says. Two predictions are the same if these are equal."""
    prediction, placement = placed
    sequence = None if prediction.sequence == target.sequence else prediction.sequence
    return residues_row(prediction) | {"sequence": sequence, "placement": _packed(placement, "<i4")}


def residues_row(prediction: Prediction) -> Row:
    return {
        "states": _packed(prediction.states, "u1"),
        "reliability": _packed_fractions(prediction.reliability),
        "probabilities": _packed_fractions(prediction.probabilities),
        "states8": _packed(prediction.states8, "u1"),
        "probabilities8": _packed_fractions(prediction.probabilities8),
        "cn": _packed(prediction.cn, "<f4"),
        "rwco": _packed(prediction.rwco, "<f4"),
        "from_eight": prediction.from_eight,
    }


def provenance_row(prediction: Prediction) -> Row:
    return {"trained_on": prediction.trained_on, **_source_row(prediction.source)}


def placed_of(row: Mapping[Any, Any], target: Target, method: Method, seated: bool) -> Placed:
    prediction = prediction_of(row, target.id, row["sequence"] or target.sequence, method, seated)
    return prediction, _unpacked(row["placement"], "<i4")


def prediction_of(
    row: Mapping[Any, Any], target: str, sequence: str | None, method: Method, seated: bool
) -> Prediction:
    return Prediction(
        target,
        method.name,
        np.frombuffer(row["states"], np.uint8),
        _fractions(row["reliability"], -1),
        sequence,
        _fractions(row["probabilities"], -1, 3),
        _unpacked(row["states8"], "u1"),
        _fractions(row["probabilities8"], -1, 8),
        row["from_eight"],
        _unpacked(row["cn"], "<f4"),
        _unpacked(row["rwco"], "<f4"),
        method.version,
        row["trained_on"],
        seated,
        _source_of(row),
    )


def _source_row(source: Source) -> Row:
    return {"source_name": source.name, "source_sha256": bytes.fromhex(source.sha256)}


def _source_of(row: Mapping[Any, Any]) -> Source:
    return Source(row["source_name"], row["source_sha256"].hex())


def _packed(values: NDArray[Any] | None, dtype: str) -> bytes | None:
    return None if values is None else values.astype(dtype, copy=False).tobytes()


def _unpacked(blob: bytes | None, dtype: str) -> NDArray[Any] | None:
    return None if blob is None else np.frombuffer(blob, dtype)


def _packed_fractions(values: Floats | None) -> bytes | None:
    if values is None:
        return None
    steps = values.astype(np.float64)
    np.rint(np.multiply(steps, _STEPS, steps), steps)
    return _packed(np.fmin(steps, _LARGEST, steps), "<u2")  # fmin turns NaN into _NO_VALUE


def _fractions(blob: bytes | None, *shape: int) -> Floats | None:
    return None if blob is None else _FRACTIONS.take(np.frombuffer(blob, "<u2")).reshape(shape)
