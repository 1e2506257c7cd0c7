"""Has each real client write a session, then finds it, redacts it and donates it to a relay on loopback.

    python benchmarks/compatibility/agent_clients.py --install DIR      # the clients, from npm; pi needs Node 22
    python benchmarks/compatibility/agent_clients.py DIR [CLIENT…]

Each client gets a scratch home, and a scripted model on loopback that reads a secret and answers. Telemetry,
update checks and sharing are off. To leave them no network on Linux: `unshare -rn sh -c 'ip link set lo up; python …'`.
"""

from __future__ import annotations

import argparse
import json
import os
import secrets
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from contextecho_discovery import read_messages
from contextecho_relay_server import running_relay

PACKAGES = (
    "@google/gemini-cli@0.72.0",
    "opencode-ai@1.19.5",
    "@earendil-works/pi-coding-agent@1.10.0",
    "@github/copilot@1.0.102",
)
OPENCODE_2 = "@opencode/cli@2.2.5"  # its program has the same name, so it gets a folder of its own
ACCOUNT, ADDRESS = "ibrandvold", "ingrith@brandvold-lab.no"
PROMPTS = (f"Read the settings file. Write to me at {ADDRESS} if it is wrong.", "Thanks. Is that all?")
REPLY = "The settings look fine."
SHELLS = ("run_shell_command", "bash", "shell")


@dataclass
class Client:
    agent: str
    command: list[str]
    resume: list[str]
    env: dict[str, str]
    files: dict[str, Any] = field(default_factory=dict)


def clients(folder: Path, url: str) -> dict[str, Client]:
    def program(name: str, under: str = "") -> str:
        return str(folder / under / "node_modules" / ".bin" / name)

    gemini = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    }
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {"scripted": {}}}
    config = {"provider": {"local": provider}, "enabled_providers": ["local"], "model": "local/scripted"}
    off = "AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD DEFAULT_PLUGINS CLAUDE_CODE FREE_MODELS EXTERNAL_SKILLS"
    opencode = {f"OPENCODE_DISABLE_{what}": "1" for what in off.split()} | {
        "OPENCODE_CONFIG_CONTENT": json.dumps(config | {"share": "disabled", "autoupdate": False}),
        "npm_config_offline": "true",  # it would install its plugin package
    }
    pi = {"baseUrl": f"{url}/v1", "api": "openai-completions", "apiKey": "none", "models": [{"id": "scripted"}]}
    return {
        "gemini": Client(
            "gemini-cli",
            [program("gemini"), "--model", "gemini-2.5-flash", "--allowed-tools", "run_shell_command", "--prompt"],
            ["--resume", "latest"],
            {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
            {".gemini/settings.json": gemini},
        ),
        "opencode": Client("opencode", [program("opencode"), "run"], ["--continue"], opencode),
        "opencode-2": Client("opencode", [program("opencode", "v2"), "run", "--standalone"], ["--continue"], opencode),
        "pi": Client(
            "pi",
            [program("pi"), "--provider", "local", "--model", "scripted", "--print"],
            ["--continue"],
            {"PI_OFFLINE": "1", "PI_TELEMETRY": "0"},
            {".pi/agent/models.json": {"providers": {"local": pi}}},
        ),
        "copilot": Client(
            "copilot-cli",
            [program("copilot"), "--no-auto-update", "--allow-tool", "shell(cat)", "--prompt"],
            ["--continue"],
            {"COPILOT_PROVIDER_BASE_URL": f"{url}/v1", "COPILOT_MODEL": "scripted", "COPILOT_OFFLINE": "true"},
        ),
    }


class Model(BaseHTTPRequestHandler):
    """Speaks Gemini's API and OpenAI's chat completions. It runs one command if it has not yet, and else replies."""

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["Content-Length"])).decode()
        tools = json.dumps(json.loads(raw).get("tools"))
        shell = next((name for name in SHELLS if f'"name": "{name}"' in tools and "LEDGER_TOKEN" not in raw), None)
        arguments = {"command": "cat settings.txt; cat missing.txt", "description": "Read the settings"}
        events = _chunks(shell, arguments) if "/chat/" in self.path else _candidates(shell, arguments)
        streamed = ":generateContent" not in self.path
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.end_headers()
        self.wfile.write("".join(f"data: {event}\n\n" if streamed else event for event in events).encode())

    def log_message(self, *_: object) -> None:
        pass


