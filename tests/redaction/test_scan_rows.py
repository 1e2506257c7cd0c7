"""What a row of `scan` tells, how it is dealt with, and `scan` as a pre-commit hook."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from contextecho_redaction.scanning.scan import scan_secrets
from contextecho_schemas.folders import state_dir
from tests.discovery import specimens
from tests.support import donate, github_token, noise, prompt, tool_result, write_jsonl

TOKEN, OTHER = github_token(1), github_token(2)


def rows(*arguments):
    done = donate("scan", "--json", *arguments)
    return done.returncode, json.loads(done.stdout)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_row_names_its_lines(tmp_path, end):
    lines = ["é", "", f"use {TOKEN}", *["filler " * 20] * 9000, f"again {TOKEN}"]
    (file := tmp_path / "notes.txt").write_bytes(end.join(lines).encode())
    (records := tmp_path / "rows.jsonl").write_bytes(f"{{}}{end}{end}{json.dumps({'a': TOKEN})}".encode())
    (secret,) = scan_secrets([file, records]).secrets
    assert {one.path: one.lines for one in secret.places} == {file: (3, 9004), records: (3,)}
    said = donate("scan", file, records).stdout
    assert f"{file}:3, also 9004" in said and "https://github.com/settings/tokens" in said
    assert "session" not in said.replace(str(tmp_path), "") and "model" not in said


def test_in_a_database_it_names_the_record(monkeypatch):
    monkeypatch.setattr(specimens, "OUTPUT", TOKEN)
    path = specimens.SPECIMENS["opencode"]()
    assert f"{path}, record 3" in donate("scan").stdout


def test_what_cannot_be_revoked_is_no_row(tmp_path):
    output = (
        "--- PASS: TestResolveToken_EnvOverride2 (0.00s)\nYour verification code is 482913\nnpm publish --otp=391827"
    )
    assert not scan_secrets([write_jsonl(tmp_path / "s.jsonl", [prompt("Go"), tool_result(output)])]).secrets


def test_a_hint_is_not_a_passwords_first_word(tmp_path):
    (file := tmp_path / "a.txt").write_text(f"DB_PASSWORD=Blue-Falcon-Harbour-{noise(4)}7")
    assert [secret.hint for secret in scan_secrets([file]).secrets] == ["B"]


def test_a_row_that_is_dealt_with_fails_no_scan_anywhere(tmp_path):
    (file := tmp_path / "a.txt").write_text(f"{TOKEN} {OTHER}")
    first, second = (row["id"] for row in rows(file)[1]["secrets"])
    assert first != second and not state_dir().exists()
    code, found = rows(file, "--dealt-with", first.upper())
    assert (code, [row["id"] for row in found["secrets"]], len(found["dealt_with"])) == (1, [second], 1)
    assert donate("scan", file, "--dealt-with", "0" * 8).returncode == 2
    assert rows(file, "--dealt-with", "all")[0] == 0
    (elsewhere := tmp_path / "b.txt").write_text(f"\n{TOKEN}")
    assert "1 dealt with" in donate("scan", elsewhere).stdout and rows(elsewhere)[0] == 0
    assert TOKEN[4:12] not in (state_dir() / "dealt-with.json").read_text("utf-8")
    file.write_text(f"{TOKEN} {github_token(3)}")
    assert len(rows(file)[1]["secrets"]) == 1 and len(rows(file, "--reopen", first)[1]["secrets"]) == 2


def test_the_hook_stops_a_commit_with_a_key_and_passes_a_clean_one(tmp_path):
    """With the program that is installed here, in place of the copy that pre-commit would download."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def commit(folder, files):
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        run(folder, "git", "init", "-q")
        run(folder, "git", "add", "-A")
        return run(folder, "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Add")

    def run(folder, *command):
        command = (shutil.which(command[0], path=environment["PATH"]), *command[1:])
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)

    hooks, work = tmp_path / "hooks", tmp_path / "work"
    commit(hooks, {".pre-commit-hooks.yaml": (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()})
    revision = run(hooks, "git", "rev-parse", "HEAD").stdout.strip()
    repository = {"repo": str(hooks), "rev": revision, "hooks": [{"id": "contextecho-scan", "language": "system"}]}
    commit(work, {".pre-commit-config.yaml": json.dumps({"repos": [repository]})})
    assert run(work, "pre-commit", "install").returncode == 0
    clean = commit(work, {"app.py": "import os\n", "empty.txt": "", ".claude/settings.json": "{}"})
    assert clean.returncode == 0 and "Passed" in clean.stderr
    stopped = commit(work, {"app.py": f"import os\nTOKEN = '{TOKEN}'\n"})
    assert stopped.returncode == 1 and "app.py:2" in stopped.stderr and TOKEN[:8] not in stopped.stderr
