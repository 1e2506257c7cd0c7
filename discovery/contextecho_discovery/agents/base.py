"""What an adapter provides, and helpers for records whose shape cannot be trusted."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import partial, reduce
from itertools import chain
from operator import getitem
from pathlib import Path
from typing import Any, Literal, NamedTuple

from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Memory
from contextecho_schemas import Record

MessageKind = Literal["prompt", "reply", "thinking", "tool_call", "tool_result", "compaction", "summary", "context"]

KeyPath = tuple[str | int, ...]
"""The keys and indexes that lead from a record to a value in it."""

Frame = Mapping[str, Any]
"""The fields of a record that a narrower scope keeps around its messages. See `allow_list`."""

Span = tuple[int, int]

IMAGE = "[image]"

_as_json = json.JSONEncoder(ensure_ascii=False).encode


class Piece(NamedTuple):
    """A value's text, or one stretch of a value that holds the words of several."""

    at: KeyPath
    text: str
    span: Span | None = None
    around: bool = False  # of a result: the user's words stand between this stretch and its neighbours

    def stretch(self, span: Span) -> Piece:
        offset = self.span[0] if self.span else 0
        return Piece(self.at, self.text[span[0] : span[1]], (offset + span[0], offset + span[1]))

    def without(self, spans: Iterable[Span]) -> list[Piece]:
        """What stands before, between and after them, even if that is nothing."""
        ends = [0, *chain.from_iterable(spans), len(self.text)]
        return [self.stretch(span) for span in zip(ends[::2], ends[1::2], strict=True)]


@dataclass(frozen=True, slots=True)
class Message:
    """One step of a conversation, the same for every agent.

    A `prompt` is what the user typed; `context` is text the client sent in the user's or the system's name.
    A `compaction` marks the event, and the `summary` after it (if readable) is what the model kept.
    """

    line: int
    kind: MessageKind
    text: str
    name: str = ""  # of the tool
    call_id: str = ""  # joins a tool call to its result, and to the `context` that was stored in that
    timestamp: str = ""
    sidechain: bool = False  # a subagent's talk inside the main file
    id: str = field(default="", compare=False)  # of its record, if the agent gives one
    parent: str = field(default="", compare=False)  # the id of the record that it follows
    at: tuple[KeyPath, ...] = field(default=(), compare=False)  # the values that its text was read from
    failed: bool = field(default=False, compare=False)  # a tool result that reports an error
    refused: bool = field(default=False, compare=False)  # a result of a call that was not allowed to run
    typed: bool = field(default=False, compare=False)  # `context` of the user's that is no turn, such as a command
    pieces: tuple[Piece, ...] = field(default=(), compare=False)  # only if not all of the values at `at` is its own


class Facts(NamedTuple):
    """What one record says about its session. Empty where it says nothing."""

    cwd: str = ""
    model: str = ""
    title: str = ""
    title_rank: int = 0  # a higher rank wins; among equals the later one does
    subagent: bool | None = None  # the first record that knows decides
    id: str = ""
    parent: str = ""
    sidechain: bool = False
    session_id: str = ""  # if it stands under no key of `Layout.quoted_ids`
    cited: tuple[str, ...] = ()  # the ids of other sessions, which stand in its text
    attached: str = ""  # the path of a file whose content it holds, though it is no message
    account: str = ""  # the user's name at the agent's provider
    branch: str = ""
    remote: str = ""  # the address of the project's repository
    rolled_back: int = 0  # this many of the latest prompts, and all that followed them, have left the context
    continues: bool = False  # a fork whose earlier history is in another file
    context_tokens: int = 0  # how many the model was given for a reply; a reply of several records repeats it
    held_tokens: int = 0  # how many the context held at a moment that is no reply's, such as the session's end
    context_window: int = 0  # how many it can take


