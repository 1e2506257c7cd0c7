"""A redacted session's records in a narrower scope. The adapter builds each one; the links between them stay whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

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


class Narrowing:
    """Is given a session's records in their order."""

    def __init__(self, agent: Adapter, scope: Scope, prose: ProseRecords | None = None) -> None:
        """Without `prose`, that scope's records are masked by what each one shows."""
        self._agent, self._scope = agent, scope
        self._prose = prose or ProseRecords(agent, StandIns({}))
        self._ancestors: dict[str, str | None] = {}  # of each record that is left out: the nearest that is not
        self.parts: dict[int, tuple[int, ...]] = {}  # as in `LineMap`

    def of(self, record: Record, line: int) -> Record | None:
        agent = self._agent
        if self._scope is Scope.EVERYTHING:
            return record
        messages = list(agent.messages(record, line))
        sent = {part: message for part, message in enumerate(messages) if is_sent(message, self._scope)}
        if (narrowed := agent.narrowed(record, list(sent.values()))) is None:
            if (facts := agent.facts(record)).id:
                self._ancestors[facts.id] = self._ancestors.get(facts.parent, facts.parent or None)
            return None
        links = {key: narrowed[key] for key in agent.layout.parent_links & narrowed.keys()}
        narrowed |= {key: self._ancestors.get(link, link) for key, link in links.items()}
        if record.get(_TIER) == Tier.USER_MINIMIZED:
            narrowed[_TIER] = record[_TIER]
        if self._scope is Scope.OUTLINE:
            for message in list(agent.messages(narrowed, line)):
                if len(message.text) > OUTLINE_CHARACTERS and (message.name or message.kind.startswith("tool_")):
                    shorten(narrowed, message, OUTLINE_CHARACTERS)
        elif self._scope is Scope.PROSE:
            self._prose.change(narrowed)
        if len(sent) < len(messages):
            self.parts[line] = tuple(sent)
        return narrowed


def in_scope(records: Iterable[tuple[int, Record]], agent: Adapter, scope: Scope) -> Iterator[tuple[int, Record]]:
    narrowing = Narrowing(agent, scope)
    for line, record in records:
        if (narrowed := narrowing.of(record, line)) is not None:
            yield line, narrowed
