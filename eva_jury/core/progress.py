"""The library never prints: long work reports to a callback."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]  # what is being done, how much is done, and of how much if known


def silent(task: str, done: int, total: int | None) -> None:
    """The default: report nothing."""