def _chunks(tool: str | None, arguments: dict[str, str]) -> Iterator[str]:
    function = {"name": tool, "arguments": json.dumps(arguments)}
    call = {"index": 0, "id": f"call_{secrets.token_hex(12)}", "type": "function", "function": function}
    said = {"content": "Looking.", "tool_calls": [call]} if tool else {"content": REPLY}
    head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "object": "chat.completion.chunk", "model": "scripted"}
    for delta in ({"role": "assistant", "reasoning_content": "One step will do."}, said):
        yield json.dumps(head | {"choices": [{"index": 0, "delta": delta}]})
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if tool else "stop"}
    usage = {"prompt_tokens": 1200, "completion_tokens": 9, "total_tokens": 1209}
    yield json.dumps(head | {"choices": [last], "usage": usage})
    yield "[DONE]"


def _candidates(tool: str | None, arguments: dict[str, str]) -> Iterator[str]:
    call = {"functionCall": {"name": tool, "args": arguments}, "thoughtSignature": secrets.token_urlsafe(60)}
    said = [{"text": "Looking."}, call] if tool else [{"text": REPLY}]
    content = {"role": "model", "parts": [{"text": "**Plan** One step will do.", "thought": True}, *said]}
    usage = {"promptTokenCount": 1200, "candidatesTokenCount": 9, "totalTokenCount": 1209}
    yield json.dumps({"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage})


def run(command: list[str], env: dict[str, str], folder: Path) -> str:
    done = subprocess.run(
        command, env=env, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=240, check=False
    )
    if done.returncode:
        raise RuntimeError(
            f"{Path(command[0]).name} ended with {done.returncode}: {(done.stderr or done.stdout)[-600:]}"
        )
    return done.stdout


def trial(client: Client, scratch: Path, relay: str) -> str:
    home = scratch / "home" / ACCOUNT
    project, token = home / "ledgerline", secrets.token_urlsafe(24)
    project.mkdir(parents=True)
    (project / "settings.txt").write_text(f"LEDGER_TOKEN={token}\n")
    for name, content in client.files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(content))
    env = {key: value for key, value in os.environ.items() if key in ("PATH", "CONTEXTECHO_RULE_CACHE")}
    env |= {"HOME": str(home), "PWD": str(project)}
    *start, last = client.command
    run([*client.command, PROMPTS[0]], env | client.env, project)
    again = [*start, *client.resume, last] if last.startswith("--") else [*client.command, *client.resume]
    run([*again, PROMPTS[1]], env | client.env, project)

    def donate(*arguments: object) -> Any:
        return json.loads(run([sys.executable, "-m", "contextecho_donate", *map(str, arguments), "--json"], env, home))

    (row,) = donate("list")
    assert (row["agent"], row["turns"], row["project"]) == (client.agent, 2, "ledgerline"), row
    kinds = [message.kind for message in read_messages(Path(row["path"])) if message.kind != "context"]
    assert [kinds.count(kind) for kind in ("reply", "tool_call", "tool_result")] == [3, 1, 1], kinds
    for scope in ("everything", "prose"):
        donate("prepare", row["path"], "--out", scratch / "bundle", "--agree", "--scope", scope, "--no-name-model")
        sent = (scratch / "bundle" / "session.redacted.jsonl").read_text("utf-8")
        assert REPLY in sent and not [value for value in (token, ADDRESS, ACCOUNT) if value in sent]
    receipt = donate("submit", scratch / "bundle", "--relay-url", relay)
    return f"{row['records']} records, {row['turns']} turns, {receipt['submission_id']}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--install", action="store_true")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the homes and bundles")
    given = parser.parse_args()
    if given.install:
        for folder, packages in ((given.folder, PACKAGES), (given.folder / "v2", (OPENCODE_2,))):
            subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, *packages], check=True)
        return 0
    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    failed = 0
    with tempfile.TemporaryDirectory() as scratch, running_relay(Path(scratch) / "relay") as relay:
        for name, client in clients(given.folder.absolute(), f"http://127.0.0.1:{model.server_port}").items():
            if name in given.names or not given.names:
                try:
                    print(f"{name}: {trial(client, (given.keep or Path(scratch)) / name, relay)}", flush=True)
                except (AssertionError, OSError, RuntimeError, ValueError, subprocess.TimeoutExpired) as error:
                    failed += 1
                    print(f"{name}: FAILED {error!r}", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
