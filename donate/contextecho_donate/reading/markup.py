"""A reply's Markdown as a tree of plain data, which a screen builds its own elements from.

HTML, links, images and entities are not interpreted: they stay text, as the model wrote them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from contextecho_donate.reading.layout import with_signs
from contextecho_donate.reading.passages import Node, pieces

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

_LEFT_AS_TEXT = ("link", "image", "autolink", "entity", "reference", "lheading", "code", "escape")
_LINK_TARGET = re.compile(r"(?<=\])(\([^()\s]+\))")
_NO_LETTER = re.compile(r"[\W_]+")


def rendered(text: str, query: re.Pattern[str] | None = None) -> tuple[Node, ...]:
    """Empty if that would hide a single letter or digit, as of a cell beyond a table's last column."""
    from markdown_it.tree import SyntaxTreeNode

    nodes = tuple(_node(child, query) for child in SyntaxTreeNode(_parser().parse(text)).children)
    shown = "".join(_texts(Node("", nodes)))
    return nodes if _NO_LETTER.sub("", shown) == _NO_LETTER.sub("", text) else ()


def has_match(nodes: tuple[Node, ...]) -> bool:
    return any(any(span.match for span in node.spans) or has_match(node.children) for node in nodes)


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
