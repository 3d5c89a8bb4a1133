import json
import random
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from eva_jury.core.errors import FormatError, PredictionError
from eva_jury.core.records import AMINO_ACIDS, Target
from eva_jury.core.states import decode
from eva_predictors.plugins import Deferred
from eva_predictors.registry import predictor_names
from eva_predictors.services.jobs import DAY
from eva_predictors.services.protocols import PROTOCOLS
from eva_predictors.services.servers import servers_from
from tests.mock_services import jpred_archive, states_for

both = pytest.mark.parametrize("kind", ["jpred", "psipred"])


def chains(count, length=40):
    return [Target(f"t{n}", "".join(random.Random(n).choices(AMINO_ACIDS, k=length))) for n in range(count)]


def summary(answers):
    """Each answer's states, or else the class of its error."""
    return [type(each) if isinstance(each, PredictionError) else decode(each.states) for each in answers]


def expected(targets):
    return [states_for(target.sequence) for target in targets]


@pytest.fixture
def run(mock, tmp_path):
    """Each call is a new run, which shares only the disk with earlier ones."""

    def run(kind, targets, **keys):
        tables = tomllib.loads(mock.server_table(kind, **{"poll": 1e-6} | keys))["server"]
        return list(servers_from(tables, source=tmp_path / "eva.toml")[0].predict(targets))

    return run


@pytest.fixture
def later(monkeypatch):
    """Puts the clock forward."""

    def later(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return later


@both
def test_answers_come_in_order_with_their_source(mock, run, kind):
    mock.polls_needed, targets = 3, chains(3)
    answers = run(kind, targets, version="4")
    assert summary(answers) == expected(targets)
    assert [(each.target, each.method, each.version) for each in answers] == [(t.id, kind, "4") for t in targets]
    assert answers[0].reliability == pytest.approx([{"jpred": 7 / 9, "psipred": 0.7}[kind]] * 40)
    assert answers[0].source.name.startswith(mock.url)


@both
def test_a_later_run_takes_up_the_jobs_of_an_earlier_one(mock, run, kind):
    targets = chains(3)
    assert summary(run(kind, targets, wait=0, poll=60)) == [Deferred] * 3
    assert summary(run(kind, targets)) == expected(targets)
    asked = len(mock.requests)
    assert summary(run(kind, targets)) == expected(targets)
    assert (len(mock.jobs), len(mock.requests)) == (3, asked)


def test_a_job_is_not_polled_before_its_time_whatever_the_run(mock, run, later):
    for _ in range(2):
        run("jpred", chains(1), wait=0, poll=60)
    assert len(mock.requests) == 1
    later(61)
    assert summary(run("jpred", chains(1), wait=0, poll=60)) == expected(chains(1))


def test_a_sequence_is_sent_once_for_each_version_and_with_plain_letters(mock, run):
    twins = [Target(name, "UO" + chains(1)[0].sequence) for name in "ab"]
    assert [each.sequence for each in run("jpred", twins)] == [twins[0].sequence] * 2
    run("jpred", twins, version="next")
    assert [job.sequence for job in mock.jobs.values()] == ["XX" + chains(1)[0].sequence] * 2


def test_two_runs_at_once_keep_to_twenty_open_jobs_and_submit_nothing_twice(mock, run):
    mock.polls_needed, targets = 2, chains(45)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(run, ["psipred"] * 2, [targets[:30], targets[15:]]))
    assert [*map(summary, runs)] == [expected(targets[:30]), expected(targets[15:])]
    assert (mock.most_open_jobs, len(mock.jobs)) == (20, 45)


def test_the_daily_quota_holds_across_runs(mock, run, later, monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "jpred", replace(PROTOCOLS["jpred"], jobs_a_day=2))
    for _ in range(2):
        assert summary(run("jpred", chains(3))) == [*expected(chains(2)), Deferred]
    later(DAY + 1)
    assert summary(run("jpred", chains(3))) == expected(chains(3))


@pytest.mark.parametrize(("kind", "length"), [("jpred", 19), ("jpred", 801), ("psipred", 29), ("psipred", 1501)])
def test_what_a_server_does_not_take_is_not_sent(mock, run, kind, length):
    unfit, blank = run(kind, [*chains(1, length), Target("blank", "X" * 50)])
    assert (f"residues, not {length}" in str(unfit), "no sequence" in str(blank), mock.requests) == (True, True, [])


@both
def test_a_failed_job_is_one_failure_and_is_tried_again_the_next_day(mock, run, later, kind):
    targets = chains(2)
    mock.doomed = {targets[0].sequence}
    answers = run(kind, targets)
    assert summary(answers) == [PredictionError, *expected(targets[1:])]
    assert {"jpred": "does not exist in the queue", "psipred": "Error at step 2"}[kind] in str(answers[0])
    mock.doomed = set()
    assert summary(run(kind, targets)) == summary(answers)
    later(DAY + 1)
    assert summary(run(kind, targets)) == expected(targets)


@both
@pytest.mark.parametrize("age", [0, 3 * DAY])
def test_a_lost_job_fails_at_the_third_poll_unless_it_merely_expired(mock, run, later, kind, age):
    run(kind, chains(1), wait=0, poll=60)
    lost, _ = mock.jobs.popitem()
    later(age)
    assert summary(run(kind, chains(1))) == (expected(chains(1)) if age else [PredictionError])
    assert sum(lost in request for request in mock.requests) == 3


