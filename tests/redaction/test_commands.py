"""`redact`, `verify` and `setup` as a user runs them."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from tests.support import donate, github_token, prompt, tool_result, write_jsonl

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, limits and links")


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "in.jsonl", [prompt("fine"), prompt(f"Amberlark uses {github_token()}")])


def test_verify_blocks_the_source_and_passes_its_redaction(source, tmp_path):
    raw = donate("verify", source, "--scrub", "amberlark", "--json")
    report = json.loads(raw.stdout)
    assert (raw.returncode, report["passed"], len(report["checks"])) == (1, False, 13)
    assert {check["name"] for check in report["checks"] if check["findings"]} == {"custom term", "provider token"}
    assert "line 2" in raw.stderr and github_token() not in raw.stdout + raw.stderr
    done = donate("redact", source, "--out", tmp_path / "out", "--scrub", "amberlark")
    assert done.returncode == 0 and "Names in prose were not searched for" in done.stdout
    assert donate("verify", tmp_path / "out", "--scrub", "amberlark").returncode == 0


@pytest.mark.parametrize(
    "content", [None, b"", b" \n\n", b"\x89PNG\r\n\x1a\n"], ids=["missing", "empty", "blank", "binary"]
)
def test_a_file_that_is_no_session_gets_one_message(tmp_path, content):
    if content is not None:
        (tmp_path / "in").write_bytes(content)
    done = donate("redact", tmp_path / "in", "--out", tmp_path / "out")
    assert (done.returncode, done.stderr.count("Error:"), (tmp_path / "out").exists()) == (2, 1, False)


@posix
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_out_may_not_lead_to_the_source(source, tmp_path, link):
    before = source.read_bytes()
    link(source, tmp_path / "out")
    assert donate("redact", source, "--out", tmp_path / "out").returncode == 2
    assert source.read_bytes() == before


@posix
def test_a_full_disk_leaves_no_half_file(tmp_path):
    import resource

    source = write_jsonl(tmp_path / "in", [tool_result("word " * 2000)] * 1200)
    limit = (8_000_000, 8_000_000)
    done = donate(
        "redact", source, "--out", tmp_path / "out", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    )
    assert (done.returncode, "Free some space" in done.stderr, list(tmp_path.iterdir())) == (1, True, [source])


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_half_file(tmp_path, stop):
    source = write_jsonl(tmp_path / "in", [tool_result(f"/home/ivarga/{n}\n" * 40) for n in range(3000)])
    command = [
        sys.executable,
        "-m",
        "contextecho_donate",
        "redact",
        source,
        "--out",
        tmp_path / "out",
        "--workers",
        "2",
    ]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as child:
        while child.poll() is None and not list(tmp_path.glob(".partial-*")):
            time.sleep(0.005)
        child.send_signal(stop)
        said = child.stderr.read()
    assert (child.returncode, "Interrupted" in said, "Traceback" in said) == (130, True, False)
    assert list(tmp_path.iterdir()) == [source]


def test_setup_says_where_it_goes_and_what_to_do_when_it_cannot():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        done = donate("setup", env={"HF_ENDPOINT": address})
    assert done.returncode == 1 and address in done.stderr and "Check your connection" in done.stderr


def test_help_and_list_import_nothing_heavy():
    heavy = {"numpy", "hyperscan", "requests", "textual", "starlette", "jsonschema", "openai", "presidio_analyzer"}
    for argument in ("--help", "list"):
        imported = donate(argument, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        modules = {line.rpartition("|")[2].strip() for line in imported.splitlines()}
        assert "typer" in modules and not heavy & modules
