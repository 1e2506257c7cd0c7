"""The secrets in a project's .env files, at any depth."""

from __future__ import annotations

import io
import re
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from contextecho_discovery.local_files import names_in, text_of
from contextecho_redaction.detect.detector import Detector
from contextecho_redaction.kinds import Kind
from contextecho_redaction.text.spans import WEAK, Span, clue
from contextecho_redaction.words.lexicon import looks_random

ENV_FILES, SECRETS, NAMES, SECONDS = 200, 500, 5000, 2

_ENV_FILE = re.compile(r"(?i)\.(?:env(?:rc)?|flaskenv|dev\.vars)(?:[\W_].*)?|.+\.env(?:\.(?:local|bak))?")
_FOR_SHOW = re.compile(r"(?i)(?<![a-z])(?:examples?|samples?|templates?|dist|defaults?)(?![a-z])")
_NOT_THE_PROJECTS = re.compile(
    r"\.(?:git|hg|svn|tox|cache|\w+_cache)|node_modules|site-packages|vendor|Pods|__pycache__"
)
_AS_IN_NODE = re.compile(r"^([ \t]*(?:export )?[\w.-]+)(?:[ \t]*=|:[ \t])[ \t]*(?:`([^`']*)`)?", re.MULTILINE)
"""Node's dotenv also takes `KEY: value` and backticks."""
_A_RUN = re.compile(r"[\w+/=-]{20,300}")


def in_env_files(folders: Sequence[Path], rules: Detector) -> Iterator[Span]:
    """A link may lead from one of the folders into another, as a worktree's does to the main checkout."""
    for path in islice(_env_files(folders), ENV_FILES):
        text = next(filter(None, (text_of(folder, str(path)) for folder in folders)), "")
        for kind, value in islice(dict.fromkeys(_secrets(text, rules)), SECRETS):
            for spelling in dict.fromkeys((value, re.sub(r"[\\$]\$", "$", value))):
                yield clue(kind, spelling, why="in a .env file of your project")


def _env_files(folders: Sequence[Path]) -> Iterator[Path]:
    """The nearest to the top first, so that those are read when time runs out. No link to a folder is followed."""
    waiting, deadline = list(folders), time.monotonic() + SECONDS
    for folder in waiting:  # the list grows as folders are opened
        if folder not in folders and time.monotonic() > deadline:
            return
        for name, is_a_folder in names_in(folder, ".", NAMES).items():
            if not is_a_folder:
                if _ENV_FILE.fullmatch(name) and not _FOR_SHOW.search(name):
                    yield folder / name
            elif not _NOT_THE_PROJECTS.fullmatch(name) and folder / name not in folders:
                waiting.append(folder / name)


def _secrets(text: str, rules: Detector) -> Iterator[tuple[Kind, str]]:
    """The rules read the text as it stands, with its comments, and then each value as a program would get it."""
    from dotenv.parser import parse_stream

    plain = _AS_IN_NODE.sub(lambda line: f"{line[1]}='{line[2]}'" if line[2] else f"{line[1]}=", text)
    settings = [(one.key, one.value) for one in parse_stream(io.StringIO(plain)) if one.key and one.value]
    for span in (*rules.spans(text), *(span for key, value in settings for span in rules.spans(value, key))):
        if span.kind.is_credential and span.evidence <= WEAK:
            yield span.kind, span.value
    yield from ((Kind.CREDENTIAL, value) for _, value in settings if _A_RUN.fullmatch(value) and looks_random(value))
