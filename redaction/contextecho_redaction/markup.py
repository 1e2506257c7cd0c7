"""Redacted Markdown as a tree of plain data, which a screen, an export or a report builds its own elements from.

HTML, links, images and entities are not interpreted: they stay text, as the model wrote them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from contextecho_redaction.kinds import PLACEHOLDER_PATTERN
from contextecho_schemas.text import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_LEFT_AS_TEXT = ("link", "image", "autolink", "entity", "reference", "lheading", "code", "escape")
_LINK_TARGET = re.compile(r"(?<=\])(\([^()\s]+\))")
_NO_LETTER = re.compile(r"[\W_]+")
_REPLACED = re.compile(rf"{PLACEHOLDER_PATTERN}|c(?<![\w#-]c)00[0-9a-f]{{4}}0*(?![\w-])")  # or a commit's stand-in
_SIGNS = {"+": "added", "-": "removed"}

Toned = Sequence[tuple[str, str]]
"""A text in stretches, each with its `Piece.tone`."""


@dataclass(frozen=True)
class Piece:
    text: str
    replaced: bool = False
    match: bool = False
    tone: str = ""  # "added" or "removed" in an edit; "label" for the name of a tool's field; "failure"


@dataclass(frozen=True)
class Node:
    """`tag` is that of HTML, and never comes from the text. `mark` is a list item's number, or code's language."""

    tag: str
    children: tuple[Node, ...] = ()
    spans: tuple[Piece, ...] = ()
    mark: str = ""


def pieces(toned: Toned, query: re.Pattern[str] | None) -> tuple[Piece, ...]:
    shown, tones = "", {}
    for tone, stretches in groupby(toned, key=lambda stretch: stretch[1]):
        tones[len(shown)] = tone
        shown += printable("".join(text for text, _ in stretches))
    replaced = dict(found.span() for found in _REPLACED.finditer(shown))
    matches = dict(found.span() for found in query.finditer(shown)) if query else {}
    spans, replaced_until, match_until, tone = [], 0, 0, ""
    edges = {0, len(shown), *tones, *replaced, *replaced.values(), *matches, *matches.values()}
    for left, right in pairwise(sorted(edges)):
        replaced_until, match_until = replaced.get(left, replaced_until), matches.get(left, match_until)
        tone = tones.get(left, tone)
        spans.append(Piece(shown[left:right], left < replaced_until, left < match_until, tone))
    return tuple(spans)


def with_signs(patch: str) -> Toned:
    return [(line, _SIGNS.get(line[0], "")) for line in patch.splitlines(keepends=True)]


def rendered(text: str, query: re.Pattern[str] | None = None) -> tuple[Node, ...]:
    """Empty if that would hide a single letter or digit, as of a cell beyond a table's last column."""
    from markdown_it.tree import SyntaxTreeNode

    nodes = tuple(_node(child, query) for child in SyntaxTreeNode(_parser().parse(text)).children)
    shown = "".join(_texts(Node("", nodes)))
    return nodes if _NO_LETTER.sub("", shown) == _NO_LETTER.sub("", text) else ()


def readable(text: str, query: re.Pattern[str] | None = None) -> tuple[Node, ...]:
    """As Markdown, or as it was typed where that would hide something."""
    return rendered(printable(text), query) or as_typed(text, query)


def as_typed(text: str, query: re.Pattern[str] | None = None) -> tuple[Node, ...]:
    """What was pasted keeps its indentation."""
    tag = "pre" if re.search(r"^[ \t]+\S", text, re.MULTILINE) else "p"
    return (Node(tag, spans=pieces([(text.strip("\n"), "")], query)),)


def html_of(nodes: Sequence[Node]) -> str:
    """Every text is escaped. A heading ranks below those of the page around it."""
    return "".join(map(_element, nodes))


def has_match(nodes: tuple[Node, ...]) -> bool:
    return any(any(span.match for span in node.spans) or has_match(node.children) for node in nodes)


def _element(node: Node) -> str:
    inside = "".join(map(_span, node.spans)) + html_of(node.children)
    tag = "h4" if re.fullmatch(r"h\d", node.tag) else node.tag
    mark = node.mark and f' data-mark="{escape(node.mark)}"'
    return "<hr>" if tag == "hr" else f"<{tag}{mark}>{inside}</{tag}>" if tag else inside


def _span(piece: Piece) -> str:
    text = f"<mark>{escape(piece.text)}</mark>" if piece.match else escape(piece.text)
    style = "replaced" if piece.replaced else piece.tone
    return f'<span class="{style}">{text}</span>' if style else text


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"maxNesting": 20}).disable(_LEFT_AS_TEXT)


def _node(given: SyntaxTreeNode, query: re.Pattern[str] | None) -> Node:
    if given.type == "fence":
        code = given.content.removesuffix("\n")
        toned = with_signs(code) if given.info.strip() in ("diff", "patch") else [(code, "")]
        return Node("pre", spans=pieces(toned, query), mark=given.info.strip())
    if given.type in ("text", "code_inline", "softbreak", "hardbreak"):
        text = "\n" if given.type.endswith("break") else given.content
        if given.type == "code_inline":
            return Node("code", spans=pieces([(text, "")], query))
        return Node(
            "", spans=pieces([(part, "label" * (n % 2)) for n, part in enumerate(_LINK_TARGET.split(text))], query)
        )
    mark = f"{given.info}." if given.type == "list_item" and given.info else ""
    return Node(given.tag, tuple(_node(child, query) for child in given.children), mark=mark)


def _texts(node: Node) -> Iterator[str]:
    yield node.mark
    yield from (span.text for span in node.spans)
    for child in node.children:
        yield from _texts(child)
