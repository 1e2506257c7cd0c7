"""Loopback stand-ins for hosted services: a relay without ownership, the Hub, and a line that loses replies."""

import base64
import hashlib
import json
import threading
from contextlib import contextmanager
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import requests

from contextecho_relay_client import transport

LOSE = "lose the reply"
REQUIRED_KEYS = {
    *("session_id", "redacted_file", "agent", "model", "domain", "language", "records", "turns", "compactions"),
    *("privacy_tier", "allowed_uses", "disallowed_uses"),
}


class Service:
    """`answer` returns (status, JSON value[, headers]). `faults[path]` lists what to do instead, a request each."""

    def __init__(self):
        self.url = ""
        self.requests = []
        self.faults = {}

    def paths(self):
        return [path for path, _, _ in self.requests]

    def respond(self, method, path, headers, body):
        self.requests.append((path, headers, body))
        faults = self.faults.get(urlsplit(path).path)
        fault = faults.pop(0) if faults else None
        if fault is LOSE:
            self.answer(method, path, headers, body)
            return None
        return fault() if callable(fault) else fault or self.answer(method, path, headers, body)


class _Handler(BaseHTTPRequestHandler):
    def serve(self):
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        reply = (
            self.server.service.respond(self.command, self.path, self.headers, body) if len(body) == length else None
        )
        if reply is None:
            return
        status, value, headers = (*reply, {})[:3]
        data = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        for name, text in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = serve

    def log_message(self, *_):
        pass


@contextmanager
def serving(service):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.service, service.url = service, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield service
        server.shutdown()


def parts_of(headers, body):
    message = BytesParser(policy=HTTP).parsebytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body)
    files = (part for part in message.iter_parts() if part.get_filename())
    return {part.get_param("name", header="content-disposition"): part.get_payload(decode=True) for part in files}


class OriginalRelay(Service):
    """The ContextEcho authors' relay, as far as a client can tell."""

    def __init__(self):
        super().__init__()
        self.donations = {}
        self.tickets = []
        self.limit = 1 << 30

    def answer(self, method, path, headers, body):
        if path == "/health":
            return 200, {"ok": True, "staging_repo": "x/y", "has_token": True, "max_session_bytes": self.limit}
        if path == "/api/donate":
            return self.donate(parts_of(headers, body))
        if path == "/api/status":
            return 200, {"ok": True, "statuses": [self.status(asked) for asked in json.loads(body)["sessions"]]}
        if path in ("/api/support-request", "/api/metadata-update"):
            self.tickets.append(json.loads(body))
            key, prefix = ("support_id", "support") if "support" in path else ("request_id", "metadata")
            return 200, {"ok": True, key: f"{prefix}-{len(self.tickets):08x}", "status": "pending"}
        return 404, {"detail": "Not Found"}

    def donate(self, parts):
        manifest = json.loads(parts["manifest.json"])
        phrases = (b"ContextEcho Donor Consent", b"CC-BY-SA-4.0", b"[x]")
        if not manifest.keys() >= REQUIRED_KEYS or not all(phrase in parts["CONSENT.md"] for phrase in phrases):
            return 400, {"detail": "bad manifest or consent"}
        if any(old["session.redacted.jsonl"] == parts["session.redacted.jsonl"] for old in self.donations.values()):
            return 409, {"detail": "duplicate redacted session artifact"}
        if (known := self.status(manifest))["received"] and manifest["turns"] < 1.2 * known["turns"]:
            return 409, {"detail": "same source session changed too little"}
        submission_id = f"submission-{len(self.donations) + 1:08x}"
        self.donations[submission_id] = parts
        return 200, {"ok": True, "submission_id": submission_id, "review_url": None}

    def status(self, asked):
        for submission_id, parts in reversed(self.donations.items()):
            old = json.loads(parts["manifest.json"])
            if any(old[key] == asked[key] for key in ("source_session_id", "conversation_fingerprint")):
                return {"received": True, "submission_id": submission_id, **{k: old[k] for k in ("turns", "records")}}
        return {"received": False}


class Line(Service):
    """Carries requests to a real relay, so that a test can watch them or lose a reply."""

    def __init__(self, target):
        super().__init__()
        self.target = target

    def answer(self, method, path, headers, body):
        with requests.Session() as session:
            session.trust_env = False
            reply = session.request(method, self.target + path, data=body, headers=dict(headers), timeout=60)
        return reply.status_code, reply.content


