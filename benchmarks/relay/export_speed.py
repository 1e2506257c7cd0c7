#!/usr/bin/env python3
"""Times `export` for 100 donors and for 1,000. It fails if ten times the donors take over twelve times as long.

Each gives a session of about 50 kB. One is named Max, and every reply of the others calls max(). Every second donor is
anonymous, and every session mentions another donor.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from contextecho_consent import CONSENT_FILE, MANIFEST_FILE, SESSION_FILE

LIMIT = 12


def record(role, text):
    return json.dumps({"type": role, "message": {"role": role, "content": text}}) + "\n"


def run(program, *args):
    """Wall and CPU seconds."""
    before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    done = subprocess.run([sys.executable, "-m", program, *args], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-2000:])
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def name_of(number):
    a, b, c = (chr(97 + number // 26**place % 26) for place in range(3))
    return f"Vel{a}{b}{c}ora Quin{a}{b}{c}bek" if number else "Max"


def fill(store, donors, template):
    manifest = json.loads((template / MANIFEST_FILE).read_bytes())
    for number in range(donors):
        (folder := store / "pending" / f"submission-{number:08x}").mkdir(parents=True)
        said = (f"Use max(a, {number * 50 + n}) here. " + "The parser drops the last line. " * 30 for n in range(50))
        asked = record("user", f"question {number} about {name_of(number % (donors - 1) + 1).lower()}")
        (folder / SESSION_FILE).write_text(asked + "".join(record("assistant", text) for text in said if number))
        lineage = {"source_session_id": f"{number:016x}", "conversation_fingerprint": f"conv-{number:016x}"}
        credit = dict.fromkeys(("contributor", "credit_name"), name_of(number))
        credit |= {"contributor_email": f"u{number}x@quillmail.net", "public_anonymous": number % 2 == 1}
        (folder / MANIFEST_FILE).write_text(json.dumps(manifest | lineage | credit))
        (folder / CONSENT_FILE).write_bytes((template / CONSENT_FILE).read_bytes())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--donors", type=int, default=100, help="in the smaller collection")
    donors, seconds = parser.parse_args().donors, []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["HOME"] = scratch
        (source := folder / "source.jsonl").write_text(record("user", "Why?") + record("assistant", "Because."))
        run("contextecho_donate", "prepare", source, "--out", folder / "bundle", "--agree", "--no-name-model")
        for size in (donors, 10 * donors):
            store, release, out = (folder / f"{name}{size}" for name in ("store", "release", "public"))
            fill(store, size, folder / "bundle")
            _, intake = run("contextecho_relay_server", "intake", "--store", store, "--release", release)
            wall, cpu = run("contextecho_relay_server", "export", "--release", release, "--out", out)
            sessions = list(out.glob("data/sessions/*"))
            megabytes = sum(path.stat().st_size for path in sessions) / 1e6
            print(f"{len(sessions)} sessions, {megabytes:.0f} MB: export {wall:.1f} s, {cpu:.1f} s of CPU; ", end="")
            print(f"intake {intake:.1f} s of CPU", flush=True)
            seconds.append(cpu)
            if len(sessions) != size:
                sys.exit(f"{size - len(sessions)} sessions were not exported.")
    print(f"Ten times the donors took {seconds[1] / seconds[0]:.1f} times the CPU.")
    return int(seconds[1] > LIMIT * seconds[0])


if __name__ == "__main__":
    sys.exit(main())
