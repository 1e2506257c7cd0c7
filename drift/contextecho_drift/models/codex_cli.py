"""The installed Codex client, for users with a subscription and no key.

No setting stops Codex from sending the AGENTS.md and the skills in its home folder, so it runs in a new, empty one,
with a link to the user's sign-in file. This program never opens that file.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import threading
from pathlib import Path
from typing import Any

from contextecho_discovery import adapters
from contextecho_drift.models.access import Access
from contextecho_drift.models.endpoint import Endpoint
from contextecho_drift.models.messages import OnText, Reply, Request, count
from contextecho_drift.models.program import Program, as_one_prompt, failure
from contextecho_schemas import BadInput
from contextecho_schemas.files import private_folder, write_json, write_text

_KEY_VARIABLE = "CODEX_API_KEY"
_ARGUMENTS = ("exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-rules", "--sandbox=read-only")
_FEATURES_OFF = (
    *("apps", "browser_use", "computer_use", "daemon_auto_start", "daemon_updates", "goals", "hooks"),
    *("image_generation", "memories", "plugins", "shell_snapshot", "shell_tool", "sleep_tool", "tool_suggest"),
    *("unbounded_connection_retries", "unified_exec", "view_image"),
)
_SETTINGS: dict[str, object] = {
    **{f"features.{name}": False for name in _FEATURES_OFF},
    "agents.enabled": False,
    "analytics.enabled": False,
    "approval_policy": "never",
    "check_for_update_on_startup": False,
    "feedback.enabled": False,
    "history.persistence": "none",
    "include_environment_context": False,
    "include_permissions_instructions": False,
    "project_doc_max_bytes": 0,
    "skills.bundled.enabled": False,
    "skills.include_instructions": False,
    "tools.experimental_request_user_input.enabled": False,
    "web_search": "disabled",
}
_WITHOUT_TOOLS: dict[str, object] = {
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "multi_agent_version": None,
    "shell_type": "disabled",
    "supports_search_tool": False,
    "tool_mode": None,
}
"""Each model's entry in the client's catalogue grants tools that no setting takes away."""


class CodexClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        access = Access(endpoint)
        key = access.key()
        self._program = Program("codex", "@openai/codex")
        self._lock = threading.Lock()
        self._home = private_folder(self._program.scratch / "home" / ".codex")
        self._environment = access.environment() | {"HOME": str(self._home.parent), "CODEX_HOME": str(self._home)}
        if key:
            self._environment[_KEY_VARIABLE] = key
        self._sign_in: Path | None = None
        try:
            if access.uses_sign_in:
                self._link_sign_in()
            write_text(self._home / "config.toml", _toml(_SETTINGS))
            write_text(self._home / "config.toml", _toml(_SETTINGS | self._catalogue() | _server(endpoint)))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._keep_renewed_sign_in()
        self._program.close()

    def ask(self, request: Request, on_text: OnText | None = None) -> Reply:
        """The client does not stream: `on_text` gets whole messages."""
        texts, usage, complaint = [], None, ""
        model = [f"--model={self._endpoint.model}"] if self._endpoint.model else []
        arguments = [*_ARGUMENTS, f"--profile={self._profile(request.system)}", *model, "-"]
        for event in self._program.events(arguments, as_one_prompt(request), self._environment):
            kind, item = event.get("type"), event.get("item", {})
            if kind == "item.completed" and item.get("type") == "agent_message":
                texts.append(str(item.get("text", "")))
                if on_text:
                    on_text(texts[-1])
            elif kind == "turn.completed":
                usage = event.get("usage", {})
            elif kind in ("error", "turn.failed"):
                complaint = str(event.get("error", event).get("message"))
        self._keep_renewed_sign_in()
        if usage is None:
            raise failure(self._endpoint, complaint)
        tokens = (count(usage.get(f"{name}_tokens")) for name in ("input", "cached_input", "output"))
        return Reply("\n\n".join(texts).strip(), "stop", *tokens)

    def _profile(self, system: str) -> str:
        """A system prompt goes in a file: it can be too long for a command line."""
        name = hashlib.sha256(ascii(system).encode()).hexdigest()[:32]
        with self._lock:
            if not (path := self._home / f"{name}.config.toml").exists():
                write_text(path, _toml({"developer_instructions": system}))
        return name

    def _catalogue(self) -> dict[str, object]:
        (catalogue,) = self._program.events(["debug", "models", "--bundled"], "", self._environment)
        path = self._program.scratch / "models.json"
        write_json(path, {"models": [model | _WITHOUT_TOOLS for model in catalogue["models"]]})
        return {"model_catalog_json": str(path)}

    def _link_sign_in(self) -> None:
        home = next(agent.homes()[0] for agent in adapters() if agent.id == "codex")
        theirs = (home / "auth.json").resolve()
        if not theirs.is_file():
            raise BadInput(
                "The codex client is not signed in, or keeps its sign-in in the system's keyring.",
                "Run `codex login -c cli_auth_credentials_store=file`, or set CODEX_API_KEY.",
            )
        try:
            (self._home / "auth.json").symlink_to(theirs)
        except OSError:  # Windows allows few users a symbolic link
            os.link(theirs, self._home / "auth.json")
        self._sign_in = theirs

    def _keep_renewed_sign_in(self) -> None:
        """If the client renewed its token by replacing the link, the old one is void: hand the new one back."""
        ours = self._home / "auth.json"
        with self._lock:
            if self._sign_in and ours.is_file() and not (self._sign_in.exists() and ours.samefile(self._sign_in)):
                shutil.move(ours, self._sign_in)
                self._link_sign_in()


def _server(endpoint: Endpoint) -> dict[str, object]:
    if not endpoint.base_url:
        return {}
    server = {"name": "chosen", "base_url": endpoint.base_url, "request_max_retries": 0, "stream_max_retries": 0}
    if Access(endpoint).variable:
        server["env_key"] = _KEY_VARIABLE
    return {"model_provider": "chosen", **{f"model_providers.chosen.{name}": value for name, value in server.items()}}


def _toml(settings: dict[str, Any]) -> str:
    """Strings, numbers and booleans are written as in JSON, but for one character that TOML wants escaped."""
    lines = (f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in settings.items())
    return "".join(lines).replace("\x7f", r"\u007f")
