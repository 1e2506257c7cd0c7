"""The Redact step: the choices that apply to every session of the run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from contextecho_consent.choices import Choices, in_words
from contextecho_consent.choices.values import STRICTEST_FIRST
from contextecho_donate.core.background import Status
from contextecho_donate.core.job import Job
from contextecho_donate.views.projects import ProjectView
from contextecho_redaction import Options, format_terms
from contextecho_schemas.text import one_line, with_and


@dataclass(frozen=True)
class Found:
    """Something that this machine says about the donor, and that is removed without asking."""

    what: str
    value: str


@dataclass(frozen=True)
class FormView:
    fields: dict[str, str | bool]
    status: Status
    notice: str
    projects: tuple[ProjectView, ...]
    working: bool  # on their sizes and exchanges
    subagents_offer: str  # empty if there are none
    has_draft: bool
    found: tuple[Found, ...]
    folder_allowed: bool  # by the settings file
    history: str  # whether other sessions are read


def in_effect(job: Job, name: str) -> Any:
    """`name` is of a choice that has one value. The settings file has no say in this."""
    return job.choices.project_folder is not False if name == "project_folder" else getattr(job.options, name)


def for_all(jobs: Sequence[Job], name: str) -> Any:
    """The loosest that any of them has, so the form never promises more than is done."""
    return max((in_effect(job, name) for job in jobs), key=STRICTEST_FIRST[name].index)


def terms_of_all(jobs: Sequence[Job]) -> tuple[str, ...]:
    first, *others = (job.choices.terms for job in jobs)
    common = set(first).intersection(*others)
    return tuple(term for term in first if term in common)


def form_fields(
    jobs: Sequence[Job], too_short: Sequence[str], projects: Sequence[ProjectView]
) -> dict[str, str | bool]:
    identities = [vars(job.choices.identity) for job in jobs]
    return {
        "terms": format_terms((*terms_of_all(jobs), *too_short)),
        "tier": for_all(jobs, "tier").value,
        **{f"own_code-{project.id}": project.answer for project in projects},
        **{f"scope-{project.id}": project.scope for project in projects},
        "name_model": for_all(jobs, "name_model"),
        "project_folder": for_all(jobs, "project_folder"),
        "with_subagents": all(job.choices.with_subagents for job in jobs),
    } | {part: text * all(other[part] == text for other in identities) for part, text in identities[0].items()}


def notice(job: Job) -> str:
    """On opening a single session."""
    past, purpose = job.past, f"This will replace {job.replaces.handle}." if job.replaces else ""
    if job.sent_copy:
        return f"{purpose} You start from what you sent, so all you took out then stays out."
    phrases = in_words(replace(past.entry.choices, scope=None))  # the form shows that
    if past.entry.unfinished:
        applied = "Your earlier choices for this session are back."
    else:
        applied = f"Your choices from last time apply again: {with_and(phrases)}." if phrases else ""
    return " ".join(filter(None, [purpose, past.warning, applied]))


def found_on(machine: Options, choices: Choices) -> tuple[Found, ...]:
    account = machine.account
    kinds = {"Name": account.names, "Email": account.emails, "Username": account.usernames}
    kinds |= {"Machine": account.machines, "Term in your settings": machine.terms}
    given = {part: None for identity in choices.identities for part in vars(identity).values()}
    kinds["Given before"] = tuple(part for part in given if part not in ("", *vars(choices.identity).values()))
    return tuple(Found(what, one_line(value)) for what, values in kinds.items() for value in values)
