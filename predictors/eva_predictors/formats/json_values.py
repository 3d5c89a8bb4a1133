"""Checked values from JSON."""

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from eva_jury.core.errors import InputError
from eva_jury.core.states import Floats
from eva_predictors.formats.values import fault
from eva_predictors.plugins import Document

_BETWEEN = re.compile(r"[\s,\[\]]*")


def json_objects(document: Document) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects of a list or of JSON Lines, or a lone one, each with its line. Only one is in memory at a time."""
    source, decoder = document.text, json.JSONDecoder()
    end, counted, line = 0, 0, 1
    while (gap := _BETWEEN.match(source, end)) and (start := gap.end()) < len(source):
        line, counted = line + source.count("\n", counted, start), start
        try:
            item, end = decoder.raw_decode(source, start)
        except json.JSONDecodeError as error:
            raise fault(document, error.lineno, f"is not valid JSON: {error.msg}") from None
        except (RecursionError, ValueError):
            raise fault(document, line, "is nested too deeply, or holds an endless number") from None
        if not isinstance(item, dict):
            raise fault(document, line, "expected a JSON object")
        yield line, item
    if re.match(r"\s*\[", source) and "]" not in source[end:]:
        raise fault(document, line, "the list is not closed: the file is cut short")


def text(value: object) -> str:
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    if not isinstance(value, str) or (not value.isascii() and re.search("[\ud800-\udfff]", value)):
        raise InputError(f"expected text, found {str(value)[:20]!r}")
    return value


def numbers(value: object, width: int | None = None) -> Floats:
    """A list of numbers, or of rows of `width` numbers. Null is NaN."""
    problem = InputError(f"expected a list of {f'rows of {width} ' if width else ''}numbers")
    try:
        array = np.array(value, np.float64)
    except (ValueError, TypeError, OverflowError):
        raise problem from None
    if not array.ndim or array.shape[1:] != ((width,) if width else ()) or (np.abs(array) > 1e30).any():
        raise problem
    return array.astype(np.float32)
