"""Cuts a Markdown file into single memories, each with the line on which it begins."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

LONGEST = 1000
_LONGEST_TOPIC = 60
_WRAPPED_AT_LEAST = 60
_FRONT_MATTER_OR_COMMENT = re.compile(r"\A---\n(?=[\w-]+:).*?\n---$|^ {0,3}<!--.*?(?:-->|\Z)", re.S | re.M)
_SAYS_NOTHING = re.compile(r"[\W\d_]*|@\S+|</?[\w-]+>")
_TABLE_HEAD = re.compile(r"^.*\|.*\n(?=.*\|)(?=.*-)[ \t|:-]+$", re.M)
_LEADS_ON = re.compile(r"(?:[,(，、]|\b(?:an?|the|and|or|but|of|to|in|at|by|for|from|with|than|that|is|are|my|your))$")
_PARSER = MarkdownIt("commonmark").disable(["code", "html_block", "reference", "lheading", "inline"])


@dataclass(frozen=True)
class Statement:
    line: int
    text: str
    topic: str = ""  # the heading above it


def statements_in(markdown: str) -> Iterator[Statement]:
    """List items, table rows and paragraphs. Tables' headers, code blocks, comments and front matter are left out."""
    tokens = _PARSER.parse(_FRONT_MATTER_OR_COMMENT.sub(lambda found: "\n" * found[0].count("\n"), markdown))
    topic = ""
    for n, (opening, token) in enumerate(pairwise(tokens)):
        if token.type != "inline" or not token.map:
            continue
        if _is_topic(opening, token.content, tokens[n + 3 : n + 4]):
            topic = " ".join(token.content.split()).rstrip(":")
            continue
        topic = "" if opening.type == "heading_open" else topic
        for offset, text in _unwrapped(_TABLE_HEAD.sub("\n", token.content).split("\n"), in_list=opening.level > 0):
            if not _SAYS_NOTHING.fullmatch(text):
                for piece in textwrap.wrap(text, LONGEST, break_on_hyphens=False):
                    yield Statement(token.map[0] + offset + 1, piece, topic)


def _is_topic(opening: Token, text: str, following: Sequence[Token]) -> bool:
    """A short heading with something under it. Any other heading is a memory itself."""
    heads_something = any(token.type != "heading_open" or token.tag > opening.tag for token in following)
    return opening.type == "heading_open" and len(text) <= _LONGEST_TOPIC and heads_something


def prose_of(markdown: str) -> str:
    return "\n".join(token.content for token in _PARSER.parse(markdown) if token.type == "inline")


def _unwrapped(lines: list[str], in_list: bool) -> list[tuple[int, str]]:
    """A paragraph may be one wrapped sentence, or a memory on each line.

    Lines are joined only on evidence: a memory that is wrongly joined is blamed on its neighbour's line.
    """
    joined: list[tuple[int, str]] = []
    widest = max(map(len, lines))
    for offset, (before, line) in enumerate(pairwise(["", *(" ".join(line.split()) for line in lines)])):
        unfinished = before and not before.endswith((".", "!", "?", "|", "。", ">"))
        ran_out = len(before) >= _WRAPPED_AT_LEAST and len(before) + len(line.partition(" ")[0]) >= widest
        ends_sentence = line.endswith(".") and not line[:1].isupper()
        runs_on = ends_sentence or (ran_out and line[:1].islower() and not lines[0][:1].islower())
        if line and unfinished and (in_list or runs_on or _LEADS_ON.search(before)):
            joined[-1] = (joined[-1][0], f"{joined[-1][1]} {line}")
        else:
            joined.append((offset, line))
    return joined


def source_lines(original: str, redacted: str) -> list[int]:
    """For each redacted line, its number in the original. They part where a value of several lines was replaced."""
    before, after = original.split("\n"), redacted.split("\n")
    if len(before) == len(after):
        return list(range(1, len(after) + 1))
    numbers: list[int] = []
    for _, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        for n in range(first, last):
            spare = (end - start) - (last - n)
            if spare > 0:
                likeness = [SequenceMatcher(None, line, after[n]).ratio() for line in before[start : start + spare + 1]]
                start += likeness.index(max(likeness)) if max(likeness) > 0.5 else 0
            numbers.append(min(start + 1, len(before)))
            start += start < end - 1
    return numbers
