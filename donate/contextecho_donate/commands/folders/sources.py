"""From a command's SRC arguments and filters to sessions."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from contextecho_discovery import Adapter, Session, Unreadable, adapters, summarize
from contextecho_discovery.listing import scan_sessions, sessions_at
from contextecho_discovery.projects import as_path
from contextecho_donate.commands.shared.pipes import DASH
from contextecho_schemas import BadInput, DonateError, Progress
from contextecho_schemas.files import same_file
from contextecho_schemas.text import counted, one_line


@dataclass(frozen=True)
class SourceFlags:
    sources: Annotated[
        list[Path] | None,
        typer.Argument(metavar="SRC...", help="Sessions, or folders of them. With none, a filter picks from `list`."),
    ] = None
    project: Annotated[
        list[str] | None, typer.Option("--project", metavar="NAME", help="Only this project's. Can be repeated.")
    ] = None
    agent: Annotated[
        list[str] | None, typer.Option("--agent", metavar="NAME", help="Only this agent's. Can be repeated.")
    ] = None
    since: Annotated[str, typer.Option("--since", metavar="DAY", help="Only those begun on that day or later.")] = ""
    until: Annotated[str, typer.Option("--until", metavar="DAY", help="Only those begun on that day or earlier.")] = ""

    def filter(self) -> Callable[[Session], bool] | None:
        """A session must fit each part that is given. None if no part is."""
        projects = {re.split(r"[/\\]", project.strip().rstrip("/\\"))[-1].casefold() for project in self.project or ()}
        agents = {_agent_id(name) for names in self.agent or () for name in names.split(",") if name.strip()}
        since, until = _day(self.since), _day(self.until)

        def admits(session: Session) -> bool:
            return (
                (not projects or not projects.isdisjoint(_names_of(session)))
                and (not agents or session.agent in agents)
                and since <= session.day <= (until or session.day)
            )

        return admits if projects or agents or since or until else None

    def single(self) -> Path | None:
        """The session, if the arguments name just one. `--out` is then no folder of several."""
        sources = self.sources or []
        return sources[0] if len(sources) == 1 and not (self.filter() or os.path.isdir(sources[0])) else None


def _names_of(session: Session) -> tuple[str, str]:
    """Its project's, and that of the worktree or the folder inside it."""
    return session.project.casefold(), as_path(session.folder).name.casefold()


def _day(typed: str) -> str:
    if not typed:
        return ""
    with suppress(ValueError):
        if parts := re.fullmatch(r"\s*(\d{4})[-/.](\d\d?)[-/.](\d\d?)\s*", typed):
            return date(*map(int, parts.groups())).isoformat()
    raise BadInput(f"“{one_line(typed, 40)}” is not a day.", "Write it as year, month and day: 2026-01-31.")


@dataclass
class FoundSessions:
    sessions: list[Session] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)  # in a folder: subagents' files, and those with no prompt
    filtered_out: int = 0
    never_sent: dict[Path, str] = field(default_factory=dict)  # each with the policy's refusal
    given: Counter[str] = field(default_factory=Counter)  # with `only_new`, how many have each other standing


def _agent_id(typed: str) -> str:
    """An agent by its id or its name, in any spelling, or by how they begin: `claude`, `Gemini CLI`."""
    wanted = _letters(typed)
    fitting = [a.id for a in adapters() if any(_letters(name).startswith(wanted) for name in (a.id, a.name))]
    if len(fitting) != 1:
        known = ", ".join(agent.id for agent in adapters())
        raise BadInput(f"“{one_line(typed, 40)}” does not name one agent.", f"Choose from {known}.")
    return fitting[0]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def find_sessions(flags: SourceFlags, out: Path, progress: Progress, *, only_new: bool = False) -> FoundSessions:
    """Each session once. With no source, the filter picks from this machine's. What is under `out` is no source.

    A file that cannot be read is noted. Raises `BadInput` only if there is nothing to work on or to report.
    """
    from contextecho_consent.choices import Store
    from contextecho_donate.core.returning import Given
    from contextecho_redaction.policy import Forbidden, Policies

    sources, admits, given = flags.sources or [], flags.filter(), Given(Store())
    if not (sources or admits or only_new):
        raise BadInput(
            "No session was named.",
            "Give files or folders, or pick from this machine's sessions with --project, --agent, --since or --until.",
        )
    if DASH in sources:
        raise BadInput("Only `redact` reads standard input, and only by itself.", "Name files, or give it just -.")
    picked, policies = FoundSessions(), Policies()
    for found, named in _read(sources, out, progress):
        if isinstance(found, Unreadable):
            picked.unreadable.append(found)
        elif admits and not admits(found):
            picked.filtered_out += 1
        elif not named and (policy := policies.of(found.folders)).forbidding:
            picked.never_sent[found.path] = policy.refusal
        elif only_new and not (standing := given.standing(found, moved=True)).has_more:
            picked.given[standing.value] += 1
        elif named or found.turns or found.agent == Adapter.id:
            picked.sessions.append(found)
        else:
            picked.passed_over.append(found.path)
    if not (picked.sessions or picked.unreadable or (only_new and (picked.given or picked.never_sent))):
        if picked.never_sent:
            raise Forbidden(next(iter(picked.never_sent.values())), "No other session is left, so nothing was written.")
        if picked.filtered_out:
            cause = f"The filter leaves none of {counted(picked.filtered_out, 'session')}."
            raise BadInput(cause, "`contextecho-donate list` shows each one's project, agent and day.")
        raise BadInput("No session with a prompt was found there.", "`contextecho-donate list` shows yours.")
    return picked


def _read(sources: Sequence[Path], out: Path, progress: Progress) -> Iterator[tuple[Session | Unreadable, bool]]:
    """Beside each, whether it was named rather than found."""
    progress("Reading the sessions", 0, 0)
    if not sources:
        yield from ((found, False) for found in scan_sessions())
    paths: dict[str, Path] = {}
    for source in sources:
        if os.path.isdir(source) and same_file(source, out):
            raise BadInput(f"{out} holds the sessions themselves.", "Give --out a folder of its own.")
        try:
            inside, closed = sessions_at([source])
        except (DonateError, OSError) as error:
            inside, closed = {}, [Unreadable.of(source, error)]
        yield from ((folder, False) for folder in closed)
        for path in sorted(inside):
            if not (_within(out, source) and _within(path, out)):
                paths.setdefault(os.path.realpath(path), path)
    named = set(map(os.path.realpath, sources))
    for done, (real, path) in enumerate(paths.items()):
        progress("Reading the sessions", done, len(paths))
        try:
            yield summarize(path), real in named
        except (DonateError, OSError) as error:
            yield Unreadable.of(path, error), real in named


def _within(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
