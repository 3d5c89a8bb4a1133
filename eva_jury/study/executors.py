"""Where predictions and structure assignment run: on this machine's cores, or on a Dask cluster."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, Protocol, TypeVar

from eva_jury.core.errors import EvaJuryError, InputError, PredictionError
from eva_jury.core.records import Prediction, Target
from eva_jury.study.sources import batched
from eva_predictors.crn.threads import cores
from eva_predictors.plugins import Predictor

Item = TypeVar("Item")
Result = TypeVar("Result")
Answer = Prediction | PredictionError

SECONDS_ALONE = 1.0  # of work in this process, which is about what it costs to start others
SECONDS_WITHOUT_WORKERS = 3600  # a queueing system may be slow to grant one
_AHEAD = 4  # tasks for each core, so that none idles while results are read in order
_CHAINS_PER_TASK = 16


class ExecutorError(EvaJuryError):
    """The workers cannot be reached, or died."""


class Executor(Protocol):
    """Results come in the order given, wherever they were computed."""

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The function, the items and the results must survive pickling."""

    def predict(self, predictor: Predictor, targets: Sequence[Target]) -> Iterator[Answer]:
        """One answer per target."""


@contextmanager
def open_executor(scheduler: str | None = None, *, threads: int | None = None) -> Iterator[Executor]:
    """The cluster of the Dask scheduler at that address, or else local cores: `threads` of them, or all."""
    executor = Cluster(scheduler) if scheduler else Local(threads)
    with closing(executor):
        yield executor


class Local:
    def __init__(self, threads: int | None = None) -> None:
        self._cores = cores(threads)
        self._seconds = 0.0
        self._pool: Any = None

    def predict(self, predictor: Predictor, targets: Sequence[Target]) -> Iterator[Answer]:
        """Predictors spread over the cores by themselves."""
        return predictor.predict(targets)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        remaining = iter(items)
        while self._cores == 1 or self._seconds < SECONDS_ALONE:
            try:
                item = next(remaining)
            except StopIteration:
                return
            start = time.monotonic()
            result = function(item)
            self._seconds += time.monotonic() - start
            yield result
        import loky  # unlike multiprocessing, it does not run the user's script again in each worker

        self._pool = self._pool or loky.ProcessPoolExecutor(self._cores, initializer=_die_with, initargs=[os.getpid()])
        try:
            for future in _ahead(partial(self._pool.submit, function), remaining, lambda: self._cores):
                yield future.result()
        except loky.BrokenProcessPool as error:
            raise ExecutorError("a worker process died, perhaps for lack of memory; try fewer --threads") from error

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)


class Cluster:
    """The scheduler hands the tasks of a worker that dies to another."""

    def __init__(self, scheduler: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('a scheduler needs Dask; in a clone of eva-jury, run pip install ".[cluster]"') from None
        try:
            self._client = Client(scheduler, set_as_default=False)
        except (OSError, ValueError, RuntimeError) as error:
            raise ExecutorError(f"cannot reach the Dask scheduler: {error}") from error

    def predict(self, predictor: Predictor, targets: Sequence[Target]) -> Iterator[Answer]:
        if getattr(predictor, "runs_elsewhere", False):  # one process keeps a server's jobs, and its limits
            yield from predictor.predict(targets)
            return
        for answers in self.map(partial(_predict, predictor), batched(targets, _CHAINS_PER_TASK)):
            yield from answers

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        from cloudpickle import dumps, loads
        from distributed import KilledWorker
        from distributed.client import ClosedClientError, FutureCancelledError
        from distributed.comm import CommClosedError

        def submit(item: Item) -> Any:  # Dask would look inside an item for tasks, but leaves a partial alone
            return self._client.submit(partial(_apply, item), shared, pure=False)

        try:
            # As a task's result it travels to a worker once, and unlike scattered data it outlives its holders.
            shared = self._client.submit(loads, dumps(function), pure=False)
            for future in _ahead(submit, items, self._cores):
                yield self._result(future)
        except KilledWorker as error:
            raise ExecutorError("one task killed several Dask workers, perhaps for lack of memory") from error
        except (ClosedClientError, FutureCancelledError, CommClosedError) as error:
            raise ExecutorError("the Dask scheduler went away") from error

    def close(self) -> None:
        self._client.close()

    def _cores(self) -> int:
        return sum(self._client.nthreads().values()) or 1

    def _result(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=SECONDS_WITHOUT_WORKERS)
            except TimeoutError:
                if future.status == "error":  # the task's own
                    raise
                if not self._client.nthreads():
                    raise ExecutorError("the Dask scheduler has no workers") from None


def _ahead(submit: Callable[[Item], Any], items: Iterable[Item], cores: Callable[[], int]) -> Iterator[Any]:
    """The items' futures in order, submitted only a little ahead of their reader."""
    futures: deque[Any] = deque()
    for item in items:
        futures.append(submit(item))
        if len(futures) > _AHEAD and len(futures) > _AHEAD * cores():
            yield futures.popleft()
    while futures:
        yield futures.popleft()


def _apply(item: Item, function: Callable[[Item], Result]) -> Result:
    return function(item)


def _predict(predictor: Predictor, targets: Sequence[Target]) -> list[Answer]:
    return list(predictor.predict(targets))


def _die_with(parent: int) -> None:
    """A parent that is killed outright cannot stop its workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