class OlderLine(Line):
    """Makes today's relay answer as that of release 0.1.0, which knows a donation only by its id and secret."""

    LATER = ("sha256", "withdrawn_by", "copies", "standing", "if_withdrawn", "returns", "scope")

    def answer(self, method, path, headers, body):
        if path.startswith("/api/donation/") and "submission_id" not in json.loads(body):
            return 400, {"detail": "submission_id is not a submission id."}
        status, reply = super().answer(method, path, headers, body.replace(b'"once": true', b'"once":false'))
        body = {key: value for key, value in json.loads(reply).items() if key not in self.LATER}
        body.get("extensions", {}).pop("contributor", None)
        return status, body


def lose_the_upload(line, arrives=True):
    """Its reply, or all of it, however often the client tries."""
    line.faults["/api/donate"] = [LOSE if arrives else lambda: None] * (len(transport.PAUSES) + 1)


class Hub(Service):
    """One dataset on the Hub: the commit, large-file and discussion routes."""

    REPO = "lab/staging"
    TOKEN = "a-test-token"
    COMMIT = f"/api/datasets/{REPO}/commit/main"

    def __init__(self):
        super().__init__()
        self.private = True
        self.large_files = {}
        self.pull_requests = []

    def answer(self, method, path, headers, body):
        if method == "PUT":
            self.large_files[hashlib.sha256(body).hexdigest()] = body
            return 200, {}
        if headers.get("Authorization") != f"Bearer {self.TOKEN}":
            return 401, {"error": "Invalid credentials"}
        if path == f"/datasets/{self.REPO}.git/info/lfs/objects/batch":
            action = {"actions": {"upload": {"href": f"{self.url}/large"}}}
            return 200, {"transfer": "basic", "objects": [item | action for item in json.loads(body)["objects"]]}
        match urlsplit(path).path.removeprefix(f"/api/datasets/{self.REPO}").split("/")[1:]:
            case []:
                return 200, {"id": self.REPO, "private": self.private}
            case ["preupload", "main"]:
                return 200, {"files": [self.upload_mode(file["path"]) for file in json.loads(body)["files"]]}
            case ["commit", "main"] if path.endswith("create_pr=1"):
                return self.commit([json.loads(line) for line in body.splitlines()])
            case ["discussions"]:
                listed = [self.discussion(n + 1) for n in range(len(self.pull_requests))]
                return 200, {"count": len(listed), "start": 0, "discussions": listed}
            case ["discussions", number]:
                return 200, self.discussion(int(number))
            case ["discussions", number, "status" | "comment" as kind]:
                return self.event(self.pull_requests[int(number) - 1], kind, json.loads(body))
        return 404, {"error": "Not found"}

    def upload_mode(self, path):
        return {"path": path, "uploadMode": "lfs" if path.endswith(".jsonl") else "regular", "shouldIgnore": False}

    def commit(self, lines):
        header, *files = (line["value"] for line in lines)
        contents = {
            f["path"]: self.large_files[f["oid"]] if "oid" in f else base64.b64decode(f["content"]) for f in files
        }
        self.pull_requests.append({"title": header["summary"], "files": contents, "status": "open", "comments": []})
        page = f"{self.url}/datasets/{self.REPO}"
        link = f"{page}/discussions/{len(self.pull_requests)}"
        return 200, {"commitUrl": f"{page}/commit/{'0' * 40}", "commitOid": "0" * 40, "pullRequestUrl": link}

    def discussion(self, number):
        return {key: self.pull_requests[number - 1][key] for key in ("title", "status")} | {
            "num": number,
            "author": {"name": "donor"},
            "createdAt": "2026-01-01T00:00:00.000Z",
            "isPullRequest": True,
            "repo": {"name": self.REPO, "type": "dataset"},
            "events": [],
            "filesWithConflicts": [],
            "changes": {"base": "refs/heads/main"},
        }

    def event(self, pull_request, kind, given):
        pull_request["comments"].append(given["comment"])
        pull_request["status"] = given.get("status", pull_request["status"])
        data = {"status": pull_request["status"], "edited": False, "hidden": False, "latest": {"raw": given["comment"]}}
        event = {"id": "e1", "createdAt": "2026-01-01T00:00:00.000Z", "author": {"name": "donor"}, "data": data}
        if kind == "status":
            return 200, {"newStatus": event | {"type": "status-change"}}
        return 200, {"newMessage": event | {"type": "comment"}}
