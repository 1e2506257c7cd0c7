"""`prepare` and `submit`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from contextecho_donate.commands.shared import several
from contextecho_donate.commands.shared.console import progress_bar, say, show, show_json
from contextecho_donate.commands.shared.redaction_options import (
    Json,
    Keep,
    NoNameModel,
    NoProjectFolder,
    Scrub,
    ScrubFile,
    ShowSuspects,
    WithSubagents,
    given_identity,
    given_terms,
    split_terms,
)
from contextecho_schemas import BadInput, Blocked, Progress, Scope, Tier
from contextecho_schemas.text import shell_word

if TYPE_CHECKING:
    from contextecho_consent import Bundle
    from contextecho_discovery import Session
    from contextecho_donate.flow.output_folder import Output
    from contextecho_donate.flow.preparing import Prepared, Wish
    from contextecho_redaction.pipeline.workers import Pool

_NO_RELAY = (
    "No relay is set, and none is built in.",
    "Pass --relay-url or set CONTEXTECHO_RELAY_URL to the address that the collection gave you.",
)


def prepare(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The bundle's folder. For several, their parent.")],
    sources: several.Sources = None,
    agree: Annotated[
        bool, typer.Option("--agree", help="Agree to the conditions, which are shown without it.")
    ] = False,
    anonymous: Annotated[bool, typer.Option("--anonymous", help="Keep your name out of the public dataset.")] = False,
    scrub: Scrub = None,
    keep: Keep = None,
    tier: Annotated[
        Tier | None,
        typer.Option(help="user_minimized also masks your personal disclosures. By default as last time, or not."),
    ] = None,
    donor_name: Annotated[str, typer.Option(help="Removed from the session, and credited unless --anonymous.")] = "",
    donor_email: Annotated[str, typer.Option(help="Removed from the session, and told only to the maintainers.")] = "",
    donor_institute: Annotated[
        str, typer.Option(help="Removed from the session, and told only to the maintainers.")
    ] = "",
    no_name_model: NoNameModel = False,
    no_project_folder: NoProjectFolder = False,
    as_json: Json = False,
    show_suspects: ShowSuspects = False,
    scrub_file: ScrubFile = None,
    scope: Annotated[
        Scope | None, typer.Option(help="How much of the session to send. By default as last time, or everything.")
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", help="Be credited by name, though you chose anonymity for this session.")
    ] = False,
    forget_choices: Annotated[
        bool, typer.Option("--forget-choices", help="Apply none of your earlier choices for this session.")
    ] = False,
    project: several.Projects = None,
    agent: several.Agents = None,
    since: several.Since = "",
    until: several.Until = "",
    workers: several.Workers = None,
    with_subagents: WithSubagents = False,
) -> None:
    """Redact a session and write the bundle that `submit` sends. Your earlier choices for it apply. Uses no network."""
    from contextecho_donate.commands.shared.donation_summary import conditions_text, show_bundle

    if not agree:
        (say if as_json else show)(conditions_text())
        raise BadInput("You have not agreed to these conditions, so nothing was written.", "To agree, add --agree.")
    from contextecho_donate.commands.shared.summary import redaction_json, show_redaction
    from contextecho_donate.flow.gathering import names_one
    from contextecho_donate.flow.preparing import Wish

    if anonymous and public:
        raise BadInput("--anonymous and --public contradict each other.", "Give one of them.")
    wish = Wish(
        terms=given_terms(scrub, scrub_file),
        keep=split_terms(keep),
        tier=tier,
        scope=scope,
        identity=given_identity(donor_name, donor_email, donor_institute),
        public=public if public or anonymous else None,
        name_model=not no_name_model,
        project_folder=not no_project_folder,
        forget=forget_choices,
        workers=workers,
        with_subagents=with_subagents,
    )
    sources, chosen = sources or [], several.session_filter(project, agent, since, until)
    wish.check()
    if not names_one(sources, chosen):
        run = several.Run.over(sources, chosen, out, partial(_prepare_into, wish), workers)
        ending = f"\nNothing has been sent. Read them, then run:\n  contextecho-donate submit {shell_word(out)}"
        run.tell(as_json, show_suspects, ending)
        return
    prepared = _prepare_one(sources[0], out, wish)
    bundle, redaction = prepared.bundle, prepared.redaction
    if as_json:
        for note in filter(None, [redaction.damage_note(), *prepared.notes]):
            say(note)
        earlier = {"earlier_choices": prepared.applied}
        show_json(redaction_json(redaction, show_suspects) | _bundle_json(bundle) | earlier)
        return
    show_redaction(redaction, with_suspects=show_suspects)
    show()
    show_bundle(bundle)
    for note in prepared.notes:
        show(f"\n{note}")
    show(f"\nNothing has been sent. Read {bundle.files[0]}, then run:")
    show(f"  contextecho-donate submit {shell_word(out)}")


def _prepare_one(source: Path, out: Path, wish: Wish) -> Prepared:
    """After a failed audit the earlier bundle goes too, as `submit` would send it in the place of this one."""
    from dataclasses import replace

    from contextecho_consent.bundle import BUNDLE_FILES
    from contextecho_donate.commands.shared.summary import show_audit
    from contextecho_donate.flow.output_folder import not_ours, replacing
    from contextecho_donate.flow.preparing import prepare_session
    from contextecho_redaction import AuditFailed

    made: Prepared | AuditFailed
    with progress_bar() as progress, replacing(out, [source], progress) as output:
        if taken := [name for name in BUNDLE_FILES if not output.is_free(name)]:
            raise not_ours(out / taken[0])
        try:
            made = prepare_session(source, output.stage, wish, progress)
        except AuditFailed as failure:
            made = failure
    if isinstance(made, AuditFailed):
        show_audit(made.report, say)
        say("\n".join([*output.notes, f"No bundle is left in {out}."]))
        raise made
    return replace(made.moved_to(out), notes=(*made.notes, *output.notes))


def _prepare_into(wish: Wish, output: Output, session: Session, progress: Progress, pool: Pool) -> several.Made:
    from contextecho_donate.flow.output_folder import output_name
    from contextecho_donate.flow.preparing import prepare_session

    name = output_name(session.path)
    made, folder = prepare_session(session.path, output.stage / name, wish, progress, pool=pool), output.folder / name
    more = _bundle_json(made.bundle) | {"bundle": str(folder), "earlier_choices": made.applied}
    return several.Made.of(folder, made.moved_to(folder).redaction, made.notes, **more)


def _bundle_json(bundle: Bundle) -> dict[str, Any]:
    files = [{"name": path.name, "bytes": path.stat().st_size} for path in bundle.files]
    return {"bundle": str(bundle.folder), "session_id": bundle.manifest.session_id, "files": files}


def submit(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A bundle, or the folder of several from `prepare`.")],
    relay_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The relay. By default, CONTEXTECHO_RELAY_URL.")
    ] = None,
    hub_repo: Annotated[
        str | None,
        typer.Option(metavar="OWNER/NAME", help="Open a pull request on this Hugging Face dataset, with your token."),
    ] = None,
    replace: Annotated[
        str | None, typer.Option(metavar="ID", help="Put this bundle in the place of a donation of yours.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Audit, show what would be sent, and send nothing.")
    ] = False,
    as_json: Json = False,
    redact_again: Annotated[
        bool, typer.Option("--redact-again", help="First take out of the bundle what today's rules find in it.")
    ] = False,
) -> None:
    """Audit a bundle again and upload it (network)."""
    import contextecho_relay_client as client
    from contextecho_consent.original_agents import original_agent_note
    from contextecho_consent.original_review import original_review_note
    from contextecho_donate.commands.shared.donation_summary import show_receipt
    from contextecho_donate.commands.shared.several_bundles import submit_each
    from contextecho_donate.flow.locks import exclusive
    from contextecho_donate.flow.sendable_bundles import bundles_in, open_latest
    from contextecho_relay_client.donations import check_replacement, send_donation_to_hub
    from contextecho_relay_client.hub import hub_address
    from contextecho_relay_client.upload import MAY_HAVE_ARRIVED

    if hub_repo and (relay_url or replace):
        raise BadInput("--hub-repo goes with neither --relay-url nor --replace.", "Choose a relay or the Hub.")
    with progress_bar() as progress:
        context.with_resource(exclusive("folder", folder, progress))
    if bundles := bundles_in(folder):
        if hub_repo or replace or redact_again:
            raise BadInput("--hub-repo, --replace and --redact-again take one bundle.", f"Name one: {bundles[0]}")
        if not (relay := client.relay_address(relay_url)) and not dry_run:
            raise BadInput(*_NO_RELAY)
        submit_each(bundles, None if dry_run else relay, as_json)
        return
    bundle = open_latest(folder)
    replaces = client.find_receipt(replace, relay_url) if replace else None
    if hub_repo:
        destination: str | None = f"{hub_address(hub_repo)}/datasets/{hub_repo}"
    else:
        destination = replaces.destination if replaces else client.relay_address(relay_url)
    if not destination and not dry_run:
        raise BadInput(*_NO_RELAY)
    if replaces:
        check_replacement(replaces, bundle)
    if not hub_repo and (note := original_agent_note(bundle.manifest.agent)):
        say(note)
    more: dict[str, Any] = {}
    if redact_again:
        bundle, more["redacted_again"] = _redact_again(bundle, say if as_json else show)
    if dry_run or not destination:
        _dry_run(bundle, destination, as_json, more)
        return
    told: list[str] = []
    try:
        with _naming_the_way_through(), progress_bar() as progress:
            if hub_repo:
                receipt = send_donation_to_hub(bundle, hub_repo, progress)
            else:
                receipt = client.send_donation(bundle, destination, progress, replaces=replaces, tell=told.append)
    except KeyboardInterrupt:
        if _may_have_arrived(bundle):
            say(MAY_HAVE_ARRIVED)
        raise
    if as_json:
        show_json(receipt.as_json() | more)
    else:
        show_receipt(receipt)
        show(f"\nThank you. To take it back: contextecho-donate withdraw {receipt.submission_id}")
    if not receipt.owned and not hub_repo:
        told.append(original_review_note(bundle.files[0]))
    for note in filter(None, told):
        (say if as_json else show)(f"\n{note}")


def _may_have_arrived(bundle: Bundle) -> bool:
    from contextecho_relay_client import receipts

    return any(r.in_doubt and r.sha256 == bundle.sha256 for r in receipts(unconfirmed=True))


def _redact_again(bundle: Bundle, out: Callable[[str], None]) -> tuple[Bundle, dict[str, int]]:
    """Also gives the number of replacements of each kind."""
    from contextecho_consent.again import redact_bundle_again

    with progress_bar() as progress:
        bundle, redaction = redact_bundle_again(bundle.folder, progress)
    if not redaction:
        out("Today's rules find nothing more in the bundle, so it is unchanged.\n")
        return bundle, {}
    out("The bundle was redacted again, under the consent and choices that it was made with. Also replaced:")
    for title, count in redaction.counts().items():
        out(f"  {title:<34}{count:>9,}")
    if lines := sorted({line for item in redaction.removed for line in item.lines}):
        out(f"Lines: {', '.join(map(str, lines[:12]))}{' and more' if lines[12:] else ''}.")
    if any(item.kind.is_credential for item in redaction.removed):
        out("If this bundle was ever sent or shared, change those credentials.")
    out("")
    return bundle, redaction.counts()


@contextmanager
def _naming_the_way_through() -> Iterator[None]:
    """An unchanged bundle fails its audit when the rules, or the donor's settings, have become stricter since."""
    from contextecho_redaction import AuditFailed

    try:
        yield
    except AuditFailed as failure:
        if not all(check.ran for check in failure.report.checks):
            raise
        raise Blocked(
            failure.cause,
            "Nothing was sent. The rules are stricter than when this bundle was made. To take that out of it, "
            "run the same command with --redact-again.",
        ) from failure


def _dry_run(bundle: Bundle, destination: str | None, as_json: bool, more: dict[str, Any]) -> None:
    from contextecho_donate.commands.shared.donation_summary import show_bundle

    with _naming_the_way_through(), progress_bar() as progress:
        bundle.audit(progress)
    if as_json:
        show_json({"submission_id": None, "dry_run": True, "destination": destination} | _bundle_json(bundle) | more)
        return
    show_bundle(bundle)
    where = f"It would go to {destination}." if destination else "No relay is set."
    show(f"\nThe audit passed. {where} Nothing was sent.")


def register(app: typer.Typer) -> None:
    app.command("prepare")(prepare)
    app.command("submit")(submit)
