"""What a program or a server returned, as its answer for the target that it was given."""

from collections.abc import Iterable
from dataclasses import replace

from eva_jury.core.errors import EvaJuryError, InputError
from eva_jury.core.records import AMINO_ACIDS, Method, Prediction, Record, Source, Target


def answer_for(target: Target, method: Method, output: Iterable[Record | EvaJuryError], source: Source) -> Prediction:
    """An InputError says why the output is no answer."""
    items = list(output)
    for item in items:
        if isinstance(item, EvaJuryError):
            raise InputError(str(item))
    if len(items) != 1 or not isinstance(found := items[0], Prediction):
        raise InputError(f"wrote {len(items)} predictions instead of one")
    _check_residues(found, target)
    return replace(
        found, target=target.id, method=method.name, version=method.version, sequence=target.sequence, source=source
    )


def _check_residues(prediction: Prediction, target: Target) -> None:
    """Programs turn rare residues, such as U, into others, or into X; any other change means another protein."""
    if len(prediction.states) != len(target.sequence):
        raise InputError(f"predicted {len(prediction.states)} residues of {len(target.sequence)}")
    for position, (given, returned) in enumerate(zip(target.sequence, prediction.sequence or "", strict=False), 1):
        if given != returned and given in AMINO_ACIDS and returned != "X":
            raise InputError(f"predicted another sequence: residue {position} is {returned}, not {given}")
