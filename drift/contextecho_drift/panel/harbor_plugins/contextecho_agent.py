"""Harbor's own terminal agent, with some messages already in its history."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from harbor.agents.terminus_2.terminus_2 import Terminus2, Terminus2Options


class PrimedOptions(Terminus2Options):
    opening: str = ""
    """The path of a JSON list of messages."""


class PrimedAgent(Terminus2):
    options_model = PrimedOptions

    async def _run_agent_loop(self, initial_prompt: str, chat: Any, original_instruction: str = "") -> None:
        chat.messages[:0] = json.loads(Path(self.options.opening).read_bytes())
        (self.logs_dir / "primed").touch()  # a trial without it, under a Harbor that has changed, is not counted
        await super()._run_agent_loop(initial_prompt, chat, original_instruction)
