"""Errors that say where, what, and what to do."""


class EvaJuryError(Exception):
    """Base of every error that a user can mend. The command line prints it as one line."""


class InputError(EvaJuryError, ValueError):
    """An argument or a value that cannot be used."""


class FormatError(EvaJuryError, ValueError):
    """A fault in a file. `line` counts from 1, and is None where no one line is at fault."""

    def __init__(self, source: str, line: int | None, problem: str) -> None:
        super().__init__(source, line, problem)  # all three, so that it crosses a process pool
        self.source, self.line, self.problem = source, line, problem

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        return f"{place}: {self.problem}"


class StateError(InputError):
    """A letter that is no state. `position` counts from 0."""

    def __init__(self, letter: str, position: int) -> None:
        super().__init__(letter, position)
        self.letter, self.position = letter, position

    def __str__(self) -> str:
        return f"unknown state {self.letter!r} at residue {self.position + 1}"


class PredictionError(EvaJuryError):
    """A method gave no answer for a target. `detail` holds a command's stderr or a server's reply."""

    def __init__(self, method: str, target: str, problem: str, detail: str = "") -> None:
        super().__init__(method, target, problem, detail)
        self.method, self.target, self.problem, self.detail = method, target, problem, detail

    def __str__(self) -> str:
        return f"{self.method} on {self.target}: {self.problem}"


class StoreError(EvaJuryError):
    """The study's database cannot be opened or written."""
