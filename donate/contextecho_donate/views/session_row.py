"""A session as the lists name it."""

from __future__ import annotations

from dataclasses import dataclass

from contextecho_discovery import Session, adapters
from contextecho_discovery.projects import is_one_project, project_of
from contextecho_donate.core.returning import Standing
from contextecho_redaction.policy import Policy
from contextecho_relay_client import Donated
from contextecho_schemas.text import human_size, one_line

USEFULNESS = {"short": "Short", "good": "Good", "best": "Best"}
_STATUS = {Standing.GIVEN: "Donated", Standing.WITHDRAWN: "Withdrawn"}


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
    refusal: str  # why it cannot be sent, and which file says so
    has_more: bool  # than was donated, so that "tick all" takes it
    can: str  # with its project: "forbid", "allow" or nothing


def title_of(session: Session) -> str:
    return session.title or one_line(session.path.name)


def agent_name(session: Session) -> str:
    return next((agent.name for agent in adapters() if agent.id == session.agent), "Other")


def row_of(
    number: int, session: Session, given: Donated | None, standing: Standing, policy: Policy, draft: bool
) -> Row:
    status = "Draft" if draft else given.label if given else _STATUS.get(standing, "")
    may_forbid = policy.allows_sending and is_one_project(project_of(session.folder))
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
        status="Never send" if policy.forbidding else "Policy unreadable" if policy.unreadable else status,
        continuation=session.continuation,
        refusal=policy.refusal,
        has_more=standing.has_more and policy.allows_sending,
        can="forbid" if may_forbid else "allow" if policy.listed_as and not policy.forbidding[1:] else "",
    )
