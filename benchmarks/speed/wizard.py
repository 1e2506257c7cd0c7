"""How fast the browser wizard answers: python benchmarks/speed/wizard.py [--sessions 1000] [--megabytes 100].

Runs the installed command under a scratch home, and times what a person would see in Chromium.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

BULK = Path(__file__).parents[1] / "leakbench" / "bulk.py"
SESSION_MEGABYTES = 0.5


def write_session(path: Path, megabytes: float) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([sys.executable, BULK, str(megabytes), path], check=True, capture_output=True)
    return path


@contextmanager
def wizard(home: Path) -> Iterator[tuple[str, int]]:
    """The address and the process id."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "CLAUDE", "CODEX"))}
    env |= {"HOME": str(home), "USERPROFILE": str(home), "HF_HOME": str(home / "models")}
    command = [sys.executable, "-m", "contextecho_donate", "--no-open", "--port", "0"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process.stdout.readline().strip(), process.pid
        finally:
            process.terminate()


def until(page: Page, condition: str) -> None:
    """Asks again every few milliseconds: Playwright's own waits back off to half a second."""
    deadline = time.monotonic() + 900
    while not page.evaluate(f"Boolean({condition})"):
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        time.sleep(0.02)


def report(what: str, since: float) -> None:
    print(f"{what:<58}{time.time() - since:6.2f} s", flush=True)


def has(selector: str, text: str = "") -> str:
    return f"document.querySelector({selector!r})?.textContent.includes({text!r})"


def list_many(page: Page, home: Path, sessions: int) -> None:
    one = write_session(home / ".claude" / "projects" / "p" / "0.jsonl", SESSION_MEGABYTES)
    for number in range(1, sessions):
        shutil.copy(one, one.with_name(f"{number}.jsonl"))
    for cache in ("cold", "warm"):
        launched = time.time()
        with wizard(home) as (url, _):
            opened = time.time()
            page.goto(url, wait_until="commit")
            until(page, has("#sessions .title"))
            report(f"{sessions:,} sessions, {cache} cache: first rows, from opening the page", opened)
            report("  from starting the command", launched)
            until(page, f"!{has('#session-count', 'looking')}")
            report("  every row", launched)
            page.goto("about:blank")


def review(page: Page, home: Path, session: Path) -> None:
    (folder := home / ".claude" / "projects" / "p").mkdir(parents=True)
    megabytes = Path(shutil.copy(session, folder)).stat().st_size / 1e6
    with wizard(home) as (url, pid):
        page.goto(url)
        page.locator("#sessions .title").click(timeout=120_000)
        page.get_by_role("button", name="Redact and review").click()
        started = last_busy = time.time()
        while page.evaluate("!document.querySelector('.entry')"):
            asked = time.time()
            state = page.request.post(url.replace("/?", "/api/state?")).json()
            if state["run"]["form"] and state["run"]["form"]["status"]["stage"] not in ("", "Opening it"):
                last_busy = asked
            time.sleep(0.05)
        report(f"{megabytes:.1f} MB: redacted, audited and on screen", started)
        report("  from the end of the audit", last_busy)
        _read(page)
        _edit(page)
        if (status := Path(f"/proc/{pid}/status")).exists():
            print(
                "Peak memory of the wizard's own process:", status.read_text().split("VmHWM:")[1].split("\n")[0].strip()
            )


def _read(page: Page) -> None:
    started = time.time()
    page.locator("#conversation").press("End")
    until(page, has("#ending", "End of the session"))
    report("  jump to the end", started)
    started = time.time()
    page.evaluate("document.querySelector('#search').value = 'nowhere to be found'")
    page.locator("#search").press("Enter")
    until(page, f"!document.querySelector('#results').hidden && {has('#results-title', 'Not in')}")
    report("  search the whole file for text that is not there", started)
    page.locator("#close-results").click()
    page.locator("#conversation").press("Home")
    until(page, has("#position-text", "Record 1 of"))


def _edit(page: Page) -> None:
    term = max(page.locator(".kind-prompt .text").first.inner_text().split(), key=lambda w: len(w) * w.isalpha())
    page.locator("#add-term input").fill(term)
    started = time.time()
    page.locator("#add-term input").press("Enter")
    until(page, has("#entries", "<TERM"))
    report("  a new term shows in the view", started)
    until(page, has("#verdict", "checks pass"))
    report("  the checks have caught up with it", started)
    started = time.time()
    page.locator(".kind-prompt").first.get_by_role("button", name="Drop", exact=True).click()
    until(page, has("#entries", "<MESSAGE_REMOVED>"))
    report("  a drop shows in the view", started)
    until(page, has("#verdict", "checks pass"))
    report("  the checks have caught up with it", started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=1000, help="0 skips the list")
    parser.add_argument("--megabytes", type=float, default=100, help="0 skips the review")
    parser.add_argument("--session", type=Path, help="review this session of Claude Code, and no generated one")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        if args.sessions:
            list_many(page, Path(folder) / "many", args.sessions)
        if args.session or args.megabytes:
            session = args.session or write_session(Path(folder) / "large.jsonl", args.megabytes)
            review(page, Path(folder) / "home", session)


if __name__ == "__main__":
    main()
