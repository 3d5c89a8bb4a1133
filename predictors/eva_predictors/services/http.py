"""The HTTP that all clients share: paced, bounded in time and size, and repeated when the fault may pass."""

import gzip
import io
import json
import math
import time
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from typing import Any, Self

import httpx

from eva_jury.core.errors import EvaJuryError, InputError
from eva_predictors import limits
from eva_predictors.reading.files import as_text

MAX_REPLY_BYTES = 1 << 26
LONGEST_PAUSE = 300  # seconds; a service that asks for more is left for a later run
_TIMEOUTS_PER_REPLY = 30  # a reply that only trickles in ends too
_NOT_TAKEN = (429, 503)
_PASSING = (403, 408, 429)  # RCSB has sent passing 403s


class ServiceError(EvaJuryError):
    """A service gave no usable answer."""


class Refused(ServiceError):
    """The service will not do this, however often it is asked."""


class NotFound(Refused):
    """The service has no such thing."""


class Busy(ServiceError):
    """The service asks to be left alone for `seconds`."""

    def __init__(self, problem: str, seconds: float = 0) -> None:
        super().__init__(problem)
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class Manners:
    """In seconds: the longest silence, the first pause before a retry (it doubles), the least gap between requests."""

    timeout: float = 60
    retries: int = 4
    backoff: float = 1
    interval: float = 0.2

    def __post_init__(self) -> None:
        for each in fields(self):
            if not 0 <= getattr(self, each.name) <= 86_400:
                raise InputError(f"{each.name} must lie between 0 and 86400")
        if not self.timeout:
            raise InputError("timeout must be above 0")


@dataclass(frozen=True, slots=True)
class Reply:
    """`address` holds no password."""

    address: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def text(self) -> str:
        return as_text(self.body)

    @property
    def gist(self) -> str:
        """The start of the text, fit for a message."""
        return " ".join("".join(c if c.isprintable() else " " for c in as_text(self.body[:300])).split())

    def parsed(self, pick: Callable[[Any], Any]) -> Any:
        """What `pick` finds in the JSON."""
        try:
            return pick(json.loads(self.body))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise ServiceError(f"{self.address}: unexpected reply: {self.gist}") from None


def whole_gzip(reply: Reply) -> bool:
    """Whether the body ends with its checksum. What unpacks past the limit on files is left to its reader to refuse."""
    try:
        with gzip.open(io.BytesIO(reply.body)) as stream:
            return stream.seek(limits.MAX_FILE_BYTES) > 0
    except (OSError, EOFError, zlib.error):
        return False


def whole_lines(reply: Reply) -> bool:
    """Where no header frames the body, only the last line's end shows that the connection did not break."""
    framed = "content-length" in reply.headers or "transfer-encoding" in reply.headers
    return framed or not reply.body or reply.body.endswith(b"\n")


def checked_address(address: str) -> str:
    """A base address, less its last slash."""
    try:
        url = httpx.URL(address)
        if url.scheme in ("http", "https") and url.host:
            return address.rstrip("/")
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise InputError("an address starts with https:// or http://, and then names a host")


def without_password(address: str) -> str:
    return str(httpx.URL(address).copy_with(userinfo=b""))


class Web:
    def __init__(self, manners: Manners) -> None:
        self._manners = manners
        self._next_turn = 0.0
        headers = {"User-Agent": f"eva-jury/{version('eva-jury')}", "Accept-Encoding": "identity"}
        self._client = httpx.Client(headers=headers, timeout=manners.timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def get(
        self,
        address: str,
        *,
        whole: Callable[[Reply], bool] = lambda _: True,
        limit: int = MAX_REPLY_BYTES,
        accept: str = "*/*",
    ) -> Reply:
        """A reply that is not `whole` was cut off, and is asked for again."""
        request = self._client.build_request("GET", address, headers={"Accept": accept})
        return self._insist(request, True, whole, limit)

    def post(self, address: str, *, repeatable: bool, **content: Any) -> Reply:
        """What is not `repeatable` is sent again only if the service cannot have taken it. No redirect is followed."""
        request = self._client.build_request("POST", address, **content)
        return self._insist(request, repeatable, lambda _: True, MAX_REPLY_BYTES)

    def _insist(self, request: httpx.Request, repeatable: bool, whole: Callable[[Reply], bool], limit: int) -> Reply:
        address, tries = without_password(str(request.url)), 0
        while True:
            asked = None
            try:
                reply = self._send(request, address, limit)
            except httpx.RequestError as error:
                problem = "no answer in time" if isinstance(error, httpx.TimeoutException) else str(error)
                again = repeatable or isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
            else:
                if reply.status < 300 and whole(reply):
                    return reply
                problem, asked = _passing_fault(reply), _pause_asked(reply)
                again = repeatable or reply.status in _NOT_TAKEN
            pause = max(asked or 0, min(self._manners.backoff * 2 ** min(tries, 20), LONGEST_PAUSE))
            if not again or (tries := tries + 1) > self._manners.retries or pause > LONGEST_PAUSE:
                raise ServiceError(f"{address}: {problem}") if asked is None else Busy(f"{address}: {problem}", pause)
            self._next_turn = max(self._next_turn, time.monotonic() + pause)

    def _send(self, request: httpx.Request, address: str, limit: int) -> Reply:
        if (pause := self._next_turn - time.monotonic()) > 0:
            time.sleep(pause)
        start = time.monotonic()
        self._next_turn = start + self._manners.interval
        response = self._client.send(request, stream=True, follow_redirects=request.method == "GET")
        try:
            body = io.BytesIO()
            for chunk in response.iter_raw():
                body.write(chunk)
                if body.tell() > limit:
                    raise Refused(f"{address}: the reply is larger than the limit of {limit:,} bytes")
                if time.monotonic() - start > _TIMEOUTS_PER_REPLY * self._manners.timeout:
                    raise httpx.ReadTimeout("")
            return Reply(address, response.status_code, response.headers, body.getvalue())
        finally:
            response.close()


def _passing_fault(reply: Reply) -> str:
    """What went wrong. A fault that will not pass is raised."""
    if reply.status < 300:
        return "the download was cut off or damaged"
    problem = f"HTTP {reply.status} {httpx.codes.get_reason_phrase(reply.status)}"
    if reply.status in (404, 410):
        raise NotFound(f"{reply.address}: {problem}")
    if reply.status < 400:
        raise ServiceError(f"{reply.address}: moved to {reply.headers.get('location')!r}; set that address to use it")
    if reply.status < 500 and reply.status not in _PASSING:
        raise Refused(f"{reply.address}: {problem}: {reply.gist}")
    return problem


def _pause_asked(reply: Reply) -> float | None:
    """Retry-After holds seconds or a date."""
    text = reply.headers.get("retry-after", "").strip()
    if text.isdecimal():
        return float(text)
    if (moment := parsedate_tz(text)) and moment[0] <= 9999:
        return max(math.ceil(mktime_tz(moment) - time.time()), 0)
    return 0 if reply.status == 429 else None