class Adapter:
    """All that the project knows of one agent's format. As it stands, it knows none and recognises nothing."""

    id = "unknown"
    name = "Unknown agent"
    manifest_name = "Unknown agent"
    source_format = "generic-jsonl"
    layout: Layout = COMMON
    memory = Memory()
    home = Home()
    fingerprinted_by_shape = False
    """Whether the original ContextEcho wizard reads this agent too. Relays then expect that wizard's fingerprint."""
    counts_after_replies = False
    """Whether `Facts.context_tokens` is of the replies and calls before its record."""
    is_text = False
    """Whether it is a log or the like, and no talk. A value that spans lines then leaves as many."""
    sessions_differ_in_shape = True
    """False if that fingerprint finds nothing in its records, and so is the same for all of its sessions."""

    def homes(self) -> list[Path]:
        """The client's own folders, which hold settings and memory as well as sessions."""
        return []

    def roots(self) -> list[Path]:
        """The folders that may hold sessions."""
        return []

    def files(self, root: Path) -> Iterator[Path]:
        """The path of each session. One of several in a database is named as if that were a folder: `chats.db/17`."""
        return iter(())

    def sessions_in(self, file: Path) -> Iterator[Path]:
        """Those in a database in any folder. It is opened only if it is named like one."""
        return iter(())

    def is_superseded(self, file: Path) -> bool:
        """Whether this file's session goes on in another beside it."""
        return False

    def other_files(self) -> Iterator[Path]:
        """The files and folders that `Home.other_files` allows."""
        return (path for home in self.homes() for pattern in self.home.other_files for path in home.glob(pattern))

    def load(self, path: Path) -> Iterable[Record] | None:
        """The records of a session of this agent's that is not a file of lines. For any other path, None.

        Earlier records must stay as they are when the session grows. They are what is redacted and donated, one a line.
        """
        return None

    def revision(self, path: Path) -> tuple[int, int]:
        """When a session last changed, in nanoseconds, and its size in bytes."""
        facts = (path.parent if path.parent.is_file() else path).stat()
        return facts.st_mtime_ns, facts.st_size

    def subagents(self, path: Path) -> list[Path]:
        """The sessions of the subagents that this one started."""
        return []

    def parents(self, path: Path) -> list[Path]:
        """The sessions that hold a fork's earlier history, the nearest first. Empty unless all of them are there."""
        return []

    def inherited(self, header: Record, parents: Iterator[Record]) -> Iterator[Record]:
        """Those of its parent's records that the fork with this first record began with."""
        return parents

    def as_whole(self, header: Record) -> Record:
        """A fork's first record, as it would be if its history were in its own file."""
        return header

    def wrote(self, record: Record) -> bool:
        """Must not claim a record of another format that only resembles this one."""
        return False

    def facts(self, record: Record) -> Facts:
        return Facts()

    def identity(self, record: Record) -> str:
        """Ids and times that no other session has, or nothing. The first record that gives any names the session.

        They must stay as they are when the session grows, is resumed or is saved in another form. By default they are
        those of the first message. An adapter whose sessions have a header gives the header's.
        """
        return next((f"{m.id} {m.timestamp}" for m in self.messages(record, 0) if m.id or m.timestamp), "")

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        """What a record adds to the conversation. Bookkeeping and second copies add nothing."""
        return iter(())

    def typed(self, record: Record) -> Iterator[str]:
        """What the user typed, also where it never became a turn."""
        return typed_in(self.messages(record, 0))

    def request(self, prompt: str) -> str:
        """A prompt without what the client wrapped around it."""
        return prompt

    def output(self, result: str) -> str:
        """A tool's result without what the client wrapped around it."""
        return result

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        """A new record that holds these of its messages and no other text, made with `allow_list.built_up`.

        With no message it is None, unless the record has facts that the conversation needs, such as the model.
        """
        return None

    def label(self, record: Record) -> str:
        """The client's own word for a record that holds no message."""
        return string(record.get("type"))


def typed_in(messages: Iterable[Message]) -> Iterator[str]:
    for message in messages:
        if message.kind == "prompt" or message.typed:
            yield from [piece.text for piece in message.pieces] or [message.text]


def mapping(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def value_at(value: Any, at: KeyPath) -> Any:
    with suppress(LookupError, TypeError):
        return reduce(getitem, at, value)
    return None


def count(value: Any) -> int:
    return max(0, value) if type(value) is int else 0


def iso_time(milliseconds: Any) -> str:
    if count(milliseconds):
        with suppress(OverflowError, OSError, ValueError):
            return f"{datetime.fromtimestamp(milliseconds / 1000, timezone.utc):%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z"
    return ""


def blocks(content: Any) -> list[Record]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def block_text(block: Record) -> str:
    return string(block.get("text")) or (IMAGE if block.get("type") in ("image", "input_image") else "")


def text_in(content: Any) -> str:
    return "\n".join(filter(None, map(block_text, blocks(content))))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else _as_json(value)


def pieces(content: Any, at: KeyPath) -> list[Piece]:
    """The text of each block in a string or a list of blocks, with its place. A block with none has an empty one."""
    if isinstance(content, str):
        return [Piece(at, content)]
    found = enumerate(map(mapping, content)) if isinstance(content, list) else ()
    return [Piece((*at, index, "text"), block_text(block)) for index, block in found]


def joined(parts: Iterable[Piece]) -> str:
    return "\n".join([part.text for part in parts if part.text])


def places_of(parts: Iterable[Piece]) -> tuple[KeyPath, ...]:
    return tuple(dict.fromkeys(part.at for part in parts if part.text))


def said(make: partial[Message], kind: MessageKind, parts: Sequence[Piece], **fields: Any) -> Iterator[Message]:
    """The message that these make up, unless it is blank."""
    if parts and (text := joined(parts)).strip():
        shared = tuple(part for part in parts if part.text) if any(part.span for part in parts) else ()
        yield make(kind, text, at=places_of(parts), pieces=shared, **fields)


def rewrite(record: Record, texts: Mapping[Piece, str]) -> None:
    """Changes `record` so that each text stands in the place of its piece."""
    for piece in sorted(texts, key=lambda piece: piece.span or (0, 0), reverse=True):
        if isinstance(value := value_at(record, piece.at), str):
            start, end = piece.span or (0, len(value))
            value_at(record, piece.at[:-1])[piece.at[-1]] = value[:start] + texts[piece] + value[end:]
