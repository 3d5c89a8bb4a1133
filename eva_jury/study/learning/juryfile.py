"""A learned jury as bytes, for a study or a file: a NumPy archive of plain arrays and a JSON header, never a pickle."""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from eva_jury.core.errors import FormatError
from eva_jury.core.panel import Panel, Track, offsets_of
from eva_jury.core.records import Jury, Method
from eva_jury.core.states import reduction_table
from eva_jury.juries.learned.contacts import CONTACTS
from eva_jury.juries.learned.network import Network
from eva_jury.juries.learned.stacking import Stacker, joint_verdict
from eva_jury.study.learning.families import Families
from eva_jury.study.learning.jury import LearnedJury, Voice

FORMAT_VERSION = 1
LARGEST = 64 << 20  # bytes, packed or unpacked; a jury of five on 1,500 proteins takes under 1 MB
HEADER = "eva-jury-learned"
_LAYERS = ("inner", "bias", "outer")


def dumps(jury: LearnedJury) -> bytes:
    """The same jury always gives the same bytes."""
    header = {
        "format": FORMAT_VERSION,
        "reduction": jury.reduction,
        "voices": [[v.label, v.method.name, v.method.version, v.witness, v.eight_state] for v in jury.voices],
        "sequences": jury.families.sequences,
    }
    arrays: dict[str, Any] = {HEADER: np.frombuffer(json.dumps(header).encode(), np.uint8)}
    arrays |= {"families": jury.families.numbers, "saw": jury.saw}
    for k, stacker in enumerate(jury.stackers):
        arrays |= {f"{k}/{name}": getattr(stacker.network, name) for name in _LAYERS}
        arrays |= {f"{k}/{name}": weights for name, weights in stacker.contacts.items()}
    np.savez_compressed(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


def loads(content: bytes, source: str) -> LearnedJury:
    try:
        if (
            len(content) > LARGEST
            or sum(e.file_size for e in zipfile.ZipFile(io.BytesIO(content)).infolist()) > LARGEST
        ):
            raise ValueError(f"it is larger than {LARGEST >> 20} MB")
        with np.load(io.BytesIO(content), allow_pickle=False) as archive:
            header = json.loads(archive[HEADER].tobytes())
            if header["format"] != FORMAT_VERSION:
                raise ValueError(f"it is in format {header['format']}, and this release reads {FORMAT_VERSION}")
            return _checked(_jury(header, dict(archive)))
    except (AttributeError, EOFError, LookupError, MemoryError, RuntimeError, TypeError, ValueError,
            zipfile.BadZipFile, zlib.error) as error:  # fmt: skip
        raise FormatError(source, None, f"not a usable saved jury: {error}") from None


def read_jury(path: Path) -> Jury:
    """A jury file, as the record that a study would keep."""
    with path.open("rb") as stream:
        content = stream.read(LARGEST + 1)
    return Jury(path.name, "learned", tuple(voice.method.name for voice in loads(content, str(path)).voices), content)


def _jury(header: Mapping[str, Any], arrays: Mapping[str, Any]) -> LearnedJury:
    voices = [
        Voice(str(label), Method(str(name), str(version)), bool(witness), bool(eight_state))
        for label, name, version, witness, eight_state in header["voices"]
    ]
    stackers = [
        Stacker(
            Network(*(arrays[f"{k}/{name}"].astype(np.float32) for name in _LAYERS)),
            {name: arrays[f"{k}/{name}"].astype(np.float32) for name in CONTACTS if f"{k}/{name}" in arrays},
        )
        for k in range(len(arrays["saw"]))
    ]
    families = Families([*map(str, header["sequences"])], arrays["families"].astype(np.int64))
    return LearnedJury(voices, header["reduction"], stackers, families, arrays["saw"].astype(bool))


def _checked(jury: LearnedJury) -> LearnedJury:
    """The search trusts the families' numbers, and a trial verdict shows that the weights fit the voices."""
    reduction_table(jury.reduction)
    numbers, count = jury.families.numbers, len(jury.families.sequences)
    if numbers.shape != (count,) or not 0 <= numbers.min() <= numbers.max() < count:
        raise ValueError("its families do not match its sequences")
    if jury.saw.shape[1:] != (len(jury.families),) or not jury.members:
        raise ValueError("its parts do not match")
    labels, one = [voice.label for voice in jury.voices], np.ones(1, np.float32)
    trial = Panel([""], ["A"], offsets_of([1]), dict.fromkeys(labels, Track(np.zeros(1, np.uint8), cn=one, rwco=one)))
    eight_state = [voice.label for voice in jury.voices if voice.eight_state]
    verdict = joint_verdict(jury.stackers, np.ones((len(jury.saw), 1), bool), trial, labels, eight_state)
    if verdict.probabilities is None or not np.isfinite(verdict.probabilities).all():
        raise ValueError("its weights are not numbers")
    return jury
