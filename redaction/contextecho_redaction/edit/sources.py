"""Where a session's tool calls and results come from: which file, folder or tool.

They are read from the source, where a path has no placeholder. So no later term can change what a choice means.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from contextecho_discovery import Source
from contextecho_discovery.agents.touched import files_named, files_quoted
from contextecho_schemas import Origin, Place


@dataclass
class Sources:
    places: dict[Origin, list[Place]] = field(default_factory=dict)
    """Each call that names the origin, with its result, and each result that quotes it in a diff or a search."""
    folder: str = ""  # where the session began

    @classmethod
    def of(cls, session: Source, records: int) -> Sources:
        found, agent, cwd = cls(), session.agent, ""
        waiting: dict[str, set[Origin]] = {}
        for line, record in enumerate(islice(session.records(), records), 1):
            cwd = agent.facts(record).cwd.replace("\\", "/") or cwd
            found.folder = found.folder or cwd
            for part, message in enumerate(agent.messages(record, line)):
                if message.kind == "tool_call":
                    paths = [_absolute(name, cwd) for name in files_named(message.text)]
                    waiting[message.call_id] = {Origin("tool", message.name), *_with_folders(paths)}
                if message.kind.startswith("tool_") or message.call_id:
                    quoted = _with_folders([_absolute(name, cwd) for name in files_quoted(message.text)])
                    for origin in sorted({*waiting.get(message.call_id, ()), *quoted}):
                        found.places.setdefault(origin, []).append(Place(line, part))
        return found


def _absolute(name: str, cwd: str) -> str:
    name = name.replace("\\", "/")
    return posixpath.normpath(name if re.match(r"[~$]|[A-Za-z]:/", name) else posixpath.join(cwd, name))


def _with_folders(paths: list[str]) -> Iterator[Origin]:
    """A tool that searches is given a folder, so each path also counts as the folder of that name."""
    for path in paths:
        yield Origin("file", path)
        while path.strip("/"):
            yield Origin("folder", path)
            path = posixpath.dirname(path)
