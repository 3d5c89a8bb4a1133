"""Compiled loops. Import this only from modules that are loaded when needed: numba is slow to import."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and release the GIL.

    numba caches beside the source or, where that is read-only, in the user's cache folder.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # both are read-only
        compiled.enable_caching()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A helper that is compiled into each kernel that calls it."""
    return cast(Function, numba.njit(error_model="numpy", forceinline=True, no_cpython_wrapper=True)(function))


@cache
def _announce() -> None:
    logging.getLogger("eva_jury").info("Compiling for this processor; later runs start faster.")


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        _announce()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
