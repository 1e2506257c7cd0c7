"""The options of the commands that redact, and the job that they open."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_consent.choices import Choices
from contextecho_discovery import open_session
from contextecho_schemas import BadInput, Identity, Scope, Tier

if TYPE_CHECKING:
    from contextecho_donate.core.job import Job
    from contextecho_donate.core.remembering import Request

NO_HISTORY = "Learn nothing from this machine's other sessions."
ShowSuspects = Annotated[
    bool, typer.Option("--show-suspects", help="Print what was removed on doubt, which --keep puts back.")
]


@dataclass(frozen=True)
class TermFlags:
    scrub: Annotated[
        list[str] | None,
        typer.Option("--scrub", metavar="A,B", help="Your own terms to remove, in every case and separator form."),
    ] = None
    scrub_file: Annotated[
        list[Path] | None, typer.Option("--scrub-file", metavar="FILE", help="A text file of such terms.")
    ] = None
    keep: Annotated[
        list[str] | None,
        typer.Option(
            "--keep", metavar="A,B", help="Values to leave in, though found or suspected. Never a credential."
        ),
    ] = None
    donor_name: Annotated[str, typer.Option("--donor-name", help="Your name, to remove from the session.")] = ""
    donor_email: Annotated[str, typer.Option("--donor-email", help="Your email address, to remove.")] = ""
    donor_institute: Annotated[
        str, typer.Option("--donor-institute", help="Your employer or institute, to remove.")
    ] = ""

    def choices(self) -> Choices:
        from contextecho_consent.choices import Choices
        from contextecho_redaction import Options
        from contextecho_redaction.term_lists import read_terms

        terms = split_terms(self.scrub) + tuple(term for path in self.scrub_file or () for term in read_terms(path))
        identity = given_identity(self.donor_name, self.donor_email, self.donor_institute)
        return Choices(Options(terms).terms, split_terms(self.keep), identity=identity)


@dataclass(frozen=True)
class RedactionFlags(TermFlags):
    tier: Annotated[
        Tier | None,
        typer.Option(
            "--tier",
            help="user_minimized also masks what you said about yourself. The default is your earlier choice, "
            "or else full_redacted.",
        ),
    ] = None
    no_name_model: Annotated[bool, typer.Option("--no-name-model", help="Do not use the model for names in prose.")] = (
        False
    )
    no_project_folder: Annotated[
        bool, typer.Option("--no-project-folder", help="Do not read the project's git history, manifests and .env.")
    ] = False
    no_history: Annotated[bool, typer.Option("--no-history", help=NO_HISTORY)] = False
    forget_choices: Annotated[
        bool, typer.Option("--forget-choices", help="Apply none of your earlier terms, drops and other choices.")
    ] = False

    def choices(self) -> Choices:
        model, folder = not self.no_name_model, not self.no_project_folder
        return replace(super().choices(), tier=self.tier, name_model=model, project_folder=folder)

    def request(self, default_scope: Scope = Scope.EVERYTHING) -> Request:
        from contextecho_donate.core.remembering import Request

        return Request(self.choices(), default_scope, forget=self.forget_choices, history=not self.no_history)


@dataclass(frozen=True)
class SessionFlags(RedactionFlags):
    """For the commands that read a session."""

    scope: Annotated[
        Scope | None,
        typer.Option(
            "--scope",
            help="prose is the talk, with code, paths and unfamiliar names replaced. conversation has the code, "
            "thinking and tool calls too. outline is that without thinking, and with only the start of each tool call. "
            "everything is every record.",
        ),
    ] = None

    def choices(self) -> Choices:
        return replace(super().choices(), scope=self.scope)


@dataclass(frozen=True)
class CopyFlags(SessionFlags):
    """For the commands that write a copy of the session."""

    with_subagents: Annotated[
        bool, typer.Option("--with-subagents", help="Take along its subagents' files, and the history of a fork.")
    ] = False
    workers: Annotated[
        int | None, typer.Option("--workers", min=1, max=64, help="Processes to use. [default: by size]")
    ] = None

    def request(self, default_scope: Scope = Scope.EVERYTHING) -> Request:
        request = super().request(default_scope)
        choices = replace(request.choices, with_subagents=self.with_subagents)
        return replace(request, choices=choices, workers=self.workers)


@contextmanager
def job_for(source: Path, request: Request, state_folder: Path | None = None) -> Iterator[Job]:
    """A run of one. Its working copy lasts as long as the block."""
    from contextecho_donate.core.run import Run

    with closing(Run(open_session(source).size, request, state_folder)) as run:
        yield run.add(source)


def given_identity(*parts: str) -> Identity:
    return Identity(*(_as_typed(part).strip() for part in parts))


def split_terms(lists: list[str] | None) -> tuple[str, ...]:
    from contextecho_redaction import parse_terms

    return tuple(term for terms in lists or () for term in parse_terms(_as_typed(terms)))


def _as_typed(argument: str) -> str:
    """Bytes that the locale could not read are taken as UTF-8. A guess at anything else could leave the word in."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise BadInput(
            "A term or a name on the command line is not UTF-8 text.", "Convert it to UTF-8, or type it in again."
        ) from None
