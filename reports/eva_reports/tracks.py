"""Residue tracks and the table of proteins, packed for assets/tracks.js to draw one protein on demand."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eva_jury.core.panel import Panel, Track
from eva_jury.core.states import Floats, States
from eva_reports.glossary import shown, term
from eva_reports.packing import packed_runs, unpacked

BUDGET = 10_000_000  # characters for all tracks, which keeps a page of 10,000 proteins under 15 MB
_CONTACTS = ("cn", "rwco")
_DIGITS, _LEVELS, _NONE = 9, 60, 255
_STRIDES = (1, 2, 3, 4, 6, 8, 12, 20)


class Tracks:
    """`rows` has the kind of each track to show, in order: `method` or `jury`.

    Each panel becomes a block of layers. States and letters are always kept whole. Curves are kept for every n-th
    residue, where n is the least that fits the budget.
    """

    def __init__(self, rows: Mapping[str, str]) -> None:
        self._rows = dict(rows)
        self._blocks: list[dict[str, Any]] = []

    def add(self, panel: Panel, *, marks: Mapping[str, NDArray[np.bool_]], votes: NDArray[Any] | None = None) -> None:
        """`marks` flags residues as `unscored` or `disputed`. `votes` is each state's share, as [state, residue]."""
        for name, kind in self._rows.items():
            if kind == "jury" and panel.tracks[name].probabilities is not None:
                self._rows[name] = "learned"  # its reliability is a probability, where a vote's is agreement
        tracks = {str(k): panel.tracks[name] for k, name in enumerate(self._rows)}
        tracks |= {"observed": panel.observed} if panel.observed else {}
        states = {
            f"states {key}": _quarters(track.states, None if key == "0" else tracks["0"].states)
            for key, track in tracks.items()
        }
        letters = {name: flags.tobytes() for name, flags in marks.items()}
        letters["sequence"] = "".join(panel.sequences).encode("ascii", "replace")
        curves = {f"reliability {key}": _levels(ratings, _DIGITS) for key, ratings in _given(tracks, "reliability")}
        curves |= {f"votes {k}": _levels(share, _LEVELS) for k, share in enumerate([] if votes is None else votes)}
        peaks = {}
        for name in _CONTACTS:
            given = _distinct(_given(tracks, name))
            if any(key != "observed" for key, _ in given):
                peak = np.ceil(np.fmax.reduce([np.fmax.reduceat(values, panel.offsets[:-1]) for _, values in given]))
                peaks[name] = np.fmax(peak, 1).tolist()
                scale = np.repeat(peaks[name], np.diff(panel.offsets))
                curves |= {f"{name} {key}": _levels(values / scale, _LEVELS) for key, values in given}
        self._blocks.append(
            {
                "lengths": [end - start for start, end in pairwise(panel.offsets.tolist())],
                "peaks": peaks,
                "states": _packed(states),
                "letters": _packed(letters),
                "curves": _packed(curves),
            }
        )

    def packed(self, budget: int = BUDGET) -> dict[str, Any]:
        room = budget - _size(self._blocks, "states") - _size(self._blocks, "letters")
        whole = _size(self._blocks, "curves")
        for stride in [each for each in _STRIDES if whole <= each * room] or _STRIDES[-1:]:
            blocks = [_thinned(block, stride) for block in self._blocks]
            if _size(blocks, "curves") <= room:
                break
        rows = [{"name": name, "kind": kind} for name, kind in self._rows.items()]
        return {"rows": rows, "stride": stride, "digits": _DIGITS, "levels": _LEVELS, "blocks": blocks}


def column(
    values: "pd.Series[Any]", name: str, *, heading: str | None = None, row: str | None = None
) -> dict[str, Any]:
    """A column of the table of proteins, rounded as the glossary's `name`. `row` is the track that it scores."""
    cells = [shown(value, name) for value in values.tolist()]
    numeric = bool(pd.to_numeric(values.dropna(), errors="coerce").notna().all()) and name != "id"
    return {"heading": heading or row or term(name).heading, "row": row, "numeric": numeric, "cells": cells}


def _given(tracks: Mapping[str, Track], name: str) -> list[tuple[str, Floats]]:
    return [(key, values) for key, track in tracks.items() if (values := getattr(track, name)) is not None]


def _distinct(curves: list[tuple[str, Floats]]) -> list[tuple[str, Floats]]:
    """Less those that a later one repeats, as a jury's repeats its only member's. Juries come first."""
    return [*{values.tobytes(): (key, values) for key, values in curves}.values()]


def _quarters(states: States, first_row: States | None) -> bytes:
    """Two bits a residue, 3 for unknown; XOR the first row's, since rows mostly agree and zeros pack well."""
    codes = np.minimum(states, 3) ^ (0 if first_row is None else np.minimum(first_row, 3))
    a, b, c, d = np.pad(codes, (0, -len(codes) % 4)).reshape(-1, 4).T
    packed: bytes = (a | b << 2 | c << 4 | d << 6).tobytes()
    return packed


def _packed(layers: Mapping[str, bytes]) -> dict[str, str]:
    return {name: packed_runs(data) for name, data in layers.items()}


def _levels(shares: NDArray[Any], top: int) -> bytes:
    return np.where(np.isnan(shares), _NONE, np.rint(shares.clip(0, 1) * top)).astype(np.uint8).tobytes()


def _size(blocks: list[dict[str, Any]], kind: str) -> int:
    return sum(len(text) for block in blocks for text in block[kind].values())


def _thinned(block: dict[str, Any], stride: int) -> dict[str, Any]:
    if stride == 1:
        return block
    return block | {"curves": _packed({name: unpacked(text)[::stride] for name, text in block["curves"].items()})}
