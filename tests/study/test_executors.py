import itertools
import os
import random
import signal
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import eva_jury
from eva_jury.core.errors import FormatError, InputError
from eva_jury.core.records import AMINO_ACIDS, Target
from eva_jury.study import executors
from eva_jury.study.executors import ExecutorError, open_executor
from eva_predictors.plugins import Settings
from eva_predictors.reading import read_path
from eva_predictors.registry import load_predictor
from eva_predictors.services.servers import servers_from
from tests.mock_services import MockServices

STRUCTURES = sorted((Path(eva_jury.__file__).parent / "demo/structures").iterdir())[:15]
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
CHAINS = [Target(f"t{n}", "".join(random.Random(n).choices(AMINO_ACIDS, k=30 + n % 7))) for n in range(30)]


def assigned(path):
    [target] = read_path(path, role="observed")
    return target.id, target.observed.tobytes(), target.cn.tobytes(), target.rwco.tobytes()


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(executors, "SECONDS_ALONE", 1e-9)
    with open_executor(threads=2) as executor:
        yield executor


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed", reason="the extra `cluster` is not installed")
    options = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": 0, "silence_logs": 50}
    with distributed.LocalCluster(**LOOPBACK, **options) as running:
        yield running


def test_little_work_starts_no_process():
    with open_executor(threads=2) as executor:
        assert set(executor.map(lambda _: os.getpid(), range(5))) == {os.getpid()}


def test_more_work_goes_to_other_processes_in_order_and_only_a_little_ahead(pool):
    endless = itertools.count()
    results = list(itertools.islice(pool.map(lambda n: (n, os.getpid()), endless), 30))
    assert [n for n, _ in results] == [*range(30)]
    assert [pid == os.getpid() for _, pid in results] == [True] + [False] * 29
    assert next(endless) < 50

    def fail(line):
        raise FormatError("file", line, "bad")

    with pytest.raises(FormatError, match="file:3: bad"):
        list(pool.map(fail, [3]))
    with pytest.raises(ExecutorError, match="died"):
        list(pool.map(os._exit, [1]))


def test_workers_end_when_their_parent_is_killed():
    script = """if True:
        import os
        from eva_jury.study import executors
        executors.SECONDS_ALONE = 0
        executor = executors.Local(2)
        print(*executor.map(abs, [-1]), flush=True)
        os.kill(os.getpid(), 9)"""
    # The workers share the pipe, which therefore ends only when the last of them has.
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120).stdout == b"1\n"


def test_a_cluster_that_loses_a_worker_midway_gives_the_local_results(cluster, monkeypatch):
    monkeypatch.setattr(executors, "_CHAINS_PER_TASK", 2)
    predictor = load_predictor("crn-single", Settings(threads=1))
    with open_executor(cluster.scheduler_address) as executor, cluster.get_client() as client:
        victim = min(client.run(os.getpid).values())
        structures, answers = executor.map(assigned, STRUCTURES), executor.predict(predictor, CHAINS)
        first_structure, first_answer = next(structures), next(answers)
        os.kill(victim, signal.SIGKILL)
        structures, answers = [first_structure, *structures], [first_answer, *answers]
        assert victim not in client.run(os.getpid).values()
    assert structures == [*map(assigned, STRUCTURES)]
    with open_executor() as executor:
        for ours, theirs in zip(executor.predict(predictor, CHAINS), answers, strict=True):
            assert (ours.target, ours.method, ours.version) == (theirs.target, theirs.method, theirs.version)
            for column in ("states", "probabilities", "cn", "rwco"):
                np.testing.assert_array_equal(getattr(ours, column), getattr(theirs, column))


def test_a_cluster_takes_items_as_they_are_and_passes_errors_on(cluster):
    items = [(len, "abc"), [1, (abs, -1)], {"key": 1}]  # Dask would take the tuples for calls
    with open_executor(cluster.scheduler_address) as executor:
        assert list(executor.map(lambda item: item, items)) == items
        with pytest.raises(ZeroDivisionError):
            list(executor.map(lambda n: 1 / n, [1, 0]))


def test_a_cluster_with_no_worker_is_an_error_and_a_server_needs_none(tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed", reason="the extra `cluster` is not installed")
    monkeypatch.setattr(executors, "SECONDS_WITHOUT_WORKERS", 0.05)
    with (
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty,
        open_executor(empty.scheduler_address) as executor,
        MockServices() as mock,
    ):
        [server] = servers_from(tomllib.loads(mock.server_table("jpred"))["server"], source=tmp_path / "eva.toml")
        assert [len(answer.states) for answer in executor.predict(server, CHAINS[:2])] == [30, 31]
        with pytest.raises(ExecutorError, match="no workers"):
            list(executor.map(abs, [1]))


def test_a_scheduler_that_does_not_answer_is_named():
    dask = pytest.importorskip("dask", reason="the extra `cluster` is not installed")
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ExecutorError, match=address), open_executor(address):
            pass


def test_without_dask_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'), open_executor("unused"):
        pass
