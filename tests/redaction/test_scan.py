"""`scan`: one row for each credential in a history, and never its value."""

import gzip
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from typer.testing import CliRunner

from contextecho_donate.cli import build_app
from contextecho_redaction.detect.detector import detector_for
from contextecho_redaction.rules import RULES
from contextecho_redaction.rules.samples import armour
from contextecho_redaction.scanning import pieces
from contextecho_redaction.scanning.scan import scan_secrets
from contextecho_redaction.scanning.sightings import secrets_detector
from contextecho_redaction.text.spans import to_remove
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
    assert (password["name"], password["hint"], password["count"]) == ("DB_PASSWORD", PASSWORD[:1], 2)
    assert done.returncode == plain.exit_code == 1 and "Revoke it at GitHub" in plain.stdout
    said = done.stdout + done.stderr + plain.output
    assert TOKEN[:5] not in said and PASSWORD[:4] not in said and files(home) == before
    assert CliRunner().invoke(build_app(), ["scan", str(first.with_name("clean.jsonl"))]).exit_code == 0


def test_every_agents_sessions_are_read_in_their_places_and_in_a_folder(home, monkeypatch):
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


OTHER_FILES = """
.claude/history.jsonl .claude/file-history/s/0f@v1 .claude/paste-cache/1.txt .claude/shell-snapshots/snapshot-zsh.sh
.claude/projects/p/s/tool-results/1.txt .claude/projects/p/memory/MEMORY.md .claude/plans/a.md .claude/debug/1.txt
.codex/history.jsonl .codex/shell_snapshots/1.sh .codex/log/codex-tui.log
.gemini/tmp/p/logs.json .gemini/tmp/p/shell_history .gemini/tmp/p/checkpoint-a.json .gemini/tmp/p/tool-outputs/s/1.txt
.local/share/opencode/tool-output/tool_1 .local/state/opencode/prompt-history.jsonl .pi/agent/pi-debug.log
.copilot/command-history-state.json .copilot/session-state/1/checkpoints/1.md .copilot/logs/1.log
""".split()  # noqa: SIM905
SIGN_INS = """
.claude.json .claude/.credentials.json .claude/settings.json .claude/backups/.claude.json.backup.1 .claude/ide/1.lock
.codex/auth.json .codex/auth.json.bak .codex/config.toml .codex/secrets/local.age
.gemini/oauth_creds.json .gemini/gemini-credentials.json .gemini/google_accounts.json .gemini/mcp-oauth-tokens.json
.gemini/.env .gemini/settings.json .local/share/opencode/auth.json .local/share/opencode/mcp-auth.json
.pi/agent/auth.json .pi/agent/mcp-auth.json .pi/agent/models.json .pi/agent/mcp.json
.copilot/config.json .copilot/mcp-config.json .copilot/mcp-oauth-config/1.json .copilot/mcp-secrets/a/b
""".split()  # noqa: SIM905
WATCHED = """import sys
from contextecho_donate.cli import main
sys.addaudithook(lambda event, args: event == "open" and print("opened", args[0], file=sys.stderr))
main()"""


def plant(home, names, token):
    for name in names:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        text = f"cd shop\nexport GH_TOKEN={token}\n"
        (home / name).write_text(json.dumps({"text": text}) if ".json" in name else text)
    return {str(home / name) for name in names}


def scanned(*args):
    done = donate("scan", "--json", *args)
    return done.returncode, json.loads(done.stdout)


