"""`anchor`."""

from __future__ import annotations

import json
import re
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.shared.console import interactive, say, show
from contextecho_schemas import BadInput
from contextecho_schemas.text import decoded

if TYPE_CHECKING:
    from contextecho_donate.anchor_hook import AnchorHook

_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")


def anchor(
    rule: Annotated[list[str] | None, typer.Option(metavar="TEXT", help="Add a standing rule of yours.")] = None,
    rules: Annotated[Path | None, typer.Option(metavar="FILE", help="Add the rules in a file, one a line.")] = None,
    install: Annotated[
        str | None, typer.Option(metavar="AGENT", help="Have claude or codex read it after each compaction.")
    ] = None,
    remove: Annotated[str | None, typer.Option(metavar="AGENT", help="Undo --install.")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Change the agent's settings without asking.")] = False,
) -> None:
    """Print a short reminder that counters drift, or have your agent read it after each compaction."""
    from contextecho_donate.anchor_hook import AnchorHook
    from contextecho_drift.probes.anchor import ABOUT_THE_ANCHOR, anchor_text

    if remove is not None:
        if install is not None or rule or rules:
            raise BadInput("--remove takes no --install, --rule or --rules.", "Run them as two commands.")
        return _remove(AnchorHook.of(remove), yes)
    lines = "\n".join([*(rule or ()), _read(rules) if rules else ""]).splitlines()
    text = anchor_text(list(dict.fromkeys(filter(None, (_BULLET.sub("", line).strip() for line in lines)))))
    if install is None:
        show(text)
        say("\n" + "\n".join(ABOUT_THE_ANCHOR))
    else:
        _install(AnchorHook.of(install), text, yes)
        say(ABOUT_THE_ANCHOR[-1])


def _read(path: Path) -> str:
    try:
        return decoded(path.expanduser().read_bytes())
    except UnicodeError:
        raise BadInput(f"{path} is not text in UTF-8.", "Save it as UTF-8, with one rule a line.") from None


def _install(hook: AnchorHook, text: str, yes: bool) -> None:
    from contextecho_donate.anchor_hook import LONGEST_ANCHOR

    if (size := len(text.encode(errors="replace"))) > LONGEST_ANCHOR:
        raise BadInput(
            f"With your rules the anchor has {size:,} bytes, and a hook can give {LONGEST_ANCHOR:,}.",
            "Keep the few rules that matter most.",
        )
    name, is_new, earlier = hook.agent.name, hook.installed() != hook.entry["hooks"], hook.text()
    if not is_new and earlier == text:
        say(f"{name} already reads this anchor after each compaction. Nothing was changed.")
    else:
        if is_new:
            _show(f"This is added to hooks.SessionStart in {hook.settings_path}", json.dumps(hook.entry, indent=2))
        _show(f"This text is saved in {hook.anchor_path}", text)
        if lost := [line for line in earlier.splitlines() if line not in text.splitlines()]:
            _show("These lines of the earlier text go", "\n".join(lost))
        _ask(yes)
        hook.install(text)
        say(f"The hook is installed, for new sessions. To undo it: contextecho-donate anchor --remove {hook.agent.id}")
    if hook.agent.id == "codex":
        say("Codex runs a new hook only once you trust it: start Codex, type /hooks, and approve this one.")
    if hook.is_switched_off():
        say(f"Your settings for {name} switch all hooks off, so this one will not run until you switch them on.")


def _remove(hook: AnchorHook, yes: bool) -> None:
    handlers = hook.installed()
    if not handlers and not hook.anchor_path.exists():
        return say(f"The anchor is not installed in {hook.settings_path}. Nothing was changed.")
    for handler in handlers:
        _show(f"This is taken out of hooks.SessionStart in {hook.settings_path}", json.dumps(handler, indent=2))
    if hook.anchor_path.exists():
        _show(f"{hook.anchor_path} is deleted. It holds", hook.text())
    _ask(yes)
    hook.remove()
    say(f"Done. {hook.agent.name} no longer reads the anchor.")


def _show(title: str, text: str) -> None:
    show(f"{title}:\n\n{textwrap.indent(text, '    ')}\n")


def _ask(yes: bool) -> None:
    if not yes and not interactive():
        raise BadInput("Nothing was changed, as there is no terminal to ask in.", "Add --yes to make this change.")
    if not yes and not typer.confirm("Make this change?", err=True):
        say("Nothing was changed.")
        raise typer.Exit(1)
