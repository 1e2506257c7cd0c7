"""One exchange from a session's beginning, redacted in two scopes, for a donor to compare."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from contextecho_consent.choices import Marks
from contextecho_consent.choices.store import WITH_CODE
from contextecho_discovery import Message, Source, open_session
from contextecho_discovery.records import line_of
from contextecho_donate.core.result import Recipe
from contextecho_redaction.analysis import analyse
from contextecho_redaction.drops.copies import stand_in_for
from contextecho_redaction.records.held import Held
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.renderer import Renderer
from contextecho_schemas import Place, Progress, Scope
from contextecho_schemas.scratch import scratch_folder

_KINDS = ("prompt", "reply", "tool_call", "tool_result")
_ENOUGH, _MOST = 150_000, 4 << 20  # bytes


@dataclass(frozen=True)
class BothWays:
    prose: Message
    with_code: Message

    @property
    def differs(self) -> bool:
        return self.prose.text != self.with_code.text


def _beginning(session: Source) -> Source:
    lines, size, missing = [], 0, set(_KINDS)
    for record in session.records():
        lines.append(line_of(record))
        size += len(lines[-1]) + 1
        missing -= {message.kind for message in session.agent.messages(record, 0)}
        if size > (_MOST if missing else _ENOUGH):
            break
    return Source(Held(lines, session.agent))


def exchange(recipe: Recipe, progress: Progress, pool: Pool) -> list[BothWays]:
    """A prompt, a reply, a tool call and its result, as far as there are any. None of a file that fails its audit."""
    session = _beginning(open_session(recipe.source))
    with scratch_folder() as folder:
        renderer = Renderer(analyse(session, replace(recipe.options, history=None), progress, pool), folder)
        prose, with_code = (_sent(renderer, recipe, scope, progress, pool) for scope in (Scope.PROSE, WITH_CODE))
    pairs = [BothWays(prose[place], one) for place, one in with_code.items() if place in prose]
    numbers = accumulate(pair.with_code.kind == "prompt" for pair in pairs)
    turns = (_telling(list(turn)) for _, turn in groupby(pairs, key=lambda _: next(numbers)))
    return max(turns, key=lambda turn: (len(turn), sum(pair.differs for pair in turn)), default=[])


def _sent(renderer: Renderer, recipe: Recipe, scope: Scope, progress: Progress, pool: Pool) -> dict[Place, Message]:
    drops, out = recipe.placed(Marks.of(renderer.analysis.session)), renderer.uncut.with_stem(scope.value)
    redaction = renderer.render(out, replace(recipe.options, scope=scope), drops, progress, pool)
    with RecordFile(out, redaction.line_map, redaction.agent) as file:
        return {
            Place(line, part): message
            for line in (file.lines if redaction.report.passed else ())
            for part, message in file.parts(line, file.record(line)).items()
            if message.kind in _KINDS and message.text.strip() and not message.sidechain
            if stand_in_for(message) not in message.text[:40]
        }


def _telling(turn: list[BothWays]) -> list[BothWays]:
    """One of each kind, in their order. Where there is a choice, one that shows the difference."""
    chosen: dict[str, BothWays] = {}
    for pair in sorted(turn, key=lambda pair: (_KINDS.index(pair.with_code.kind), not pair.differs)):
        message, call = pair.with_code, chosen.get("tool_call")
        if message.kind != "tool_result" or (call and call.with_code.call_id == message.call_id):
            chosen.setdefault(message.kind, pair)
    return sorted(chosen.values(), key=turn.index)
