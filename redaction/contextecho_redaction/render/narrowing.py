"""A redacted session's records in a narrower scope. The adapter builds each one; the links between them stay whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from contextecho_discovery import Adapter, Message
from contextecho_discovery.agents.openings import shorten
from contextecho_redaction.prose.records import ProseRecords
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_schemas import Record, Scope, Tier
from contextecho_schemas.types import OUTLINE_CHARACTERS

_TIER = "privacy_tier"


def is_sent(message: Message, scope: Scope) -> bool:
    if message.kind == "context":  # a subagent's orders are its prompts
        return scope is Scope.EVERYTHING or message.typed or message.sidechain
    return message.kind != "thinking" or scope not in (Scope.OUTLINE, Scope.PROSE)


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


class Narrowed(NamedTuple):
    line: int
    record: Record | None
    parts: tuple[int, ...] | None = None  # as in `LineMap`, if it lost a message
    id: str = ""  # of a record that is left out
    parent: str = ""


def narrowed(record: Record, line: int, agent: Adapter, scope: Scope) -> Narrowed:
    """As far as one record alone decides it. `Joining` does the rest."""
    if scope is Scope.EVERYTHING:
        return Narrowed(line, record)
    messages = list(agent.messages(record, line))
    sent = {part: message for part, message in enumerate(messages) if is_sent(message, scope)}
    if (built := agent.narrowed(record, list(sent.values()))) is None:
        facts = agent.facts(record)
        return Narrowed(line, None, None, facts.id, facts.parent)
    if record.get(_TIER) == Tier.USER_MINIMIZED:
        built[_TIER] = record[_TIER]
    if scope is Scope.OUTLINE:
        for message in list(agent.messages(built, line)):
            if len(message.text) > OUTLINE_CHARACTERS and (message.name or message.kind.startswith("tool_")):
                shorten(built, message, OUTLINE_CHARACTERS)
    return Narrowed(line, built, tuple(sent) if len(sent) < len(messages) else None)


class Joining:
    """Is given a session's narrowed records in their order. It mends their links, and masks prose."""

    def __init__(self, agent: Adapter, scope: Scope, prose: ProseRecords) -> None:
        self._links, self._prose = agent.layout.parent_links, prose if scope is Scope.PROSE else None
        self._ancestors: dict[str, str | None] = {}  # of each record that is left out: the nearest that is not

    def of(self, one: Narrowed) -> Record | None:
        if (record := one.record) is None:
            if one.id:
                self._ancestors[one.id] = self._ancestors.get(one.parent, one.parent or None)
            return None
        for key in self._links & record.keys() if self._ancestors else ():
            record[key] = self._ancestors.get(record[key], record[key])
        if self._prose:
            self._prose.change(record)
        return record


def in_scope(records: Iterable[tuple[int, Record]], agent: Adapter, scope: Scope) -> Iterator[tuple[int, Record]]:
    """In `prose`, each record is masked by what it shows itself."""
    joining = Joining(agent, scope, ProseRecords(agent, StandIns({})))
    for line, record in records:
        if (sent := joining.of(narrowed(record, line, agent, scope))) is not None:
            yield line, sent