def test_the_agents_other_files_are_read_and_no_file_that_is_not_on_their_lists(home):
    planted = plant(home, OTHER_FILES, TOKEN)
    plant(home, [".claude/next-month.json", ".codex/plugins/a.txt", "notes.txt"], github_token(2))
    planted.add(str(session(home, "a", TOKEN)))
    status, result = scanned()
    (row,) = result["secrets"]
    assert (status, set(row["sessions"]), row["count"]) == (1, planted, len(planted))
    assert (result["sessions_read"], result["other_files_read"], result["complete"]) == (1, len(OTHER_FILES), True)
    assert f"in 1 session and {len(OTHER_FILES)} other files, last on" in donate("scan").stdout


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege there")
@pytest.mark.parametrize("named", ["nothing", "the homes", "the user's home", "a link", "a copy", "the files"])
def test_no_sign_in_is_opened_under_any_name(home, tmp_path, named):
    plant(home, OTHER_FILES, TOKEN)
    plant(home, SIGN_INS, github_token(2))
    specimens.codex()
    database = specimens.opencode().parent
    (home / ".codex/auth.json").rename(home / "dotfile")
    (home / ".codex/auth.json").symlink_to(home / "dotfile")
    for name in ("paste-cache/link.txt", "paste-cache/link.json", "projects/p/link.jsonl"):
        (home / ".claude" / name).symlink_to(home / ".claude/.credentials.json")
    (home / ".claude/paste-cache/rows.txt").symlink_to(database)
    (home / ".claude/session-env").symlink_to(home / ".copilot/mcp-secrets")
    os.link(home / ".pi/agent/auth.json", home / ".claude/paste-cache/hard.txt")
    (tmp_path / "link").symlink_to(home / ".copilot")
    (home / ".codex/sessions/2026/03/02/rollout-2.jsonl").symlink_to(home / ".codex/auth.json")
    copy = shutil.copytree(home / ".codex", tmp_path / "work-account", ignore=shutil.ignore_patterns("rollout-2*"))
    paths = {
        "nothing": [],
        "the homes": [home / name for name in (".claude", ".codex", ".gemini", ".local", ".pi", ".copilot")],
        "the user's home": [home],
        "a link": [tmp_path / "link"],
        "a copy": [copy],
        "the files": [home / name for name in (*SIGN_INS, OTHER_FILES[0])],
    }[named]
    command = [sys.executable, "-c", WATCHED, "scan", "--json", "--workers", "1", *paths]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    opened = {os.stat(name).st_ino for name in re.findall("^opened (/.*)", done.stderr, re.M) if os.path.isfile(name)}
    never = [database, copy / "auth.json", copy / "config.toml", *(home / name for name in SIGN_INS)]
    assert [path for path in never if path.stat().st_ino in opened] == []
    (row,) = (result := json.loads(done.stdout))["secrets"]
    assert opened >= {os.stat(path).st_ino for path in row["sessions"]}
    assert result["skipped"] if named == "the files" else result["passed_over"]


def test_what_could_not_be_read_is_in_the_verdict_and_the_status(home):
    cut = session(home, "clean", "Nothing here.").with_name("cut.jsonl.gz")
    assert donate("scan").returncode == 0
    cut.write_bytes(gzip.compress(b"{}\n" * 99)[:-9])
    for paths in ([], [cut.parent], [cut]):
        status, result = scanned(*paths)
        assert (status, result["secrets"], result["complete"], result["skipped"]) == (1, [], False, [str(cut)])
    done = donate("scan")
    assert done.stdout.startswith("Incomplete: 1 file or folder could not be read") and str(cut) in done.stderr


def test_a_locked_database_is_no_clean_result():
    file = specimens.opencode().parent
    with closing(sqlite3.connect(file, isolation_level=None)) as client:
        client.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        done = donate("scan")
    assert done.returncode == 1 and "Incomplete" in done.stdout and "locked" in done.stderr


def test_each_file_in_a_named_folder_is_read_or_named(tmp_path):
    text = f"# ours\nDB_PASSWORD={PASSWORD}\n"
    document = specimens.GEMINI_HEADER | {"messages": [specimens.gemini_message("1", "user", text)]}
    read = {
        ".env": text.encode(),
        "auth.json": json.dumps({"password": PASSWORD}).encode(),
        "notes.txt": f"I typed {PASSWORD} twice".encode("utf-16"),
        "run.log.gz": gzip.compress(text.replace("\n", "\r\n").encode()),
        "chat.json": json.dumps(document).encode(),
    }
    for name, data in (read | {"empty": b"", "logo.png": b"\x89PNG\r\n"}).items():
        (tmp_path / name).write_bytes(data)
    status, result = scanned(tmp_path)
    (row,) = result["secrets"]
    assert (status, set(row["sessions"]), row["count"]) == (1, {str(tmp_path / name) for name in read}, 5)
    assert (result["sessions_read"], result["other_files_read"], result["complete"]) == (1, 5, True)
    assert [file["path"] for file in result["passed_over"]] == [str(tmp_path / "logo.png")]
    assert "Passed over as not text, or a database: logo.png." in donate("scan", tmp_path).stdout
    assert scanned(tmp_path / "logo.png")[1]["skipped"] == [str(tmp_path / "logo.png")]


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_a_long_text_counts_each_place_once_wherever_it_is_cut(tmp_path, monkeypatch, gap):
    monkeypatch.setattr(pieces, "_PIECE", 2000)
    monkeypatch.setattr(pieces, "_OVERLAP", 900)
    key = "\n".join([armour("BEGIN"), *(noise(64, seed) for seed in range(6)), armour("END")])
    parts = (f"{'é word ' * (n % 37)}{gap}{TOKEN}{gap}{key if n % 9 == 0 else ''}{gap}" for n in range(450))
    (tmp_path / "long.txt").write_text("".join(parts), "utf-8")
    assert {(row.kind, row.count) for row in scan_secrets([tmp_path]).secrets} == {("token", 450), ("private_key", 50)}


def test_a_session_is_read_as_one_under_any_name(tmp_path):
    path = write_jsonl(tmp_path / "saved.txt", [prompt(TOKEN, timestamp="2026-03-09 09:00:00Z")])
    found = scan_secrets([path])
    assert (found.sessions, found.secrets[0].last_seen) == (1, "2026-03-09T09:00:00Z")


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
