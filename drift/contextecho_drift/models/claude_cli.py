"""The installed Claude Code client, for users with a subscription and no key."""

from __future__ import annotations

import hashlib
import re
import threading
from pathlib import Path
from typing import Any

from contextecho_drift.models.access import NO_KEY, Access
from contextecho_drift.models.endpoint import DEFAULT_URLS, Endpoint, Provider
from contextecho_drift.models.errors import unreachable
from contextecho_drift.models.messages import OnText, Reply, Request, count
from contextecho_drift.models.program import Program, as_one_prompt, failure
from contextecho_redaction import Options, redact_text
from contextecho_schemas.files import private_folder, write_json, write_text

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
_OTHER_SERVICES = ("ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD", "BEDROCK", "FOUNDRY", "GATEWAY", "MANTLE", "VERTEX")
_SETTINGS = {
    **{f"CLAUDE_CODE_USE_{name}": "" for name in _OTHER_SERVICES},  # each has its own address and its own bill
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
        access = Access(endpoint)
        key = access.key() or NO_KEY
        self._program = Program("claude", "@anthropic-ai/claude-code")
        self._redaction = Options(name_model=False, on_doubt=False).on_this_machine()
        self._lock = threading.Lock()
        environment = access.environment()
        settings = _SETTINGS | {  # the user's settings may name a gateway, and headers that are meant for it
            "ANTHROPIC_BASE_URL": endpoint.base_url or DEFAULT_URLS[Provider.ANTHROPIC],
            "ANTHROPIC_CUSTOM_HEADERS": environment.get("ANTHROPIC_CUSTOM_HEADERS", ""),
        }
        if access.uses_sign_in:
            settings |= {"ANTHROPIC_AUTH_TOKEN": "", "ANTHROPIC_API_KEY": ""}  # either outranks the sign-in
        else:  # in a new folder, the client finds no sign-in, and no settings with a key or headers of their own
            environment["CLAUDE_CONFIG_DIR"] = str(private_folder(self._program.scratch / "config"))
            environment["ANTHROPIC_AUTH_TOKEN" if access.is_bearer else "ANTHROPIC_API_KEY"] = key
        self._environment = {name: value for name, value in (environment | settings).items() if value}
        settings_file = self._program.scratch / "settings.json"
        # It outranks the user's settings, which outrank the environment. Safe mode would still run a key helper.
        write_json(settings_file, {"env": settings, "apiKeyHelper": ""})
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
        # Nothing goes on doubt: the judge must read the names that it would read from any other provider.
        text = redact_text(str(result.get("result") or "").strip(), self._redaction)
        return Reply(text, "stop", fresh + written + cached, cached, output)
