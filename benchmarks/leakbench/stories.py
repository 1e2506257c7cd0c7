#!/usr/bin/env python3
"""Scores a redactor on short sessions, each redacted alone, in which one text explains another (cases/stories)."""

from __future__ import annotations

import argparse
import functools
import json
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import tomllib
from leakbench import run, survives
from transcripts import ClaudeCode, text_of
from values import Values

GONE, OFFERED = re.compile("«(.*?)»", re.DOTALL), re.compile("‹(.*?)›")
SUSPECTS_READ = 10  # a donor looks at this many
HOME = "/home/ivarga/code/tavolino"


@functools.cache
def command() -> str:
    usage = subprocess.run(["contextecho-donate", "redact", "--help"], capture_output=True, text=True, check=True)
    return "contextecho-donate redact {src} --out {dst} --json" + " --show-suspects" * ("show-suspects" in usage.stdout)


def redact(source: bytes) -> tuple[int, list[str], list[str]]:
    """The exit status, each record's text and the first suspects, with no terms given."""
    status, lines, said = run(command(), source, [])
    summary = json.JSONDecoder().raw_decode(said)[0] if said.startswith("{") else {}
    suspects = [row["text"].casefold() for row in summary.get("suspect_list", [])[:SUSPECTS_READ]]
    return status, [text_of(line) for line in lines or []], suspects


def is_offered(value: str, suspects: list[str]) -> bool:
    """Whether scrubbing one of the suspects would break up the value."""
    letters = functools.partial(re.sub, r"[\W_]+", "")
    value = letters(value.casefold())
    return any(len(one) >= 3 and (one in value or value in one) for one in map(letters, suspects))


def is_left(value: str, text: str) -> bool:
    """A long value has leaked if a piece of it survives."""
    return survives(value, text) if len(value) > 40 else value.casefold() in text


def faults(story: dict[str, Any]) -> Iterator[str]:
    plain = functools.partial(re.sub, "[«»‹›]", "")
    values = Values(random.Random(1), {"user": "", "project": ""}, [])
    writer, expand = ClaudeCode(values), values.expander()
    writer.cwd = plain(story.get("cwd", HOME))
    steps = [("prompt", "Please carry on."), *((place, expand(text)) for place, text in story["steps"])]
    records = [
        writer.record(place, plain(text)) | {"gitBranch": plain(story.get("branch", "main"))} for place, text in steps
    ]
    status, texts, suspects = redact("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records).encode())
    if status or len(texts) != len(records):
        yield f"exit {status}"
        return
    marked = "\n".join([story.get("cwd", ""), story.get("branch", ""), *(text for _, text in steps)])
    left = "\n".join(texts).casefold()
    yield from (f"leaked {value!r:.40}" for value in dict.fromkeys(GONE.findall(marked)) if is_left(value, left))
    for value in dict.fromkeys(OFFERED.findall(marked)):
        if value.casefold() in left and not is_offered(value, suspects):
            yield f"neither removed nor offered {value!r}"
    yield from (
        f"damaged {text!r:.60}"
        for (_, text), now in zip(steps, texts, strict=False)
        if text == plain(text) and text not in now
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="?", type=Path, default=Path(__file__).parent / "cases/stories/one_of_each_kind.toml"
    )
    stories = tomllib.loads(parser.parse_args().cases.read_text("utf-8"))
    with ThreadPoolExecutor(2) as pool:
        found = dict(zip(stories, pool.map(lambda story: list(faults(story)), stories.values()), strict=False))
    for name, said in found.items():
        if said:
            print(f"{name}: {'; '.join(said)}")
    passed = sum(not said for said in found.values())
    print(f"passed {passed}/{len(found)}")
    return int(passed < len(found))


if __name__ == "__main__":
    sys.exit(main())
