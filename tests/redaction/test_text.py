"""`redact` on logs and other text, from files and through pipes."""

import gzip
import json
import os
import subprocess
import sys

import pytest

from contextecho_discovery.agents import text_file
from contextecho_redaction import Options, redact_file
from contextecho_redaction.render.rewrite import Writer
from tests.support import donate, github_token, noise, prompt, read_jsonl, reply, write_jsonl

TOKEN, ADDRESS = github_token(), "ilse.varnhagen@quellmark.de"
LOG = ["09:14 start", "", f"  auth with {TOKEN} failed \t", "", "", f"mail to {ADDRESS}: déjà vu \x0c\u2028 done"]
CLEAN = [line.replace(TOKEN, "<SECRET_1>").replace(ADDRESS, "<EMAIL_1>") for line in LOG]


def piped(data, *more, **options):
    command = [sys.executable, "-m", "contextecho_donate", "redact", "-", "--no-name-model", *map(str, more)]
    return subprocess.run(command, input=data, capture_output=True, check=False, **options)


def as_text(tmp_path, data, **options):
    (source := tmp_path / "app.log").write_bytes(data if isinstance(data, bytes) else data.encode())
    result = redact_file(source / text_file.AS_TEXT, out := tmp_path / "out.log", Options(name_model=False, **options))
    return out.read_bytes().decode() if result.report.passed else result


def private_key():
    body = [noise(64, seed) for seed in range(25)]
    return "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *body, "-----END RSA PRIVATE KEY-----"]), body


def test_a_pipe_gets_the_text_and_nothing_else():
    done = piped("\n".join(LOG).encode())
    assert (done.returncode, done.stdout.decode()) == (0, "\n".join(CLEAN))
    assert b"Redacted 6 lines" in done.stderr and b"13 checks" in done.stderr and TOKEN.encode() not in done.stderr
    told = piped("\n".join(LOG).encode(), "--json", "--out", "-")
    assert told.stdout == done.stdout and b'"agent": "text"' in told.stderr


@pytest.mark.parametrize("data", [b"", b"\n\n", b"ok", b"{\n", b'["a"]\r\n'])
def test_what_holds_nothing_private_comes_back_as_it_was(data):
    done = piped(data)
    assert (done.returncode, done.stdout) == (0, data)


@pytest.mark.parametrize("ends", [["\r\n"], ["\r"], ["\n", "\r\n", "\r\n", "\r"]])
def test_each_line_keeps_its_end(tmp_path, ends):
    def ended(lines):
        return "".join(f"{line}.{ends[n % len(ends)]}" for n, line in enumerate(lines))

    assert as_text(tmp_path, ended(LOG)) == ended(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "gzip"])
def test_any_encoding_comes_back_as_utf8(tmp_path, encoding):
    text = f"déjà {TOKEN}\n"
    data = gzip.compress(text.encode()) if encoding == "gzip" else text.encode(encoding)
    assert as_text(tmp_path, data) == "déjà <SECRET_1>\n"


def test_a_value_over_several_lines_leaves_as_many(tmp_path):
    key, body = private_key()
    lines = as_text(tmp_path, f"before\n{key}\nafter\n".replace("\n", "\r\n")).split("\r\n")
    assert (lines[0], lines[28:], len(lines)) == ("before", ["after", ""], 30) and not set(body) & set(lines)


def test_json_stays_json_and_keeps_its_layout(tmp_path):
    event = json.dumps({"level": "info", "pin": 482913, "password": noise(14), "key": private_key()[0]})
    _, line, _ = as_text(tmp_path, f"starting\n{event}\n").split("\n")
    assert line.startswith('{"level": "info", ') and noise(14) not in line and "\n" not in json.loads(line)["key"]
    assert as_text(tmp_path, json.dumps({"to": ADDRESS}, indent=4)) == '{\n    "to": "<EMAIL_1>"\n}'


def test_a_long_text_is_cut_where_nothing_is_lost(tmp_path, monkeypatch):
    monkeypatch.setattr(text_file, "_PASSAGE", 2500)
    monkeypatch.setattr(text_file, "_LONGEST_KEY", 2000)
    key, body = private_key()
    parts = [f"step {n} ran with rhost= uasummary=0\n" * n + f"{key}\npassword:\n  {noise(12, n)}\n" for n in range(40)]
    rows = [f"{n};{noise(8, n, 'aeiklmnorst').title()};1971-02-{10 + n % 18};open\n" for n in range(900)]
    text = "".join([*parts, "\nid;last_name;date_of_birth;status\n", *rows])
    clean = as_text(tmp_path, text)
    assert clean.count("\n") == text.count("\n") and clean.count("last_name") == 1
    assert clean.count("ran with rhost= uasummary=0") == text.count("ran with") and clean.count(";open") == 900
    assert not any(one in clean for one in (*body, "1971-02", *(row.split(";")[1] for row in rows)))


def test_a_value_is_learned_from_a_later_line(tmp_path):
    assert noise(12) not in as_text(tmp_path, f"tried {noise(12)}\n" + "ok\n" * 200_000 + f"DB_PASSWORD={noise(12)}\n")


