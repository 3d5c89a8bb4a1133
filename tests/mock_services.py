"""The wwPDB, RCSB's search, JPred and PSIPRED, as their documents describe them, on one HTTP server on loopback."""

import gzip
import io
import json
import re
import tarfile
import threading
import uuid
from dataclasses import dataclass
from datetime import timedelta
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from eva_predictors.services.http import Manners
from eva_predictors.services.wwpdb import Addresses

QUICK = Manners(timeout=10, retries=2, backoff=0, interval=0)
STATUS = "/pub/pdb/data/status/"
PRERELEASE = "/files/new_release_structure_sequence_canonical.tsv"


def states_for(sequence):
    """What both prediction servers answer."""
    return "".join("H" if residue in "AELMQK" else "E" if residue in "VIYFWT" else "C" for residue in sequence)


@dataclass
class Job:
    sequence: str
    polls: int = 0
    done: bool = False


class MockServices:
    """`requests` logs "GET /path". A job is done at poll number `polls_needed`, unless its sequence is `doomed`."""

    def __init__(self):
        self.requests, self.jobs, self.doomed = [], {}, set()
        self.polls_needed, self.most_open_jobs = 1, 0
        self.files = {PRERELEASE: b"PDB_ID\tSequence_Count\tSequence\n"}
        self._facts, self._faults = {}, []
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.addresses = Addresses(f"{self.url}/pub/pdb", self.url + PRERELEASE, f"{self.url}/rcsbsearch/v2/query")

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def release(self, wednesday, added=None, modified=None, obsolete=()):
        """Publish a week. `added` and `modified` map entry ids to the text of their coordinates."""
        added, modified = added or {}, modified or {}
        for name, entries in {"added": added, "modified": modified, "obsolete": obsolete}.items():
            text = "".join(f"{entry}\n" for entry in entries)
            self.files[f"{STATUS}{wednesday - timedelta(5):%Y%m%d}/{name}.pdb"] = text.encode()
        for entry, text in (added | modified).items():
            self.files.update(dict.fromkeys(_paths(entry), gzip.compress(text.encode(), 1, mtime=0)))
            self._facts[entry.upper()] = _facts(entry, text)
        for entry in obsolete:
            self._facts.pop(entry.upper(), None)
            for path in _paths(entry):
                self.files.pop(path, None)

    def announce(self, entries):
        """Overwrite the pre-release file. `entries` maps ids to lists of sequences."""
        rows = [f"{entry.upper()}\t{n}\t{each}\n" for entry in entries for n, each in enumerate(entries[entry], 1)]
        self.files[PRERELEASE] = "".join(["PDB_ID\tSequence_Count\tSequence\n", *rows]).encode()

    def server_table(self, kind, name=None, **keys):
        """The TOML that names one of the two prediction servers, with no pauses."""
        address = self.url + {"jpred": "/jpred4", "psipred": "/psipred/api"}[kind]
        usual = {"kind": kind, "address": address, "email": "me@example.org", "poll": 0.01, "wait": 20}
        table = usual | {"retries": 2, "backoff": 0, "interval": 0} | keys
        return f"[server.{name or kind}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in table.items())

    def fail(self, part, fault, times=1, headers=None):
        """Spoil the next requests whose "GET /path" holds `part`.

        `fault` is a status; "hang"; "cut", which sends half of the stated length; or "cut-unframed", which states none.
        """
        self._faults += [(part, fault, headers or ({"Retry-After": "0"} if fault == 429 else {}))] * times

    def mend(self):
        self._faults.clear()

    def _answer(self, method, path, headers, body):
        """The fault, if any, and the status, body and headers."""
        self.requests.append(line := f"{method} {path}")
        spoilt = next((each for each in self._faults if each[0] in line), None)
        if spoilt:
            self._faults.remove(spoilt)
            if isinstance(spoilt[1], int):
                return None, (spoilt[1], b"Sorry.", spoilt[2])
        routes = {
            f"GET {STATUS}": self._listing,
            "POST /rcsbsearch/v2/query": lambda: self._search(json.loads(body)),
            "POST /jpred4/cgi-bin/rest/job": lambda: self._jpred_submit(headers, body),
            r"GET /jpred4/cgi-bin/rest/job/id/(\w+)": self._jpred_poll,
            "POST /psipred/api/submission/": lambda: self._psipred_submit(headers, body),
            r"GET /psipred/api/submission/([\w-]+)": lambda job: self._psipred_poll(job, headers),
        }
        reply = (200, self.files[path], {}) if method == "GET" and path in self.files else (404, b"Not found", {})
        for pattern, route in routes.items():
            if match := re.fullmatch(pattern, line):
                reply = route(*match.groups())
        return spoilt and spoilt[1], reply

    def _listing(self):
        folders = {path.split("/")[5] for path in self.files if path.startswith(STATUS)}
        names = [*(f"{folder}/" for folder in sorted(folders)), "latest/", "obsolete.dat"]
        return 200, "".join(["<html>\n", *(f'<a href="{n}">{n}</a>\n' for n in names), "</html>\n"]).encode(), {}

    def _search(self, request):
        page = request.get("request_options", {}).get("paginate", {"start": 0, "rows": 10})
        if page["rows"] > 10_000 or request["return_type"] != "entry":
            return 400, b"Bad request", {}
        hits = sorted(entry for entry, facts in self._facts.items() if _matches(request["query"], facts))
        if not hits:
            return 204, b"", {}
        shown = [{"identifier": hit, "score": 1.0} for hit in hits[page["start"] :][: page["rows"]]]
        return 200, json.dumps({"total_count": len(hits), "result_set": shown}).encode(), {}

    def _open(self, name, fasta):
        self.jobs[name] = Job("".join(fasta.splitlines()[1:]))
        self.most_open_jobs = max(self.most_open_jobs, sum(not job.done for job in self.jobs.values()))
        return name

    def _poll(self, name):
        job = self.jobs[name]
        job.polls += 1
        job.done = job.polls >= self.polls_needed
        return job

    def _jpred_submit(self, headers, body):
        *options, fasta = body.decode().split("£€£€")
        if headers["Content-Type"] != "text/txt" or not {"skipPDB=on", "format=seq"} <= set(options):
            return 400, b"Malformed request", {}
        name = self._open(f"jp_{uuid.uuid4().hex[:7]}", fasta)
        return 202, b"Created JPred job.", {"Location": f"{self.url}/jpred4/cgi-bin/chklog?{name}"}

    def _jpred_poll(self, name):
        if name not in self.jobs:
            return 200, f"No job of that ID ({name}) was found.".encode(), {}
        job = self._poll(name)
        if not job.done:
            return 200, b"Your job is 50% complete...", {}
        if job.sequence in self.doomed:
            return 200, f"Job {name} does not exist in the queue.".encode(), {}
        self.files.setdefault(f"/jpred4/results/{name}/{name}.tar.gz", jpred_archive(name, job.sequence))
        return 200, f"Job {name} finished. Results available at the following URL:".encode(), {}

    def _psipred_submit(self, headers, body):
        form = BytesParser().parsebytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body)
        parts = {part.get_param("name", header="content-disposition"): part for part in form.get_payload()}
        if {*parts} != {"job", "submission_name", "email", "input_data"} or not parts["input_data"].get_filename():
            return 400, b'{"error": "Input does not contain all required fields"}', {}
        name = self._open(str(uuid.uuid4()), parts["input_data"].get_payload())
        return 201, json.dumps({"UUID": name, "submission_name": parts["submission_name"].get_payload()}).encode(), {}

    def _psipred_poll(self, name, headers):
        if name not in self.jobs:
            return 404, b'{"detail": "Not found."}', {}
        if headers["Accept"] != "application/json":
            return 200, b"<html>A page for browsers</html>", {}
        job, paths = self._poll(name), []
        state = "Running" if not job.done else "Error" if job.sequence in self.doomed else "Complete"
        if state == "Complete":
            paths = [f"/submissions/{name}.{suffix}" for suffix in ("blast", "ss2")]
            self.files.setdefault(f"/psipred/api{paths[1]}", _ss2(job.sequence))
        submission = {"last_message": f"{state} at step 2", "results": [{"data_path": path} for path in paths]}
        return 200, json.dumps({"UUID": name, "state": state, "submissions": [submission]}).encode(), {}


