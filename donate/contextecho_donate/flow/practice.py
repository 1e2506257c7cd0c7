"""A practice run: the sample session, a real relay on loopback, and a state folder, all deleted together."""

from __future__ import annotations

import tempfile
from contextlib import ExitStack
from pathlib import Path

from contextecho_donate.sample import write_sample


class Practice:
    def __init__(self) -> None:
        from contextecho_relay_server import running_relay

        with ExitStack() as stack:
            scratch = tempfile.TemporaryDirectory(prefix="contextecho-practice-", ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(scratch))
            self.state_folder = folder / "state"
            self.sample = write_sample(folder / "sample")
            self.relay = stack.enter_context(running_relay(folder / "relay"))
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()
