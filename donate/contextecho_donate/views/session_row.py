"""A session as the lists name it."""

from __future__ import annotations

from dataclasses import dataclass

from contextecho_discovery import Session, adapters
from contextecho_relay_client import Donated
from contextecho_schemas.text import human_size, one_line

USEFULNESS = {"short": "Short", "good": "Good", "best": "Best"}


@dataclass(frozen=True)
class Row:
    id: int
    title: str
    project: str
    agent: str
    date: str
    turns: int
    compactions: int
    size: str
    usefulness: str
    status: str
    continuation: bool


def title_of(session: Session) -> str:
    return session.title or one_line(session.path.name)


def agent_name(session: Session) -> str:
    return next((agent.name for agent in adapters() if agent.id == session.agent), "Other")


def row_of(number: int, session: Session, given: Donated | None, draft: bool) -> Row:
    return Row(
        id=number,
        title=title_of(session),
        project=session.project,
        agent=agent_name(session),
        date=session.day,
        turns=session.turns,
        compactions=session.compactions,
        size=human_size(session.bytes),
        usefulness=USEFULNESS[session.usefulness],
        status="Draft" if draft else given.label if given else "",
        continuation=session.continuation,
    )
