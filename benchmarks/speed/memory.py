"""Each command's peak memory on a made-up session, and on one ten times as long. Exits 1 if it grows by over half.

    python benchmarks/speed/memory.py [--megabytes 4 43] [--only export]

One process does the work, without the name model. Linux and macOS.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measuring import measured

LIMIT = 1.5
WHEN, FOLDER = "2026-03-04T10:00:00.000Z", "/home/mvarga/code/osprey"
HEADERS = {
    "gemini": {"sessionId": "5d1c7a90-3b2e-4f6a-8c4d-9e0f1a2b3c4d", "projectHash": "0" * 64, "startTime": WHEN},
    "opencode": {"info": {"id": "ses_1abc2def", "projectID": "global", "directory": FOLDER}},
}


def turns(size: float) -> Iterator[tuple[str, str, str]]:
    """A prompt, a command and its output, which is a slice of Python's standard library."""
    chance, files = random.Random(1), sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    while size > 0:
        lines = chance.choice(files).read_text("utf-8", "replace").splitlines() or [""]
        start = chance.randrange(len(lines))
        output = "\n".join(lines[start : start + 120])
        yield f"Now look at line {start}, please.", f"sed -n {start}p m.py", output
        size -= len(json.dumps(output)) + 700


def claude(own: str, prompt: str, command: str, output: str) -> Iterator[dict[str, Any]]:
    call = {"type": "tool_use", "id": own, "name": "Bash", "input": {"command": command}}
    for role, content in (
        ("user", prompt),
        ("assistant", [{"type": "text", "text": "I will read the **file**."}, call]),
        ("user", [{"type": "tool_result", "tool_use_id": own, "content": output}]),
    ):
        yield {"type": role, "cwd": FOLDER, "timestamp": WHEN, "message": {"role": role, "content": content}}


def gemini(own: str, prompt: str, command: str, output: str) -> Iterator[dict[str, Any]]:
    result = [{"functionResponse": {"id": own, "response": {"output": output}}}]
    call = {"id": own, "name": "run_shell_command", "args": {"command": command}, "result": result}
    yield {"id": f"{own}u", "timestamp": WHEN, "type": "user", "content": [{"text": prompt}]}
    yield {"id": own, "timestamp": WHEN, "type": "gemini", "content": "", "model": "gemini-3-pro", "toolCalls": [call]}


def opencode(own: str, prompt: str, command: str, output: str) -> Iterator[dict[str, Any]]:
    state = {"status": "completed", "input": {"command": command}, "output": output}
    for role, part in (
        ("user", {"type": "text", "text": prompt}),
        ("assistant", {"type": "tool", "tool": "bash", "callID": own, "state": state}),
    ):
        yield {"info": {"id": own + role, "role": role, "time": {"created": 1772618400000}}, "parts": [part]}


def write(agent: str, path: Path, size: float) -> None:
    """A piece at a time, as a child's peak is never below its parent's."""
    make = {"claude": claude, "gemini": gemini, "opencode": opencode}[agent]
    records = (record for number, turn in enumerate(turns(size)) for record in make(f"call_{number}", *turn))
    with path.open("w", encoding="utf-8") as file:
        if agent in HEADERS:
            file.write(json.dumps(HEADERS[agent])[:-1] + ', "messages": [\n')
            file.writelines(",\n" * bool(n) + json.dumps(record, indent=2) for n, record in enumerate(records))
            file.write("\n]}\n")
        else:
            file.writelines(json.dumps(record) + "\n" for record in records)


def measure(agent: str, command: str, megabytes: float) -> tuple[float, float]:
    """Seconds, and the peak in MB."""
    with tempfile.TemporaryDirectory() as home:
        source = Path(home, ".gemini/tmp/p/chats", "session-1.json" if agent in HEADERS else "session-1.jsonl")
        source.parent.mkdir(parents=True)  # `list` reads any agent's session that lies there
        write(agent, source, megabytes * 1e6)
        rest = {"list": [], "scan": [source]}.get(command, [source, "--out", "out", "--workers=1", "--no-name-model"])
        kept = {key: os.environ[key] for key in ("PATH", "PYTHONPATH", "CONTEXTECHO_RULE_CACHE") if key in os.environ}
        arguments = [sys.executable, "-m", "contextecho_donate", *command.split(), *rest]
        return measured(arguments, env=kept | {"HOME": home}, cwd=home)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=float, nargs=2, default=(4, 43))
    parser.add_argument("--only", default="", help="the rows whose name holds this")
    given, worst = parser.parse_args(), 0.0
    rows = [("claude", f"export --format {one}") for one in ("html", "markdown", "traces", "atif")]
    rows += [(agent, command) for agent in HEADERS for command in ("list", "scan", "redact")]
    for agent, command in rows:
        if given.only in (name := f"{agent} {command}"):
            small, large = (measure(agent, command, size) for size in given.megabytes)
            worst = max(worst, growth := large[1] / small[1])
            figures = "; ".join(f"{seconds:.1f} s, {peak:.0f} MB" for seconds, peak in (small, large))
            print(f"{name}: {figures}; {growth:.2f} times the memory", flush=True)
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
