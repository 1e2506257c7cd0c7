"""What the bootstrap scripts decide, under real shells.

uv is a recorder here, and real in benchmarks/speed/install.py.
"""

import os
import shutil
import subprocess
import sys

import pytest

from contextecho_relay_client.handout import handout
from tests.support import ROOT, TOOLS, missing

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the recorder is a shell script")

PROGRAM = """#!/bin/sh
printf '[%s]' "$@"
echo " relay=${CONTEXTECHO_RELAY_URL:-} uv=${UV_CACHE_DIR:-} keyboard=$([ -t 0 ] && echo yes)"
exit "${EXIT_WITH:-0}"
"""
UV = """#!/bin/sh
case $1 in
  venv) echo "$*" >>"$WORK/commands"; mkdir -p env/bin && cp "$WORK/python" env/bin/python ;;
  pip) echo "$*" >>"$WORK/commands"
    case $* in *--no-deps*) for spec; do :; done; echo "$spec" >>"$WORK/installs" ;; esac
    [ -z "${UV_FAILS:-}" ] && cp "$WORK/program" env/bin/contextecho-donate ;;
esac
"""
PYTHON = """#!/bin/sh
case $* in
  *-c*contextecho_donate.machine) [ -z "${EARLY_RELEASE:-}" ] ;;
  *-m*contextecho_donate.machine) [ -z "${OBSTACLE:-}" ] || { echo "$OBSTACLE" >&2; exit 1; } ;;
esac
"""
NEEDED = "sh bash uname grep dirname find cksum sort sed git date mkdir rm cp chmod tty"
ENDING = {"bash": "sh", "pwsh": "ps1"}


class Machine:
    """An empty home, a few programs, and a clone to install from."""

    def __init__(self, work, home, shell):
        self.work, self.home, self.shell = work, home, shell
        self.bin, self.clone = work / "bin", work / "my clone"
        self.bin.mkdir()
        for name in NEEDED.split():
            (self.bin / name).symlink_to(shutil.which(name))
        self.add(work / "program", PROGRAM)
        self.add(work / "python", PYTHON)
        self.add(self.bin / "uv", UV)
        self.add(self.clone / "requirements.lock", "")
        self.script = self.clone / "scripts" / f"run-donate.{ENDING[shell]}"
        self.add(self.script, (ROOT / "scripts" / self.script.name).read_text())
        self.add(self.clone / "pyproject.toml", 'name = "contextecho-donate"\n')
        self.add(self.clone / "donate" / "contextecho_donate" / "cli.py", "")
        self.program = shell if shell == "bash" else shutil.which("pwsh", path=TOOLS / "shells" / "bin")
        self.program = self.program or shutil.which("pwsh") or missing("PowerShell")

    def add(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)

    def run(self, command, text="", stderr=subprocess.PIPE, **variables):
        env = {"HOME": str(self.home), "PATH": str(self.bin), "WORK": str(self.work), **variables}
        env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        streams = {"input": text, "stdout": subprocess.PIPE, "stderr": stderr}
        return subprocess.run([self.program, *command], env=env, cwd=self.work, text=True, check=False, **streams)

    def from_file(self, *args, **variables):
        return self.run([*(["-File"] if self.shell == "pwsh" else []), self.script, *args], **variables)

    def piped(self, text=None, **options):
        command = ["-s"] if self.shell == "bash" else ["-c", "[Console]::In.ReadToEnd() | iex; exit $LASTEXITCODE"]
        return self.run(command, self.script.read_text() if text is None else text, **options)

    def commands(self):
        return (self.work / "commands").read_text().splitlines()

    def installs(self):
        return path.read_text().splitlines() if (path := self.work / "installs").exists() else []


@pytest.fixture(params=list(ENDING))
def machine(request, tmp_path, home):
    return Machine(tmp_path, home, request.param)


@pytest.fixture
def posix(tmp_path, home):
    return Machine(tmp_path, home, "bash")


def test_a_clone_installs_itself_once_and_passes_everything_on(machine):
    first = machine.from_file("--scrub", "a,b c", "$HOME", CONTEXTECHO_RELAY_URL="https://r.example", EXIT_WITH="2")
    assert first.stdout.startswith("[--scrub][a,b c][$HOME] relay=https://r.example uv= ") and first.returncode == 2
    assert str(machine.home) in first.stderr and "To remove it all" in first.stderr
    assert machine.from_file().stderr == "" and machine.installs() == [str(machine.clone)]
    assert machine.commands()[-1].endswith("--only-binary :all: --constraint locked.txt -r needed.txt")
    machine.add(machine.clone / "donate" / "contextecho_donate" / "cli.py", "changed = True")
    assert machine.from_file().returncode == 0 and len(machine.installs()) == 2


