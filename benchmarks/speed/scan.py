"""`scan` on a large history: whether it finds what was planted, how long it takes, and each process's peak memory.

    python benchmarks/speed/scan.py REAL_SESSIONS [--sessions 1000] [--megabytes 1000]

Each session is a run of lines from one of the real ones, with one credential planted somewhere in it. Linux and macOS.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import resource
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from contextecho_redaction.scanning.naming import hint_for

ALNUM, UPPER, HEX = string.ascii_letters + string.digits, string.ascii_uppercase + "234567", "0123456789abcdef"
FORMS = (
    # the text around it, its prefix, and its random part
    ("use {} for the push", "gh" + "p_", 36, ALNUM),
    ("export ANTHROPIC_API_KEY={}", "sk-" + "ant-api03-", 93, ALNUM),
    ("aws_access_key_id = {}", "AK" + "IA", 16, UPPER),
    ("the bot's is {}", "xo" + "xb-2041-", 32, ALNUM),
    ("    12\tSTRIPE={}", "sk_" + "live_", 24, ALNUM),
    ("DB_PASSWORD={} make run", "Qu!", 11, ALNUM),
    ('{{"client_secret": "{}"}}', "", 40, HEX),
    ("psql postgres://app:{}@db.internal/orders", "", 20, ALNUM),
    ('curl -H "Authorization: Bearer {}" localhost', "", 48, ALNUM),
    ("mysql -u root -p{} shop", "Zk4", 13, ALNUM),
)


def write_history(real: list[Path], folder: Path, sessions: int, size: int) -> dict[str, str]:
    """Returns the value planted in each file."""
    chance, planted = random.Random(0), {}
    for number in range(sessions):
        source = real[number % len(real)].read_bytes().splitlines(keepends=True)
        lines, left, at = [], size // sessions, chance.randrange(len(source))
        while left > 0:
            lines.append(source[(at := at + 1) % len(source)].rstrip() + b"\n")
            left -= len(lines[-1])
        text, prefix, length, alphabet = FORMS[number % len(FORMS)]
        value = prefix + "".join(chance.choices(alphabet, k=length))
        content = [{"type": "tool_result", "tool_use_id": "t", "content": text.format(value)}]
        record = {"type": "user", "message": {"role": "user", "content": content}}
        lines.insert(chance.randrange(len(lines)), json.dumps(record).encode() + b"\n")
        path = folder / f"project-{number % 40}" / f"{number}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(lines))
        planted[str(path)] = value
    return planted


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("real", type=Path)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--megabytes", type=int, default=1000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        real, folder = sorted(given.real.rglob("*.jsonl")), Path(home, ".claude", "projects")
        planted = write_history(real, folder, given.sessions, given.megabytes * 10**6)
        env = {key: os.environ[key] for key in ("PATH", "CONTEXTECHO_RULE_CACHE") if key in os.environ} | {"HOME": home}
        start = time.perf_counter()
        command = [sys.executable, "-m", "contextecho_donate", "scan", "--json"]
        output = subprocess.run(command, env=env, stdout=subprocess.PIPE, text=True, check=False).stdout
        seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    result = json.loads(output)
    alone = [(row["sessions"][0], row) for row in result["secrets"] if len(row["sessions"]) == 1]
    found = {path for path, row in alone if row["hint"] == hint_for(planted[path], row["provider"])}
    missed = [path for path in planted if path not in found]
    shown = sum(value in output for value in planted.values())
    peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"{result['sessions_read']} sessions, {result['bytes'] / 1e6:.0f} MB, {len(result['secrets'])} rows")
    print(f"Found {len(planted) - len(missed)} of {len(planted)} planted credentials, and printed {shown}")
    print(f"{seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} CPU seconds, at most {peak:.0f} MB in one process")
    for path in missed:
        print("Missed:", FORMS[int(Path(path).stem) % len(FORMS)][0].format(planted[path]))
    return 1 if missed or shown else 0


if __name__ == "__main__":
    sys.exit(main())
