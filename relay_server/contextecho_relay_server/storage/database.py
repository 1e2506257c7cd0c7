"""SQLite or PostgreSQL. Writers take turns, across threads, processes and machines, so a rule checked still holds."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_relay_server.errors import Refused, disk_full, missing_extra, newer_format
from contextecho_relay_server.storage import space
from contextecho_schemas import BadInput, Blocked
from contextecho_schemas.text import one_line

_ADVISORY_LOCK = 0x436F6E7465787445  # any number that every relay agrees on
_POSTGRESQL_DISK_FULL = "53100"
_MIGRATING = threading.Lock()  # Alembic keeps its context in a global


def parse_url(text: str) -> sa.URL:
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        url = sa.URL.create("unknown")
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(drivername="sqlite", database=str(Path(url.database or "").resolve()))
    raise BadInput("The database URL is not understood.", "Write postgresql://user@host/name or sqlite:///file.")


def without_password(url: sa.URL) -> str:
    query = {key: value for key, value in url.query.items() if "password" not in key}
    return sa.URL.create(url.drivername, url.username, None, url.host, url.port, url.database, query).render_as_string()


class Database:
    def __init__(self, url: sa.URL) -> None:
        self._sqlite = url.get_backend_name() == "sqlite"
        self._turn = threading.Lock()  # spares this process's threads SQLite's polling
        options: dict[str, Any] = {"timeout": 60, "isolation_level": None} if self._sqlite else {"connect_timeout": 10}
        try:
            self.engine = sa.create_engine(url, connect_args=options, hide_parameters=True, pool_pre_ping=True)
        except ImportError:
            raise missing_extra("psycopg", "PostgreSQL") from None
        try:
            self._migrate()
        except (Refused, sa.exc.DBAPIError) as error:
            self.close()
            raise Blocked(
                f"Could not open the index at {without_password(url)}: {one_line(str(error.__cause__), 200)}",
                "Check that the database is there, and give its full address with --database-url.",
            ) from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.OperationalError, sa.exc.TimeoutError) as error:
            if self._is_full(error.__cause__):
                raise disk_full() from error.__cause__
            raise Refused(503, "The relay cannot reach its index.", "Try again in a moment.") from error.__cause__

    def _is_full(self, error: BaseException | None) -> bool:
        if not self._sqlite:
            return getattr(error, "sqlstate", "") == _POSTGRESQL_DISK_FULL
        return "is full" in str(error) or space.is_full(Path(self.engine.url.database or "").parent)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._explained(), Session(self.engine) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """The only writer until the block ends, which commits."""
        with self._explained(), self._turn, Session(self.engine, expire_on_commit=False) as session, session.begin():
            if self._sqlite:
                session.execute(sa.text("PRAGMA secure_delete = ON"))  # a withdrawn donor leaves no trace in the file
                session.execute(sa.text("PRAGMA synchronous = EXTRA"))
                session.execute(sa.text("BEGIN IMMEDIATE"))
            else:
                session.execute(sa.select(sa.func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
            yield session

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.runtime.migration import MigrationContext
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with _MIGRATING, self.writing() as session:
            config.attributes["connection"] = session.connection()
            current = MigrationContext.configure(session.connection()).get_current_revision()
            if current and current not in {s.revision for s in ScriptDirectory.from_config(config).walk_revisions()}:
                raise newer_format("The relay's index")
            command.upgrade(config, "head")
