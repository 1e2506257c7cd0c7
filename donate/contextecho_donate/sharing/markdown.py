"""Writes parsed Markdown out again, so that no HTML, link, mention or drawing takes effect where it is read."""

from __future__ import annotations

import re
from collections.abc import Sequence

from contextecho_donate.reading.passages import PLACEHOLDER
from contextecho_redaction.markup import Node

_SPECIAL = re.compile(r"[\\`*\[\]<|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_OPENS_A_BLOCK = re.compile(r"^([ \t]*)(?:(\d+)(?=[.)])|(?=[#>+=-]))", re.MULTILINE)
_IN_AN_ADDRESS = r"[^\s`|]*[^\s`|.,;:!?)\]'\"*]"
_TAKES_EFFECT = re.compile(
    rf"(?:{PLACEHOLDER.pattern}|(?:\b[a-z][a-z+]{{1,20}}://|www\.|mailto:|xmpp:){_IN_AN_ADDRESS}"
    r"|(?<![\w.+/-])[\w.+/-]*[@#]\w(?:[\w./-]*\w)?|[@#]\w[\w-]*|\bGH-\d+|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b"
    r"|:(?=[\w+-]*[a-z+-]|100:|1234:)[\w+-]+:)+",
    re.IGNORECASE,
)
"""A placeholder, which looks like HTML, and what GitHub makes a link, a ping or a picture of even after a backslash."""
_DRAWN = re.compile(r"(?i)\s*(?:mermaid|(?:geo|topo)json|stl|math|plantuml|suggestion)")
_AROUND = {"strong": "**", "em": "*", "s": "~~"}


def takes_effect(text: str) -> bool:
    return bool(_TAKES_EFFECT.search(text))


def escaped(text: str) -> str:
    """What would take effect is set as code, where nothing does."""
    parts = re.split(f"({_TAKES_EFFECT.pattern})", text, flags=re.IGNORECASE)
    text = "".join(f"`{part}`" if n % 2 else _SPECIAL.sub(r"\\\g<0>", part) for n, part in enumerate(parts))
    return _OPENS_A_BLOCK.sub(r"\1\2\\", text)


def written(nodes: Sequence[Node], gap: str = "\n\n") -> str:
    return gap.join(map(_block, nodes))


def _block(node: Node) -> str:
    if node.tag == "pre":
        fence, language = _fence(text := _text(node), 3), re.sub(r"[^\w+#.-]", " ", node.mark)
        return f"{fence}{'text ' * bool(_DRAWN.match(language))}{language}\n{text.rstrip()}\n{fence}"
    if node.tag in ("ul", "ol"):
        return written(node.children, "\n")
    if node.tag in ("li", "blockquote"):
        lead = f"{node.mark or '-'} " if node.tag == "li" else "> "
        return lead + written(node.children).replace("\n", "\n" + (" " * len(lead) if node.tag == "li" else lead))
    if node.tag == "table":
        rows = [
            [_inline(cell, in_a_cell=True) for cell in row.children] for part in node.children for row in part.children
        ]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in (rows[0], ["---"] * len(rows[0]), *rows[1:]))
    if node.tag == "hr":
        return "***"
    text = re.sub(r"(?<=\S)[ \t]*\n(?=[ \t]*\S)", "  \n", _inline(node))
    return text if node.tag == "p" else f"#### {text}"


def _inline(node: Node, *, in_a_cell: bool = False) -> str:
    if node.tag == "code":
        fence = _fence(text := _text(node).replace("|", r"\|") if in_a_cell else _text(node), 1)
        pad = " " * (len(fence) > 1)
        return f"{fence}{pad}{text}{pad}{fence}"
    text = escaped(_text(node))
    for child in node.children:
        more = _inline(child, in_a_cell=in_a_cell)
        text += " " * (text.endswith("`") and more.startswith("`")) + more  # two code spans that touch would be misread
    around = _AROUND.get(node.tag, "")
    return f"{around}{text}{around}"


def _text(node: Node) -> str:
    return "".join(span.text for span in node.spans)


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall(r"`+", text))])
