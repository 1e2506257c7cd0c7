"""What is left when a run is hung up on or killed."""

import os
import signal
import subprocess
import sys

import pytest

from tests.consent.bundles import write_session
from tests.support import donate

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")

SIGNALLED = """
import os, signal, sys
number, ending = int(sys.argv.pop(1)), sys.argv.pop(1)
signal.signal(signal.SIGHUP, signal.SIG_DFL)
def watch(event, args):
    if event == "os.rename" and str(args[1]).endswith(ending):
        os.kill(os.getpid(), number)
sys.addaudithook(watch)
from contextecho_donate.cli import main
main()
"""
COMMANDS = {
    "redact": ("copy.jsonl", "redact", "--out", "work/copy.jsonl", "--scope", "outline"),
    "export": (".jsonl", "export", "--out", "work", "--format", "traces"),
    "prepare": ("CONSENT.md", "prepare", "--out", "work", "--agree"),
}


@pytest.fixture
def stopped(tmp_path, monkeypatch):
    """Runs a command that gets a signal just before it writes a file. Gives it again, and its exit code."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    (tmp_path / "tmp").mkdir()

    def stopped(name, number):
        ending, *command = *COMMANDS[name], write_session(tmp_path)
        line = [sys.executable, "-c", SIGNALLED, str(int(number)), ending, *command]
        return command, subprocess.run(line, capture_output=True, check=False).returncode

    return stopped


def left(folder):
    return [*folder.glob("tmp/*"), *folder.glob("work/**/.*")]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_closed_terminal_leaves_nothing(stopped, tmp_path, name):
    assert stopped(name, signal.SIGHUP)[1] == 130
    assert not left(tmp_path) and not (tmp_path / "work").exists()


@pytest.mark.parametrize("then", ["again", "clean"])
@pytest.mark.parametrize("name", COMMANDS)
def test_what_a_kill_left_goes_with_the_next_run_or_clean(stopped, tmp_path, name, then):
    command, code = stopped(name, signal.SIGKILL)
    before = left(tmp_path)
    assert code == -signal.SIGKILL and {"tmp", "work"} <= {path.parent.name for path in before}
    if then == "clean":
        assert str(tmp_path / "work" / ".partial-") in donate("clean", "--dry-run").stdout and left(tmp_path) == before
    assert donate(*(command if then == "again" else ["clean"])).returncode == 0
    assert not left(tmp_path)
