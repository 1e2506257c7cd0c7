"""`report --all` on seeded histories: python -m benchmarks.drift.history findings [RUNS] | speed [SESSIONS]"""

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from contextecho_discovery import adapters
from contextecho_drift.history.effects import Counts, effects_in
from contextecho_drift.history.tally import tally_of
from tests.drift.histories import history, install_history
from tests.support import write_jsonl

CLAUDE = next(agent for agent in adapters() if agent.id == "claude-code")


def findings(runs=200):
    """Each history is drawn from a pool of generated sessions. The pool's own noise adds to the false alarms."""
    print("rise sessions runs | any finding | the planted one | at the planted point")
    for rise, pooled, sizes, count in ((0, 1500, (20, 60, 200), runs), (1, 600, (20, 60, 200), runs // 4)):
        pool = [tally_of(CLAUDE, records) for records in history(rise, pooled, rise=rise)]
        for size in sizes:
            some = found = placed = 0
            for seed in range(count):
                by_fill, at_compactions = effects_in(Counts(random.Random(seed).sample(pool, size)))
                some += any(effect.clear for effect in (*by_fill, *at_compactions))
                for effect in by_fill:
                    if effect.trait.key == "agreement" and effect.clear and effect.contrast.difference.value > 0:
                        found, placed = found + 1, placed + (effect.point.value == 100_000)
            print(f"{rise} {size} {count} | {some} | {found} | {placed}", flush=True)


def timed(what, home, *arguments):
    environment = {name: value for name, value in os.environ.items() if name not in ("CLAUDE_CONFIG_DIR", "CODEX_HOME")}
    environment |= {"HOME": str(home), "USERPROFILE": str(home), "CONTEXTECHO_CACHE_DIR": str(home / "cache")}
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, "-m", "contextecho_donate", *arguments]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{what}: {time.perf_counter() - started:.1f} s, {cpu:.1f} s of CPU", flush=True)


def speed(count=1000):
    """Redaction gets the sessions as one file, which spares it all that it does once for each."""
    with tempfile.TemporaryDirectory() as folder:
        home, sessions = Path(folder), history(0, count, rise=1)
        paths = install_history(home, sessions)
        joined = write_jsonl(home / "joined.jsonl", [record for records in sessions for record in records])
        print(f"{count:,} sessions, {joined.stat().st_size / 1e6:.0f} MB")
        timed("report --all", home, "report", "--all", "--out", home / "report")
        paths[0].touch()
        timed("again, with one changed", home, "report", "--all", "--out", home / "report")
        timed("redact", home, "redact", joined, "--out", home / "redacted.jsonl", "--no-name-model")


if __name__ == "__main__":
    {"findings": findings, "speed": speed}[sys.argv[1]](*map(int, sys.argv[2:]))
