"""Choices in words: what they take out, and what they no longer do."""

from __future__ import annotations

from collections.abc import Iterator, Sized
from dataclasses import astuple

from contextecho_consent.choices.values import Choices, strictest
from contextecho_schemas import Tier
from contextecho_schemas.text import counted, one_line, with_and


def loosened(before: Choices, now: Choices) -> Iterator[str]:
    """A sentence for each thing that `before` takes out and `now` does not."""
    undone = before.minus(now)
    if back := _removed_texts(before).minus(_removed_texts(now)).terms:
        yield f"No longer removed: {quoted(back)}."
    if restored := now.minus(before).keep:
        yield f"{counted(len(restored), 'value')} that redaction removed would be left in."
    if put_back := now.minus(before).harmless:
        yield f"Suspected of being private, and now put back: {quoted(put_back)}."
    if undone.drops:
        yield f"{counted(len(undone.drops), 'message')} that you dropped would be sent."
    if undone.origins:
        yield f"No longer dropped: all that came from {quoted([origin.name for origin in undone.origins])}."
    if undone.cuts:
        yield "What followed the place where you dropped the rest would be sent."
    if before.tier is Tier.USER_MINIMIZED and now.tier is not before.tier:
        yield "What you said about yourself would no longer be masked."
    if before.scope and now.scope and strictest("scope", (before.scope, now.scope)) is not now.scope:
        yield f"The scope would widen from {before.scope.value} to {now.scope.value}."
    if before.name_model and now.name_model is False:
        yield "The name model would no longer read the prose."
    if before.project_folder and now.project_folder is False:
        yield "The project's folder would no longer be read for what to remove."


def _removed_texts(choices: Choices) -> Choices:
    parts = (part for identity in choices.identities for part in astuple(identity) if part)
    return Choices(choices.terms).plus(Choices(tuple(parts)))


def quoted(texts: tuple[str, ...] | list[str], most: int = 5) -> str:
    more = [f"{len(texts) - most:,} more"] if texts[most:] else []
    return with_and([*(f"“{one_line(text, 40)}”" for text in texts[:most]), *more])


def in_words(choices: Choices) -> list[str]:
    """A phrase for each kind of thing that they decide. It quotes no term."""
    lists: dict[str, Sized] = {
        "term": choices.terms,
        "dropped message": choices.drops,
        "dropped source": choices.origins,
        "restored value": choices.keep,
    }
    phrases = [counted(len(chosen), noun) for noun, chosen in lists.items() if chosen]
    if choices.harmless:
        phrases.append(f"{counted(len(choices.harmless), 'suspected value')} put back")
    if choices.cuts:
        phrases.append("dropping the rest (new turns too)")
    if choices.tier is Tier.USER_MINIMIZED:
        phrases.append(f"the stricter tier ({choices.tier.value})")
    if choices.scope:
        phrases.append(f"the scope {choices.scope.value}")
    return phrases
