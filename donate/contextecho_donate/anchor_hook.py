"""The hook by which Claude Code or Codex reads the anchor after each compaction.

The hook prints a file in the agent's own folder with `cat`, so it needs nothing of ours.
"""

from __future__ import annotations

import codecs
import json
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from contextecho_discovery import Adapter, adapters
from contextecho_discovery.agents.base import value_at
from contextecho_schemas import BadInput, Record
from contextecho_schemas.files import write_bytes, write_text
from contextecho_schemas.text import decoded, one_line

ANCHOR_FILE = "contextecho-anchor.json"
LONGEST_ANCHOR = 8000
"""In bytes. Past about 10,000, Codex gives the model only a part."""
_EVENT = "SessionStart"
_SETTINGS = {"claude-code": "settings.json", "codex": "hooks.json"}
_SHORT_NAMES = {"claude": "claude-code", "codex-cli": "codex", "claude-cli": "claude-code"}


@dataclass(frozen=True)
class AnchorHook:
    agent: Adapter

    @classmethod
    def of(cls, name: str) -> AnchorHook:
        wanted = "-".join(name.lower().split())
        if (wanted := _SHORT_NAMES.get(wanted, wanted)) not in _SETTINGS:
            raise BadInput(
                f"We know no hook by which “{one_line(name, 40)}” takes text after a compaction.",
                "Name claude or codex. For another agent, paste what `contextecho-donate anchor` prints.",
            )
        return cls(next(agent for agent in adapters() if agent.id == wanted))

    @property
    def settings_path(self) -> Path:
        return self.agent.homes()[0].absolute() / _SETTINGS[self.agent.id]

    @property
    def anchor_path(self) -> Path:
        return self.settings_path.with_name(ANCHOR_FILE)

    @property
    def entry(self) -> Record:
        """What is added to the settings. On Windows, Codex runs a hook with `cmd` or PowerShell."""
        windows = os.name == "nt" and self.agent.id == "codex"
        command = f'type "{self.anchor_path}"' if windows else f"cat {shlex.quote(self.anchor_path.as_posix())}"
        return {"matcher": "compact", "hooks": [{"type": "command", "command": command}]}

    def installed(self) -> list[Record]:
        """Our handlers in the settings."""
        return [one for group in _Settings(self.settings_path).groups for one in group["hooks"] if _is_ours(one)]

    def text(self) -> str:
        """The anchor that is installed, if any."""
        try:
            return str(json.loads(self.anchor_path.read_bytes())["hookSpecificOutput"]["additionalContext"])
        except (OSError, ValueError, LookupError, TypeError):
            return ""

    def is_switched_off(self) -> bool:
        """Whether the user's own settings stop every hook."""
        if self.agent.id != "codex":
            return _Settings(self.settings_path).values.get("disableAllHooks") is True
        import tomlkit

        try:
            config = tomlkit.parse(decoded(self.settings_path.with_name("config.toml").read_bytes()))
        except (OSError, ValueError):
            return False
        return value_at(config.unwrap(), ("features", "hooks")) is False

    def install(self, text: str) -> None:
        settings = _Settings(self.settings_path)
        output = {"hookSpecificOutput": {"hookEventName": _EVENT, "additionalContext": text}}
        write_text(self.anchor_path, json.dumps(output, indent=2) + "\n")  # ASCII, which no code page changes
        if self.entry not in settings.groups:
            settings.save([*self._others(settings), self.entry])

    def remove(self) -> None:
        if self.installed():
            settings = _Settings(self.settings_path)
            settings.save(self._others(settings))
        self.anchor_path.unlink(missing_ok=True)

    def _others(self, settings: _Settings) -> list[Record]:
        """Codex trusts a hook by its position, so there a group of ours before another stays, empty."""
        groups: list[Record] = []
        for group in reversed(settings.groups):
            handlers = [one for one in group["hooks"] if not _is_ours(one)]
            if handlers or handlers == group["hooks"] or (groups and self.agent.id == "codex"):
                groups.insert(0, group | {"hooks": handlers})
        return groups


def _is_ours(handler: Any) -> bool:
    return ANCHOR_FILE in str(value_at(handler, ("command",)))


class _Settings:
    """An agent's file of settings. It is written back with its indent, line ends, mode and link."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._bytes = path.read_bytes() if path.exists() else b""
        try:
            self._text = decoded(self._bytes)
            self.values: Record = json.loads(self._text.rstrip() or "{}")
        except ValueError as error:
            self._refuse(f"is not valid JSON ({error})")
        hooks = self.values.get("hooks", {}) if isinstance(self.values, dict) else None
        groups = hooks.get(_EVENT, []) if isinstance(hooks, dict) else None
        if not isinstance(groups, list) or not all(isinstance(value_at(one, ("hooks",)), list) for one in groups):
            self._refuse(f"does not hold hooks.{_EVENT} as a list of groups of hooks")
        self.groups: list[Record] = groups

    def _refuse(self, fault: str) -> NoReturn:
        raise BadInput(f"{self._path} {fault}.", "Mend the file and try again. Nothing was changed.")

    def save(self, groups: list[Record]) -> None:
        self.values.setdefault("hooks", {})[_EVENT] = groups
        if not groups:
            del self.values["hooks"][_EVENT]
        if not self.values["hooks"]:
            del self.values["hooks"]
        if not self.values and not self._path.is_symlink():
            return self._path.unlink()
        indent = re.search(r'^[ \t]+(?=")', self._text, re.MULTILINE)
        text = json.dumps(self.values, indent=indent[0] if indent else 2, ensure_ascii=False)
        text += "\n" * (self._text.endswith("\n") or not self._text)
        mark = codecs.BOM_UTF8 * self._bytes.startswith(codecs.BOM_UTF8)
        lines = text.replace("\n", "\r\n") if b"\r\n" in self._bytes else text
        target = self._path.resolve()
        mode = target.stat().st_mode if target.exists() else 0o600
        write_bytes(target, mark + lines.encode("utf-8", "backslashreplace"))
        target.chmod(mode)
