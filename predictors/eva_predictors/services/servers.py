"""Prediction servers as predictors. One exists only where the user's configuration has a table `[server.NAME]`."""

import hashlib
import logging
import math
import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import partial
from pathlib import Path
from typing import ClassVar
from urllib.parse import urlsplit

from eva_jury.core.errors import InputError, PredictionError
from eva_jury.core.records import AMINO_ACIDS, Method, Prediction, Source, Target
from eva_jury.core.wording import counted
from eva_predictors.answers import answer_for
from eva_predictors.configuration import METHOD_KEYS, SECONDS, TEXT, Keys, Table, built_tables, check_keys, method_of
from eva_predictors.plugins import Deferred, Document, Predictor
from eva_predictors.registry import load_adapter
from eva_predictors.services.http import Manners, Web, checked_address, without_password
from eva_predictors.services.jobs import JobFolder
from eva_predictors.services.protocols import PROTOCOLS, Result
from eva_predictors.services.session import Endpoint, Session

_DEFAULT_WAIT = 3600
_KEYS: Keys = {
    **dict.fromkeys(["kind", "address", "email", "jobs"], TEXT),
    **METHOD_KEYS,
    **dict.fromkeys(["wait", "poll", "timeout", "backoff", "interval"], SECONDS),
    "retries": ((int,), "a whole number"),
}


@dataclass(frozen=True, slots=True)
class Server:
    """A target whose job is not done within `wait` seconds is Deferred."""

    runs_elsewhere: ClassVar = True

    method: Method
    endpoint: Endpoint
    manners: Manners
    wait: float

    @property
    def methods(self) -> Sequence[Method]:
        return (self.method,)

    def predict(self, targets: Sequence[Target]) -> Iterator[Prediction | PredictionError]:
        deadline, lengths = time.time() + self.wait, self.endpoint.protocol.lengths
        fit = [target for target in targets if target.has_sequence and len(target.sequence) in lengths]
        with Web(self.manners) as web:
            session = Session(self.endpoint, web, {self._key(target): _as_sent(target) for target in fit})
            due, told = session.advance(), False
            for target in targets:
                while not (answer := self._answer(target, session)) and due <= deadline:
                    if not told and due > time.time() + 1:
                        self._tell_of_wait()
                        told = True
                    time.sleep(max(due - time.time(), 0))
                    due = session.advance()
                yield answer or Deferred(self.method.name, target.id, "no answer yet; the next run takes it up")

    def _answer(self, target: Target, session: Session) -> Prediction | PredictionError | None:
        failure = partial(PredictionError, self.method.name, target.id)
        lengths, folder, key = self.endpoint.protocol.lengths, self.endpoint.folder, self._key(target)
        if not target.has_sequence:
            return failure("the target has no sequence")
        if len(target.sequence) not in lengths:
            return failure(f"the server takes {lengths[0]} to {lengths[-1]} residues, not {len(target.sequence)}")
        outcome = folder.outcome(key) or session.faults.get(key)
        if not isinstance(outcome, Result):
            return failure(outcome) if outcome else None
        source = Source(outcome.address, hashlib.sha256(outcome.text.encode()).hexdigest())
        document = Document(outcome.text, source, "query", self.method.name, "predicted")
        try:
            return answer_for(target, self.method, load_adapter(outcome.format).read(document), source)
        except ValueError as error:
            with folder.locked():
                folder.settle(key, str(error))
            return failure(str(error), outcome.text[:1000])

    def _key(self, target: Target) -> str:
        return _digest(f"{self.method.version}\n{_as_sent(target)}")

    def _tell_of_wait(self) -> None:
        message = "Waiting up to %s for %s. If you stop now, the next run takes up its jobs."
        minutes = counted(math.ceil(self.wait / 60), "minute")
        logging.getLogger("eva_jury").info(message, minutes, self.method.name)


def servers_from(tables: object, *, source: Path) -> list[Predictor]:
    """The servers in the parsed value of the key `server`. Their jobs are kept beside `source`."""
    return built_tables("server", tables, partial(_server, source.absolute().parent), source)


def _server(here: Path, name: str, table: Table) -> Server:
    check_keys(table, _KEYS)
    kind = table.get("kind", name).lower()
    if (protocol := PROTOCOLS.get(kind)) is None:
        raise InputError(f"kind must be {' or '.join(PROTOCOLS)}")
    address, email = checked_address(table.get("address", protocol.address)), table.get("email", "")
    if (email or protocol.needs_email) and not re.fullmatch(r"[!-~]+@[!-~]+", email):
        raise InputError("email must be your e-mail address")
    wait, poll = table.get("wait", _DEFAULT_WAIT), table.get("poll", protocol.seconds_between_polls)
    if not (0 <= wait < 1e9 and 0 < poll < 1e9):
        raise InputError("wait must be a number of seconds from 0 on, and poll one above 0")
    if poll < protocol.seconds_between_polls and urlsplit(address).hostname == urlsplit(protocol.address).hostname:
        raise InputError(f"poll must be at least {protocol.seconds_between_polls} for the public server")
    jobs = here / Path(table.get("jobs", "server-jobs")).expanduser() / f"{kind}-{_digest(without_password(address))}"
    manners = Manners(**{each.name: table[each.name] for each in fields(Manners) if each.name in table})
    return Server(method_of(name, table), Endpoint(protocol, address, email, poll, JobFolder(jobs)), manners, wait)


def _as_sent(target: Target) -> str:
    return re.sub(f"[^{AMINO_ACIDS}]", "X", target.sequence)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
