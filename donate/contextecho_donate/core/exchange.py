"""One exchange from a session's beginning, redacted in two scopes, for a donor to compare."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, groupby
from pathlib import Path

from contextecho_consent.choices import Marks
from contextecho_consent.choices.store import WITH_CODE
from contextecho_discovery import Message, Source, open_session
from contextecho_discovery.records import line_of
from contextecho_discovery.source import Loaded
from contextecho_donate.core.result import Recipe
from contextecho_redaction.drops.copies import stand_in_for
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.whole import Whole
from contextecho_schemas import Place, Progress, Record, Scope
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


class _Beginning(Loaded):
    """It is held in memory, so that no unredacted copy is written."""

    def __init__(self, session: Source) -> None:
        self.path, self.agent, self.size, self.position = session.path, session.agent, 0, 0
        self._records: list[Record] = []
        missing = set(_KINDS)
        for record in session.records():
            self._records.append(record)
            self.size += len(line_of(record)) + 1
            missing -= {message.kind for message in self.agent.messages(record, 0)}
            if self.size > (_MOST if missing else _ENOUGH):
                break

    def records(self) -> Iterator[Record]:
        return iter(self._records)


def exchange(recipe: Recipe, progress: Progress, pool: Pool) -> list[BothWays]:
    """A prompt, a reply, a tool call and its result, as far as there are any. None of a file that fails its audit."""
    session = Source(_Beginning(open_session(recipe.source)))
    with scratch_folder() as folder:
        whole = Whole.write(session, folder / "whole.jsonl", recipe.options, progress, pool)
        prose, with_code = (_sent(whole, recipe, scope, folder, progress, pool) for scope in (Scope.PROSE, WITH_CODE))
    pairs = [BothWays(prose[place], one) for place, one in with_code.items() if place in prose]
    numbers = accumulate(pair.with_code.kind == "prompt" for pair in pairs)
    turns = (_telling(list(turn)) for _, turn in groupby(pairs, key=lambda _: next(numbers)))
    return max(turns, key=lambda turn: (len(turn), sum(pair.differs for pair in turn)), default=[])


def _sent(
    whole: Whole, recipe: Recipe, scope: Scope, folder: Path, progress: Progress, pool: Pool
) -> dict[Place, Message]:
    drops = recipe.placed(Marks.of(whole.session))
    redaction = whole.select(out := folder / f"{scope.value}.jsonl", scope, drops, progress, pool)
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
