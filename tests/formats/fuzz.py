"""Fuzz the readers: whatever the bytes, the outcome is clean records or our own error.

test_fuzz.py runs a quick seeded version. For a long run guided by coverage, under a cap on memory:

    pip install atheris
    python -m tests.formats.fuzz -max_total_time=120 -rss_limit_mb=1024 -timeout=20 [FORMAT...]
"""

import gzip
import io
import logging
import random
import sys
import tarfile
import tempfile
import warnings
import zipfile
from pathlib import Path

import numpy as np

ROLES = ("any", "observed", "predicted", "input")
CONTAINERS = "containers"
_PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"#',-.0:;>?CHX[]e{}\xff"),
    *b"nan inf -1 1e999 99999999999999999999 null [] \xc2\xb2 \xc3\x9f \xe2\x80\xa8 \\ud800".split(),
]


def seeds():
    """Valid files, by format."""
    from eva_predictors.reading import read_path
    from eva_predictors.writing import write
    from tests.formats.samples import SAMPLES

    found = {}
    for sample in SAMPLES.values():
        found.setdefault(sample.format, []).append(sample.text.encode()[:8000])
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "p.csv")).write_text(SAMPLES["spot.csv"].text)
        for format in ("json", "table", "casp", "psipred", "psipred-horiz"):
            found[format].append("".join(write(read_path(path, role="any"), format)).encode())
    found["table"] += [
        b'title\n"id";seq;observed;mask;net;net_conf;cn;released\n'
        b"a;MKVAY;CHHGT;01111;CHHEE;01239;1 2 3 4 5;2020-01-02\n",
        b"id,aa,ss,conf,method\na,M,C,0.5,x\na,K,H,1,x\nb,V,E,0,observed\n",
        b"id,pos,aa,dssp,net\na,1,M,C,H\nb,1,V,E,E\na,1A,K,,H\n",
    ]
    found["sam"].append(b"Pos\tAA\tE\tB\tG\tH\tS\tT\tL\n1\tM\t0.2\t0\t0.6\t0.1\t0\t0.1\t0\n")
    found["jpred"].append(b"OrigSeq:MKVA\ncons:-HH-\npred:--EE\nPred:0369\ndssp:-HHH\n")
    found[CONTAINERS] = _containers(found["psipred"][0])
    return found


def _containers(content):
    import openpyxl

    tar, packed, workbook = io.BytesIO(), io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w") as archive:
        member = tarfile.TarInfo("méthode/a.ss2")
        member.size = len(content)
        archive.addfile(member, io.BytesIO(content))
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(zipfile.ZipInfo("méthode/a.ss2.gz"), gzip.compress(content, mtime=0))
    book = openpyxl.Workbook()
    book.active.append(["id", "seq", "ss"])
    book.active.append([1, "MKV", "CHH"])
    book.save(workbook)
    return [tar.getvalue()[:3584], gzip.compress(tar.getvalue(), mtime=0), packed.getvalue(), workbook.getvalue()]


def mutated(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 1, 1, 1, 3, 30, len(data)])
        data[start:end] = chance.choice([b"", chance.choice(_PIECES), chance.choice(_PIECES), data[start:end] * 2])
    return bytes(data)


def check(path, data, format, role):
    """Fails unless all that is read is our own error, or a sound record that can be written."""
    from eva_jury.core.errors import FormatError
    from eva_jury.core.records import Prediction
    from eva_predictors.reading import read_path
    from eva_predictors.writing import write

    path.write_bytes(data)
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        items = list(read_path(path, role=role, format=format))
        assert items
        for item in items:
            if isinstance(item, FormatError):
                continue
            assert item.sequence is None or (item.sequence.isascii() and item.sequence.isalpha())
            if isinstance(item, Prediction) and item.reliability is not None:
                assert not ((item.reliability < 0) | (item.reliability > 1.001)).any()
            if isinstance(item, Prediction) and item.probabilities is not None:
                assert not (np.abs(item.probabilities.sum(axis=1) - 1) > 2e-3).any()
            "".join(write([item], "tsv")).encode()


def main():
    import atheris

    with atheris.instrument_imports(include=["eva_predictors"]):
        from eva_predictors import reading, registry  # noqa: F401

        registry.adapters()
    logging.disable()
    valid = seeds()
    formats = [argument for argument in sys.argv[1:] if not argument.startswith("-")] or sorted(valid)
    with tempfile.TemporaryDirectory() as folder:
        (corpus := Path(folder, "corpus")).mkdir()
        for index, format in enumerate(formats):
            for number, data in enumerate(valid[format]):
                (corpus / f"{format}{number}").write_bytes(bytes([index, number]) + data)

        def one(data):
            """The first byte picks the reader; the second, the role and whether the format is forced."""
            if len(data) > 2:
                format = formats[data[0] % len(formats)]
                forced = format != CONTAINERS and data[1] % 16 < 12
                check(Path(folder, "file"), data[2:], format if forced else None, ROLES[data[1] % 4])

        def mutate(data, max_size, seed):
            chance = random.Random(seed)
            body = mutated(data[2:], chance) if seed % 2 else atheris.Mutate(data[2:], max_size)
            return (data[:1] + chance.randbytes(1) + body)[:max_size]

        options = [argument for argument in sys.argv[1:] if argument.startswith("-")]
        atheris.Setup([sys.argv[0], *options, str(corpus)], one, custom_mutator=mutate)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
