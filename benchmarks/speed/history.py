"""Times `prepare` beside a large history of generated sessions, and with none. Needs a POSIX system.

python benchmarks/speed/history.py --sessions 1000 --megabytes 1000
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from redact_real import RULES_ONLY, Bench

sys.path.insert(0, str(Path(__file__).parent.parent / "leakbench"))
import bulk

PASSWORDS = 20


def write_history(folder: Path, sessions: int, megabytes: float) -> list[str]:
    """Copies of one session, each with passwords and a person of its own. Gives the passwords."""
    folder.mkdir(parents=True)
    bulk.write(megabytes / sessions, template := folder.parent / "template")
    passwords = []
    for number in range(sessions):
        own = [f"Heron-{number}q{n}x-Dock!" for n in range(PASSWORDS)]
        name = "".join("bdfgklmnrz"[int(digit)] + "o" for digit in f"{number:04}").title()
        text = "\\n".join([*(f"DB_PASSWORD={one}" for one in own), f"Author: Ines {name} <i@{name.lower()}.io>"])
        with shutil.copy(template, folder / f"{number}.jsonl").open("a") as sink:
            sink.write(f'{{"type":"user","message":{{"role":"user","content":"{text}"}}}}\n')
        passwords += own
    return passwords


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--megabytes", type=float, default=1000)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        bench, passwords = Bench(home, 3), write_history(home / ".claude/projects/p", args.sessions, args.megabytes)
        bulk.write(2, source := home / "own.jsonl")

        def prepare(*flags: str) -> tuple[float, float]:
            return bench.run(
                "contextecho-donate", "prepare", source, "--out", home / "out", "--agree", RULES_ONLY, *flags
            )

        prepare("--no-history")  # fills one-time caches
        print("First reading: {:.0f} s, {:.0f} MB".format(*prepare()), flush=True)
        times = bench.medians(later=lambda: prepare()[0], without=lambda: prepare("--no-history")[0])
        print(f"Later: {times['later']:.1f} s and {prepare()[1]:.0f} MB; with no history, {times['without']:.1f} s")
        stored = [
            file.read_bytes() for top in (".cache", ".local") for file in (home / top).rglob("*") if file.is_file()
        ]
        held = sum(any(one.encode() in data for data in stored) for one in passwords[::100])
        print(f"{held} of {len(passwords[::100])} planted passwords stand in the cache or state folders")
    return int(held > 0)


if __name__ == "__main__":
    sys.exit(main())
