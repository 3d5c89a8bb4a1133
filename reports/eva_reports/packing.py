"""Data as a page carries it: deflated, in base 64. assets/page.js undoes it."""

import base64
import json
import zlib
from typing import Any


def packed_json(value: Any) -> str:
    return _text(zlib.compress(json.dumps(value, separators=(",", ":"), allow_nan=False).encode(), 4))


def packed_runs(data: bytes) -> str:
    """For a few symbols that come in runs, where a search for longer repeats is slow and gains nothing."""
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    return _text(packer.compress(data) + packer.flush())


def unpacked(text: str) -> bytes:
    return zlib.decompress(base64.b64decode(text))


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()
