"""The Redact step's question for each project: is this code yours to publish?"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from textwrap import shorten

from contextecho_consent.choices.values import STRICTEST_FIRST
from contextecho_discovery import Message
from contextecho_discovery.projects import project_name
from contextecho_donate.core.exchange import BothWays
from contextecho_donate.core.job import Job
from contextecho_donate.reading.layout import laid_out
from contextecho_donate.reading.passages import Passage, passage, plain
from contextecho_donate.views import wording
from contextecho_schemas import Scope
from contextecho_schemas.text import counted, one_line

_WHO = {"prompt": "You", "reply": "Reply", "tool_call": "Tool", "tool_result": "Result"}
_SHOWN, _LEAD_IN = 110, 40  # characters


@dataclass(frozen=True)
class Compared:
    who: str
    prose: Passage
    with_code: Passage


@dataclass(frozen=True)
class ProjectView:
    """The form's fields for it are `own_code-ID` and `scope-ID`."""

    id: str
    name: str
    asked: bool  # not if a yes could change nothing
    answer: str  # "yes", "no", or empty
    scope: str  # the widest that any of its sessions has
    finer: tuple[str, ...]  # the scopes on offer, after a yes
    sizes: dict[str, str]  # empty until they are worked out
    exchange: tuple[Compared, ...] | None  # None until it is redacted
    outcome: str  # what is sent as things stand


def project_id(job: Job) -> str:
    """It is the same in every run, so that a page which shows an earlier run cannot answer for another project."""
    return job.levels.answer_key.replace("/", "_")


def widest(jobs: Sequence[Job]) -> Scope:
    return max((job.options.scope for job in jobs), key=STRICTEST_FIRST["scope"].index)


def finer_scopes(jobs: Sequence[Job]) -> list[Scope]:
    """Those with code that at least one of them can have."""
    order = STRICTEST_FIRST["scope"]
    return [*order[1 : 1 + max(order.index(job.widest) for job in jobs)]]


def project_view(
    jobs: Sequence[Job], title: str, sizes: Mapping[Scope, str], exchange: Sequence[BothWays] | None
) -> ProjectView:
    """`title` is of the first session, which names it if it has no project."""
    levels, finer = jobs[0].levels, finer_scopes(jobs)
    folder = project_name(levels.project_folder)
    name = f"Project {one_line(folder, 40)}" if levels.answer_key == levels.project else f"“{one_line(title, 40)}”"
    return ProjectView(
        id=project_id(jobs[0]),
        name=name + f", {counted(len(jobs), 'session')}" * bool(jobs[1:]),
        asked=bool(finer),
        answer={True: "yes", False: "no", None: ""}[levels.own_code],
        scope=widest(jobs).value,
        finer=tuple(scope.value for scope in finer if levels.own_code),
        sizes={scope.value: size for scope, size in sizes.items()},
        exchange=None if exchange is None else tuple(map(_compared, exchange)),
        outcome=f"{name}. " * (not finer) + _outcome(jobs),
    )


def _outcome(jobs: Sequence[Job]) -> str:
    scope, answer = widest(jobs), jobs[0].levels.own_code
    name, sends = wording.SCOPES[scope]
    if answer is None:
        lead = "Unless you say yes" if scope is Scope.PROSE else "As you chose before"
    else:
        lead = "As you chose before" if answer and scope is Scope.PROSE else "To be sent"
    narrower = Counter(job.options.scope for job in jobs if job.options.scope is not scope)
    others = (f"{counted(n, 'session')} of these: only {one.value}." for one, n in narrower.items())
    replacing = [wording.REPLACEMENT_SCOPE] * any(job.replaces for job in jobs)
    limits = dict.fromkeys(limit for job in jobs for limit in job.policy.in_words())
    return " ".join([f"{lead if finer_scopes(jobs) else 'To be sent'}: {name}. {sends}", *others, *replacing, *limits])


def _compared(pair: BothWays) -> Compared:
    """Both are shown from shortly before where they first differ."""
    texts = [_on_one_line(pair.prose), _on_one_line(pair.with_code)]
    alike = next((at for at, (one, other) in enumerate(zip(*texts, strict=False)) if one != other), 0)
    start = texts[0].find(" ", alike - _LEAD_IN // 2, alike) + 1 if alike > _LEAD_IN else 0
    prose, with_code = (_opening("…" * bool(start) + text[start : start + 2 * _SHOWN]) for text in texts)
    return Compared(_WHO[pair.with_code.kind], prose, with_code)


def _on_one_line(message: Message) -> str:
    text = plain(laid_out(message.text, str)) if message.kind.startswith("tool_") else message.text
    return " ".join([message.name, *text.split(maxsplit=2000)[:2000]]).strip()


def _opening(text: str) -> Passage:
    shown = shorten(text, _SHOWN, placeholder="…", break_on_hyphens=False)
    return passage(shown if shown != "…" else one_line(text, _SHOWN), _SHOWN)
