"""The Redact step's form. Each keystroke and each tick changes the choices themselves."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from contextecho_consent.choices import DONOR, Choices, Entry
from contextecho_consent.choices.values import strictest
from contextecho_consent.conditions import tidy_identity
from contextecho_discovery import Joined, Session
from contextecho_donate.core.background import Status
from contextecho_donate.core.job import DONATION_SCOPE, Job
from contextecho_donate.core.run import Run
from contextecho_donate.views import wording
from contextecho_donate.views.form import FormView, for_all, form_fields, found_on, in_effect, notice, terms_of_all
from contextecho_donate.views.wording import HISTORY, HISTORY_OFF
from contextecho_donate.wizard.projects import Projects
from contextecho_redaction import Options, parse_terms
from contextecho_redaction.term_lists import is_too_short
from contextecho_schemas import Tier
from contextecho_schemas.text import counted, human_size, with_and

_DEFAULTS = Choices().options(Options(), DONATION_SCOPE)


class Form:
    def __init__(self, run: Run, sessions: Mapping[Job, Session]) -> None:
        self._run, self._store = run, run.context.store
        self._too_short: tuple[str, ...] = ()  # typed, perhaps as the beginning of a term
        self.projects = Projects(run, sessions)
        first = run.jobs[0]
        self._notice = wording.FOR_ALL if run.jobs[1:] else notice(first)
        self._subagents_offer = "" if run.jobs[1:] or first.replaces else _subagents_offer(first)

    def edit(
        self,
        *,
        terms: str | None = None,
        before: str = "",
        tier: Tier | None = None,
        name_model: bool | None = None,
        project_folder: bool | None = None,
        with_subagents: bool | None = None,
        name: str | None = None,
        email: str | None = None,
        institute: str | None = None,
    ) -> None:
        """Only what is given changes. `before` is what the box of terms held, so a stale page removes no other term."""
        picked = {"tier": tier, "name_model": name_model, "project_folder": project_folder}
        with self._store.locked():
            for choice, value in picked.items():
                if value is not None:
                    self._pick(choice, value)
            for part, text in {"name": name, "email": email, "institute": institute}.items():
                if text is not None:
                    self._identify(part, text)
            if terms is not None:
                self._edit_terms(parse_terms(before), parse_terms(terms))
            if with_subagents is not None and self._subagents_offer:
                self._take_along(self._run.jobs[0], with_subagents)

    def check(self) -> None:
        """Raises if something that was typed does not apply."""
        Options(self._too_short)

    def discard(self) -> None:
        for job in self._run.editable:
            self._store.discard_draft(job.levels.key)

    def view(self, status: Status) -> FormView:
        jobs, machine = self._run.editable, self._run.context.machine
        working = self.projects.working  # read first: work that has ended has published its result
        projects = self.projects.view(waiting=status.running)
        return FormView(
            fields=form_fields(jobs, self._too_short, projects),
            status=status,
            notice=self._notice,
            projects=projects,
            working=working or self.projects.working,
            subagents_offer="" if self._run.jobs[1:] else self._subagents_offer,
            has_draft=any(job.levels.entry.unfinished for job in jobs),
            found=found_on(machine, jobs[0].choices),
            folder_allowed=machine.project_folder,
            history=HISTORY if machine.history else HISTORY_OFF,
        )

    def _pick(self, name: str, picked: Any) -> None:
        """A session that is stricter than the form showed stays so. Only a stricter choice reaches later sessions."""
        jobs, default = self._run.editable, getattr(_DEFAULTS, name)
        shown, had = for_all(jobs, name), {job: in_effect(job, name) for job in jobs}
        wider = None if strictest(name, (picked, default)) == default else picked
        for job in jobs if picked != shown else ():
            own = picked if had[job] == shown else strictest(name, (picked, had[job]))
            job.levels.choose(_setting(name, own))
            if had[job] == shown:
                self._store.choose(DONOR, _setting(name, wider))

    def _identify(self, part: str, text: str) -> None:
        def given(text: str, choices: Choices) -> Choices:
            return replace(choices, identity=tidy_identity(replace(choices.identity, **{part: text})))

        self._store.choose(DONOR, partial(given, text))
        jobs = self._run.editable
        for job in jobs if len({getattr(job.choices.identity, part) for job in jobs}) == 1 else ():
            self._store.choose(job.levels.key, partial(given, ""))

    def _edit_terms(self, before: tuple[str, ...], after: tuple[str, ...]) -> None:
        """A term that goes is taken from the widest level only: it may be the beginning of one that is being typed."""
        jobs, self._too_short = self._run.editable, tuple(filter(is_too_short, after))
        for term in (term for term in before if term not in after):
            gone = Choices((term,))
            keys = {job.levels.keys[job.levels.level_of(gone)] for job in jobs}
            for key in keys if keys == {DONOR} or gone.minus(Choices(terms_of_all(jobs))) == Choices() else ():
                self._store.choose(key, partial(Choices.minus, other=gone))
        new = Choices(after).minus(Choices((*terms_of_all(jobs), *self._too_short)))
        self._store.choose(DONOR, lambda choices: choices.plus(new))

    def _take_along(self, job: Job, wanted: bool) -> None:
        """The session's own records get other lines, so what was read is counted anew."""
        if wanted == job.choices.with_subagents:
            return
        own = [(line, joined) for joined, (line, _) in enumerate(Joined(job.session).numbered(), 1) if line]
        lines = dict(own) if wanted else {joined: line for line, joined in own}

        def changed(entry: Entry) -> Entry:
            read = tuple((lines[line], part, outlined) for line, part, outlined in entry.read if line in lines)
            return replace(entry, choices=replace(entry.choices, with_subagents=wanted), read=read, unfinished=True)

        job.levels.update(changed)


def _setting(name: str, value: Any) -> Callable[[Choices], Choices]:
    return lambda choices: replace(choices, **{name: value})


def _subagents_offer(job: Job) -> str:
    joined = Joined(job.session)
    parts = [f"the work of its {counted(len(joined.subagents), 'subagent')}"] if joined.subagents else []
    parts += ["the history from before it was forked"] if joined.parents else []
    return f"Take along {with_and(parts)} (up to {human_size(joined.size - joined.own.size)})." if parts else ""
