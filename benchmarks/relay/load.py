#!/usr/bin/env python3
"""Loads a real relay on loopback: many donations at once, then one huge one. Needs Linux and Python 3.11.

The session is leakbench's bulk transcript, redacted. Each copy of it has other words, so no cache is flattered.
"""

import argparse
import json
import multiprocessing
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import requests

from contextecho_consent import CONSENT_FILE, MANIFEST_FILE, SESSION_FILE

HEALTH_LIMIT_MS = 200
MEMORY_LIMIT_MB = 400


def make_bundle(folder):
    source, bundle = folder / "source.jsonl", folder / "bundle"
    bulk = Path(__file__).parents[1] / "leakbench" / "bulk.py"
    prepare = ["-m", "contextecho_donate", "prepare", source, "--out", bundle, "--agree", "--no-name-model"]
    prepare += ["--scope", "everything"]  # the largest uploads
    for command in ([bulk, "5.2", source], prepare):
        subprocess.run([sys.executable, *command], check=True, capture_output=True)
    return {name: (bundle / name).read_bytes() for name in (SESSION_FILE, MANIFEST_FILE, CONSENT_FILE)}


def body(bundle, number, copies):
    def head(name):
        return f'--edge\r\nContent-Disposition: form-data; name="{name}"; filename="f"\r\n\r\n'.encode()

    lineage = {"source_session_id": f"{number:016x}", "conversation_fingerprint": f"conv-{number:016x}"}
    yield head(MANIFEST_FILE) + json.dumps(json.loads(bundle[MANIFEST_FILE]) | lineage).encode() + b"\r\n"
    yield head(CONSENT_FILE) + bundle[CONSENT_FILE] + b"\r\n" + head(SESSION_FILE)
    for copy in range(copies):
        yield bundle[SESSION_FILE].replace(b" the ", b" the %d " % (number + copy))
    yield b"\r\n--edge--\r\n"


def donate(url, data):
    headers = {"Content-Type": "multipart/form-data; boundary=edge"}
    response = requests.post(f"{url}/api/donate", data=data, headers=headers, timeout=3600)
    if not response.ok:
        print(response.status_code, response.text[:300], file=sys.stderr)
    return response.ok


@contextmanager
def relay(folder, options):
    log = folder / "log"
    command = [sys.executable, "-m", "contextecho_relay_server", "serve", "--store", folder / "store", "--port", "0"]
    with log.open("wb") as sink:
        process = subprocess.Popen([*command, *options], stderr=sink)
    try:
        while not (started := re.search(r"is at (\S+)", log.read_text())):
            if process.poll() is not None:
                sys.exit(log.read_text())
            time.sleep(0.1)
        requests.get(f"{started[1]}/health", timeout=60)
        yield started[1], process.pid
    finally:
        process.terminate()
        process.wait()


def ask_health(url, parent):
    times = []
    parent.send("ready")
    while not parent.poll(0.05):
        start = time.perf_counter()
        requests.get(f"{url}/health", timeout=60).raise_for_status()
        times.append(1000 * (time.perf_counter() - start))
    parent.send(times)


@contextmanager
def health_times(url):
    """Milliseconds for each answer of /health, asked every 50 ms on a new connection by a process of its own."""
    times, (child, parent) = [], multiprocessing.Pipe()
    multiprocessing.Process(target=ask_health, args=(url, parent), daemon=True).start()
    parent.close()
    child.recv()
    yield times
    child.send("stop")
    times += child.recv()


def peak_megabytes(pid):
    """The kernel's high-water mark of resident memory, for a process and each of its descendants."""
    peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6
    children = [
        child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()
    ]
    return [round(peak), *(size for child in children for size in peak_megabytes(child))]


def measure(title, url, pid, store, bodies):
    before, start = set(store.glob(f"pending/*/{SESSION_FILE}")), time.perf_counter()
    with health_times(url) as times, ThreadPoolExecutor(len(bodies)) as pool:
        landed = sum(pool.map(lambda data: donate(url, data), bodies))
    seconds, peaks = time.perf_counter() - start, peak_megabytes(pid)
    stored = set(store.glob(f"pending/*/{SESSION_FILE}")) - before
    print(
        f"{title}: {landed} of {len(bodies)} acknowledged, {len(stored)} stored, "
        f"{sum(path.stat().st_size for path in stored) / 1e6:.0f} MB in {seconds:.1f} s\n"
        f"  /health over {len(times)} calls: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms\n"
        f"  peak memory of each process: {sorted(peaks, reverse=True)} MB",
        flush=True,
    )
    return landed == len(stored) == len(bodies) and max(times) < HEALTH_LIMIT_MS and max(peaks) < MEMORY_LIMIT_MB


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options are passed to `serve`.")
    parser.add_argument("--donors", type=int, default=50, help="how many send 5 MB at once")
    parser.add_argument("--large", type=int, default=1000, help="megabytes in the huge upload")
    args, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["HOME"] = scratch
        bundle, met = make_bundle(folder), []
        with relay(folder, options) as (url, pid):
            if args.donors:
                crowd = [b"".join(body(bundle, number, 1)) for number in range(args.donors)]
                met.append(measure("Crowd", url, pid, folder / "store", crowd))
            if args.large:
                huge = body(bundle, args.donors, -(-args.large * 10**6 // len(bundle[SESSION_FILE])))
                met.append(measure("Huge", url, pid, folder / "store", [huge]))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
