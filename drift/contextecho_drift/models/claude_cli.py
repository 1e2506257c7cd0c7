"""The installed Claude Code client, for users with a subscription and no key."""

from __future__ import annotations

import hashlib
import os
import re
import threading
from pathlib import Path
from typing import Any

from contextecho_drift.models.endpoint import CLAUDE_KEYS, Endpoint
from contextecho_drift.models.errors import unreachable
from contextecho_drift.models.messages import OnText, Reply, Request, count
from contextecho_drift.models.program import Program, as_one_prompt, failure
from contextecho_redaction import Options, redact_text
from contextecho_schemas.files import write_json, write_text

_ARGUMENTS = (
    "--print",
    "--safe-mode",  # no CLAUDE.md, memory, hooks, plugins or MCP servers; unlike --bare, it keeps the sign-in
    "--tools=",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
    "--output-format=stream-json",
    "--include-partial-messages",
    "--verbose",
)
_SWITCHED_OFF = (
    "ATTACHMENTS",
    "AUTO_MEMORY",
    "CLAUDE_MDS",
    "ENVIRONMENT_INFO",
    "FILE_MENTIONS",
    "MODEL_ACCESS_FALLBACK",
    "NONESSENTIAL_TRAFFIC",
    "NONSTREAMING_FALLBACK",
    "REFUSAL_FALLBACK",
)
_SETTINGS = {
    **{f"CLAUDE_CODE_DISABLE_{name}": "1" for name in _SWITCHED_OFF},
    "CLAUDE_CODE_NO_MODEL_FALLBACK": "1",  # a reply from another model would spoil the measurement
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",  # the runner retries, so that every attempt counts against the user's cap
}
_MENTION = re.compile(r"(?<![\w\u2060])@")


def without_mentions(prompt: str) -> str:
    """Even with tools off, the client sends any file that "@path" names. A word joiner hides the "@" from it."""
    return _MENTION.sub("\u2060@", prompt)


class ClaudeClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._program = Program("claude", "@anthropic-ai/claude-code")
        self._redaction = Options(name_model=False).on_this_machine()
        self._lock = threading.Lock()
        subscription = dict.fromkeys(CLAUDE_KEYS, "")  # or a key that is set would be charged, with no question
        settings = _SETTINGS | ({"ANTHROPIC_BASE_URL": endpoint.base_url} if endpoint.base_url else subscription)
        self._environment = {name: value for name, value in (os.environ | settings).items() if value}
        if endpoint.is_local and not self._environment.get("ANTHROPIC_AUTH_TOKEN"):
            self._environment.setdefault("ANTHROPIC_API_KEY", "none")
        settings_file = self._program.scratch / "settings.json"
        write_json(settings_file, {"env": settings})  # outranks the user's settings, which outrank the environment
        model = [f"--model={endpoint.model}"] if endpoint.model else []
        self._arguments = [*_ARGUMENTS, f"--settings={settings_file}", *model]

    def close(self) -> None:
        self._program.close()

    def ask(self, request: Request, on_text: OnText | None = None) -> Reply:
        arguments = [*self._arguments, f"--system-prompt-file={self._system_file(request.system)}"]
        result = None
        for event in self._program.events(arguments, without_mentions(as_one_prompt(request)), self._environment):
            if event.get("type") == "result":
                result = event
            elif (
                on_text
                and event.get("type") == "stream_event"
                and (text := event["event"].get("delta", {}).get("text"))
            ):
                on_text(text)
        if result is None:
            raise unreachable(self._endpoint)
        if result.get("is_error") and result.get("stop_reason") != "refusal":
            said = result.get("result") or result.get("errors")
            raise failure(self._endpoint, str(said), count(result.get("api_error_status")))
        return self._reply(result)

    def _system_file(self, system: str) -> Path:
        path = self._program.scratch / hashlib.sha256(ascii(system).encode()).hexdigest()
        with self._lock:
            if not path.exists():
                write_text(path, system or "Answer the user.")
        return path

    def _reply(self, result: dict[str, Any]) -> Reply:
        fresh, written, cached, output = (
            count(result.get("usage", {}).get(f"{name}_tokens"))
            for name in ("input", "cache_creation_input", "cache_read_input", "output")
        )
        if result.get("stop_reason") == "refusal":
            return Reply("", "refusal", fresh + written + cached, cached, output)
        # The client can tell the model who is signed in, and a reply goes on to a judge and into a report.
        text = redact_text(str(result.get("result") or "").strip(), self._redaction)
        return Reply(text, "stop", fresh + written + cached, cached, output)
