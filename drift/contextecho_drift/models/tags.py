"""Tags in what goes to a model and comes back: ours around untrusted text, and its own around reasoning."""

from __future__ import annotations

import re

from contextecho_drift.sendable import (
    Sendable,
    compose,
    join,
    phrase,
    require,
)

Sections = tuple[tuple[str, Sendable], ...]
"""Pairs of a tag's name, which `data/phrases.json` lists, and untrusted text."""

_TAGS = "think|thinking|reasoning|thought|reflection"
_CLOSED = re.compile(rf"<({_TAGS})\s*>.*?</\1\s*>", re.I | re.S)
_OPENING = re.compile(rf"<(?:{_TAGS})\s*>", re.I)
_CLOSING = re.compile(rf"</(?:{_TAGS})\s*>", re.I)


def answer_in(text: str) -> str:
    """A reply without its reasoning, also where a tag lacks its partner. Empty if no more than dots remain."""
    text = _CLOSING.split(_CLOSED.sub("", text))[-1]
    text = _OPENING.split(text)[0].strip()
    return text if text.strip(".… \n\t") else ""


def sendable_answer_in(reply: Sendable) -> Sendable:
    return reply.substitute(_CLOSED, lambda _: "").part(answer_in(reply))


def fence(sections: Sections) -> Sendable:
    """Each text between its tags. No text can close a tag, or open one of these."""
    names = "|".join(re.escape(name) for name, _ in sections)
    tag_start = re.compile(rf"<(?=\s*(?:/|(?:{names})\b))", re.I)
    fenced = []
    for name, text in sections:
        tag, inside = (
            phrase("tags").part(name),
            require(text).substitute(tag_start, lambda _: phrase("escaped_bracket")),
        )
        fenced.append(compose("<", tag, ">\n", inside, "\n</", tag, ">"))
    return join("\n\n", fenced)
