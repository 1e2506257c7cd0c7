"""A redacted file's records without the messages that the donor dropped. Records and their links stay valid."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence

from contextecho_discovery import Message
from contextecho_discovery.agents.touched import files_named
from contextecho_redaction.drops.copies import Copies
from contextecho_redaction.drops.file_lines import FileLines, without_lines
from contextecho_redaction.drops.line_finder import LineFinder
from contextecho_redaction.records.record_file import RecordFile
from contextecho_schemas import Place, Progress, Record
from contextecho_schemas.places import WHOLE_RECORD

STAGE = "Leaving out what you chose to"
_CALL_WITHIN = 2000  # lines before its result


class Dropping:
    """`lines` are those up to `last_line` or the cut. It keeps no file open, so that workers can be sent it."""

    def __init__(
        self,
        source: RecordFile,
        drops: Iterable[Place],
        in_bulk: Iterable[Place],
        cut: Place | None,
        last_line: int,
        progress: Progress,
    ) -> None:
        self._agent, self._cut, self._copies = source.agent, cut, Copies(source.agent)
        in_bulk = set(in_bulk)
        self._wanted = dict.fromkeys(in_bulk, True) | dict.fromkeys(drops, False)
        lines = FileLines(source, in_bulk).of(in_bulk)
        self._finder = LineFinder(lines) if lines else None
        for place in sorted(self._wanted):
            if place.line <= len(source):
                self._drop(place, source)
        self.lines = array("q", range(1, (cut.line if cut else last_line) + 1))
        self._cut_off: set[str] = set()
        self._before: dict[int, str | None] = {}  # the id of the last record that stays before the cut, or a later line
        if cut:
            answers = _close_conversation(self._copies, source, cut, self._cut_off, progress)
            self.lines.extend(answers)
            backwards = (source.agent.facts(source.record(line)).id for line in range(cut.line, 0, -1))
            previous = self._before[cut.line] = next(filter(None, backwards), None)
            for line in answers:
                self._before[line], previous = previous, source.agent.facts(source.record(line)).id or previous

    def cleaned(self, record: Record, line: int) -> Record:
        """May change `record` itself."""
        if not self._wanted and not self._cut:
            return record
        record = self._copies.clean(record, line)
        if self._finder:
            record = without_lines(record, self._agent, self._finder)
        if self._cut:
            broken = (link for link in self._agent.layout.parent_links if str(record.get(link)) in self._cut_off)
            record |= dict.fromkeys(broken, self._before[max(line, self._cut.line)])
        return record

    def _drop(self, place: Place, source: RecordFile) -> None:
        copies, record = self._copies, source.record(place.line)
        messages = source.messages(place.line, record)
        if place.part == WHOLE_RECORD or place.part >= len(messages):
            copies.drop_record(record, place.line)
            return
        message = messages[place.part]
        if self._wanted[place]:
            copies.drop_in_bulk(message)
        else:
            copies.drop(message, record)
        if message.kind.startswith("tool_") and (call := _call_of(message, source)):
            copies.drop_files(files_named(call.text))


def with_progress(lines: Sequence[int], progress: Progress) -> Iterator[int]:
    for done, line in enumerate(lines):
        if done % 256 == 0:
            progress(STAGE, done, len(lines))
        yield line


def _call_of(message: Message, source: RecordFile) -> Message | None:
    for line in range(message.line, max(0, message.line - _CALL_WITHIN), -1):
        if not message.call_id or message.call_id.encode() in source.raw(line):
            for earlier in source.messages(line, source.record(line)):
                if earlier.kind == "tool_call" and earlier.call_id == message.call_id:
                    return earlier
    return None


def _close_conversation(
    copies: Copies, source: RecordFile, cut: Place, cut_off: set[str], progress: Progress
) -> list[int]:
    """Drop what follows the cut, also where an earlier record holds it: a queued prompt, a title.

    Returns the later lines that must stay, emptied, because they answer a tool call from before the cut.
    """
    kept_prompts, open_calls, answers = set(), set(), []
    for line in with_progress(range(1, len(source) + 1), progress):
        record = source.record(line)
        messages = source.messages(line, record)
        if line > cut.line and any(m.kind == "tool_result" and m.call_id in open_calls for m in messages):
            answers.append(line)
        elif line > cut.line and (own := source.agent.facts(record).id):
            cut_off.add(own)
        for part, message in enumerate(messages):
            later = line > cut.line or (line == cut.line and part > cut.part != WHOLE_RECORD)
            if message.kind == "tool_call" and line <= cut.line:
                open_calls.add(message.call_id)
            elif message.kind == "tool_result":
                open_calls.discard(message.call_id)
            if later and (line == cut.line or line in answers[-1:]):
                copies.drop_here(message)
            was_said = message.kind in ("prompt", "reply", "thinking") or message.typed
            if not later and message.kind in ("prompt", "reply"):
                kept_prompts.add(hash(message.text))
            elif later and was_said and hash(message.text) not in kept_prompts:
                copies.drop_from_bookkeeping(message.text)
    copies.hide_titles = True
    return answers
