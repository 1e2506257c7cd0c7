"""The options that every command which redacts has in common."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_schemas import BadInput, Identity, Scope, Tier

if TYPE_CHECKING:
    from contextecho_redaction import Options

Scrub = Annotated[
    list[str] | None,
    typer.Option("--scrub", metavar="A,B", help="Your own terms to remove, in every case and separator form."),
]
ScrubFile = Annotated[
    list[Path] | None, typer.Option("--scrub-file", metavar="FILE", help="A text file of such terms, as for --scrub.")
]
ScopeOption = Annotated[
    Scope,
    typer.Option(
        "--scope",
        help="conversation leaves out copies and bookkeeping; outline also thinking, and most of each tool call.",
    ),
]
Keep = Annotated[
    list[str] | None,
    typer.Option("--keep", metavar="A,B", help="Values to leave in, though a rule finds them. Never a credential."),
]
TierOption = Annotated[Tier, typer.Option("--tier", help="user_minimized also masks your personal disclosures.")]
DonorName = Annotated[str, typer.Option("--donor-name", help="Your name, to remove from the session.")]
DonorEmail = Annotated[str, typer.Option("--donor-email", help="Your email address, to remove from the session.")]
DonorInstitute = Annotated[str, typer.Option("--donor-institute", help="Your employer or institute, to remove.")]
NoNameModel = Annotated[bool, typer.Option("--no-name-model", help="Do not search prose for people's names.")]
NoProjectFolder = Annotated[
    bool, typer.Option("--no-project-folder", help="Do not read the project's git history, manifests and .env files.")
]
WithSubagents = Annotated[
    bool, typer.Option("--with-subagents", help="Take along its subagents' files, and the history of a fork.")
]
ShowSuspects = Annotated[bool, typer.Option("--show-suspects", help="Print the text of what may still be private.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]


def _as_typed(argument: str) -> str:
    """Bytes that the locale could not read are taken as UTF-8. A guess at anything else could leave the word in."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise BadInput(
            "A term or a name on the command line is not UTF-8 text.", "Convert it to UTF-8, or type it in again."
        ) from None


def given_identity(name: str, email: str, institute: str) -> Identity:
    return Identity(*(_as_typed(part).strip() for part in (name, email, institute)))


def split_terms(lists: list[str] | None) -> tuple[str, ...]:
    from contextecho_redaction import parse_terms

    return tuple(term for terms in lists or () for term in parse_terms(_as_typed(terms)))


def given_terms(scrub: list[str] | None, files: list[Path] | None) -> tuple[str, ...]:
    from contextecho_redaction.term_lists import read_terms

    return split_terms(scrub) + tuple(term for path in files or () for term in read_terms(path))


def redaction_options(
    scrub: list[str] | None = None,
    keep: list[str] | None = None,
    tier: Tier = Tier.FULL_REDACTED,
    donor_name: str = "",
    donor_email: str = "",
    donor_institute: str = "",
    no_name_model: bool = False,
    no_project_folder: bool = False,
    scope: Scope = Scope.EVERYTHING,
    scrub_files: list[Path] | None = None,
) -> Options:
    """The flags, together with the user's settings file and local account."""
    from contextecho_redaction import Options

    return Options(
        terms=given_terms(scrub, scrub_files),
        scope=scope,
        keep=split_terms(keep),
        tier=tier,
        identity=given_identity(donor_name, donor_email, donor_institute),
        name_model=not no_name_model,
        project_folder=not no_project_folder,
    ).on_this_machine()
