"""`scan`: one row for each credential in a history, and never its value."""

import json
import re

import pytest
from typer.testing import CliRunner

from contextecho_donate.cli import build_app
from contextecho_redaction.detect.detector import detector_for
from contextecho_redaction.detect.spans import to_remove
from contextecho_redaction.rules import RULES
from contextecho_redaction.rules.samples import armour
from contextecho_redaction.scanning.scan import scan_secrets
from contextecho_redaction.scanning.sightings import secrets_detector
from contextecho_schemas import BadInput
from tests.discovery import specimens
from tests.support import donate, github_token, noise, prompt, reply, tool_result, write_jsonl

TOKEN, KEY, PASSWORD = github_token(1), noise(32, 2), f"Tr{noise(4, 3)}-mug-91"


def session(home, name, *texts, day=1):
    records = [tool_result(text, timestamp=f"2026-03-{day:02}T09:00:00.000Z") for text in texts]
    return write_jsonl(home / f".claude/projects/p/{name}.jsonl", [prompt("Go."), *records])


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_command_gives_one_row_for_each_value_and_neither_shows_nor_stores_one(home):
    first = session(home, "a", f"DB_PASSWORD={PASSWORD}", f"export GH_TOKEN={TOKEN}", "password: changeme-please")
    later = session(home, "b/subagents/agent-1", f"use {TOKEN} or {TOKEN[:20]}…", f"typed {PASSWORD} twice", day=9)
    session(home, "clean", "Nothing here.")
    before = files(home)
    done, plain = donate("scan", "--json", "--workers", 2), CliRunner().invoke(build_app(), ["scan"])
    token, password = json.loads(done.stdout)["secrets"][:2]
    assert (token["kind"], token["name"], token["hint"], token["count"]) == ("token", "GitHub (GH_TOKEN)", TOKEN[:4], 3)
    assert (token["certainty"], token["last_seen"]) == ("sure", "2026-03-09T09:00:00Z")
    assert token["sessions"] == password["sessions"] == [str(later), str(first)]
    assert (password["name"], password["hint"], password["count"]) == ("DB_PASSWORD", PASSWORD[:3], 2)
    assert done.returncode == plain.exit_code == 1 and "Revoke it at GitHub" in plain.stdout
    said = done.stdout + done.stderr + plain.output
    assert TOKEN[:5] not in said and PASSWORD[:4] not in said and files(home) == before
    assert CliRunner().invoke(build_app(), ["scan", str(first.with_name("clean.jsonl"))]).exit_code == 0


def test_every_agents_sessions_are_read_and_a_folder_gives_no_other_file(home, monkeypatch):
    monkeypatch.setattr(specimens, "OUTPUT", f'{{"api_key": "{KEY}"}}')
    paths = {specimens.SPECIMENS[name]() for name in ("claude-code", "codex", "gemini-cli", "opencode", "pi")}
    paths.add(specimens.copilot_cli())
    write_jsonl(home / ".pi/agent/auth.json", [{"key": TOKEN}])
    (home / ".claude/projects/p/binary.jsonl").write_bytes(b"\x89PNG\r\n")
    for found in (scan_secrets(), scan_secrets([home])):
        (secret,) = found.secrets
        assert (secret.name, secret.certainty, set(secret.sessions)) == ("api_key", "sure", paths)
        assert [file.path.name for file in found.unreadable] == ["binary.jsonl"]
    with pytest.raises(BadInput, match="There is no file"):
        scan_secrets([home / "gone.jsonl"])


def test_a_key_is_one_row_however_it_was_shown(home):
    lines = [noise(64, seed) for seed in range(6)]
    key = "\n".join([armour("BEGIN"), *lines, armour("END")])
    numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(key.splitlines(), 1))
    session(home, "a", key, numbered, json.dumps({"pem": key}), "\n".join(key.splitlines()[:4]))
    assert [(row.kind, row.count, row.hint) for row in scan_secrets().secrets] == [("private_key", 4, "")]


def test_placeholders_counts_and_signatures_are_no_credentials(home):
    thought = {"type": "thinking", "thinking": "API_KEY=your-key-here", "signature": noise(200)}
    said = reply("DB_PASSWORD=<SECRET_1>", requestId=f"req_{noise(24)}")
    said["message"] |= {"content": [thought, *said["message"]["content"]], "usage": {"input_tokens": 123456}}
    assert scan_secrets([write_jsonl(home / "s.jsonl", [prompt("Go."), said])]).secrets == ()


def test_it_finds_every_credential_that_redaction_finds_in_the_rules_examples():
    def credentials(detector, text):
        return {span.value for span in to_remove(detector.spans(text)) if span.kind.is_credential}

    for text in (re.sub("[«»]", "", example) for rule in RULES for example in rule.must_catch):
        assert credentials(detector_for(), text) <= credentials(secrets_detector(), text), text
