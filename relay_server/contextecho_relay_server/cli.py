"""`contextecho-relay`."""

from __future__ import annotations

import io
import json
import signal
import sys
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from contextecho_drift.choices import Depth
from contextecho_relay_server.settings import PREFIX, Settings
from contextecho_schemas import BadInput, Blocked, DonateError, __version__
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.text import printable

app = typer.Typer(
    name="contextecho-relay",
    pretty_exceptions_enable=False,  # they would print local variables, which hold tokens and transcript text
    rich_markup_mode=None,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)

StoreOption = Annotated[Path, typer.Option(envvar=f"{PREFIX}STATE_DIR", help="The folder that keeps donations.")]
DatabaseOption = Annotated[
    str, typer.Option(help="postgresql://user@host/name. By default the one this store last used, or SQLite in it.")
]
ReleaseOption = Annotated[Path, typer.Option(help="The private folder of promoted sessions and the ledger.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def _show_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def _version(asked: bool) -> None:
    if asked:
        print(f"contextecho-relay {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True, help="Show it.")] = False,
) -> None:
    """Receive donated sessions, review them, and export a public dataset."""


@app.command()
def serve(
    store: StoreOption,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8088,
    workers: Annotated[int, typer.Option(min=1, help="Web worker processes.")] = 1,
    database_url: DatabaseOption = "",
    hub_repo: Annotated[str, typer.Option(help="Also copy donations to this private Hub dataset (network).")] = "",
    public_url: Annotated[str, typer.Option(help="The address that donors use, for the donor page and scripts.")] = "",
    install_spec: Annotated[str, typer.Option(help="Where the scripts install the wizard from: a git URL.")] = "",
    operator: Annotated[str, typer.Option(help="Who runs the relay and how to reach them, for the donor page.")] = "",
) -> None:
    """Run the relay, the donor page and the maintainer's console."""
    from contextecho_relay_server import serving

    settings = Settings.from_environment(store, database_url=database_url, hub_repo=hub_repo, workers=workers)
    if settings.hub_repo and not settings.hub_token:
        raise BadInput(f"There is no token for {settings.hub_repo}.", "Set HF_STAGING_TOKEN to one that may write it.")
    public_url, install_spec = public_url.rstrip("/") or settings.public_url, install_spec or settings.install_spec
    settings = replace(
        settings, public_url=public_url, install_spec=install_spec, operator=operator or settings.operator
    )
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # uvicorn takes it over, and ends by raising it again
    serving.serve(settings, host, port, workers)


@app.command()
def intake(
    store: StoreOption,
    release: ReleaseOption,
    database_url: DatabaseOption = "",
    hub_repo: Annotated[str, typer.Option(help="First copy donations from this Hub dataset (network).")] = "",
    run_quick: Annotated[
        bool, typer.Option("--run-quick", help="Probe each new session with a model (network).")
    ] = False,
    provider: Annotated[str, typer.Option(help="openai, anthropic, claude-cli or codex-cli.")] = "openai",
    model: Annotated[str | None, typer.Option(help="The model to probe.")] = None,
    base_url: Annotated[str | None, typer.Option(help="Its server.")] = None,
    api_key_env: Annotated[str | None, typer.Option(help="The variable with its key. A provider has its own.")] = None,
    judge_provider: Annotated[str | None, typer.Option(help="By default the target's.")] = None,
    judge_model: Annotated[str | None, typer.Option(help="By default the target.")] = None,
    judge_base_url: Annotated[str | None, typer.Option(help="By default the target's.")] = None,
    judge_api_key_env: Annotated[str | None, typer.Option(help="The variable with the judge's key.")] = None,
    no_judge_check: Annotated[bool, typer.Option("--no-judge-check", help="Skip the trial of the judge.")] = False,
    depth: Annotated[Depth, typer.Option(help="How many probes and positions --run-quick takes.")] = Depth.QUICK,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list what waits; send and promote nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Agree to send sessions to the model.")] = False,
    as_json: JsonOption = False,
    redact_again: Annotated[
        bool, typer.Option("--redact-again", help="First redact again every session that today's audit objects to.")
    ] = False,
) -> None:
    """Review waiting donations, promote what passes, and rewrite the ledger and the public files."""
    from contextecho_relay_server.bundle.inspection import AUDIT_OBJECTION
    from contextecho_relay_server.release import again
    from contextecho_relay_server.release.folder import open_release
    from contextecho_relay_server.release.intake import Intake
    from contextecho_relay_server.storage.store import Store

    # Only the option reaches the Hub: the relay's variable in the same shell must not start a download.
    settings = replace(Settings.from_environment(store, database_url=database_url), hub_repo=hub_repo)
    if not hub_repo and not (store / "pending").is_dir():
        raise BadInput(f"{store} is not a store: it has no pending folder.", "Name the folder that `serve` was given.")
    if dry_run:
        return _list_waiting(settings, depth if run_quick else None, as_json)
    judge = {"judge_provider": judge_provider, "judge_model": judge_model, "judge_base_url": judge_base_url}
    target = {"provider": provider, "model": model, "base_url": base_url, "check_judge": not no_judge_check}
    keys = {"key_variable": api_key_env, "judge_key_variable": judge_api_key_env}
    quick_check = _quick_check(target | judge | keys, depth, yes) if run_quick else None
    if hub_repo:
        _say(f"Copying donations from the Hub dataset {hub_repo}")
    with Store(settings) as opened, open_release(release) as folder:
        run = Intake(opened, folder, quick_check, lambda outcome: _say(str(outcome)), redact_again=redact_again)
        run.run()
        held = {row.id: row.reason for row in opened.rows() if row.status == "held"}
    if not redact_again and any(reason.startswith(AUDIT_OBJECTION) for reason in held.values()):
        _say(f"To remove what the audit found in the held sessions, run:\n  {again.command([store], release)}")
    if settings.hub_repo and any(outcome.result == "redacted again" for outcome in run.outcomes):
        _say(f"{hub_repo} still holds those sessions as they were: intake never writes to the Hub.")
    sessions = sum(not entry.is_set for entry in folder.current())
    if as_json:
        outcomes = list(map(asdict, run.outcomes))
        _show_json({"sessions": sessions, "held": [*held], "outcomes": outcomes, "errors": run.errors})
    else:
        print(f"Sessions in the release: {sessions}. Held for the console: {len(held)}.")
    if run.errors:
        raise Blocked("\n".join(["Some submissions could not be reviewed.", *run.errors]), "The others are done.")


def _list_waiting(settings: Settings, depth: Depth | None, as_json: bool) -> None:
    from contextecho_drift.quick import most_calls
    from contextecho_relay_server.storage.store import Store
    from contextecho_relay_server.sync.backfill import Backfill

    with Store(settings) as store:
        Backfill(store).from_folder()
        waiting = [row.id for row in store.rows() if row.status == "pending"]
    calls = most_calls(depth) * len(waiting) if depth else 0
    if as_json:
        _show_json({"waiting": waiting, "model_calls": calls})
    else:
        print(*waiting, f"Waiting in the store: {len(waiting)}. Calls to the model, at most: {calls}.", sep="\n")


def _quick_check(options: dict[str, Any], depth: Depth, agreed: bool) -> Callable[[Any], dict[str, Any]]:
    from contextecho_drift.quick import destinations, most_calls, quick_check

    places = ", and at ".join(destinations(**options))
    _say(f"Each new session is probed with up to {most_calls(depth)} calls, and as many to the judge, at {places}.")
    if not agreed and not (sys.stdin.isatty() and typer.confirm("Go on?", err=True)):
        raise BadInput("Nothing was sent.", "Pass --yes to agree.")
    return partial(quick_check, depth=depth, **options)


@app.command()
def export(
    release: ReleaseOption,
    out: Annotated[Path, typer.Option(help="A new or empty folder, or an earlier export to replace.")],
    common_word: Annotated[
        list[str] | None, typer.Option(help="A donor's name or institute that is an ordinary word. Repeatable.")
    ] = None,
    as_json: JsonOption = False,
    url: Annotated[
        str, typer.Option(envvar=f"{PREFIX}DATASET_URL", help="Where the dataset will be published, for Croissant.")
    ] = "",
    creator: Annotated[
        str, typer.Option(envvar=f"{PREFIX}DATASET_CREATOR", help="The organisation that publishes it, for Croissant.")
    ] = "",
) -> None:
    """Write the public dataset, with nothing private."""
    from contextecho_relay_server.release import export as exporting
    from contextecho_relay_server.release.croissant import Publisher
    from contextecho_relay_server.release.ledger import sessions_and_sets

    exported = exporting.export(
        release, out.resolve(), common_word or (), _say, Publisher(url.strip(), creator.strip())
    )
    if not url:
        _say("croissant.json has no url, which Croissant requires. Before you publish, export with --url.")
    if not creator:
        _say("croissant.json gives the contributors as its creator. To name your organisation, pass --creator.")
    entries, sets = sessions_and_sets(exported)
    turns = sum(entry.turns for entry in entries)
    if as_json:
        _show_json({"out": str(out), "sessions": len(entries), "turns": turns, "annotation_sets": len(sets)})
    else:
        annotated = f" Sets of annotations: {len(sets)}." * bool(sets)
        print(printable(f"Exported to {out}. Sessions: {len(entries)}. Turns: {turns}.{annotated}"))


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that partial files go, as for Ctrl-C
    try:
        app()
    except (DonateError, OSError) as raised:
        error = raised if isinstance(raised, DonateError) else explain_os_error(raised)
        _say(f"Error: {error.cause}\n{error.remedy}".strip())
        sys.exit(error.exit_code)
    finally:
        signal.signal(signal.SIGTERM, before)
