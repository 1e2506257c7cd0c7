"""Time `report` without a model against `redact`, on one generated session: report_speed.py [MEGABYTES]"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 3


def seconds(home, *arguments):
    command = [sys.executable, "-m", "contextecho_donate", *arguments, "--no-name-model"]
    started = time.perf_counter()
    subprocess.run(command, env=os.environ | {"HOME": home, "USERPROFILE": home}, check=True, capture_output=True)
    return time.perf_counter() - started


def main(megabytes):
    with tempfile.TemporaryDirectory() as home:
        source, generator = Path(home) / "session.jsonl", Path(__file__).parents[1] / "leakbench" / "bulk.py"
        subprocess.run([sys.executable, generator, megabytes, source], check=True, capture_output=True)
        times = {"redact": [], "report": []}
        for _ in range(RUNS):
            for command, found in times.items():
                found.append(seconds(home, command, source, "--out", Path(home) / command))
    for command, found in times.items():
        print(f"{command}: median {statistics.median(found):.1f} s ({min(found):.1f} to {max(found):.1f})")
    print(f"ratio: {statistics.median(times['report']) / statistics.median(times['redact']):.2f}")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "100")
