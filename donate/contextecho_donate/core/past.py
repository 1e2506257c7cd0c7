"""What this machine knows of a session's earlier donations."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from contextecho_consent.choices import Choices, Credit, Entry, Marks, SessionChoices, Store, merged
from contextecho_consent.choices.comparing import loosened
from contextecho_consent.stored import Reloading
from contextecho_discovery import open_session
from contextecho_donate.core.recovery import recovered
from contextecho_relay_client import Receipt, receipts
from contextecho_relay_client.donations import sent_copy
from contextecho_relay_client.receipt import receipts_dir
from contextecho_schemas import Identity, Scope, Tier
from contextecho_schemas.text import one_line

ReceiptsBySession = Reloading[dict[str, list[Receipt]]]


def receipts_by_session(state_folder: Path) -> ReceiptsBySession:
    def load() -> dict[str, list[Receipt]]:
        found: dict[str, list[Receipt]] = {}
        for receipt in receipts(unconfirmed=True, state_folder=state_folder):
            found.setdefault(receipt.source_session_id, []).append(receipt)
        return found

    return Reloading(receipts_dir(state_folder), load)


@dataclass(frozen=True)
class Past:
    entry: Entry
    given: tuple[Receipt, ...]  # newest first, withdrawn ones too

    @classmethod
    def of(cls, choices: SessionChoices, known: ReceiptsBySession) -> Past:
        return cls.known_as(choices.session_id if known.get() else "", choices.entry, known)

    @classmethod
    def known_as(cls, session_id: str, entry: Entry, known: ReceiptsBySession) -> Past:
        by_session = known.get()
        given = [receipt for one in {session_id, *entry.paths} for receipt in by_session.get(one, ())]
        return cls(entry, tuple(sorted(given, key=lambda receipt: receipt.submitted_utc, reverse=True)))

    @property
    def copies(self) -> list[Receipt]:
        return [receipt for receipt in self.given if receipt.is_open]

    def records_in(self, receipt: Receipt) -> int:
        """How many of the source's it covered. 0 if the choices behind it are not all known."""
        note = self.entry.bundles.get(receipt.sha256)
        return note.records if note else 0

    @property
    def warning(self) -> str:
        """If what was taken out before may not all be known: it is from an older release, or `clean` took it."""
        if (lost := self.entry.by_line) and (lost.drops or lost.cut):
            return "The session file has been rewritten, so drop again the messages that you dropped."
        if not (last := next(iter(self.copies), None)) or self.records_in(last):
            return ""
        return f"Not every choice behind {last.handle} is still known here. Check that all you took out then is out."

    def looser(self, now: Choices, than: Choices | None = None) -> list[str]:
        """Each way in which a donation would now give more away than the donor last chose."""
        before = than or self.entry.agreed
        told = list(loosened(before, now)) if before else []
        was = self.copies[0].credit if self.copies else self.entry.agreed and self.entry.agreed.credit
        if was and not was.public and now.credit and now.credit.named and (self.copies or was != Credit()):
            told.append(f"You would be named in public, as {one_line(now.credit.identity.name)}.")
        return told


def as_sent(receipt: Receipt) -> Choices:
    """What a receipt shows of the choices behind it."""
    scope = next((scope for scope in Scope if scope == receipt.scope), Scope.EVERYTHING)
    credit = receipt.credit if receipt.credit.identity != Identity() else None
    return Choices(tier=Tier(receipt.tier), scope=scope, credit=credit)


def recover_choices(choices: SessionChoices, past: Past) -> None:
    """For a session that was donated, and whose choices are gone. They are worked out from what was sent."""
    if past.entry.agreed or not past.given:
        return
    found = as_sent(past.given[0])
    from_first_release = next((receipt for receipt in past.copies if not receipt.content_sha256), None)
    if from_first_release and (sent := sent_copy(from_first_release)) and sent != choices.source:
        terms, places = recovered(choices.source, sent)
        found = replace(found, terms=terms, drops=Marks.of(open_session(choices.source)).at_earlier(places))
    choices.update(lambda entry: replace(entry, choices=merged(found, entry.choices), agreed=found))


def taken_out_of_parents(store: Store, fork: Path) -> Choices:
    """For the history that a fork takes along. A parent's cut holds for that parent's messages alone."""
    found = Choices()
    for parent in open_session(fork).agent.parents(fork):
        own = store.open(parent).entry.choices
        marks = Marks.of(open_session(parent)) if own.cuts else Marks({}, 0)
        cut = marks.last_to_stay(own.cuts)
        after = tuple(mark for place, mark in marks.by_place.items() if cut and place > cut)
        found = merged(found, Choices(own.terms, drops=own.drops + after, origins=own.origins, tier=own.tier))
    return found
