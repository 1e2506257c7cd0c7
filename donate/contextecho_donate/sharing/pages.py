"""A session to read, as one HTML page or as Markdown. Both are drawn from what the review draws from."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from contextecho_discovery import Message
from contextecho_donate.reading.layout import laid_out
from contextecho_donate.reading.passages import plain
from contextecho_donate.reading.reader import LABELS
from contextecho_donate.sharing.markdown import escaped, takes_effect, written
from contextecho_donate.sharing.talk import Step, Talk
from contextecho_drift.analysis.replies import ReplyNumbers
from contextecho_redaction.markup import Node, as_typed, html_of, pieces, readable
from contextecho_schemas.text import counted, one_line

if TYPE_CHECKING:
    from jinja2 import Template

_NOTE = "Redacted and audited on its owner's machine with contextecho-donate. Redaction can miss things."
_LONG_PATH = re.compile(r"(?<![^\s\"'=])(?!\w+://)[^\s\"'=]+((?:[/\\][^\s\"'/\\]+){2}[/\\]?)(?![^\s\"'])")


@dataclass(frozen=True)
class Block:
    """With a `label`, it is folded."""

    nodes: tuple[Node, ...]
    label: str = ""
    gist: str = ""
    number: int = 0  # of a reply, as the drift report counts them


@dataclass(frozen=True)
class Section:
    """All that one side says before the other speaks."""

    who: str  # empty for a compaction
    time: str
    blocks: Iterator[Block]


def as_html(talk: Talk) -> Iterator[str]:
    return _page().generate(title=talk.title, facts=_facts(talk), note=_note(talk), sections=_sections(talk))


def as_markdown(talk: Talk) -> Iterator[str]:
    yield f"# {escaped(talk.title)}\n\n{escaped(_facts(talk))}\n\n*{_note(talk)}*\n"
    for section in _sections(talk):
        yield f"\n### {section.who}{section.time and f' · {section.time}'}\n" if section.who else "\n### Compaction\n"
        for block in section.blocks:
            tag = "code" if takes_effect(block.label) else "b"
            summary = f"<{tag}>{html.escape(block.label)}</{tag}> <code>{html.escape(block.gist, quote=False)}</code>"
            text = f"*Reply {block.number:,}*\n\n" * bool(block.number) + written(block.nodes)
            yield f"\n<details><summary>{summary}</summary>\n\n{text}\n\n</details>\n" if block.label else f"\n{text}\n"


@cache
def _page() -> Template:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.filters["html"] = html_of
    return pages.get_template("session.html")


def _note(talk: Talk) -> str:
    return f"{_NOTE} {talk.loss_note}".rstrip()


def _facts(talk: Talk) -> str:
    facts = [talk.agent.name, *talk.models[:3], talk.extent, counted(talk.calls, "tool call")]
    return one_line(" · ".join(facts), 300)


def _sections(talk: Talk) -> Iterator[Section]:
    """Each one's blocks must be taken before the next."""
    numbers = ReplyNumbers(talk.agent, talk.records())
    for (_, who, time), steps in groupby(_under_headings(talk), key=lambda pair: pair[0]):
        yield Section(who, time, (block for _, step in steps for block in _blocks(step, numbers)))


def _under_headings(talk: Talk) -> Iterator[tuple[tuple[int, str, str], Step]]:
    """Each step after its section's number, speaker and time."""
    number, speaker, time = 0, "Client", ""
    for step in talk.steps:
        who = {"user": "User", "agent": "Subagent" if step.first.sidechain else "Assistant"}.get(step.source, speaker)
        who = "" if step.first.kind == "compaction" else who
        if not number or who != speaker or step.source == "user":
            number, speaker, time = number + 1, who, f"{step.time:%Y-%m-%d %H:%M %Z}" if step.time else ""
        yield (number, speaker, time), step


def _blocks(step: Step, numbers: ReplyNumbers) -> Iterator[Block]:
    if step.thinking:
        yield Block(readable(step.thinking), LABELS["thinking"], one_line(step.thinking, 90))
    if step.source == "user":
        yield Block(as_typed(step.text))
    elif step.source == "system" and step.text:
        nodes = readable(step.text) if step.first.kind == "summary" else _code([step.first])
        yield Block(nodes, LABELS[step.first.kind], one_line(step.text, 90))
    elif step.text:
        yield Block(readable(step.text), number=numbers.take(step.reply) if step.reply else 0)
    for use in step.uses:
        values = [stretch for stretch in laid_out(use.call.text, str) if stretch[1] != "label" and stretch[0].strip()]
        failed, refused = any(one.failed for one in use.results), any(one.refused for one in use.results)
        label = one_line(use.call.name or LABELS["tool_call"], 60) + " (failed)" * failed + " (refused)" * refused
        yield Block(_code([use.call, *use.results]), label, _gist(plain(values[:1])))


def _gist(text: str) -> str:
    """A long path loses its beginning, so that the file's name stays in sight."""
    return one_line(_LONG_PATH.sub(lambda path: f"…{path[1]}" if len(path[0]) > 40 else path[0], text[:2000]), 90)


def _code(messages: Sequence[Message]) -> tuple[Node, ...]:
    return tuple(Node("pre", spans=pieces(laid_out(one.text, str), None)) for one in messages if one.text.strip())
