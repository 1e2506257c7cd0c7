"""`list`."""

from __future__ import annotations

from typing import Annotated

import typer

from contextecho_discovery import list_sessions, places
from contextecho_discovery.listing import WHY_NONE
from contextecho_donate.commands.shared.console import Json, say, show, show_json
from contextecho_donate.views.wording import CONTINUATION
from contextecho_schemas.text import human_size, one_line


def list_command(
    as_json: Json = False,
    everything: Annotated[bool, typer.Option("--all", help="Add subagent files and sessions with no prompt.")] = False,
) -> None:
    """List your coding agents' sessions, newest first."""
    sessions, unreadable = list_sessions(everything=everything)
    if as_json:
        show_json([session.as_row() for session in sessions])
    elif sessions:
        show(f"{'Started':<12}{'Agent':<13}{'Turns':>5}{'Compactions':>13}{'Size':>9}  {'Useful':<8}Project")
        for s in sessions:
            counts = f"{s.turns:>5}{s.compactions:>13}{human_size(s.bytes):>9}"
            show(f"\n{s.started[:10]:<12}{s.agent:<13}{counts}  {s.usefulness:<8}{one_line(s.project, 30)}")
            show(f"  {one_line(s.title, 76) or '(no title)'}\n  {one_line(str(s.path), 4096)}")
            if s.continuation:
                show(f"  {CONTINUATION}")
    for file in unreadable:
        say(f"Skipped: {file.reason}")
    if not sessions:
        say("No sessions found. Looked in:")
        for agent, folder in places():
            say(f"  {folder} ({agent})")
        say(f"{WHY_NONE}\nTo try the program without one: contextecho-donate --demo")
