"""One OpenCode session out of the store that holds them all: an SQLite database or, before 1.2, a tree of files.

A 1.x session comes out as `opencode export` prints it, a 2.x one as its rows of messages. The first record leaves out
what changes with every turn, and the address at which the session was shared.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from contextecho_discovery.agents.base import count, mapping, string
from contextecho_discovery.agents.databases import read_only, size_of, stored_object, tables_of
from contextecho_discovery.records import Mended
from contextecho_schemas import BadInput, Record

_SESSIONS = ("session_v2", "session")
_CONTENT = ("session_message", "session_part", "message", "part")

_HEADER = {"id": "id", "parent_id": "parentID", "project_id": "projectID"} | {
    key: key for key in ("directory", "title", "version")
}
_SIZE = size_of("data")


class Database:
    """One consistent view of it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._ask = connection.execute
        self._tables = tables_of(connection)

    def sessions(self) -> list[str]:
        rows = (row for table in self._among(_SESSIONS) for row in self._ask(f"SELECT id FROM {table}"))
        return list(dict.fromkeys(str(own) for (own,) in rows))

    def children(self, session: str) -> list[str]:
        query = "SELECT id FROM {} WHERE parent_id = ? ORDER BY time_created, id"
        rows = (row for table in self._among(_SESSIONS) for row in self._ask(query.format(table), [session]))
        return list(dict.fromkeys(str(own) for (own,) in rows))

    def revision(self, session: str) -> tuple[int, int]:
        changed, size = count(self._row(session).get("time_updated")), 0
        for table in self._among(_CONTENT):
            query = f"SELECT max(time_updated), sum({_SIZE}) FROM {table} WHERE session_id = ?"
            latest, total = self._ask(query, [session]).fetchone()
            changed, size = max(changed, count(latest)), size + count(total)
        return changed * 1_000_000, size

    def records(self, session: str) -> Iterator[Record]:
        row = self._row(session)
        yield _header({key: row.get(column) for column, key in _HEADER.items()}, row.get("time_created"))
        # After an upgrade both generations may hold it, and only the newer goes on.
        newer = self._has("session_v2", "id", session) and self._has("session_message", "session_id", session)
        if newer or not self._has("message", "session_id", session):
            yield from self._messages(session)
        else:
            yield from self._older_messages(session)

    def _older_messages(self, session: str) -> Iterator[Record]:
        for own, data in self._ask(
            "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", [session]
        ):
            rows = self._ask("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", [own])
            parts = [stored_object(data) | {"id": part, "sessionID": session, "messageID": own} for part, data in rows]
            yield _message(stored_object(data) | {"id": own, "sessionID": session}, parts)

    def _messages(self, session: str) -> Iterator[Record]:
        query = "SELECT id, type, data FROM session_message WHERE session_id = ? ORDER BY seq"
        for own, kind, data in self._ask(query, [session]) if "session_message" in self._tables else ():
            message = {"id": own, "type": kind} | stored_object(data)
            parts = []
            if kind == "assistant" and not message.get("content") and "session_part" in self._tables:
                rows = self._ask("SELECT type, data FROM session_part WHERE message_id = ? ORDER BY ordinal", [own])
                message["content"] = parts = [{"type": kind} | stored_object(data) for kind, data in rows]
            yield _made_of(message, *parts)

    def _among(self, tables: tuple[str, ...]) -> list[str]:
        return [table for table in tables if table in self._tables]

    def _has(self, table: str, column: str, value: str) -> bool:
        query = f"SELECT 1 FROM {table} WHERE {column} = ? LIMIT 1"
        return table in self._tables and bool(self._ask(query, [value]).fetchone())

    def _row(self, session: str) -> Record:
        for table in self._among(_SESSIONS):
            found = self._ask(f"SELECT * FROM {table} WHERE id = ?", [session])
            if row := found.fetchone():
                return {column[0]: value for column, value in zip(found.description, row, strict=True)}
        raise BadInput(f"The database has no session {session}.", "`contextecho-donate list` shows your sessions.")


@contextmanager
def opened(file: Path) -> Iterator[Database]:
    try:
        with read_only(file, (*_SESSIONS, *_CONTENT)) as connection:
            yield Database(connection)
    except sqlite3.Error as error:
        raise BadInput(
            f"Could not read OpenCode's database {file}: {error}.",
            "Close OpenCode and try again, or use the file that `opencode export` writes.",
        ) from error


def is_in_tree(path: Path) -> bool:
    return path.match("storage/session/*/ses_*.json") and path.is_file()


def tree_files(path: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Each message's file, with those of its parts. Their names sort by time."""
    storage = path.parents[2]
    for message in sorted((storage / "message" / path.stem).glob("*.json")):
        yield message, sorted((storage / "part" / message.stem).glob("*.json"))


def tree_records(path: Path) -> Iterator[Record]:
    about = stored_object(path.read_bytes())
    yield _header({key: about.get(key) for key in _HEADER.values()}, mapping(about.get("time")).get("created"))
    for message, parts in tree_files(path):
        yield _message(stored_object(message.read_bytes()), [stored_object(part.read_bytes()) for part in parts])


def _message(info: Record, parts: list[Record]) -> Record:
    return _made_of({"info": info, "parts": parts}, info, *parts)


def _made_of(record: Record, *stored: Record) -> Record:
    return Mended(record) if any(isinstance(one, Mended) for one in stored) else record


def _header(about: Record, created: object) -> Record:
    return {
        "info": {key: value for key, value in about.items() if string(value)} | {"time": {"created": count(created)}}
    }
