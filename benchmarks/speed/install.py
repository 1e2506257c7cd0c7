"""Installs the project as a stranger would, outside the checkout and with an empty home, and times it.

    python benchmarks/speed/install.py [ROUTE ...]

Each route must reach a listening wizard whose page loads in Chromium, and must run `--demo --yes`. The times are
reported, never judged. Runs on Linux and macOS; the `pipx` and `pwsh` routes need those programs on PATH.
"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import distributions
from pathlib import Path

from playwright.sync_api import sync_playwright

from contextecho_relay_client.handout import SOURCES
from contextecho_relay_server.serving import in_background
from contextecho_relay_server.settings import Settings

ROOT = Path(__file__).resolve().parents[2]
PYTHON = Path(sys.base_prefix) / "bin" / f"python3.{sys.version_info.minor}"
UV = shutil.which("uv") or "uv"

# What each route runs once, and then on each start. ARGS stands for the program's arguments.
ROUTES = {
    "script": ("", "curl -fsSL {relay}/run-donate.sh | bash -s -- ARGS"),
    "script-no-uv": ("", "curl -fsSL {relay}/run-donate.sh | bash -s -- ARGS"),
    "pwsh": ("", "pwsh -NoProfile -Command '& ([scriptblock]::Create((irm {relay}/run-donate.ps1))) ARGS'"),
    "wheel": ("{uv} venv -q env && {uv} pip install -q -p env {wheel}", "env/bin/contextecho-donate ARGS"),
    "pip": ("python3 -m venv env && env/bin/pip install -q {source}", "env/bin/contextecho-donate ARGS"),
    "pipx": ("", "pipx run --spec git+file://{source} contextecho-donate ARGS"),
}
WITH_UV = ("script", "wheel")
PRIVATE_VARIABLES = ("XDG_", "CLAUDE", "CODEX", "CONTEXTECHO_", "VIRTUAL_ENV", "PYTHON", "UV_CACHE", "PIPX_", "HF_HOME")


def snapshot(folder: Path) -> Path:
    """The working tree as a repository of its own."""
    listed = subprocess.check_output(["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    commit = "git init -q && git add . && git -c user.name=check -c user.email=check@example.org commit -qm snapshot"
    subprocess.run(commit, shell=True, cwd=folder, check=True, stderr=subprocess.DEVNULL)
    return folder


def build_wheel(source: Path, out: Path) -> Path:
    """Builds the sdist and from it the wheel, so a file that either one lacks is missed here."""
    subprocess.run([UV, "build", "--quiet", "--out-dir", out, source], check=True)
    (wheel,) = out.glob("*.whl")
    shutil.unpack_archive(wheel, out / "unpacked", "zip")
    needed = [
        path.relative_to(package.parent) for package in source.glob("*/contextecho_*") for path in package.rglob("*")
    ]
    needed += [Path("contextecho_relay_client", "handouts", name) for name in SOURCES.values()]
    if lacking := [str(path) for path in needed if not (out / "unpacked" / path).exists()]:
        sys.exit(f"The wheel lacks {', '.join(lacking)}")
    return wheel


def stranger(folder: Path, with_uv: bool) -> dict[str, str]:
    """An environment with an empty home, and this machine's programs less the project's own."""
    for name in ("home", "bin"):
        (folder / name).mkdir(parents=True)
    # pip asks rustc for its version, upon which rustup would write to the empty home.
    hidden = ("python", "pip3", "contextecho", "rustc", *(() if with_uv else ("uv",)))
    for place in map(Path, os.get_exec_path()):
        for program in place.glob("*"):
            if not program.name.startswith(hidden) and not os.path.lexists(link := folder / "bin" / program.name):
                link.symlink_to(program)
    (folder / "bin" / "python3").symlink_to(PYTHON)
    kept = {name: value for name, value in os.environ.items() if not name.startswith(PRIVATE_VARIABLES)}
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    return kept | quiet | {"HOME": str(folder / "home"), "PATH": str(folder / "bin")}


@contextmanager
def wizard(command: str, folder: Path, env: dict[str, str]) -> Iterator[tuple[str, float]]:
    """The address of a wizard that has answered, and the seconds that took."""
    began, said = time.perf_counter(), []
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        command, shell=True, cwd=folder, env=env, text=True, start_new_session=True, **streams
    ) as run:
        patience = threading.Timer(600, os.killpg, (run.pid, signal.SIGKILL))
        patience.start()
        try:
            for line in run.stdout:
                said.append(line)
                if found := re.search(r"(http://127\.0\.0\.1:\d+/)\S*[?#]\S+", line):
                    break
            else:
                sys.exit(f"{command}\nended without a wizard:\n{''.join(said)}")
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
            opener.open(found[0], timeout=30).close()
            yield found[0], time.perf_counter() - began
        finally:
            patience.cancel()
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGTERM)


def load_in_browser(address: str) -> int:
    """How many files the page loaded. Stops the run if one failed."""
    responses, faults = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("response", lambda response: responses.append(response))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        page.get_by_role("heading").first.wait_for()
        faults += [f"{response.status} {response.url}" for response in responses if response.status >= 400]
        kinds = {response.request.resource_type for response in responses}
    if faults or not kinds >= {"script", "stylesheet"}:
        sys.exit(f"The wizard's page did not load: {faults or kinds}")
    return len(responses)


def try_route(route: str, folder: Path, places: dict[str, str]) -> None:
    env = stranger(folder, route in WITH_UV)
    install, start = (template.format(**places) for template in ROUTES[route])
    listen = start.replace("ARGS", "--no-open --port 0")
    with wizard(f"{install} && {listen}" if install else listen, folder, env) as (address, cold):
        loaded = load_in_browser(address)
    warm = []
    for _ in range(3):
        with wizard(listen, folder, env) as (_, seconds):
            warm.append(seconds)
    demo = start.replace("ARGS", "--demo --yes")
    done = subprocess.run(demo, shell=True, cwd=folder, env=env, capture_output=True, text=True, check=False)
    if done.returncode or "submission-" not in done.stdout:
        sys.exit(f"{demo}\nfailed:\n{done.stdout}{done.stderr}")
    if route.startswith("script") and (
        outside := {p.name for p in (folder / "home").iterdir()} - {".cache", "Library"}
    ):
        sys.exit(f"The script wrote outside the cache: {outside}")
    print(
        f"{route:<14}cold {cold:5.1f} s   warm {sorted(warm)[1]:4.2f} s   {loaded} files loaded   demo ok", flush=True
    )
    if route.startswith("script"):
        print(" " * 14 + sizes(next(folder.glob("home/**/contextecho-donate/install"))), flush=True)


def sizes(install: Path) -> str:
    parts: Counter[str] = Counter()
    for package in distributions(path=[str(path) for path in install.glob("env/lib/*/site-packages")]):
        parts[package.name] = sum(Path(file.locate()).stat().st_size for file in package.files or ())
    on_disk = int(subprocess.check_output(["du", "-sk", install]).split()[0]) * 1024
    largest = ", ".join(f"{name} {size / 1e6:.0f}" for name, size in parts.most_common(5))
    return f"{len(parts)} packages, {parts.total() / 1e6:.0f} MB ({largest}); whole folder {on_disk / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("routes", nargs="*", metavar="ROUTE", help=f"any of {', '.join(ROUTES)}; by default all")
    routes = parser.parse_args().routes or list(ROUTES)
    if unknown := set(routes) - set(ROUTES):
        parser.error(f"no such route: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory(prefix="contextecho-install-") as name:
        scratch = Path(name)
        source = snapshot(scratch / "source")
        paths = {"source": source, "wheel": build_wheel(source, scratch / "dist"), "uv": UV}
        with in_background(Settings(scratch / "store", install_spec=f"git+{source.as_uri()}")) as relay:
            places = {key: shlex.quote(str(path)) for key, path in paths.items()} | {"relay": relay}
            for route in routes:
                try_route(route, scratch / route, places)
                shutil.rmtree(scratch / route)


if __name__ == "__main__":
    main()
