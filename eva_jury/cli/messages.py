"""All that goes to standard error: notices, problems and progress bars."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from eva_jury.core.progress import Progress, silent

if TYPE_CHECKING:
    from rich.progress import TaskID

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def say(message: object) -> None:
    print(printable(str(message)), file=sys.stderr)


@contextmanager
def while_read() -> Iterator[None]:
    """Print until the reader of a pipe leaves, as `head` does. The command then goes on, to its files and status."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class Messages(logging.Handler):
    """Prints the library's log, each notice once, and notes whether any input was left out."""

    def __init__(self) -> None:
        super().__init__()
        self.had_problems = False
        self._noticed: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.levelno >= logging.ERROR:
            self.had_problems = True
            say(f"error: {message}")
        elif message not in self._noticed:
            self._noticed.add(message)
            say(message)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each task under way, on a terminal only."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as rich
    from rich.console import Console

    columns = rich.TextColumn("{task.description}", markup=False), rich.BarColumn(), rich.MofNCompleteColumn()
    bars = rich.Progress(
        *columns, rich.TimeRemainingColumn(), console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    tasks: dict[str, TaskID] = {}

    def show(task: str, done: int, total: int | None) -> None:
        if task not in tasks:
            tasks[task] = bars.add_task(printable(task), total=total)
        bars.update(tasks[task], completed=done, total=total)
        if done == total:
            bars.remove_task(tasks.pop(task))
        # The bars are live only while there is a task, so that results never print under them.
        (bars.start if tasks else bars.stop)()

    try:
        yield show
    finally:
        bars.stop()
