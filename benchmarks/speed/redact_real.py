#!/usr/bin/env python3
"""Times `redact`, with its audit, on the real sessions in a folder. Needs a POSIX system and `setup` to have been run.

With --beside, another release's command is timed in turn with ours. With --dataclaw, so are dataclaw's anonymizer,
secret and custom-term functions, on every string; they use no network.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measuring import measured

DATACLAW = """import json, sys
from dataclaw.anonymizer import Anonymizer
from dataclaw.secrets import redact_custom_strings, redact_text
names = Anonymizer()
def clean(value):
    if isinstance(value, str):
        return redact_custom_strings(redact_text(names.text(value))[0], ["Acme"])[0]
    if isinstance(value, dict):
        return {key: clean(item) for key, item in value.items()}
    return list(map(clean, value)) if isinstance(value, list) else value
with open(sys.argv[2], "w") as out:
    out.writelines(json.dumps(clean(json.loads(line))) + "\\n" for line in open(sys.argv[1], "rb") if line.strip())"""
RULES_ONLY = "--no-name-model"


class Bench:
    def __init__(self, scratch: Path, runs: int) -> None:
        self.scratch, self.runs = scratch, runs
        models = os.environ.get("HF_HOME") or str(Path.home() / ".cache" / "huggingface")
        kept = {key: value for key, value in os.environ.items() if not key.startswith(("XDG_", "CLAUDE", "CODEX"))}
        self.env = kept | {"HOME": str(scratch), "HF_HOME": models}

    def run(self, *command: object) -> tuple[float, float]:
        return measured(command, env=self.env)

    def redact(self, program: str, source: Path, *flags: object) -> tuple[float, float]:
        out = self.scratch / ("outs" if source.is_dir() else "out.jsonl")
        return self.run(program, "redact", source, "--out", out, *flags)

    def medians(self, **timers: Callable[[], float]) -> dict[str, float]:
        """The runs take turns, so that a slow minute falls on all alike."""
        rounds = [{name: timer() for name, timer in timers.items()} for _ in range(self.runs)]
        return {name: statistics.median(one[name] for one in rounds) for name in timers}


def round_trip(source: Path) -> float:
    began = time.perf_counter()
    with source.open("rb") as lines, open(os.devnull, "w") as sink:
        sink.writelines(json.dumps(json.loads(line)) for line in lines if line.strip())
    return time.perf_counter() - began


def joined(bench: Bench, programs: dict[str, str], sessions: list[Path]) -> None:
    source = bench.scratch / "joined.jsonl"
    with source.open("wb") as sink:
        sink.writelines(path.read_bytes().rstrip() + b"\n" for path in sessions)
    timers = {name: lambda p=program: bench.redact(p, source, RULES_ONLY)[0] for name, program in programs.items()}
    times = bench.medians(floor=lambda: round_trip(source), **timers)
    for name in programs:
        size, ratio = source.stat().st_size / 1e6, times[name] / times["floor"]
        print(f"{name}: {size:.0f} MB joined in {times[name]:.1f} s, {ratio:.1f} times a JSON round trip", flush=True)


def one_by_one(bench: Bench, programs: dict[str, str], sessions: list[Path], dataclaw: str) -> None:
    def each(timer: Callable[[Path], tuple[float, float]]) -> Callable[[], float]:
        return lambda: sum(timer(path)[0] for path in sessions)

    timers = {
        name: each(lambda path, p=program: bench.redact(p, path, RULES_ONLY)) for name, program in programs.items()
    }
    folder = Path(os.path.commonpath(sessions))
    timers["ours, given the folder"] = lambda: bench.redact(programs["ours"], folder, RULES_ONLY)[0]
    if dataclaw:
        timers["dataclaw"] = each(lambda path: bench.run(dataclaw, "-c", DATACLAW, path, bench.scratch / "out.jsonl"))
    for name, seconds in bench.medians(**timers).items():
        print(f"{name}: {len(sessions)} sessions one by one in {seconds:.1f} s", flush=True)


def with_the_model(bench: Bench, program: str, sessions: list[Path]) -> None:
    def ratio(path: Path) -> float:
        return bench.redact(program, path)[0] / bench.redact(program, path, RULES_ONLY)[0]

    worst = max(sessions, key=ratio)
    print(f"ours: with the name model, at worst {bench.medians(r=lambda: ratio(worst))['r']:.1f} times as long")


def memory(bench: Bench, program: str, session: Path) -> None:
    chance = random.Random(1)

    def word(syllables: int) -> str:
        return "".join(chance.choice("bcdfgklmnprstvz") + chance.choice("aeiou") for _ in range(syllables))

    terms, dump = bench.scratch / "terms.txt", bench.scratch / "dump.jsonl"
    terms.write_text("\n".join(f"{word(3)} {word(4)}".title() if n % 2 else word(5).title() for n in range(10_000)))

    def report(what: str, source: Path, *flags: object) -> None:
        runs = [bench.redact(program, source, RULES_ONLY, *flags) for _ in range(bench.runs)]
        seconds, megabytes = map(statistics.median, zip(*runs, strict=True))
        print(f"ours: {what} in {seconds:.0f} s and {megabytes:.0f} MB", flush=True)

    for what, host in (("at one host", lambda: "kola"), ("each at its own host", lambda: word(3))):
        with dump.open("w") as sink:
            for _ in range(1000):
                rows = "\n".join(f"{word(3)}.{word(4)}@{host()}mail.net,active" for _ in range(100))
                content = [{"type": "tool_result", "content": rows}]
                sink.write(json.dumps({"type": "user", "message": {"content": content}}) + "\n")
        report(f"100,000 addresses {what}", dump)
    report("10,000 terms", session, "--scrub-file", terms)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--beside", metavar="COMMAND", default="", help="another release's contextecho-donate")
    parser.add_argument("--dataclaw", metavar="PYTHON", default="", help="a Python that can import dataclaw")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=("joined", "each", "model", "memory"), action="append")
    args = parser.parse_args()
    sessions = sorted(args.folder.rglob("*.jsonl"), key=lambda path: path.stat().st_size)
    programs = {"ours": "contextecho-donate"} | ({"the other release": args.beside} if args.beside else {})
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), args.runs)
        for program in programs.values():
            bench.redact(program, sessions[-1], RULES_ONLY)  # fills one-time caches
        parts = {
            "joined": lambda: joined(bench, programs, sessions),
            "each": lambda: one_by_one(bench, programs, sessions, args.dataclaw),
            "model": lambda: with_the_model(bench, programs["ours"], sessions),
            "memory": lambda: memory(bench, programs["ours"], sessions[-1]),
        }
        for name in args.only or parts:
            parts[name]()


if __name__ == "__main__":
    main()