def test_a_job_that_never_ends_becomes_a_failure(mock, run, later):
    mock.polls_needed = 10**9
    assert summary(run("jpred", chains(1), wait=0, poll=60)) == [Deferred]
    later(4 * DAY)
    assert "not done after 3 days" in str(run("jpred", chains(1))[0])


@both
def test_passing_faults_change_nothing(mock, run, kind):
    for part, fault in [("POST", 429), ("POST", 503), ("GET", 500), (".tar.gz", "cut-unframed"), (".ss2", "cut")]:
        mock.fail(part, fault)
    assert (summary(run(kind, chains(2))), len(mock.jobs)) == (expected(chains(2)), 2)


@pytest.mark.parametrize("part", ["POST", "GET"])
@pytest.mark.parametrize("fault", [500, 503, 429])
def test_a_server_that_is_down_fails_all_after_few_requests_and_loses_no_job(mock, run, part, fault):
    mock.fail(part, fault, times=1000)
    assert summary(run("jpred", chains(30))) == [PredictionError] * 30
    assert sum(part in request for request in mock.requests) <= 9
    mock.mend()
    assert (summary(run("jpred", chains(30))), len(mock.jobs)) == (expected(chains(30)), 30)


def test_refused_sequences_do_not_stop_the_others(mock, run):
    mock.fail("POST", 400, times=4)
    assert summary(run("psipred", chains(5))) == [PredictionError] * 4 + expected(chains(5))[4:]


def test_a_long_retry_after_binds_later_runs_too(mock, run, later):
    mock.fail("POST", 429, headers={"Retry-After": "7200"})
    for _ in range(2):
        assert (summary(run("jpred", chains(2))), len(mock.requests)) == ([Deferred] * 2, 1)
    later(7201)
    assert summary(run("jpred", chains(2))) == expected(chains(2))


@pytest.mark.parametrize(
    ("archive", "words"),
    [
        (lambda job: jpred_archive(job, "A" * 40), "another sequence"),
        (lambda job: jpred_archive(job, "A" * 39), "39 residues of 40"),
        (lambda job: jpred_archive("jp_other", "A" * 40), "holds no"),
    ],
)
def test_a_wrong_result_is_a_failure(mock, run, archive, words):
    run("jpred", chains(1), wait=0, poll=60)
    [job] = mock.jobs
    mock.files[f"/jpred4/results/{job}/{job}.tar.gz"] = archive(job)
    assert words in str(run("jpred", chains(1))[0])


def test_damaged_job_files_cost_only_a_second_job(run, tmp_path):
    run("jpred", chains(1))
    for file in tmp_path.glob("server-jobs/*/*"):
        file.write_bytes(b"")
    assert summary(run("jpred", chains(1))) == expected(chains(1))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("server = 1", r"\[server.NAME\]"),
        ("[server.mine]", "kind must be jpred or psipred"),
        ("[server.psipred]", "email"),
        ("[server.jpred]\nadress = 'x'", "unknown key 'adress'"),
        ("[server.jpred]\naddress = ''", "https://"),
        ("[server.jpred]\npoll = 1", "at least 60"),
        ("[server.jpred]\nwait = -1", "wait must"),
        ("[server.jpred]\nretries = 1.5", "whole number"),
    ],
)
def test_a_bad_table_is_named(tmp_path, text, words):
    with pytest.raises(FormatError, match=words):
        servers_from(tomllib.loads(text)["server"], source=tmp_path / "eva.toml")


@pytest.fixture
def study(cli, mock, tmp_path):
    rows = "".join(f"{target.id}\t{target.sequence}\t{states_for(target.sequence)}\n" for target in chains(3))
    (tmp_path / "targets.tsv").write_text("id\tsequence\tobserved\n" + rows)
    (tmp_path / "eva-jury.toml").write_text(mock.server_table("jpred", "dundee") + mock.server_table("psipred"))
    assert cli("add", "targets", "targets.tsv").status == 0
    return cli


def test_no_server_is_known_unless_a_named_configuration_has_it(study, mock):
    assert not {"jpred", "psipred"} & set(predictor_names())
    assert (study("run", "psipred").status != 0, mock.requests) == (True, [])
    assert study("run", "dundee", "--config", "eva-jury.toml").status == 0
    assert all("jpred4" in request for request in mock.requests)


def test_a_run_that_is_killed_is_finished_by_the_next(study, mock, tmp_path):
    mock.polls_needed = 10**9
    script = "from eva_jury import Study; Study('eva-jury.db').run(config='eva-jury.toml')"
    with subprocess.Popen([sys.executable, "-c", script]) as process:
        while process.poll() is None and not any(request.startswith("GET") for request in mock.requests):
            time.sleep(0.02)
        process.kill()
    [ledger] = tmp_path.glob("server-jobs/*/ledger.json")
    assert {job["id"] for job in json.loads(ledger.read_text())["open"].values()} == set(mock.jobs)
    mock.polls_needed = 1
    assert study("run", "--config", "eva-jury.toml").status == 0
    assert len(mock.jobs) == 6
    assert study("scores", "--format", "tsv").table.loc[["dundee", "psipred"], "q3"].tolist() == [100, 100]
