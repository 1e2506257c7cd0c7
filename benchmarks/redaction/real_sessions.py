"""Redaction of real sessions, with no terms and no name model: who is still named, and what was lost.

    python benchmarks/redaction/real_sessions.py FOLDER [--scope conversation] [--show] [--sheet sheet.tsv]

FOLDER holds NAME.jsonl files and labels.json, which gives for each NAME the strings that name its "author", "employer"
and "project". Under "whole_word" are those of them that also occur inside other words. Under "everyday" are those that
are also words: read their places with --show, as they name somebody only where they stand as a name.

The first run with --sheet writes every distinct value that was replaced to it. Put y in its first column where the
value is really private, and n where it is not, and run again for the rate. The sheet and --show hold private values:
keep them, and the sessions, out of the project.
"""

import argparse
import csv
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

from contextecho_discovery import read_messages
from contextecho_redaction import Options, redact_file
from contextecho_schemas import Scope

FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
CODE = re.compile(rf"{FENCED.pattern}|`[^`\n]+`", re.DOTALL)
PLACEHOLDER = re.compile(r"<[A-Z_]+(?:\d+|: [^<>]*)?>")
WORD = re.compile(r"[\u3040-\u9fff]|(?<![\w/.@\\])[^\W\d_\u3040-\u9fff]+(?![A-Za-z0-9_/\\@(]|\.[A-Za-z])")
"""A word by itself, or one character of Chinese or Japanese. A part of a path or an identifier is code."""
SYNTAX = re.compile(r"[{};]$|\w\(|\w ?:?= ?\S|=>|</\w|^(?:import|from|package|return|def|class|func|const) ")


def strings(node):
    for item in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from [item] if isinstance(item, str) else strings(item)


def text_of(path):
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    return re.sub(r"\\+[nt]", "\n", "\n".join(strings(records)))


def places_of(name, text, labels):
    """In any case, and with any separator between its words."""
    pattern = r"[\W_]?".join(map(re.escape, re.findall(r"[^\W_]+", name)))
    if name in (*labels.get("whole_word", ()), *labels.get("everyday", ())):
        pattern = rf"(?<![a-z0-9]){pattern}(?![a-z0-9])"
    return [text[max(0, one.start() - 40) : one.end() + 40] for one in re.finditer(pattern, text, re.IGNORECASE)]


def lines_of_source(messages):
    """Those of 20 characters or more, with a sign of syntax, that a tool was given or printed, or that were fenced."""
    for message in messages:
        text = message.text if message.kind.startswith("tool_") else "\n".join(FENCED.findall(message.text))
        for line in re.split(r"\n|\\n", text):
            line = re.sub(r"^\s*(?:\d+[→\t:]|[-+])?\s*", "", line).rstrip()
            if len(line) >= 20 and SYNTAX.search(line):
                yield line


def reply_words(messages):
    replies = (PLACEHOLDER.sub(" ", CODE.sub(" ", one.text)) for one in messages if one.kind == "reply")
    return Counter(word for text in replies for word in WORD.findall(text))


def score(folder, scope, show):
    sessions, total, values = json.loads((folder / "labels.json").read_text("utf-8")), Counter(), []
    for name, labels in sessions.items():
        source = folder / f"{name}.jsonl"
        with tempfile.TemporaryDirectory() as scratch:
            result = redact_file(source, Path(scratch) / "out.jsonl", Options(name_model=False, scope=scope))
            text, sent = text_of(result.path), list(read_messages(result.path))
        before = list(read_messages(source))
        given = (*labels["author"], *labels["employer"], *labels["project"])
        left = {one: places for one in given if (places := places_of(one, text, labels))}
        sure = left.keys() - labels.get("everyday", ())
        code = {line for line in set(lines_of_source(before)) if line in text} if scope is Scope.PROSE else ()
        words = reply_words(before)
        lost = words - reply_words(sent)
        total.update(
            named=bool(sure), to_read=bool(left and not sure), code=bool(code), failed=not result.report.passed
        )
        total.update(words=words.total(), lost=lost.total())
        print(
            f"{name}: {len(sure)} names left, {len(code)} lines of source, {lost.total()} of {words.total()} words lost"
        )
        if show:
            for one, places in left.items():
                print(f"    {one}, {len(places)} times:", *map(repr, places[:4]), sep="\n        ")
            print(*(f"    {line!r}\n" for line in code), "    lost:", *(word for word, _ in lost.most_common(25)))
        values += [(name, one.kind.name, one.value[:200]) for one in result.removed if one.value]
    print(
        f"Of {len(sessions)} sessions, {total['named']} name their author, firm or project, "
        f"{total['to_read']} more hold an everyday word that might, and {total['failed']} fail the audit."
    )
    if scope is Scope.PROSE:
        print(f"{total['code']} hold a line of source.")
    print(f"{1 - total['lost'] / total['words']:.2%} of the replies' {total['words']:,} words outside code are kept.")
    return values


def share_private(sheet):
    with sheet.open(encoding="utf-8", newline="") as file:
        verdicts = Counter(row[0] for row in csv.reader(file, delimiter="\t"))
    yes, labelled = verdicts["y"], verdicts["y"] + verdicts["n"]
    print(f"{yes} of {labelled} distinct values replaced are private; {verdicts['']} are unlabelled.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scope", type=Scope, default=Scope.PROSE)
    parser.add_argument("--show", action="store_true", help="print what is left, and the words most often lost")
    parser.add_argument("--sheet", type=Path)
    asked = parser.parse_args()
    if asked.sheet and asked.sheet.exists():
        share_private(asked.sheet)
    else:
        replaced = score(asked.folder, asked.scope, asked.show)
        if asked.sheet:
            with asked.sheet.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter="\t").writerows(("", *row) for row in replaced)