@pytest.mark.parametrize("spec", ["", "contextecho-donate"])
def test_without_a_source_it_stops_and_never_asks_an_index(machine, spec):
    done = machine.piped(CONTEXTECHO_DONATE_SPEC=spec)
    assert done.returncode == 2 and "CONTEXTECHO_DONATE_SPEC" in done.stderr and machine.installs() == []


def test_a_relays_copy_follows_its_repository_and_yields_to_the_users_settings(machine):
    def commit():
        git = "git init -q . && git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m next"
        subprocess.run(git, shell=True, cwd=repository, check=True, capture_output=True)

    (repository := machine.work / "repository").mkdir()
    spec = f"git+{repository.as_uri()}@main"
    served = handout(machine.script.name, "https://relay.example", spec).body.decode()
    commit()
    assert "relay=https://relay.example " in machine.piped(served).stdout
    commit()
    assert "relay=https://mine.example " in machine.piped(served, CONTEXTECHO_RELAY_URL="https://mine.example").stdout
    shutil.rmtree(repository)
    assert "Could not look for a newer version" in machine.piped(served).stderr
    machine.piped(served, CONTEXTECHO_DONATE_SPEC="my clone")
    assert machine.installs() == [spec, spec, str(machine.clone)]


def test_a_failed_install_runs_nothing_and_is_tried_again(machine):
    failed = machine.from_file(UV_FAILS="1")
    assert (failed.returncode, failed.stdout) == (1, "") and "installation failed" in failed.stderr
    assert machine.from_file().returncode == 0 and len(machine.installs()) == 2


def test_a_machine_that_will_not_do_is_told_why_before_any_dependency_is_fetched(machine):
    failed = machine.from_file(OBSTACLE="It needs glibc.", PROCESSOR_IDENTIFIER="ARMv8 (64-bit) Family 8")
    assert (failed.returncode, failed.stdout) == (1, "") and "It needs glibc." in failed.stderr
    made, installed = machine.commands()
    assert "windows-x86_64" in made and "--no-deps" in installed


def test_a_release_without_its_versions_is_installed_whole_and_a_new_lock_installs_again(posix):
    assert posix.from_file(EARLY_RELEASE="1").returncode == 0
    assert posix.commands()[-1].endswith(str(posix.clone)) and "--no-deps" not in posix.commands()[-1]
    posix.add(posix.clone / "requirements.lock", "numpy==9")
    assert posix.from_file().returncode == 0 and len(posix.installs()) == 2


def test_a_cut_download_runs_nothing(machine):
    text = machine.script.read_text().rstrip()
    cuts = range(len(text) - 1, 0, -97) if machine.shell == "bash" else (len(text) // 2, text.rindex("}"))
    for cut in cuts:
        assert machine.piped(text[:cut], CONTEXTECHO_DONATE_SPEC=str(machine.clone)).stdout == ""
    assert machine.installs() == [] and not list(machine.home.rglob("contextecho*"))


def test_a_piped_script_hands_the_keyboard_to_the_program(posix):
    controller, terminal = os.openpty()
    done = posix.piped(stderr=terminal, CONTEXTECHO_DONATE_SPEC=str(posix.clone))
    os.close(controller), os.close(terminal)
    assert "keyboard=yes" in done.stdout


def test_without_uv_or_python_it_uses_uvs_installer_and_stays_in_the_cache(posix):
    (posix.bin / "uv").rename(posix.work / "uv")
    posix.add(posix.work / "installer", 'mkdir -p "$UV_UNMANAGED_INSTALL" && cp "$WORK/uv" "$UV_UNMANAGED_INSTALL"')
    posix.add(posix.bin / "curl", '#!/bin/sh\nwhile [ "$1" != -o ]; do shift; done; cp "$WORK/installer" "$2"')
    assert posix.from_file().returncode == 0 and len(posix.installs()) == 1
    assert [path.name for path in posix.home.iterdir()] == ["Library" if sys.platform == "darwin" else ".cache"]
