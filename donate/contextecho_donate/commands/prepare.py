"""`prepare`."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_consent import Bundle
from contextecho_consent.bundle import BUNDLE_FILES
from contextecho_consent.choices import DONOR, Credit, Store
from contextecho_consent.conditions import check_email, tidy_identity
from contextecho_consent.original_agents import original_agent_note
from contextecho_donate.commands.folders.output import Output, not_ours, output_name, replacing
from contextecho_donate.commands.folders.results import Made, Results
from contextecho_donate.commands.folders.sources import SourceFlags
from contextecho_donate.commands.shared.console import Json, progress_bar, say, show, show_json
from contextecho_donate.commands.shared.donation_summary import (
    bundle_json,
    conditions_text,
    how_to_widen,
    scope_note,
    show_bundle,
)
from contextecho_donate.commands.shared.redaction_options import CopyFlags, ShowSuspects, job_for
from contextecho_donate.commands.shared.summary import redaction_json, remarks, show_audit, show_redaction
from contextecho_schemas import BadInput, Identity, Level, Progress
from contextecho_schemas.text import shell_word

if TYPE_CHECKING:
    from contextecho_donate.core.job import Job
    from contextecho_donate.core.remembering import Request


def prepare(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The bundle's folder. For several, their parent.")],
    picked: SourceFlags,
    flags: CopyFlags,
    agree: Annotated[bool, typer.Option("--agree", help="Agree to the conditions, shown without it.")] = False,
    new: Annotated[
        bool, typer.Option("--new", help="Take the sessions that are new or have grown since you donated them.")
    ] = False,
    public: Annotated[bool, typer.Option("--public", help="Be credited by name in the public dataset.")] = False,
    anonymous: Annotated[bool, typer.Option("--anonymous", help="Stay anonymous there. This is the default.")] = False,
    terms_for: Annotated[
        Level, typer.Option("--terms-for", help="Remember the terms for all your sessions, or for fewer.")
    ] = Level.DONOR,
    as_json: Json = False,
    show_suspects: ShowSuspects = False,
) -> None:
    """Redact a session and write the bundle that `submit` sends. Uses no network.

    Your choices are remembered. A name, email address or institute that you give also goes to the maintainers.
    The default scope is the one that you last chose for the session, or else prose: the talk, without your code.
    """
    from contextecho_donate.core.job import DONATION_SCOPE
    from contextecho_donate.reports.deleting import delete_what_quotes

    if not agree:
        (say if as_json else show)(conditions_text())
        raise BadInput("You have not agreed to these conditions, so nothing was written.", "To agree, add --agree.")
    if anonymous and public:
        raise BadInput("--anonymous and --public contradict each other.", "Give one of them.")
    request = flags.request(DONATION_SCOPE)
    identity, store = tidy_identity(request.choices.identity), Store()
    if new and identity == Identity():
        identity = (store.read(DONOR).choices.credit or Credit()).identity
    check_email(identity.email)
    credit = Credit(identity, public) if public or identity != Identity() else None
    choices = replace(request.choices, identity=identity, credit=credit)
    request = replace(request, choices=choices, donating=True, terms_for=terms_for)
    delete_what_quotes(choices.terms)
    if not new and (source := picked.single()):
        return _prepare_one(source, out, request, as_json, show_suspects)
    ending = f"\nNothing has been sent. Read them, then run:\n  {_submit_line(out)}"
    Results.of(picked, request, out, _prepare_into, only_new=new).tell(as_json, show_suspects, ending)


def _submit_line(out: Path) -> str:
    """With last time's relay, unless another is set."""
    from contextecho_donate.core.returning import Given
    from contextecho_relay_client import relay_address

    relay = ""
    with suppress(BadInput):  # `submit` says what is wrong with the one that is set
        relay = "" if relay_address() else Given(Store()).last_relay()
    return f"contextecho-donate submit {shell_word(out)}" + f" --relay-url {relay}" * bool(relay)


def _prepare_one(source: Path, out: Path, request: Request, as_json: bool, show_suspects: bool) -> None:
    """After a failed audit the earlier bundle goes too, as `submit` would send it in the place of this one."""
    with job_for(source, request) as job:
        with progress_bar() as progress, replacing(out, [source], progress) as output:
            if taken := [name for name in BUNDLE_FILES if not output.is_free(name)]:
                raise not_ours(out / taken[0])
            if (report := job.redact(progress).report).passed:
                bundle, notes = _write(job, output.stage)
        if not report.passed:
            show_audit(report, say)
            say("\n".join([*output.notes, f"No bundle is left in {out}."]))
            report.require_passed()
        bundle, notes = replace(bundle, folder=out), [*notes, *output.notes]
        if as_json:
            say("\n".join([*remarks(job), scope_note(bundle.scope), *notes]))
            return show_json(redaction_json(job, bundle.files[0], show_suspects) | bundle_json(bundle))
        show_redaction(job, with_suspects=show_suspects)
        widening = how_to_widen(bundle.scope) if job.widest is not bundle.scope else ""
    show()
    show_bundle(bundle)
    for note in filter(None, [widening, *notes]):
        show(f"\n{note}")
    show(f"\nNothing has been sent. Read {bundle.files[0]}, then run:\n  {_submit_line(out)}")


def _prepare_into(output: Output, job: Job, progress: Progress) -> Made:
    name = output_name(job.session)
    job.redact(progress)
    (bundle, notes), folder = _write(job, output.stage / name), output.folder / name
    more = bundle_json(bundle) | {"bundle": str(folder), "out": str(folder / bundle.files[0].name)}
    return Made.of(job, folder, notes, scope_note(bundle.scope), **more)


def _write(job: Job, folder: Path) -> tuple[Bundle, list[str]]:
    """With what the donor should be told of it."""
    if (credit := job.choices.credit) and credit.public and not credit.named:
        raise BadInput("Public credit needs a name.", "Give one with --donor-name.")
    notes = [f"Looser than last time, as you asked: {how}" for how in job.looser()]
    if credit and credit.identity.name and not credit.public:
        notes.append("You stay anonymous in public. --public credits you by name.")
    notes += [job.past.warning, original_agent_note(job.manifest().agent)]
    return job.write_bundle(folder), [*filter(None, notes)]
