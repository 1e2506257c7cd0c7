#!/usr/bin/env python3
"""The redaction figures that leakbench/speed.py does not take: start-up, 1 MB, the name model's cost, and 1 GB.

Run `contextecho-donate setup` first. Needs Python 3.11 or later, a POSIX system and 3 GB of free disk.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import measured

BULK = Path(__file__).parents[1] / "leakbench" / "bulk.py"
MODELS = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")


def run(home: Path, *arguments: object) -> tuple[float, float, bytes]:
    """Seconds, the largest process's peak in MB, and what the command printed."""
    env = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "CLAUDE", "CODEX", "CONTEXTECHO"))}
    env |= {"HOME": str(home), "HF_HOME": MODELS}
    with tempfile.TemporaryFile() as printed:
        seconds, peak = measured(["contextecho-donate", *arguments], env=env, stdout=printed)
        printed.seek(0)
        return seconds, peak, printed.read()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        source = home / "in.jsonl"

        def make(megabytes: int) -> None:
            subprocess.run([sys.executable, BULK, str(megabytes), source], check=True, stdout=subprocess.DEVNULL)

        def redact(label: str, *flags: str) -> float:
            seconds, peak, printed = run(home, "redact", source, "--out", home / "out.jsonl", "--json", *flags)
            names = json.loads(printed)["names_in_prose"]
            read = f"; read {names['characters_read']:,} characters, beside {names['characters_of_prose']:,} of prose"
            print(f"{label}: {seconds:.1f} s, {peak:.0f} MB{read if names['searched'] else ''}", flush=True)
            return seconds

        for command in ("--help", "list"):
            print(f"{command}: {statistics.median(run(home, command)[0] for _ in range(5)):.2f} s")
        make(1)
        redact("1 MB, first run ever", "--no-name-model")
        redact("1 MB", "--no-name-model")
        redact("1 MB with the name model")
        make(50)
        without = redact("50 MB", "--no-name-model")
        print(f"with the name model / without: {redact('50 MB with the name model') / without:.1f} (limit 10)")
        make(1000)
        redact("1 GB", "--no-name-model")


if __name__ == "__main__":
    main()
