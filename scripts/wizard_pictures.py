"""Take the wizard's pictures for docs/images, on the sample session: python scripts/wizard_pictures.py"""

from __future__ import annotations

import os
import shutil
import tempfile
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

from contextecho_donate.loopback import LocalServer
from contextecho_donate.sample import TERMS
from contextecho_donate.web.app import build_app
from contextecho_donate.wizard.wizard import Wizard

IMAGES = Path(__file__).parent.parent / "docs" / "images"


def take(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1200, "height": 800})
        page.goto(url)
        page.locator("#sessions .title").click()
        page.get_by_label("Your own terms").fill(", ".join(TERMS))
        page.get_by_role("button", name="Redact and review").click()
        entry = page.locator(".kind-prompt", has_text="env file").first
        entry.evaluate("(entry) => entry.scrollIntoView({ block: 'center' })")
        page.mouse.move(0, 0)
        page.screenshot(path=IMAGES / "review.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"HOME": home, "USERPROFILE": home}
        with Wizard(demo=True) as wizard, LocalServer(build_app(wizard, threading.Event())) as server:
            take(server.url)
