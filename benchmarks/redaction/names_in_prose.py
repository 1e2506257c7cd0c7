"""People in prose that other people wrote: false alarms in git's translations, and recall on labelled corpora.

    python benchmarks/redaction/names_in_prose.py --locales /usr/share/locale
    python benchmarks/redaction/names_in_prose.py --iob FILE… [--sentences 300]

Each language or file is redacted as one session, a text to a message, so a wrong guess can spread as it would.
An --iob file has a token and its tag on each line (Universal NER's .iob2, or StackOverflowNER's .txt).
"""

import argparse
import gettext
import random
import re
from pathlib import Path

from contextecho_redaction import Options, name_model_ready, redact_records

LANGUAGES = ("de", "fr", "es", "it", "pl", "ru", "vi", "tr", "sv", "id", "pt_PT", "zh_CN", "ko")
PERSON = re.compile(r"<(?:PERSON|DONOR)_\d+>")


def redacted(texts):
    records = [{"type": "user", "message": {"role": "user", "content": text}} for text in texts]
    return [record["message"]["content"] for record in redact_records(records, Options())]


def translations(locales, verbose):
    for language in LANGUAGES:
        if (path := locales / language / "LC_MESSAGES" / "git.mo").exists():
            with path.open("rb") as file:
                texts = [text for key, text in gettext.GNUTranslations(file)._catalog.items() if key]
            wrong = [text for text in redacted(texts) if PERSON.search(text)]
            print(f"{language:6} {len(wrong):4} of {len(texts)} messages get a person ({len(wrong) / len(texts):.2%})")
            print(*(f"    {text[:150]!r}\n" for text in wrong[: 8 * verbose]), sep="", end="")


def sentences(path):
    """Each sentence, with the people in it."""
    for block in re.split(r"\n\s*\n", path.read_text("utf-8")):
        rows = [line.split("\t") for line in block.splitlines() if "\t" in line and not line.startswith("#")]
        tokens = [row[1:3] if path.suffix == ".iob2" else row[:2] for row in rows]
        given = re.search(r"^# text = (.*)", block, re.MULTILINE)
        text, people = given[1] if given else " ".join(token for token, _ in tokens), []
        for token, tag in tokens:
            if tag in ("B-PER", "B-User_Name"):
                people.append([token])
            elif tag in ("I-PER", "I-User_Name") and people:
                people[-1].append(token)
        if text:
            yield text, people


def labelled(path, count, verbose):
    chosen = list(sentences(path))
    chosen = random.Random(1).sample(chosen, min(count, len(chosen)))
    gone = named = wrong = nobody = 0
    for (text, people), now in zip(chosen, redacted([text for text, _ in chosen]), strict=True):
        left = [words for words in people if any(len(word) > 1 and word in now for word in words)]
        named, gone = named + len(people), gone + len(people) - len(left)
        nobody, wrong = nobody + (not people), wrong + (not people and bool(PERSON.search(now)))
        if verbose and (left or (not people and PERSON.search(now))):
            print(f"    {'left' if left else 'wrong'}: {text[:150]!r} -> {now[:150]!r}")
    print(f"{path.name}: {gone} of {named} people removed; {wrong} of {nobody} sentences with nobody get a person")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--locales", type=Path)
    parser.add_argument("--iob", type=Path, nargs="*", default=[])
    parser.add_argument("--sentences", type=int, default=300)
    parser.add_argument("--verbose", "-v", action="store_true")
    given = parser.parse_args()
    print(f"The name model is {'on' if name_model_ready() else 'not installed'}.")
    if given.locales:
        translations(given.locales, given.verbose)
    for file in given.iob:
        labelled(file, given.sentences, given.verbose)
