"""What a widget may ask of the app that it is in."""

from __future__ import annotations

from textual.app import App

from contextecho_donate.core.background import Problem
from contextecho_donate.wizard.wizard import Wizard


class Front(App[None]):
    def __init__(self, flow: Wizard) -> None:
        super().__init__()
        self.flow = flow

    async def catch_up(self) -> None:
        """Show the flow as it is now."""
        raise NotImplementedError

    def tell(self, text: str) -> None:
        self.clear_notifications()
        self.notify(text, markup=False, timeout=max(4, len(text) / 20))

    def complain(self, problem: Problem) -> None:
        self.clear_notifications()
        self.notify(f"{problem.cause} {problem.remedy}", severity="error", markup=False, timeout=10)
