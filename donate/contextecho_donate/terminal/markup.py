"""A reply's Markdown as styled text. No style comes from the text itself."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from textual.content import Content

from contextecho_donate.reading.passages import Passage
from contextecho_donate.terminal.parts import MUTED, marked
from contextecho_redaction.markup import Node

_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "code": "$text-accent", "th": "bold"}


def styled(passage: Passage) -> Content:
    return drawn(passage.markup) if passage.markup else marked(passage)


def drawn(nodes: Sequence[Node]) -> Content:
    return Content("\n").join(_lines(nodes))


def _lines(nodes: Sequence[Node]) -> Iterator[Content]:
    for node in nodes:
        if node.tag == "pre":
            yield from [Content.styled(node.mark, MUTED)] if node.mark else []
            yield from (Content.assemble(("│ ", MUTED), line) for line in _inline(node).split("\n", allow_blank=True))
        elif node.tag in ("li", "blockquote"):
            lead = f"{node.mark or '•'} " if node.tag == "li" else "> "
            for number, line in enumerate(_lines(node.children)):
                yield Content.assemble((" " * len(lead) if number else lead, MUTED), line)
        elif node.tag == "tr":
            yield Content.styled(" │ ", MUTED).join(map(_inline, node.children))
        elif node.tag == "hr":
            yield Content.styled("───", MUTED)
        elif node.tag in ("ul", "ol", "table", "thead", "tbody"):
            yield from _lines(node.children)
        else:
            yield _inline(node) if node.tag == "p" else _inline(node).stylize_before("bold underline")


def _inline(node: Node) -> Content:
    return Content.assemble(marked(node), *map(_inline, node.children)).stylize_before(_STYLES.get(node.tag, ""))
