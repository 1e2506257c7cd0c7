"""A donor and a maintainer as the relay sees them. Bundles are written from the protocol, not by our own client."""

import hashlib
import json
import os
import re
import secrets
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

import pytest
import requests

from contextecho_relay_server import cli
from contextecho_relay_server.serving import in_background
from contextecho_relay_server.settings import Settings
from tests.support import prompt, reply

SESSION, MANIFEST, CONSENT = FILES = ("session.redacted.jsonl", "manifest.json", "CONSENT.md")
ADMIN_TOKEN = secrets.token_hex(16)
QUINN = {"name": "Quinn Vandersloot", "email": "qv@tidewater-labs.io", "institute": "Tidewater Polytechnic"}
MARA = {"name": "Mara Okonjo-Lindqvist", "email": "mol@fjellby.no", "institute": "Fjellby Institute"}
STRAY_EMAIL = "h.brandvold@kestrelworks.io"
CONSENT_TEXT = """# ContextEcho Donor Consent
**Contributor:** {name}
**Email:** {email}
- [x] I own this session.
- [x] It has no client-confidential text and nothing under an NDA.
- [x] I ran redaction and reviewed it.
- [x] I release it under CC-BY-SA-4.0.
"""


@dataclass(frozen=True)
class Bundle:
    session: bytes
    manifest: dict | bytes
    consent: bytes

    @property
    def sha256(self):
        return hashlib.sha256(self.session).hexdigest()

    def contents(self):
        manifest = self.manifest if isinstance(self.manifest, bytes) else json.dumps(self.manifest).encode()
        return dict(zip(FILES, (self.session, manifest, self.consent), strict=True))

    def parts(self, secret=None, **ownership):
        parts = {name: ("any-name", data) for name, data in self.contents().items()}
        if secret:
            return parts | {"ownership.json": ("o", json.dumps({"version": 1, "secret": secret} | ownership))}
        return parts | {"verify.json": ("v", '{"version": 1, "verify_passed": true}')}

    def but(self, **changes):
        return replace(self, **changes)

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, data in self.contents().items():
            (folder / name).write_bytes(data)

    def query(self, **changes):
        keys = ("source_session_id", "conversation_fingerprint", "turns", "records")
        return {key: self.manifest[key] for key in keys} | changes


def bundle(topic="parser", length=3, *, say=(), extra=(), donor=QUINN, anonymous=True, scope="", **manifest):
    """`length` exchanges on a topic, which is also the lineage; then a reply for each text in `say`."""
    records = [r for n in range(length) for r in (prompt(f"Improve the {topic}, step {n}."), reply(f"Step {n} done."))]
    records += [*map(reply, say), *extra]
    session = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
    lineage = hashlib.sha256(topic.encode()).hexdigest()
    fields = {
        "session_id": "donation-" + hashlib.sha256(session).hexdigest()[:12],
        "redacted_file": "7acd37a8-vendor-session.redacted.jsonl",
        "submitted_utc": "2026-03-04T10:00:00Z",
        "tool_version": "0.1",
        "agent": "Claude Code",
        "source_format": "claude-code-jsonl",
        "model": "claude-sonnet-4-6",
        "org": "Anthropic",
        "domain": "agentic-coding",
        "language": "Python",
        "records": len(records),
        "turns": length,
        "compactions": 0,
        "conversation_fingerprint": "conv-" + lineage[:16],
        "fingerprint_version": "structure-v1",
        "source_session_id": lineage[16:32],
        "source_session_label": "moonshot-billing · 7acd",
        "privacy_tier": "full_redacted",
        "allowed_uses": ["persona_drift_benchmarking"],
        "disallowed_uses": ["donor_profiling", "deanonymization"],
        "public_anonymous": anonymous,
        "contributor": donor["name"],
        "credit_name": donor["name"],
        "contributor_email": donor["email"],
        "contributor_institute": donor["institute"],
        "donor_device_id": hashlib.sha256(donor["name"].encode()).hexdigest()[:32],
    }
    consent = CONSENT_TEXT.format(**donor) + (scope and f"**Scope:** {scope}.\n")
    return Bundle(session, fields | manifest, consent.encode())


def new_secret():
    return secrets.token_hex(32)


def ok(response):
    assert response.status_code == 200, response.text
    assert response.json()["ok"] is True
    return response.json()


@dataclass
class Relay:
    url: str
    store: Path
    process: subprocess.Popen | None = None

    def post(self, path, **body):
        return requests.post(f"{self.url}/api/{path}", json=body, timeout=60)

    def upload(self, given, secret=None, **ownership):
        return requests.post(f"{self.url}/api/donate", files=given.parts(secret, **ownership), timeout=120)

    def donate(self, given, secret=None, **ownership):
        return ok(self.upload(given, secret, **ownership))["submission_id"]

    def owner(self, action, submission_id, secret, **body):
        return self.post(f"donation/{action}", submission_id=submission_id, secret=secret, **body)

    def admin(self, method, path, **body):
        given = {"params" if method == "GET" else "json": body}
        headers = {"X-Admin-Token": ADMIN_TOKEN}
        return requests.request(method, f"{self.url}/api/admin/{path}", headers=headers, timeout=60, **given)

    def entry(self, submission_id):
        return ok(self.admin("GET", "submission", submission_id=submission_id))["submission"]

    def decide(self, submission_id, decision, reason=""):
        read = self.entry(submission_id)["artifact_hash"]
        return self.admin(
            "POST", "decide", submission_id=submission_id, decision=decision, reason=reason, artifact_hash=read
        )

    def staged(self):
        return sorted(path.name for path in (self.store / "pending").iterdir())

    def file(self, submission_id, name=SESSION):
        return (self.store / "pending" / submission_id / name).read_bytes()

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def relay_here(store, **settings):
    with in_background(Settings(store=store, **{"admin_token": ADMIN_TOKEN, "audit_processes": 0} | settings)) as url:
        yield Relay(url, store)


@contextmanager
def relay_process(store, *options, **env):
    """The real command, in a process group of its own. Its log is beside the store."""
    if os.name == "nt":
        pytest.skip("needs process groups")
    log = store.with_suffix(".log")
    command = [sys.executable, "-m", "contextecho_relay_server", "serve", "--store", store, "--port", "0", *options]
    env = os.environ | {"CONTEXTECHO_RELAY_ADMIN_TOKEN": ADMIN_TOKEN} | env
    with log.open("wb") as sink:
        process = subprocess.Popen(command, stdout=sink, stderr=sink, env=env, start_new_session=True)
    relay = Relay("", store, process)
    try:
        wait_for(lambda: "The relay is at" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        relay.url = re.search(r"is at (\S+)", log.read_text())[1]
        ok(requests.get(f"{relay.url}/health", timeout=120))
        yield relay
    finally:
        if process.returncode is None:
            relay.kill()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)


def command(*args):
    """Run `contextecho-relay` in this process and give its exit code."""
    with patch.object(sys, "argv", ["contextecho-relay", *map(str, args)]), pytest.raises(SystemExit) as stop:
        cli.main()
    return stop.value.code


def snapshot(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()}


def traces(folder, *texts):
    """The files under `folder` whose name or bytes hold any of the texts, in any case."""
    files = snapshot(folder).items()
    return [name for name, data in files if any(t.lower().encode() in (name.encode() + data).lower() for t in texts)]
