"""Writes docs/commands.md from the commands themselves. A test fails when the page is out of date."""

from __future__ import annotations

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from contextecho_donate.cli import build_app
from contextecho_relay_server.cli import app as relay_app

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
INTRODUCTION = """\
# Command reference

`python scripts/command_reference.py` generates this page. Every command also takes `--help`.

| Exit code | Meaning |
|---|---|
| 0 | Done |
| 1 | Blocked: audit findings, a relay or model that refused or was out of reach, or a run left incomplete |
| 2 | Bad input or usage |
| 130 | Interrupted |

With `--json`, standard output is one JSON value, and progress and messages go to standard error. Without a terminal
nothing prompts. `NO_COLOR` turns colour off."""


def reference() -> str:
    programs = {"contextecho-donate": build_app(), "contextecho-relay": relay_app}
    sections = (part for name, app in programs.items() for part in _sections(name, typer.main.get_command(app)))
    return "\n\n".join([INTRODUCTION, *filter(None, sections)]) + "\n"


def _sections(name: str, command: Any) -> Iterator[str]:
    context = typer.Context(command)
    helped = [(parameter, record) for parameter in command.params if (record := parameter.get_help_record(context))]
    arguments = [record[0].split()[0] for parameter, record in helped if parameter.param_type_name == "argument"]
    yield f"{'###' if ' ' in name else '##'} `{' '.join([name, *arguments])}`"
    yield inspect.cleandoc(command.help or "")
    if helped:
        yield "\n".join(["| Argument or option | Meaning |", "|---|---|", *(_row(*record) for _, record in helped)])
    for word, child in sorted(getattr(command, "commands", {}).items()):
        if not child.hidden:
            yield from _sections(f"{name} {word}", child)


def _row(label: str, meaning: str) -> str:
    cells = (f"`{label}`", " ".join(meaning.split()).replace("<", "&lt;"))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    PAGE.write_bytes(reference().encode())
