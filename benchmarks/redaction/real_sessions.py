"""Redaction on real sessions, with no terms given: who is still named, and what went for nothing.

    python benchmarks/redaction/real_sessions.py FOLDER --sheet sheet.tsv

FOLDER holds NAME.jsonl files and labels.json, which gives for each NAME the strings that name its "author", "employer"
and "project", and under "whole_word" those of them that also occur inside other words.

The first run writes every distinct value that was replaced, and the first ten suspects, to the sheet. Put y or n in its
first column (really private; worth asking) and run again for the rates. The sheet holds private values: keep it, and
the sessions, out of the project.
"""

import argparse
import csv
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

from contextecho_redaction import Options, name_model_ready, redact_file

SUSPECTS_READ = 10
IDS = ("COMMIT", "CLOUD")


def letters(text):
    return re.sub(r"[\W_]", "", text.casefold())


def still_named(text, labels, suspects):
    """The labelled names that are in the text, and that scrubbing none of the suspects would break up."""
    text, asked = re.sub(r"\\+[nt]", " ", text.casefold()), [letters(suspect) for suspect in suspects]
    for name in (*labels["author"], *labels["employer"], *labels["project"]):
        pattern = re.escape(name.casefold())
        if name in labels.get("whole_word", ()):
            pattern = rf"(?<![a-z0-9]){pattern}(?![a-z0-9])"
        offered = any(
            one == letters(name) or (len(one) > 2 and (one in letters(name) or letters(name) in one)) for one in asked
        )
        if re.search(pattern, text) and not offered:
            yield name


def redact_all(folder):
    rows, naming = [], 0
    sessions = json.loads((folder / "labels.json").read_text("utf-8"))
    for name, labels in sessions.items():
        with tempfile.TemporaryDirectory() as scratch:
            result = redact_file(folder / f"{name}.jsonl", Path(scratch) / "out.jsonl", Options())
            suspects = result.report.suspects[:SUSPECTS_READ]
            left = list(still_named(result.path.read_text("utf-8"), labels, [one.text for one in suspects]))
        naming += bool(left)
        print(f"{name}: audit {'passed' if result.report.passed else 'FAILED'}, {len(left)} names left, unasked")
        rows += [(name, one.kind.name, one.value[:200]) for one in result.removed if one.value]
        rows += [(name, "suspect", one.text) for one in suspects]
    print(f"{len(sessions) - naming} of {len(sessions)} sessions leave no such name")
    return rows


def rates(sheet):
    with sheet.open(encoding="utf-8", newline="") as file:
        counts = Counter((kind, verdict) for verdict, _, kind, _ in csv.reader(file, delimiter="\t"))
    kinds = {kind for kind, _ in counts} - {"suspect"}
    for title, some in (
        ("distinct values replaced are private", kinds),
        ("are, without commits and account ids", kinds - set(IDS)),
        ("suspects are worth asking", {"suspect"}),
    ):
        yes, no, blank = (sum(counts[kind, verdict] for kind in some) for verdict in ("y", "n", ""))
        print(f"{yes} of {yes + no} {title} ({yes / max(1, yes + no):.0%}); {blank} unlabelled")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sheet", type=Path, required=True)
    given = parser.parse_args()
    if not given.sheet.exists():
        print(f"The name model is {'on' if name_model_ready() else 'not installed'}.")
        rows = redact_all(given.folder)
        with given.sheet.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t").writerows(("", *row) for row in rows)
    rates(given.sheet)
