"""One run's dealings with a prediction server: it polls what is due, and submits what the limits allow."""

import math
import random
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from eva_predictors.services.http import Busy, NotFound, Refused, ServiceError, Web
from eva_predictors.services.jobs import DAY, Job, JobFolder, Ledger
from eva_predictors.services.protocols import Protocol, Result

_MISSES_TOLERATED = 2  # JPred may not know a job that it has just taken
_DAYS_FOR_A_JOB = 3
_FAULTS_OF_AN_OUTAGE = 3  # in a row, each after its retries


@dataclass(frozen=True, slots=True)
class Endpoint:
    """`poll` is the number of seconds between two polls of a job."""

    protocol: Protocol
    address: str
    email: str
    poll: float
    folder: JobFolder


class Session:
    """`sequences` are by their keys. `faults` says why some have no answer in this run; a later one tries again."""

    def __init__(self, endpoint: Endpoint, web: Web, sequences: Mapping[str, str]) -> None:
        self._endpoint, self._folder, self._web = endpoint, endpoint.folder, web
        self._unanswered = dict(sequences)
        self._faults_in_a_row = 0
        self.faults: dict[str, str] = {}

    def advance(self) -> float:
        """Do all that can be done now. Returns the time at which there will be more."""
        with self._folder.locked() as ledger:
            self._unanswered = {key: each for key, each in self._unanswered.items() if not self._folder.outcome(key)}
            if self._unanswered:
                self._poll(ledger)
                self._submit(ledger)
            times = [job.polled + self._endpoint.poll for key, job in ledger.open.items() if key not in self.faults]
            if len(ledger.submissions) >= self._endpoint.protocol.jobs_a_day:
                times.append(ledger.submissions[0] + DAY)
            elif ledger.not_before > time.time():
                times.append(ledger.not_before)
            return max(min(times, default=math.inf), ledger.not_before)

    def _poll(self, ledger: Ledger) -> None:
        """Jobs of other runs too, since they count against the limits."""
        for key, job in sorted(ledger.open.items(), key=lambda item: item[1].polled):
            if self._may_ask(ledger, key) and time.time() >= job.polled + self._endpoint.poll:
                with self._asking(ledger, key):
                    if self._is_over(key, job):
                        del ledger.open[key]

    def _is_over(self, key: str, job: Job) -> bool:
        job.polled = time.time()
        try:
            result = self._endpoint.protocol.poll(self._web, self._endpoint.address, job.id)
        except Refused as error:
            job.misses += 1
            if isinstance(error, NotFound) and job.misses <= _MISSES_TOLERATED:
                return False
            if not isinstance(error, NotFound) or job.polled - job.submitted < DAY:  # else it expired, and is run anew
                self._settle(key, str(error))
            return True
        job.misses = 0
        if result:
            self._settle(key, result)
        elif job.polled - job.submitted > _DAYS_FOR_A_JOB * DAY:
            self._settle(key, f"job {job.id} was not done after {_DAYS_FOR_A_JOB} days")
        else:
            return False
        return True

    def _settle(self, key: str, outcome: Result | str) -> None:
        self._folder.settle(key, outcome)
        self._unanswered.pop(key, None)

    def _submit(self, ledger: Ledger) -> None:
        endpoint, protocol = self._endpoint, self._endpoint.protocol
        waiting = [key for key in reversed(self._unanswered) if key not in ledger.open]
        while waiting and len(ledger.open) < protocol.jobs_at_once and len(ledger.submissions) < protocol.jobs_a_day:
            if self._may_ask(ledger, key := waiting.pop()):
                with self._asking(ledger, key):
                    job = protocol.submit(self._web, endpoint.address, endpoint.email, self._unanswered[key])
                    ledger.open[key] = Job(job, submitted=(now := time.time()), polled=now)
                    ledger.submissions.append(now)
                if self._faults_in_a_row:  # or a few sequences that upset the server would block the rest in every run
                    random.shuffle(waiting)

    def _may_ask(self, ledger: Ledger, key: str) -> bool:
        outage = self._faults_in_a_row >= _FAULTS_OF_AN_OUTAGE
        return not outage and key not in self.faults and time.time() >= ledger.not_before

    @contextmanager
    def _asking(self, ledger: Ledger, key: str) -> Iterator[None]:
        try:
            yield
            self._faults_in_a_row = 0
        except ServiceError as error:
            if isinstance(error, Busy) and error.seconds:
                ledger.not_before = time.time() + min(error.seconds, DAY)
            else:
                self._note(key, error)
        self._folder.save(ledger)

    def _note(self, key: str, error: ServiceError) -> None:
        self.faults[key] = str(error)
        about_the_sequence = isinstance(error, Refused) and not isinstance(error, NotFound)
        self._faults_in_a_row += not about_the_sequence
        if self._faults_in_a_row >= _FAULTS_OF_AN_OUTAGE:
            self.faults = dict.fromkeys(self._unanswered, f"the server is not answering: {error}") | self.faults
