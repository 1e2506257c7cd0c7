"""`contextecho-donate`: gathers the commands, and is the one place that turns errors into exit codes."""

from __future__ import annotations

import atexit
import gc
import io
import os
import pkgutil
import signal
import sys
from typing import NoReturn

import typer

from contextecho_donate.commands.shared.console import say
from contextecho_donate.commands.shared.option_groups import with_groups
from contextecho_donate.commands.wizard import wizard
from contextecho_schemas import BadInput, DonateError
from contextecho_schemas.errors import explain_os_error

INTERRUPTED = 130
COMMANDS = {
    "list": "listing:list_command",
    "scan": "scanning:scan",
    "redact": "redacting:redact",
    "verify": "redacting:verify",
    "export": "export:export",
    "terms": "terms:terms",
    "prepare": "prepare:prepare",
    "submit": "submit:submit",
    "status": "donations:status",
    "withdraw": "donations:withdraw",
    "credit": "donations:credit",
    "report": "report:report",
    "anchor": "anchor:anchor",
    "panel": "panel:panel",
    "live": "live:live",
    "annotate": "annotate:annotate",
    "memory": "memory:memory",
    "setup": "redacting:setup",
    "doctor": "upkeep:doctor",
    "clean": "upkeep:clean",
}


def build_app(first_argument: str = "") -> typer.Typer:
    """If that names a command, no other is loaded."""
    app = typer.Typer(
        name="contextecho-donate",
        help="Redact, review and donate a coding agent's session. With no command, opens the wizard.",
        pretty_exceptions_enable=False,  # they would print local variables, which hold transcript text
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(wizard)
    for name in [first_argument] if first_argument in COMMANDS else COMMANDS:
        app.command(name)(with_groups(pkgutil.resolve_name(f"contextecho_donate.commands.{COMMANDS[name]}")))
    return app


def _stop_as_for_ctrl_c() -> None:
    """So that partial files are cleaned up when the program is ended or its terminal is closed."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as `nohup` sets it
        signal.signal(signal.SIGHUP, _hang_up)


def _hang_up(number: int, _: object) -> NoReturn:
    """The shell and the system each send one, and the second would stop the cleanup."""
    signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> None:
    gc.set_threshold(100_000)  # records hold no cycles, and collecting among them is wasted time
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    _stop_as_for_ctrl_c()
    try:
        build_app(*sys.argv[1:2])()
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            say("Interrupted. Your session is unchanged and no half-written file is left.")
        raise
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (DonateError, OSError) as raised:
        _fail(raised if isinstance(raised, DonateError) else explain_os_error(raised))
    except RuntimeError as raised:
        if "home directory" not in str(raised):  # as pathlib and platformdirs both put it
            raise
        _fail(
            BadInput("Your home folder could not be found.", "Set HOME to it, and check any path that starts with ~.")
        )


def _fail(error: DonateError) -> NoReturn:
    say(f"Error: {error.cause}\n{error.remedy}".strip())
    sys.exit(error.exit_code)
