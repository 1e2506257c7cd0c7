"""How long `redact -` takes on 10 kB of each log in a folder, and its time and memory on one large log.

    python benchmarks/speed/text.py LOGS [--megabytes 100] [OPTION_OF_REDACT ...]

The large log repeats the folder's lines. Linux and macOS.
"""

from __future__ import annotations

import argparse
import os
import statistics
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from measuring import measured

SMALL, RUNS = 10_000, 5


def measure(log: Path, options: list[str]) -> tuple[float, float]:
    """Seconds, and the largest process's peak in MB."""
    kept = {key: os.environ[key] for key in ("PATH", "HF_HOME", "CONTEXTECHO_RULE_CACHE") if key in os.environ}
    command = [sys.executable, "-m", "contextecho_donate", "redact", "-", *options]
    with log.open("rb") as text:
        return measured(command, stdin=text, env=kept | {"HOME": str(log.parent)}, cwd=log.parent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("logs", type=Path)
    parser.add_argument("--megabytes", type=float, default=100)
    given, options = parser.parse_known_args()
    logs = sorted(given.logs.rglob("*.log"))
    with tempfile.TemporaryDirectory() as home:
        for log in logs:
            (small := Path(home, log.name)).write_bytes(log.read_bytes()[:SMALL])
            measure(small, options)  # the first run compiles the rules
            print(f"{log.name}: {statistics.median(measure(small, options)[0] for _ in range(RUNS)):.2f} s", flush=True)
        with (large := Path(home, "large.log")).open("wb") as file:
            for log in cycle(logs):
                file.write(log.read_bytes().rstrip() + b"\n")
                if file.tell() >= given.megabytes * 1e6:
                    break
        seconds, peak = measure(large, options)
        print(f"{large.stat().st_size / 1e6:.0f} MB: {seconds:.0f} s, at most {peak:.0f} MB in one process")


if __name__ == "__main__":
    main()
