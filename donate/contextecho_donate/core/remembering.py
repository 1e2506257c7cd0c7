"""What a command was told, and what is remembered once a bundle has been made."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace

from contextecho_consent.choices import Choices, Credit, Entry, SessionChoices, merged
from contextecho_consent.choices.comparing import in_words, loosened
from contextecho_consent.choices.entries import BundleNote
from contextecho_donate.core.result import Result
from contextecho_schemas import BadInput, Level, Scope


@dataclass(frozen=True)
class Request:
    """A command's flags. They hold for that run, on top of what is remembered. A wizard has none."""

    choices: Choices
    default_scope: Scope
    donating: bool = False
    forget: bool = False  # apply nothing that is remembered
    terms_for: Level = Level.DONOR  # whose its terms become, once a bundle is made
    workers: int | None = None
    history: bool = True  # learn from the machine's other sessions
    stays_here: bool = False  # the copy is only read on this machine, so no policy limits it


def not_asked_for(request: Request, remembered: Choices, own_code: bool | None) -> list[str]:
    """In words, the earlier choices that apply though the command was not told of them."""
    asked = request.choices
    tier, scope = None if asked.tier else remembered.tier, None if asked.scope else remembered.scope
    scope = None if scope is request.default_scope else scope
    phrases = in_words(replace(remembered.minus(asked), tier=tier, scope=scope))
    if remembered.scope and not asked.scope and own_code is (remembered.scope is not Scope.PROSE):
        phrases.append(f"your answer that this code is {'' if own_code else 'not '}yours to publish")
    given = {part for identity in asked.identities for part in astuple(identity)}
    known = (
        part for identity in remembered.identities for part, text in vars(identity).items() if text not in given | {""}
    )
    return phrases + [f"your {part}" for part in dict.fromkeys(known)]


def remembered_for(request: Request, levels: SessionChoices) -> Choices:
    """What a command applies unasked. Nobody is there to confirm a looser choice, so the last bundle's hold too."""
    if request.forget:
        return Choices()
    entry, shared = levels.entry, levels.store.shared(levels.project)
    if entry.by_line and (entry.by_line.drops or entry.by_line.cut):
        raise BadInput(
            "The session file was rewritten since you dropped messages from it, so they cannot be found again.",
            "Drop them again in the wizard. Or add --forget-choices, and repeat your terms.",
        )
    agreed = entry.agreed or Choices()
    restored = tuple(value for value in agreed.keep if value in entry.choices.keep and request.donating)
    choices = merged(shared, replace(agreed, keep=restored, harmless=()), replace(entry.choices, keep=()))
    if request.donating:
        credit = entry.choices.credit if entry.agreed else None
        credit = credit and Credit(credit.identity)  # public only if it is asked for again
        return replace(choices, credit=credit, scope=levels.scope_with(merged(agreed, entry.choices).scope))
    tier = choices.tier if levels.beginning.digests else None  # it masks prompts, and here none is recognised
    return replace(choices, scope=None, credit=None, tier=tier)


def about(doubts: Iterable[str], choices: Choices) -> Choices:
    """The donor's answers hold for all their sessions. This leaves only those to doubts that one session has."""
    had = {text.casefold() for text in doubts}
    return replace(choices, harmless=tuple(text for text in choices.harmless if text.casefold() in had))


def remember_bundle(
    levels: SessionChoices,
    request: Request | None,
    applied: Choices,
    result: Result,
    folders: Iterable[str],
    *,
    from_source: bool,
) -> None:
    """`applied` are the choices of all levels together, as they made `result`."""
    store = levels.store
    unmatched = Choices(result.redaction.terms_not_found)
    doubted = [suspect.text for suspect in result.report.suspects]

    def noted(entry: Entry) -> Entry:
        own = Choices() if request and request.forget else entry.choices
        if request:
            own = own.overridden(replace(request.choices, terms=(), name_model=None, project_folder=None))
        own = merged(own, Choices(other_identities=applied.identities, tier=applied.tier, scope=applied.scope))
        own = replace(own, credit=applied.credit)
        agreed = applied if from_source else merged(entry.agreed or Choices(), applied)
        took_more_out = any(loosened(applied.minus(unmatched), about(doubted, entry.agreed))) if entry.agreed else False
        ignored = store.shared(levels.project).minus(applied).terms
        note = BundleNote(result.records * from_source, terms_ignored=ignored, despite_no=levels.own_code is False)
        sha256 = result.report.sha256
        earlier = {old: replace(n, outdated=n.outdated or took_more_out) for old, n in entry.bundles.items()}
        earlier.pop(sha256, None)
        bundles = earlier | {sha256: note}  # the latest stands last
        entry = replace(entry, folders=tuple(dict.fromkeys((*entry.folders, *folders))), unticked=False)
        return replace(entry, choices=own, agreed=agreed, bundles=bundles, unfinished=False, history=(), by_line=None)

    with store.locked():
        levels.update(noted)
        if request:
            key = levels.keys.get(request.terms_for, levels.key)
            store.choose(key, lambda choices: choices.plus(Choices(request.choices.terms)))
        if applied.credit:
            store.remember_details(applied.credit.identity)
