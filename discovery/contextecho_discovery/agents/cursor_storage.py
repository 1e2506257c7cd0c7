"""One Cursor chat out of `state.vscdb`, or out of its transcript.

The database's table of settings holds the access token beside the index of chats, so every query names its keys.
"""

from __future__ import annotations

import os
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import orjson

from contextecho_discovery.agents.base import as_text, count, mapping, string, value_at
from contextecho_discovery.agents.databases import read_only, size_of, stored_object, tables_of
from contextecho_discovery.agents.documents import numbered
from contextecho_discovery.agents.editors import path_of
from contextecho_discovery.agents.touched import ROOTED, files_named
from contextecho_discovery.lines import Lines
from contextecho_discovery.records import Mended, records_noting_damage
from contextecho_schemas import BadInput, Record

FILE_NAME = "state.vscdb"
OUTPUTS = ("output", "contents")
"""The keys under which a result has its plain text."""

_CHATS, _SETTINGS, _INDEX = "cursorDiskKV", "ItemTable", "composer.composerHeaders"
_CHAT, _MESSAGE = "composerData:", "bubbleId:"
_UNDER = f"FROM {_CHATS} WHERE key >= :prefix AND key < :prefix || '~'"
_RESTATED = ("parsingResult", "requestedSandboxPolicy")  # a command once more, word by word
_AN_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_RECORDS_SEARCHED = 50


