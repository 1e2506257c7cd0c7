"""A made-up Claude Code session to try the program on. The assistant starts out careful and ends up curt."""

from __future__ import annotations

import re
import secrets
import string
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from importlib.resources import files
from pathlib import Path
from typing import Any

from contextecho_discovery import dump_record
from contextecho_schemas import Identity, Record
from contextecho_schemas.files import write_bytes

IDENTITY = Identity("Noor Halloran", "noor@harbourlight.example")
"""The invented donor."""
TERMS = ("Harbourlight",)
"""Her invented employer, as a private term to try."""

_FOLDER = "/home/nhalloran/work/tidewatch"
_SESSION_ID = "6f1d2c84-3b7e-4a59-9c10-5e8a7d42b3f6"
_MODEL = "claude-sonnet-4-5"
_STEP = re.compile(r"^([UAREOS]): (.*?)\n(?=[UAREOS]: |\Z)", re.MULTILINE | re.DOTALL)


def write_sample(folder: Path) -> Path:
    """Write the session under `folder`, laid out as in Claude Code's own, and return its path."""
    path = folder / "projects" / _FOLDER.replace("/", "-") / f"{_SESSION_ID}.jsonl"
    write_bytes(path, b"".join(map(dump_record, _Recorder().play(_steps()))))
    return path


def _steps() -> Iterator[tuple[str, str]]:
    script = (files(__name__) / "script.txt").read_text("utf-8")
    for name, fake in {"api_key": _noise(32), "password": _noise(18), "github_token": "ghp_" + _noise(36)}.items():
        script = script.replace("{{" + name + "}}", fake)
    for mark, text in _STEP.findall(script):
        yield mark, text.replace("\n  ", "\n")


def _noise(length: int) -> str:
    return "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(length - 3)) + "7Qx"


class _Recorder:
    """Turns the script's steps into the records that the client would have written."""

    def __init__(self) -> None:
        self._now = datetime(2026, 3, 2, 9, 4, tzinfo=timezone.utc)
        self._count = 0
        self._parent: str | None = None
        self._call = ""
        self._context = 0

    def play(self, steps: Iterator[tuple[str, str]]) -> Iterator[Record]:
        yield {"type": "ai-title", "aiTitle": "Tide forecasts for a sailing school (sample)", "sessionId": _SESSION_ID}
        for mark, text in steps:
            self._now += timedelta(seconds=90 + len(text) * 7 % 240 if mark == "U" else 2 + len(text) // 40)
            self._context += 40 + len(text) // 4
            if mark == "U":
                yield self._user(text)
            elif mark == "A":
                yield self._assistant({"type": "text", "text": text})
            elif mark == "R":
                yield self._tool_use("Bash", command=text)
            elif mark == "O":
                yield self._tool_result(text)
            elif mark == "E":
                name, old, new = text.split("\n")
                yield self._tool_use("Edit", file_path=f"{_FOLDER}/{name}", old_string=old, new_string=new)
                yield self._tool_result(f"The file {_FOLDER}/{name} has been updated.")
            else:
                yield self._record("system", subtype="compact_boundary", content="Conversation compacted")
                yield self._user(f"This session continues an earlier one. Summary:\n{text}", isCompactSummary=True)
                self._context = len(text) // 4

    def _user(self, content: str | list[Record], **fields: Any) -> Record:
        return self._record("user", message={"role": "user", "content": content}, **fields)

    def _assistant(self, block: Record) -> Record:
        usage = {"input_tokens": 14_000 + self._context, "output_tokens": len(str(block)) // 4}
        message = {"id": f"msg_{self._count:024}", "role": "assistant", "model": _MODEL, "content": [block]}
        return self._record("assistant", message=message | {"usage": usage})

    def _tool_use(self, name: str, **given: str) -> Record:
        self._call = f"toolu_{self._count:024}"
        return self._assistant({"type": "tool_use", "id": self._call, "name": name, "input": given})

    def _tool_result(self, text: str) -> Record:
        return self._user([{"type": "tool_result", "tool_use_id": self._call, "content": text}])

    def _record(self, kind: str, **fields: Any) -> Record:
        self._count += 1
        parent, self._parent = self._parent, str(uuid.uuid5(uuid.UUID(_SESSION_ID), str(self._count)))
        return {
            "type": kind,
            **fields,
            "uuid": self._parent,
            "parentUuid": parent,
            "sessionId": _SESSION_ID,
            "timestamp": self._now.strftime("%Y-%m-%dT%H:%M:%S.000Z"),
            "cwd": _FOLDER,
            "gitBranch": "main",
            "version": "2.1.0",
            "isSidechain": False,
        }
