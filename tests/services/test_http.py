import gzip
import time
from dataclasses import replace
from email.utils import formatdate

import pytest

from eva_jury.core.errors import InputError
from eva_predictors.services.http import (
    Busy,
    Manners,
    NotFound,
    Refused,
    ServiceError,
    Web,
    checked_address,
    whole_gzip,
    whole_lines,
)
from tests.mock_services import QUICK, MockServices

TEXT = b"1abc\n2def\n3ghi\n"


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(time, "sleep", taken.append)
    return taken


def get(mock, manners=QUICK, body=TEXT, **options):
    mock.files["/file"] = body
    with Web(manners) as web:
        return web.get(f"{mock.url}/file", **options).body


@pytest.mark.parametrize("fault", [403, 429, 500, 502, 503, "cut", "cut-unframed", "hang"])
def test_a_passing_fault_is_outlasted(mock, fault):
    mock.fail("/file", fault)
    manners = replace(QUICK, timeout=0.3, retries=20) if fault == "hang" else QUICK
    assert get(mock, manners, whole=whole_lines) == TEXT


@pytest.mark.parametrize(("fault", "words"), [(500, "HTTP 500"), ("cut", "complete"), ("cut-unframed", "cut off")])
def test_a_lasting_fault_ends_after_the_set_retries(mock, fault, words):
    mock.fail("/file", fault, times=9)
    with pytest.raises(ServiceError, match=words):
        get(mock, body=gzip.compress(TEXT), whole=whole_gzip)
    assert len(mock.requests) == QUICK.retries + 1


def test_silence_ends_in_an_error(mock):
    mock.fail("/file", "hang")
    with pytest.raises(ServiceError, match="no answer in time"):
        get(mock, replace(QUICK, timeout=0.1, retries=0))


@pytest.mark.parametrize(("status", "error"), [(404, NotFound), (410, NotFound), (400, Refused)])
def test_a_refusal_is_not_asked_again(mock, status, error):
    mock.fail("/file", status)
    with pytest.raises(error, match=str(status)):
        get(mock)
    assert len(mock.requests) == 1


def test_pauses_double(mock, pauses):
    mock.fail("/file", 500, times=3)
    get(mock, replace(QUICK, retries=3, backoff=50))
    assert pauses == pytest.approx([50, 100, 200], abs=5)


def test_requests_keep_their_distance(mock, pauses):
    with Web(replace(QUICK, interval=100)) as web:
        for _ in range(3):
            web.get(mock.addresses.prerelease)
    assert pauses == pytest.approx([100, 100], abs=10)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(mock, pauses, as_date):
    mock.fail("/file", 429, headers={"Retry-After": formatdate(time.time() + 200, usegmt=True) if as_date else "200"})
    assert get(mock) == TEXT
    assert pauses == pytest.approx([200], abs=10)


def test_a_long_retry_after_is_left_to_a_later_run(mock, pauses):
    mock.fail("/file", 429, headers={"Retry-After": "7200"})
    with pytest.raises(Busy) as caught:
        get(mock)
    assert (caught.value.seconds, pauses, len(mock.requests)) == (7200, [], 1)


def test_a_reply_past_the_limit_is_refused(mock):
    assert get(mock, limit=len(TEXT)) == TEXT
    with pytest.raises(Refused, match="larger than the limit"):
        get(mock, limit=len(TEXT) - 1)


@pytest.mark.parametrize(("fault", "sent"), [(500, 1), ("cut", 1), (429, 3), (503, 3)])
def test_a_submission_is_repeated_only_if_it_cannot_have_been_taken(mock, fault, sent):
    mock.fail("/job", fault, times=9)
    with Web(QUICK) as web, pytest.raises(ServiceError):
        web.post(f"{mock.url}/job", repeatable=False, content=b"ACDEF")
    assert len(mock.requests) == sent


def test_a_download_follows_a_redirect_but_a_submission_does_not(mock):
    with MockServices() as other, Web(QUICK) as web:
        other.files["/there"] = TEXT
        mock.fail("/here", 307, times=2, headers={"Location": f"{other.url}/there"})
        with pytest.raises(ServiceError, match="moved to"):
            web.post(f"{mock.url}/here", repeatable=False, content=b"ACDEF")
        assert other.requests == []
        assert web.get(f"{mock.url}/here").body == TEXT


def test_a_password_stays_out_of_errors(mock):
    with Web(QUICK) as web, pytest.raises(NotFound) as caught:
        web.get(mock.url.replace("//", "//me:secret@") + "/absent")
    assert str(caught.value) == f"{mock.url}/absent: HTTP 404 Not Found"


@pytest.mark.parametrize("address", ["", "example.org/pdb", "ftp://example.org", "http://", "http://a:port/"])
def test_what_is_no_web_address_is_refused(address):
    with pytest.raises(InputError, match="https://"):
        checked_address(address)


@pytest.mark.parametrize("setting", [{"timeout": 0}, {"retries": -1}, {"backoff": float("nan")}])
def test_impossible_manners_are_refused(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Manners(**setting)
