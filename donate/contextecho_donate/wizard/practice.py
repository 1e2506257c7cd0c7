"""A practice run: the sample session, a real relay on loopback, and a state folder, all deleted together."""

from __future__ import annotations

from contextlib import ExitStack

from contextecho_donate.sample import write_sample
from contextecho_schemas.scratch import scratch_folder


class Practice:
    def __init__(self) -> None:
        from contextecho_relay_server import running_relay

        with ExitStack() as stack:
            folder = stack.enter_context(scratch_folder())
            self.state_folder = folder / "state"
            self.sample = write_sample(folder / "sample")
            self.relay = stack.enter_context(running_relay(folder / "relay"))
            self._stack = stack.pop_all()

    def close(self) -> None:
        self._stack.close()
