"""An iterated search in this process, as jackhmmer does it."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np
from pyhmmer.easel import Alphabet, SequenceFile, TextSequence
from pyhmmer.plan7 import Background, Builder, Pipeline, Trace

from eva_jury.core.errors import FormatError
from eva_jury.core.states import Floats
from eva_predictors.profiles.databases import plain_file
from eva_predictors.profiles.log_odds import MAX_ROWS, lone_profile, profile_of

ROUNDS = 3
MAX_LOADED_BYTES = 200_000_000  # a larger file is read again in each round, so that memory stays flat
MAX_PIECE = 1500  # HMMER's memory grows as the product of the query's length and a hit's

_AMINO = Alphabet.amino()
_Opener = Callable[[], AbstractContextManager[Any]]
_Aligner = Callable[[str, Event], list[str]]


def searcher(database: Path, folder: Path, e_value: float) -> Callable[[str, Event], Floats | None]:
    return partial(_profile, aligner(database, folder, e_value))


def aligner(database: Path, folder: Path, e_value: float) -> _Aligner:
    plain = plain_file(database, folder)
    opener: _Opener = partial(_open, plain, str(database))
    if plain.stat().st_size <= MAX_LOADED_BYTES:
        with opener() as sequences:
            opener = partial(nullcontext, sequences.read_block())
    return partial(_alignment, opener, e_value)


@contextmanager
def _open(plain: Path, name: str) -> Iterator[Any]:
    try:
        with SequenceFile(plain, "fasta", digital=True, alphabet=_AMINO) as sequences:
            yield sequences
    except (ValueError, EOFError) as error:
        raise FormatError(name, None, f"cannot be searched as FASTA of proteins: {error}") from error


def _profile(align: _Aligner, sequence: str, stop: Event) -> Floats | None:
    size = math.ceil(len(sequence) / math.ceil(len(sequence) / MAX_PIECE))
    pieces = [sequence[start : start + size] for start in range(0, len(sequence), size)]
    profiles = [profile_of(align(piece, stop)) for piece in pieces]
    if all(profile is None for profile in profiles):
        return None
    return np.vstack([lone_profile(p) if own is None else own for p, own in zip(pieces, profiles, strict=True)])


def _alignment(opener: _Opener, e_value: float, sequence: str, stop: Event) -> list[str]:
    """The query and its hits, once a round finds no new one."""
    query = TextSequence(name="query", sequence=sequence).digitize(_AMINO)
    background, builder = Background(_AMINO), Builder(_AMINO, architecture="hand")
    model = builder.build(query, background)[0]
    rows = [sequence]
    for _ in range(ROUNDS):
        if stop.is_set():
            break
        with opener() as database:
            hits = Pipeline(_AMINO, background, incE=e_value, incdomE=e_value).search_hmm(model, database)
        included = list(hits.included)
        for hit in included[MAX_ROWS:]:
            hit.dropped = True
        if not included:
            break
        alignment: Any = hits.to_msa(_AMINO, [query], [Trace.from_sequence(query)], all_consensus_cols=True)
        before, rows = len(rows), list(alignment.alignment)
        if len(rows) <= before:
            break
        alignment.name = "query"
        model = builder.build_msa(alignment.digitize(_AMINO), background)[0]
    return rows
