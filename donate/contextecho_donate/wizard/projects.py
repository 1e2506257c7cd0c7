"""For each project of a run, whether its code is the donor's to publish, and with that its sessions' scope."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from contextecho_consent.choices import Choices
from contextecho_consent.choices.store import WITH_CODE
from contextecho_consent.choices.values import strictest
from contextecho_discovery import Session
from contextecho_donate.core.background import Task
from contextecho_donate.core.exchange import BothWays, exchange
from contextecho_donate.core.job import Job
from contextecho_donate.core.result import Recipe
from contextecho_donate.core.run import Run
from contextecho_donate.core.scope_sizes import scope_sizes
from contextecho_donate.views.projects import ProjectView, finer_scopes, project_id, project_view, widest
from contextecho_donate.views.session_row import title_of
from contextecho_schemas import BadInput, Cancelled, Progress, Scope


class Projects:
    """`project` is a `ProjectView.id`. The sizes and exchanges are worked out while the form is being looked at."""

    def __init__(self, run: Run, sessions: Mapping[Job, Session]) -> None:
        self._run, self._sessions, self._store = run, sessions, run.context.store
        self._task = Task[None]()
        self._sizes: dict[str, tuple[object, dict[Scope, str]]] = {}  # each with what it was worked out from
        self._exchanges: dict[str, tuple[Recipe, list[BothWays]]] = {}
        self._outlined = {job for jobs in self._grouped().values() for job in _outlined_among_others(jobs)}

    def answer(self, project: str, own_code: bool) -> None:
        """A yes widens the open sessions that have prose. Any other scope that a session was given stays."""
        jobs = self._of(project)
        with self._store.locked():
            if own_code is not jobs[0].levels.own_code:
                for job in (job for job in jobs if own_code and job.levels.entry.choices.scope is Scope.PROSE):
                    job.levels.choose(_with_scope(strictest("scope", (WITH_CODE, job.widest))))
            levels = jobs[0].levels
            update = levels.update if levels.answer_key == levels.key else partial(self._store.update, levels.project)
            update(lambda entry: replace(entry, own_code=own_code))

    def pick_scope(self, project: str, scope: Scope) -> None:
        """A session that is narrower than the form showed stays so. Only Outline reaches the project's later ones."""
        jobs = self._of(project)
        with self._store.locked():
            if not (levels := jobs[0].levels).own_code or scope not in finer_scopes(jobs):
                raise BadInput("That scope is not on offer.", "First say that the code is yours to publish.")
            if scope is (shown := widest(jobs)):
                return
            for job, had in [(job, job.options.scope) for job in jobs]:
                limit = had if had is not shown or (job in self._outlined and had is Scope.OUTLINE) else None
                job.levels.choose(_with_scope(strictest("scope", (scope, job.widest, limit))))
            if levels.answer_key == levels.project:
                self._store.choose(levels.project, _with_scope(scope if scope is Scope.OUTLINE else None))

    def view(self, *, waiting: bool) -> tuple[ProjectView, ...]:
        """While the donor is `waiting` for something else, no work is begun."""
        if not waiting and self._due():
            self._task.start("", self._work_out)
        return tuple(
            project_view(
                jobs,
                title_of(self._sessions[jobs[0]]),
                self._sizes.get(project, ((), {}))[1],
                self._exchanges[project][1] if project in self._exchanges else None,
            )
            for project, jobs in self._grouped().items()
        )

    @property
    def working(self) -> bool:
        return self._task.status.running

    def stop(self) -> None:
        self._task.cancel()

    def close(self) -> None:
        self.stop()
        self._task.wait(5)

    def _grouped(self) -> dict[str, list[Job]]:
        found: dict[str, list[Job]] = {}
        for job in self._run.editable:
            found.setdefault(project_id(job), []).append(job)
        return found

    def _of(self, project: str) -> list[Job]:
        if not (jobs := self._grouped().get(project)):
            raise BadInput("No session of that project is open.", "It may have been closed in a second tab.")
        return jobs

    def _due(self) -> Callable[[Progress], None] | None:
        for project, jobs in self._grouped().items():
            known = self._exchanges.get(project)
            if not known or known[0] != _any_scope(jobs[0].recipe):
                return partial(self._redact, project, jobs[0])
            if self._sizes.get(project, ((), {}))[0] != [job.recipe.source for job in jobs]:
                return partial(self._measure, project, jobs)
        return None

    def _work_out(self, progress: Progress) -> None:
        while work := self._due():
            progress("", 0, 0)
            work(progress)

    def _redact(self, project: str, job: Job, progress: Progress) -> None:
        recipe, found = _any_scope(job.recipe), list[BothWays]()
        try:
            found = exchange(recipe, progress, self._run.context.pool())
        except Cancelled:
            raise
        except Exception:  # the session's own redaction will say what is wrong
            pass
        self._exchanges[project] = recipe, found

    def _measure(self, project: str, jobs: list[Job], progress: Progress) -> None:
        sources = [job.recipe.source for job in jobs]
        self._sizes[project] = sources, scope_sizes(sources, progress)


def _outlined_among_others(jobs: list[Job]) -> list[Job]:
    """Outline was chosen for these alone, so no choice for all of them widens them, even by way of Outline."""
    outlined = [job for job in jobs if job.levels.entry.choices.scope is Scope.OUTLINE]
    return outlined if outlined != jobs else []


def _any_scope(recipe: Recipe) -> Recipe:
    return replace(recipe, options=replace(recipe.options, scope=WITH_CODE))


def _with_scope(scope: Scope | None) -> Callable[[Choices], Choices]:
    return lambda choices: replace(choices, scope=scope)