def test_if_the_audit_fails_nothing_is_written_and_the_line_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(Writer, "text", lambda self, text, label: text)
    result = as_text(tmp_path, "\n".join(LOG))
    assert {finding.line for finding in result.report.findings} == {3, 6} and not (tmp_path / "out.log").exists()


def test_a_failed_audit_prints_nothing(tmp_path):
    broken = "from contextecho_redaction.render.rewrite import Writer; Writer.text = lambda self, text, label: text"
    command = [sys.executable, "-c", f"{broken}; from contextecho_donate.cli import main; main()", "redact", "-"]
    done = subprocess.run(command, input=TOKEN.encode(), capture_output=True, check=False)
    assert (done.returncode, done.stdout) == (1, b"") and b"line 1" in done.stderr


def test_a_session_on_standard_input_is_a_session(tmp_path):
    session = write_jsonl(tmp_path / "s.jsonl", [prompt(f"Use {TOKEN}", uuid=noise(32, 1, "abcdef0123")), reply("No.")])
    assert donate("redact", session, "--out", tmp_path / "copy.jsonl", "--no-name-model").returncode == 0
    assert piped(session.read_bytes()).stdout == (tmp_path / "copy.jsonl").read_bytes()
    assert donate("redact", session, "--out", "-", cwd=tmp_path).stdout == (tmp_path / "copy.jsonl").read_text("utf-8")
    assert piped(session.read_bytes(), "--scope", "prose").returncode == 0 and not (tmp_path / "-").exists()


def test_a_log_that_quotes_a_sessions_record_is_text():
    text = f"one\ntwo\n{json.dumps(prompt('Hello'))}\nthree\n".encode()
    assert piped(text).stdout == text


def test_other_json_gives_records_only_for_a_name_that_promises_them(tmp_path):
    (source := tmp_path / "data.json").write_text(json.dumps([{"a": 1}, {"a": 2}], indent=2))
    for name in ("out.json", "out.jsonl"):
        assert donate("redact", source, "--out", tmp_path / name).returncode == 0
    assert (tmp_path / "out.json").read_bytes() == source.read_bytes()
    assert read_jsonl(tmp_path / "out.jsonl") == [{"a": 1}, {"a": 2}]


def test_text_among_several_sources(tmp_path):
    (log := tmp_path / "app.log").write_bytes("\n".join(LOG).encode())
    session = write_jsonl(tmp_path / "s.jsonl", [prompt("Hello")])
    done = donate("redact", log, session, "--out", tmp_path / "out", "--json")
    assert [row["source"] for row in json.loads(done.stdout)["sessions"]] == [str(log), str(session)]
    assert [file.read_bytes().decode() for file in (tmp_path / "out").glob("*.txt")] == ["\n".join(CLEAN)]


def test_the_projects_policy_and_the_donors_terms_apply(tmp_path):
    (project := tmp_path / "work").mkdir()
    (policy := project / ".contextecho.toml").write_text('scrub = ["Osprey"]\nwidest_scope = "prose"\n')
    assert donate("terms", "--add", "harbour").returncode == 0
    assert piped(b"Osprey in the harbour\n", cwd=project).stdout.count(b"<TERM_") == 2
    (project / "app.log").write_text("Osprey\n")
    assert donate("redact", project / "app.log", "--out", "-").stdout.startswith("<TERM_")
    policy.write_text("never_send = true\n")
    done = piped(b"Osprey\n", cwd=project)
    assert (done.returncode, done.stdout) == (1, b"") and b"never to be sent" in done.stderr


def test_no_copy_of_the_input_is_left(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    assert piped(TOKEN.encode(), env=os.environ | {"TMPDIR": str(scratch)}).returncode == 0
    assert not list(scratch.iterdir())


@pytest.mark.parametrize(
    ("data", "more", "words"),
    [
        (b"\x89PNG\r\n", (), b"Standard input is not a text file"),
        (b"text", ("--scope", "prose"), b"no scope"),
        (b"text", ("other.log", "--out", "folder"), b"by itself"),
    ],
)
def test_bad_use_is_refused(tmp_path, data, more, words):
    done = piped(data, *more, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, b"") and words in done.stderr


@pytest.mark.parametrize("command", [("prepare", "--agree"), ("report",)])
def test_no_command_makes_a_folder_named_like_standard_output(tmp_path, command):
    session = write_jsonl(tmp_path / "s.jsonl", [prompt("Hello"), reply("Hello.")])
    done = donate(*command, session, "--out", "-", cwd=tmp_path)
    assert done.returncode == 2 and "standard output" in done.stderr and not (tmp_path / "-").exists()


def test_four_numbers_under_the_key_version_are_no_address():
    done = piped(b'{"remoteAddr":"52.14.200.9","version":"29.1.14.3"}\n')
    assert done.stdout == b'{"remoteAddr":"<IP_1>","version":"29.1.14.3"}\n'
