"""Drives the terminal wizard by its keys, at 80 by 24."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

from contextecho_donate.terminal.app import WizardApp


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def sees(self, text, *, gone=False):
        deadline = time.monotonic() + 30
        while (text in self.screen) == gone:
            assert time.monotonic() < deadline, f"{text!r}\n{self.screen}"
            await asyncio.sleep(0.05)

    async def presses(self, *keys, then=""):
        for key in keys:
            await self.pilot.press(key)
            await self.lets_it_finish()
        await self.sees(then)

    async def lets_it_finish(self):
        """The pilot guesses from the processor's time that a key has been handled, and on a busy machine is wrong."""
        waiting = True
        while waiting:
            await self.pilot._wait_for_screen()
            nodes = [self.app, *self.app.screen.walk_children(with_self=True)]
            waiting = any(node.message_queue_size or not node.is_running for node in nodes)

    async def chooses_scope(self, scope):
        """On the form as it opens, for a project that has not been asked about."""
        if scope != "prose":
            await self.presses("shift+tab", "right", "right", then="(•) Conversation")
            turn = {"outline": ["left"], "conversation": [], "everything": ["right"]}[scope]
            await self.presses("tab", *turn, "tab", then=f"(•) {scope.capitalize()}")

    async def starts_review(self, then, tab="1", scope="prose"):
        await self.sees("1 session")
        await self.presses("enter", then="Your terms")
        await self.chooses_scope(scope)
        await self.presses("enter", then="1 Chat")
        await self.presses(*tab, then=then)


def drive(flow, story):
    async def run():
        async with WizardApp(flow).run_test(size=(80, 24), notifications=True) as pilot:
            return await story(User(pilot))

    with ThreadPoolExecutor(1) as thread:  # Playwright, in another test, may own this thread's event loop
        return thread.submit(asyncio.run, run()).result()