def jpred_archive(name, sequence):
    rows = {"jnetpred": states_for(sequence).replace("C", "-"), "JNETCONF": "7" * len(sequence), "align1;Q": sequence}
    concise = "".join(f"{row}:{','.join(cells)},\n" for row, cells in rows.items())
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for path, text in {f"../{name}.html": "<html>", f"{name}.concise": concise, f"{name}.concise.pdf": "%"}.items():
            member = tarfile.TarInfo(path)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def _ss2(sequence):
    rows = [
        f"{number:4d} {residue} {state} " + "".join(f"{0.8 if state == column else 0.1:7.3f}" for column in "CHE")
        for number, (residue, state) in enumerate(zip(sequence, states_for(sequence), strict=True), 1)
    ]
    return "\n".join(["# PSIPRED VFORMAT (PSIPRED V4.0)", "", *rows, ""]).encode()


def _paths(entry):
    divided = [f"/pub/pdb/data/structures/divided/mmCIF/{entry[1:3]}/{entry}.cif.gz"] if len(entry) == 4 else []
    return [f"/download/{entry}.cif.gz", *divided]


def _facts(entry, text):
    """What the search knows of an entry: a list of values for each attribute."""
    nucleic_only = "ribonucleotide" in text and "polypeptide" not in text
    return {
        "rcsb_entry_container_identifiers.entry_id": [entry.upper()],
        "rcsb_entry_info.polymer_entity_count_protein": [0 if nucleic_only else 1],
        "rcsb_entry_info.resolution_combined": [*map(float, re.findall(r"_refine.ls_d_res_high +([\d.]+)", text))],
        "exptl.method": re.findall(r"""_exptl.method +['"](.*)['"]""", text),
    }


def _matches(node, facts):
    if node["type"] == "group":
        return {"and": all, "or": any}[node["logical_operator"]](_matches(each, facts) for each in node["nodes"])
    asked = node["parameters"]
    test = {
        "exists": lambda _: True,
        "in": lambda value: value in asked["value"],
        "equals": lambda value: value == asked["value"],
        "greater": lambda value: value > asked["value"],
        "less_or_equal": lambda value: value <= asked["value"],
    }[asked["operator"]]
    return any(map(test, facts[asked["attribute"]])) != asked.get("negation", False)


class _Server(ThreadingHTTPServer):
    def handle_error(self, request, client_address):
        """A client that was killed, or gave up, is no news."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        mock, sent = self.server.mock, self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with mock._lock:
            fault, (status, body, headers) = mock._answer(self.command, self.path, self.headers, sent)
        self.close_connection = bool(fault)
        if fault == "hang":
            mock._closing.wait()
            return
        self.send_response(status)
        for name, value in (headers | ({} if fault == "cut-unframed" else {"Content-Length": len(body)})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault else body)

    do_POST = do_GET

    def log_message(self, *_):
        pass
