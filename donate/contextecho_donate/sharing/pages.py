"""A session to read, as one HTML page or as Markdown. Both are drawn from what the review draws from."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from contextecho_discovery import Message
from contextecho_donate.reading.layout import laid_out
from contextecho_donate.reading.markup import rendered
from contextecho_donate.reading.passages import Node, pieces, plain
from contextecho_donate.reading.reader import LABELS
from contextecho_donate.sharing.markdown import escaped, written
from contextecho_donate.sharing.talk import Step, Talk
from contextecho_schemas.text import counted, one_line, printable

_NOTE = "Redacted and audited on its owner's machine with contextecho-donate. Redaction can miss things."


@dataclass(frozen=True)
class Block:
    """With a `label`, it is folded."""

    nodes: tuple[Node, ...]
    label: str = ""
    gist: str = ""


@dataclass(frozen=True)
class Section:
    """All that one side says before the other speaks."""

    who: str  # empty for a compaction
    time: str
    blocks: list[Block]


def as_html(talk: Talk) -> str:
    from contextecho_drift.pages import render

    return render(
        "session.html", __package__, title=talk.title, facts=_facts(talk), note=_note(talk), sections=_sections(talk)
    )


def as_markdown(talk: Talk) -> str:
    parts = [f"# {escaped(talk.title)}", escaped(_facts(talk)), f"*{_note(talk)}*"]
    for section in _sections(talk):
        parts.append(f"### {section.who}{section.time and f' · {section.time}'}" if section.who else "### Compaction")
        for block in section.blocks:
            summary = f"<b>{html.escape(block.label)}</b> <code>{html.escape(block.gist, quote=False)}</code>"
            text = written(block.nodes)
            parts.append(f"<details><summary>{summary}</summary>\n\n{text}\n\n</details>" if block.label else text)
    return "\n\n".join(parts) + "\n"


def _note(talk: Talk) -> str:
    return f"{_NOTE} {talk.loss_note}".rstrip()


def _facts(talk: Talk) -> str:
    turns = sum(step.first.kind == "prompt" for step in talk.steps)
    calls = sum(len(step.uses) for step in talk.steps)
    facts = [talk.agent_name, *talk.models[:3], counted(turns, "turn"), counted(calls, "tool call")]
    return one_line(" · ".join(facts), 300)


def _sections(talk: Talk) -> list[Section]:
    sections: list[Section] = []
    for step in talk.steps:
        who = {"user": "User", "agent": "Subagent" if step.first.sidechain else "Assistant"}.get(step.source)
        who = "" if step.first.kind == "compaction" else who or (sections[-1].who if sections else "Client")
        if not sections or who != sections[-1].who or step.source == "user":
            sections.append(Section(who, f"{step.time:%Y-%m-%d %H:%M %Z}" if step.time else "", []))
        sections[-1].blocks.extend(_blocks(step))
    return sections


def _blocks(step: Step) -> Iterator[Block]:
    if step.thinking:
        yield Block(_prose(step.thinking), LABELS["thinking"], one_line(step.thinking, 90))
    if step.source == "user":
        yield Block(_as_typed(step.text))
    elif step.source == "system" and step.text:
        nodes = _prose(step.text) if step.first.kind == "summary" else _code([step.first])
        yield Block(nodes, LABELS[step.first.kind], one_line(step.text, 90))
    elif step.text:
        yield Block(_prose(step.text))
    for use in step.uses:
        values = [stretch for stretch in laid_out(use.call.text, str) if stretch[1] != "label" and stretch[0].strip()]
        failed, refused = any(one.failed for one in use.results), any(one.refused for one in use.results)
        label = one_line(use.call.name or LABELS["tool_call"], 60) + " (failed)" * failed + " (refused)" * refused
        yield Block(_code([use.call, *use.results]), label, one_line(plain(values[:1]), 90))


def _prose(text: str) -> tuple[Node, ...]:
    return rendered(printable(text)) or _as_typed(text)


def _as_typed(text: str) -> tuple[Node, ...]:
    """What was pasted keeps its indentation."""
    tag = "pre" if re.search(r"^[ \t]+\S", text, re.MULTILINE) else "p"
    return (Node(tag, spans=pieces([(text.strip("\n"), "")], None)),)


def _code(messages: Sequence[Message]) -> tuple[Node, ...]:
    return tuple(Node("pre", spans=pieces(laid_out(one.text, str), None)) for one in messages if one.text.strip())
