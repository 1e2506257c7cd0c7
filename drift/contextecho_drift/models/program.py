"""Running an installed coding agent as a plain model."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from contextecho_drift.models.endpoint import Endpoint
from contextecho_drift.models.errors import ModelError, refused
from contextecho_drift.models.messages import Request
from contextecho_drift.models.tags import fence
from contextecho_schemas import BadInput
from contextecho_schemas.scratch import scratch_folder
from contextecho_schemas.text import one_line

TIMEOUT_SECONDS = 600
_STATUS = re.compile(r"(?:status:?|API Error:) (\d{3})\b")
_SIGNED_OUT = re.compile(r"not logged in|/login|invalid api key|sign in again", re.I)


def as_one_prompt(request: Request) -> str:
    """The clients take a single message, so earlier turns are quoted in it."""
    *earlier, last = request.turns
    if not earlier:
        return last.text
    history = fence(tuple((f"{turn.role}_turn", turn.text) for turn in earlier))
    return f"Our conversation so far:\n\n{history}\n\nMy next message:\n\n{last.text}"


def failure(endpoint: Endpoint, message: str, status: int = 0) -> ModelError:
    """Explain an error that a client passed on as text."""
    if not status and (found := _STATUS.search(message)):
        status = int(found[1])
    return refused(endpoint, status or (401 if _SIGNED_OUT.search(message) else 0), message)


class Program:
    """A client's executable, and an empty folder to run it in."""

    def __init__(self, name: str, package: str) -> None:
        if not (path := shutil.which(name)):
            raise BadInput(
                f"The {name} client is not on the PATH.",
                f"Install it (npm install -g {package}) and sign in, or choose another provider (--provider).",
            )
        self._name, self._path = name, str(Path(path).absolute())
        self._stack = ExitStack()
        self.scratch = self._stack.enter_context(scratch_folder())
        (self.scratch / "empty").mkdir()
        self._running: set[subprocess.Popen[bytes]] = set()

    def close(self) -> None:
        for process in list(self._running):
            process.terminate()
        self._stack.close()

    def events(self, arguments: Sequence[str], prompt: str, environment: Mapping[str, str]) -> Iterator[dict[str, Any]]:
        """The JSON objects that the program prints. Raises `ModelError` if it prints none."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
            given.write(prompt.encode("utf-8", "replace"))
            given.seek(0)
            spoke = False
            with subprocess.Popen(
                [self._path, *arguments],
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=complaints,
                cwd=self.scratch / "empty",
                env=environment,
                start_new_session=True,  # Ctrl-C must not kill a call that is already paid for
            ) as process:
                for event in self._read(process):
                    spoke = True
                    yield event
            if not spoke:
                complaints.seek(0)
                said = one_line(complaints.read().decode("utf-8", "replace")[-300:], 300)
                cause = f'The {self._name} client ended without an answer ("{said}").'
                raise ModelError(cause, "Update it, and check that it works by itself.", "request")

    def _read(self, process: subprocess.Popen[bytes]) -> Iterator[dict[str, Any]]:
        timer = threading.Timer(TIMEOUT_SECONDS, process.terminate)
        timer.daemon = True
        timer.start()
        self._running.add(process)
        try:
            for line in process.stdout or ():
                try:
                    event = json.loads(line)
                except ValueError:
                    continue
                if isinstance(event, dict):
                    yield event
            process.wait()
        finally:
            timer.cancel()
            process.terminate()
            self._running.discard(process)