class _Index(NamedTuple):
    folders: dict[str, str]
    children: dict[str, list[str]]
    subagents: frozenset[str]


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with read_only(file, (_CHATS, _SETTINGS)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise BadInput(f"Could not read Cursor's database {file}: {error}.", "Close Cursor and try again.") from error


def sessions(file: Path) -> list[str]:
    """Not the chats that were opened and never used, which hold at most a draft. VS Code's own file has none."""
    with _opened(file) as database:
        if _CHATS not in tables_of(database):
            return []
        keys = database.execute(f"SELECT key {_UNDER}", {"prefix": _CHAT}).fetchall()
        chats = (str(key).removeprefix(_CHAT) for (key,) in keys)
        return [chat for chat in chats if re.fullmatch(r"[\w-]+", chat) and any(_bubbles(database, chat))]


def revision(path: Path) -> tuple[int, int]:
    with _opened(path.parent) as database:
        about = _about(database, path.name)
        query, prefix = f"SELECT sum({size_of('value')}) {_UNDER}", f"{_MESSAGE}{path.name}:"
        size = count(database.execute(query, {"prefix": prefix}).fetchone()[0])
    changed = max(count(about.get(key)) for key in ("lastUpdatedAt", "createdAt"))
    return changed * 1_000_000, size or len(orjson.dumps(about.get("conversation")))


def children(path: Path) -> list[str]:
    known = sessions(path.parent) if (listed := _index(path.parent).children.get(path.name)) else []
    return [child for child in listed or () if child in known]


def records(path: Path) -> Iterator[Record]:
    """Of the chat's own row only its id, start and title are taken: it also holds the draft, the queue and keys."""
    index = _index(path.parent)
    with _opened(path.parent) as database:
        about, bubbles = _about(database, path.name), _bubbles(database, path.name)
        first = list(islice(bubbles, 1))
        header = {
            "composerId": path.name,
            "createdAt": count(about.get("createdAt")),
            "title": string(about.get("name")),
            "cwd": index.folders.get(path.name) or _folder_in(about) or _folder_in(first[0] if first else {}),
            "isSubagent": path.name in index.subagents,
        }
        yield {key: value for key, value in header.items() if value}
        yield from map(_tidied, chain(first, bubbles))


def _value(database: sqlite3.Connection, table: str, key: str) -> Record | None:
    row = database.execute(f"SELECT value FROM {table} WHERE key = ?", [key]).fetchone()
    return stored_object(row[0]) if row and row[0] else None


def _about(database: sqlite3.Connection, chat: str) -> Record:
    if (about := _value(database, _CHATS, _CHAT + chat)) is None:
        raise BadInput(f"The database has no chat {chat}.", "`contextecho-donate list` shows your sessions.")
    return about


def _bubbles(database: sqlite3.Connection, chat: str) -> Iterator[Record]:
    """A row that the chat does not list was taken back. Old versions kept the messages in the chat's own row."""
    about, prefix = _value(database, _CHATS, _CHAT + chat) or {}, f"{_MESSAGE}{chat}:"
    yield from (bubble for _, bubble in numbered(about.get("conversation")))
    keys = [prefix + string(one.get("bubbleId")) for _, one in numbered(about.get("fullConversationHeadersOnly"))]
    if "fullConversationHeadersOnly" not in about and "conversation" not in about:
        keys = [key for (key,) in database.execute(f"SELECT key {_UNDER} ORDER BY rowid", {"prefix": prefix})]
    yield from filter(None, (_value(database, _CHATS, key) for key in keys))


def _tidied(bubble: Record) -> Record:
    """Without its seventy empty fields, and with a tool's input and plain output out of their strings of JSON."""
    tidy = {key: value for key, value in bubble.items() if value or key == "text"}
    if tool := mapping(tidy.get("toolFormerData")):
        if given := _parsed(tool.get("params")) or _parsed(tool.get("rawArgs")):
            tool["params"] = {key: value for key, value in given.items() if key not in _RESTATED}
        if (result := _parsed(tool.get("result"))).keys() & {*OUTPUTS, "exitCode", "rejected"}:
            tool["result"] = result
    return Mended(tidy) if isinstance(bubble, Mended) else tidy


def _parsed(text: Any) -> Record:
    with suppress(orjson.JSONDecodeError):
        return mapping(orjson.loads(string(text)))
    return {}


def _folder_in(about: Record) -> str:
    uri = value_at(about, ("workspaceIdentifier", "uri")) or value_at(about, ("workspaceUris", 0))
    return path_of(uri) or string(about.get("workspaceProjectDir"))


def _index(file: Path) -> _Index:
    facts = [os.stat(one) for one in (file, f"{file}-wal") if os.path.exists(one)]
    return _index_at(file, tuple((one.st_mtime_ns, one.st_size) for one in facts))


@lru_cache(maxsize=2)
def _index_at(file: Path, _revision: object) -> _Index:
    """Only a parent knows that a chat is a subagent's, so this reads every chat's own row."""
    with _opened(file) as database:
        index = _value(database, _SETTINGS, _INDEX) if _SETTINGS in tables_of(database) else None
        rows = database.execute(f"SELECT key, value {_UNDER}", {"prefix": _CHAT})
        listed = ((key, stored_object(value).get("subagentComposerIds")) for key, value in rows if value)
        started = {key.removeprefix(_CHAT): list(map(string, some)) for key, some in listed if isinstance(some, list)}
    heads = (head for _, head in numbered(mapping(index).get("allComposers")))
    folders = {string(head.get("composerId")): _folder_in(head) for head in heads}
    return _Index(folders, started, frozenset(chain.from_iterable(started.values())))


def transcript_records(path: Path) -> Iterator[Record]:
    """A transcript has its id and its folder only in its path, so its first record gains them."""
    chat = path.name.partition(".")[0]
    about: Record = {"composerId": chat if _AN_ID.fullmatch(chat) else "", "cwd": _folder_of(path)}
    if path.parent.name == "subagents":
        about["isSubagent"] = True
    for number, record in enumerate(records_noting_damage(Lines(path))):
        yield record if number else about | record


def _folder_of(transcript: Path) -> str:
    """Cursor names it with a dash for any separator. The disk tells which, or else a path in the session does.

    For a copy that lies elsewhere, it is the folder that holds the first files that were worked on.
    """
    records = islice(records_noting_damage(Lines(transcript)), _RECORDS_SEARCHED)
    blocks = (block for record in records for _, block in numbered(value_at(record, ("message", "content"))))
    named = (name.replace("\\", "/") for block in blocks for name in files_named(as_text(block.get("input", {}))))
    files = [PurePosixPath(name) for name in named if ROOTED.match(name) and "/.cursor/" not in name]
    folders = [str(folder) for file in files for folder in file.parents]
    holder = next((folder for folder in transcript.absolute().parents if folder.name == "agent-transcripts"), None)
    if not holder:
        telling = Counter(folder for folder in folders if folder.count("/") > 2)
        return max(telling, key=lambda folder: (telling[folder], len(folder)), default="")
    drive = re.match(r"([A-Za-z])-(?=.)", slug := holder.parent.name)
    guess = f"{drive[1]}:/{slug[2:].replace('-', '/')}" if drive else f"/{slug.replace('-', '/')}"
    on_disk = _on_disk(Path(guess[:3] if drive and os.name == "nt" else "/"), slug)
    return on_disk or next((folder for folder in folders if _slug(folder) == _slug(slug)), guess)


def _on_disk(folder: Path, slug: str) -> str:
    with suppress(OSError):
        for inner in sorted(folder.iterdir()):
            if (name := _slug(str(inner))) == _slug(slug) and inner.is_dir():
                return str(inner)
            fits = _slug(slug).startswith(f"{name}-") and name != _slug(str(folder))
            if fits and (found := _on_disk(inner, slug)):
                return found
    return ""


def _slug(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")
