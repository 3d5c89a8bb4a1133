"""How to submit to, poll and fetch from JPred and PSIPRED, and their limits. Neither is told a target's name."""

import io
import posixpath
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from eva_jury.core.errors import FormatError
from eva_predictors.reading.archives import Allowance, open_archive
from eva_predictors.reading.files import UNREADABLE, as_text
from eva_predictors.services.http import (
    MAX_REPLY_BYTES,
    NotFound,
    Refused,
    ServiceError,
    Web,
    whole_gzip,
    whole_lines,
)


class Result(NamedTuple):
    address: str
    format: str
    text: str


@dataclass(frozen=True, slots=True)
class Protocol:
    """`submit(web, address, email, sequence)` gives a job's id, and `poll(web, address, id)` its result or None.

    A job that failed is Refused, and one that the server does not know is NotFound.
    """

    address: str
    submit: Callable[[Web, str, str, str], str]
    poll: Callable[[Web, str, str], Result | None]
    needs_email: bool
    lengths: range
    seconds_between_polls: int
    jobs_at_once: int = 20
    jobs_a_day: int = 1000


def _submit_jpred(web: Web, address: str, email: str, sequence: str) -> str:
    parts = ["skipPDB=on", "format=seq", *([f"email={email}"] if email else []), f">query\n{sequence}"]
    body, headers = "£€£€".join(parts).encode(), {"Content-Type": "text/txt"}
    reply = web.post(f"{address}/cgi-bin/rest/job", repeatable=False, content=body, headers=headers)
    if not (job := re.search(r"jp_[\w-]+$", reply.headers.get("location", ""))):
        raise Refused(f"{reply.address}: opened no job: {reply.gist}")
    return job[0]


def _poll_jpred(web: Web, address: str, job: str) -> Result | None:
    reply = web.get(f"{address}/cgi-bin/rest/job/id/{job}")
    if "No job of that ID" in reply.text:
        raise NotFound(f"{reply.address}: {reply.gist}")
    if "malformed" in reply.text or "does not exist in the queue" in reply.text:
        raise Refused(f"{reply.address}: {reply.gist}")
    if "finished" not in reply.text:
        return None
    reply = web.get(f"{address}/results/{job}/{job}.tar.gz", whole=whole_gzip, limit=4 * MAX_REPLY_BYTES)
    try:
        with open_archive(io.BytesIO(reply.body), reply.address, Allowance()) as members:
            for name, opened in members.items():
                if posixpath.basename(name) == f"{job}.concise":
                    return Result(reply.address, "jpred", as_text(opened().read()))
    except (*UNREADABLE, FormatError) as error:
        raise Refused(f"{reply.address}: cannot be read: {error}") from error
    raise Refused(f"{reply.address}: holds no {job}.concise")


def _submit_psipred(web: Web, address: str, email: str, sequence: str) -> str:
    reply = web.post(
        f"{address}/submission/",
        repeatable=False,
        data={"job": "psipred", "submission_name": "eva_jury", "email": email},
        files={"input_data": ("query.txt", f">query\n{sequence}\n".encode())},
        headers={"Accept": "application/json"},
    )
    job: str = reply.parsed(lambda answer: str(answer["UUID"]))
    if not re.fullmatch(r"[\w-]{1,100}", job):
        raise ServiceError(f"{reply.address}: opened no job: {reply.gist}")
    return job


def _poll_psipred(web: Web, address: str, job: str) -> Result | None:
    reply = web.get(f"{address}/submission/{job}", accept="application/json")
    state = reply.parsed(lambda answer: answer["state"])
    if state == "Error":
        raise Refused(f"{reply.address}: {reply.parsed(lambda answer: answer['submissions'][-1]['last_message'])!r}")
    if state != "Complete":
        return None
    paths = reply.parsed(
        lambda answer: [str(result["data_path"]) for each in answer["submissions"] for result in each["results"]]
    )
    for suffix in ("ss2", "horiz"):
        for path in paths:
            if re.fullmatch(rf"[\w/.-]+\.{suffix}", path):
                reply = web.get(f"{address}/{path.lstrip('/')}", whole=whole_lines)
                return Result(reply.address, f"psipred-{suffix}", reply.text)
    raise Refused(f"{reply.address}: lists no .ss2 or .horiz file")


PROTOCOLS: Mapping[str, Protocol] = {
    "jpred": Protocol(
        "https://www.compbio.dundee.ac.uk/jpred4",
        _submit_jpred,
        _poll_jpred,
        needs_email=False,
        lengths=range(20, 801),
        seconds_between_polls=60,
    ),
    "psipred": Protocol(
        "https://bioinf.cs.ucl.ac.uk/psipred/api",
        _submit_psipred,
        _poll_psipred,
        needs_email=True,
        lengths=range(30, 1501),
        seconds_between_polls=300,
    ),
}
