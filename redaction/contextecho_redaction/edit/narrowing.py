"""A redacted session's records in a narrower scope. The adapter builds each one; the links between them stay whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from contextecho_discovery import Adapter, Message
from contextecho_discovery.agents.openings import shorten
from contextecho_schemas import Record, Scope, Tier
from contextecho_schemas.types import OUTLINE_CHARACTERS

_TIER = "privacy_tier"


def is_sent(message: Message, scope: Scope) -> bool:
    if message.kind == "context":  # a subagent's orders are its prompts
        return scope is Scope.EVERYTHING or message.typed or message.sidechain
    return message.kind != "thinking" or scope is not Scope.OUTLINE


def without_hidden(record: Record, agent: Adapter) -> Record:
    """Less the bulk that `in_scope` would leave out anyway: second copies, and the insides of bookkeeping."""
    if messages := list(agent.messages(record, 0)):
        said = {at[0] for message in messages for at in message.at}
        return {key: value for key, value in record.items() if key in said or key not in agent.layout.copies}
    if agent.narrowed(record, ()) is not None:
        return record
    bare: Record = {key: {} if isinstance(value, dict | list) else value for key, value in record.items()}
    facts, now = agent.facts(record), agent.facts(bare)
    alike = (facts.id, facts.parent) == (now.id, now.parent) and agent.narrowed(bare, ()) is None
    return bare if alike else record


def in_scope(
    records: Iterable[tuple[int, Record]], agent: Adapter, scope: Scope, parts: dict[int, tuple[int, ...]]
) -> Iterator[tuple[int, Record]]:
    """`parts` is filled in as `Origins.parts`."""
    if scope is Scope.EVERYTHING:
        yield from records
        return
    ancestors: dict[str, str | None] = {}  # of each record that is left out: the nearest that is not
    for line, record in records:
        messages = list(agent.messages(record, line))
        sent = {part: message for part, message in enumerate(messages) if is_sent(message, scope)}
        if (narrowed := agent.narrowed(record, list(sent.values()))) is None:
            if (facts := agent.facts(record)).id:
                ancestors[facts.id] = ancestors.get(facts.parent, facts.parent or None)
            continue
        if len(sent) < len(messages):
            parts[line] = tuple(sent)
        for link in agent.layout.parent_links & narrowed.keys():
            narrowed[link] = ancestors.get(narrowed[link], narrowed[link])
        if record.get(_TIER) == Tier.USER_MINIMIZED:
            narrowed[_TIER] = record[_TIER]
        if scope is Scope.OUTLINE:
            for message in list(agent.messages(narrowed, line)):
                if len(message.text) > OUTLINE_CHARACTERS and (message.name or message.kind.startswith("tool_")):
                    shorten(narrowed, message, OUTLINE_CHARACTERS)
        yield line, narrowed
