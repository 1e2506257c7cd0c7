#!/usr/bin/env python3
"""Prepares and submits a folder of 100 small sessions and one of 1,000, twice each, and compares the CPU times.

It fails if ten times the sessions take more than twelve times as long. Needs a POSIX system.
"""

import argparse
import os
import resource
import sys
import tempfile
from itertools import cycle
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from contextecho_relay_server.serving import in_background
from contextecho_relay_server.settings import Settings
from tests.any_agent import WRITERS, Conversation, plain_turns
from tests.support import donate

LIMIT = 12


def cpu_seconds(home, *arguments):
    """Of the command and its workers. The relay runs in this process, and is not counted."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    if (done := donate(*arguments, env={"HOME": str(home)})).returncode:
        sys.exit(done.stderr[-2000:])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(home, count):
    for number, write in zip(range(count), cycle(WRITERS.values())):
        talk = Conversation(plain_turns(3, f"module {number}"), number, f"/srv/project{number % 20}")
        write(talk, home / "sessions")
    prepare = ("prepare", home / "sessions", "--out", home / "bundles", "--agree", "--scrub", "improve")
    settings = Settings(store=home / "store", uploads_per_hour=0, requests_per_hour=0, audit_processes=0)
    with in_background(settings) as relay:
        submit = ("submit", home / "bundles", "--relay-url", relay)
        steps = {
            "prepare": prepare,
            "prepare again": prepare,
            "submit": submit,
            "submit again": submit,
            "prepare after submit": prepare,
        }
        return {name: cpu_seconds(home, *arguments) for name, arguments in steps.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=1000, help="in the larger folder")
    many = parser.parse_args().sessions
    with tempfile.TemporaryDirectory() as scratch:
        for name in [name for name in os.environ if name.startswith(("XDG_", "CONTEXTECHO_", "HF_"))]:
            del os.environ[name]
        os.environ.update(HOME=scratch, CONTEXTECHO_RULE_CACHE=f"{scratch}/rules")
        measure(Path(scratch, "warm-up"), 1)
        small, large = measure(Path(scratch, "small"), many // 10), measure(Path(scratch, "large"), many)
    print(f"{'CPU seconds':<22}{many // 10:>8,}{many:>8,}   times (limit {LIMIT})")
    for name, seconds in large.items():
        print(f"{name:<22}{small[name]:>8.1f}{seconds:>8.1f}{seconds / small[name]:>8.1f}")
    return int(any(seconds > LIMIT * small[name] for name, seconds in large.items()))


if __name__ == "__main__":
    sys.exit(main())
