"""`terms`."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated

import typer

from contextecho_consent.choices import DONOR, Choices, Entry, Store
from contextecho_donate.commands.shared.console import Json, show, show_json
from contextecho_donate.commands.shared.redaction_options import split_terms
from contextecho_schemas import BadInput, Level
from contextecho_schemas.text import one_line

_WHOSE = {Level.DONOR: "all your sessions", Level.PROJECT: "one project", Level.SESSION: "one session"}


def terms(
    add: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Remove these from all your sessions.")] = None,
    remove: Annotated[list[str] | None, typer.Option(metavar="A,B", help="Stop removing these anywhere.")] = None,
    as_json: Json = False,
) -> None:
    """List or change the terms that are remembered for you. Those in settings.toml apply as well."""
    from contextecho_donate.reports.deleting import delete_what_quotes
    from contextecho_redaction import Options

    store, new, gone = Store(), Choices(Options(split_terms(add)).terms), Choices(split_terms(remove))

    def listed() -> list[tuple[str, Level]]:
        found = ((term, store.level(key)) for key in store.all_keys() for term in store.read(key).choices.terms)
        return list(dict.fromkeys(found))

    def without(entry: Entry) -> Entry:
        return replace(entry, choices=entry.choices.minus(gone), agreed=entry.agreed and entry.agreed.minus(gone))

    applied = (term for key in store.all_keys() for term in (store.read(key).agreed or Choices()).terms)
    if unknown := gone.minus(Choices((*(term for term, _ in listed()), *applied))).terms:
        raise BadInput(f"“{one_line(unknown[0], 40)}” is not one of your terms.", "Nothing was changed.")
    for key in store.all_keys() if gone.terms else ():
        store.update(key, without)
    if new.terms:
        store.choose(DONOR, lambda choices: choices.plus(new))
        delete_what_quotes(new.terms)
    if as_json:
        return show_json([{"term": term, "level": level.value} for term, level in listed()])
    show("\n".join(f"{one_line(term, 500)}  ({_WHOSE[level]})" for term, level in listed()) or "You have no terms.")
