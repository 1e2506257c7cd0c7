"""Opens an agent's SQLite database, which may also hold its sign-ins."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from contextecho_discovery.records import decode, records_noting_damage
from contextecho_schemas import Record


@contextmanager
def read_only(file: Path, tables: Collection[str]) -> Iterator[sqlite3.Connection]:
    """One consistent view of those tables. SQLite itself refuses us every other.

    With no log beside it no client has it open, and `immutable` keeps SQLite from making one.
    """

    def authorize(action: int, table: str | None, *_: str | None) -> int:
        allowed = action != sqlite3.SQLITE_READ or table in tables or table in ("sqlite_master", "sqlite_schema")
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    file = file.resolve()
    mode = "mode=ro" if any(Path(f"{file}-{log}").exists() for log in ("wal", "journal")) else "immutable=1"
    with closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True, check_same_thread=False)) as connection:
        connection.set_authorizer(authorize)
        connection.text_factory = decode
        connection.execute("BEGIN")
        yield connection


def tables_of(connection: sqlite3.Connection) -> set[str]:
    return {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}


def size_of(column: str) -> str:
    """In SQL. The first way knows a value's size without reading it."""
    return f"octet_length({column})" if sqlite3.sqlite_version_info >= (3, 43) else f"length(CAST({column} AS BLOB))"


def stored_object(data: object) -> Record:
    return next(records_noting_damage([data.strip() if isinstance(data, bytes) else str(data).strip().encode()]))
