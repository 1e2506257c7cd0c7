"""Choices belong to the session. They are kept whenever a bundle is made, and are where its next donation starts."""

from __future__ import annotations

from collections.abc import Iterator, Sized
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path

from contextecho_consent import Bundle, source_session_id
from contextecho_consent.kept import Credit, Kept, all_kept, keep_donor_details, kept_path, load_kept, overlaid
from contextecho_discovery import Session
from contextecho_donate.flow.choices import Edits, Setup
from contextecho_donate.flow.draft import Saved, Stamp
from contextecho_donate.flow.recovery import recovered_edits
from contextecho_donate.flow.relatives import fitted
from contextecho_relay_client import Receipt, receipts
from contextecho_relay_client.donations import sent_copy, session_credit
from contextecho_schemas import BadInput, Identity, Scope, Tier
from contextecho_schemas.text import counted, one_line, with_and

_NARROWEST_FIRST = (Scope.OUTLINE, Scope.CONVERSATION, Scope.EVERYTHING)
_DAMAGED = (ValueError, KeyError, TypeError, AttributeError)


@dataclass(frozen=True)
class Opening:
    saved: Saved
    about: str
    applied: str = ""
    fresh_from: int = 0  # the first line that has come since the session was last sent, if one has
    last_line: int = 0  # the last to review, if that is not the session's last

    def notice(self, *, resumed: bool) -> str:
        applied = "Your earlier choices for this session are back." if resumed else self.applied
        fresh = "The review opens on what is new." if self.fresh_from else ""
        return " ".join(filter(None, [self.about, applied, fresh]))


@dataclass(frozen=True)
class Past:
    """What this machine knows of one session from earlier runs."""

    session_id: str
    state_folder: Path | None
    kept: Kept
    choices: Saved | None
    lengths: dict[str, int]  # for each bundle that these choices account for, the source's records that it covered
    credit: Credit | None
    given: tuple[Receipt, ...]  # newest first, withdrawn ones too

    @classmethod
    def of(cls, session_id: str, state_folder: Path | None) -> Past:
        kept = load_kept(session_id, state_folder)
        try:
            choices = Saved.from_json(kept.choices) if kept.choices else None
            lengths = {str(sha256): int(records) for sha256, records in kept.choices.get("lengths", {}).items()}
        except _DAMAGED as error:
            remedy = f"Delete {kept_path(session_id, state_folder)}, and repeat your terms and drops."
            raise BadInput("The choices that were kept for this session are damaged.", remedy) from error
        given = (r for r in receipts(unconfirmed=True, state_folder=state_folder) if r.source_session_id == session_id)
        return cls(
            session_id, state_folder, kept, choices, lengths, session_credit(session_id, state_folder), (*given,)
        )

    @property
    def copies(self) -> list[Receipt]:
        return [receipt for receipt in self.given if receipt.is_open]

    @property
    def forgotten(self) -> str:
        """A warning if the last donation's choices are gone: it is from an older release, or `clean` took them."""
        if not (last := next(iter(self.copies), None)) or last.sha256 in self.lengths:
            return ""
        if self.choices:
            return f"Not every choice behind {last.handle} may be known here. Check that all you took out then is out."
        return (
            f"The choices behind {last.handle} are no longer on this machine, so any term or message that you took "
            "out then must be taken out again."
        )

    def starting_point(self, usual: Saved) -> Saved:
        """The kept choices. Without them, `usual`, but no looser than the last receipt shows."""
        if self.choices or not self.given:
            return self.choices or usual
        return strictest(usual, Saved(as_sent(self.given[0], usual.setup)))

    def looser(self, now: Saved, credit: Credit, than: Saved | None = None) -> list[str]:
        """Each way in which a donation would now give more away than the donor last chose."""
        told = list(loosened(than or self.starting_point(now), now))
        if self.credit and not self.credit.public and credit.named:
            told.append(f"You would be named in public, as {one_line(credit.identity.name)}.")
        return told

    def opening(self, session: Session, usual: Saved, replaces: Receipt | None) -> Opening:
        """Where a review starts. A replacement is of the turns that were sent, and may be made from what was sent."""
        purpose = f"This will replace {replaces.handle}." if replaces else ""
        if replaces and session.path.parent == Path(replaces.bundle):
            terms = self.starting_point(usual).edits.terms
            start = Saved(as_sent(replaces, usual.setup), Edits(terms=terms))
            return Opening(start, f"{purpose} You start from what you sent, so all you took out then stays out.")
        start, warnings = self.starting_point(usual), [self.forgotten]
        sent = max((self.lengths.get(r.sha256, 0) for r in ([replaces] if replaces else self.given)), default=0)
        if start.stamp and not start.stamp.holds(session.path):
            if start.edits.drops or start.edits.cut:
                warnings.append("The session file has been rewritten, so drop again the messages that you dropped.")
            start, sent = without_places(start), 0
        phrases = in_words(start) if self.choices else []
        return Opening(
            start,
            " ".join(filter(None, [purpose, *warnings])),
            f"Your choices from last time apply again: {with_and(phrases)}." if phrases else "",
            fresh_from=sent + 1 if not replaces and 0 < sent < session.records else 0,
            last_line=sent if replaces else 0,
        )

    def keep(self, source: Path, bundle: Bundle, now: Saved, credit: Credit | None, records: int | None) -> None:
        """`records` is None if `now` is not all that made the bundle, which was then made from an earlier one."""
        now = replace(now, history=())
        known = self.kept.current + self.kept.outdated
        current = (*self.kept.current, *(receipt.sha256 for receipt in self.copies if receipt.sha256 not in known))
        outdated = self.kept.outdated
        unknown = Saved(replace(now.setup, tier=Tier.FULL_REDACTED, scope=Scope.EVERYTHING))
        if any(loosened(now, self.starting_point(unknown))):
            current, outdated = (), outdated + current
        lengths = self.lengths | ({} if records is None else {bundle.sha256: records})
        Kept(
            str(source.absolute()),
            credit,
            asdict(now) | {"lengths": lengths},
            tuple(dict.fromkeys((*current, bundle.sha256))),
            tuple(sha256 for sha256 in outdated if sha256 != bundle.sha256),
        ).save(self.session_id, self.state_folder)
        if credit:
            keep_donor_details(credit.identity, self.state_folder)


def as_sent(receipt: Receipt, setup: Setup) -> Setup:
    scope = next((scope for scope in Scope if scope == receipt.scope), Scope.EVERYTHING)
    return replace(setup, tier=Tier(receipt.tier), scope=scope)


def recall(source: Path, state_folder: Path | None) -> Past:
    """A session that was moved or copied is known by how it begins, and one that 0.1.0 sent by that copy."""
    session_id = source_session_id(source, state_folder)
    if not kept_path(session_id, state_folder).exists():
        by_stamp = {saved.stamp: kept for kept, saved in reversed([*_all_choices(state_folder)]) if saved.stamp}
        if stamp := Stamp.longest_holding(source, by_stamp):
            replace(by_stamp[stamp], source=str(source.absolute())).save(session_id, state_folder)
    past = Past.of(session_id, state_folder)
    old = next((receipt for receipt in past.copies if not receipt.content_sha256), None)
    if old and not past.choices and (sent := sent_copy(old)) and sent != source:
        found = Saved(as_sent(old, Setup()), recovered_edits(source, sent), stamp=Stamp.of(source))
        replace(past.kept, source=str(source.absolute()), choices=asdict(found)).save(session_id, state_folder)
        past = Past.of(session_id, state_folder)
    if not past.choices:
        return past
    choices, length = fitted(past.choices, source)
    return replace(past, choices=choices, lengths={sha256: length(old) for sha256, old in past.lengths.items()})


def _all_choices(state_folder: Path | None) -> Iterator[tuple[Kept, Saved]]:
    for kept in all_kept(state_folder):
        try:
            yield kept, Saved.from_json(kept.choices)
        except _DAMAGED:
            continue


def usual_identity(state_folder: Path | None) -> Identity:
    """Who the donor last said that they are, to have it removed."""
    return next((saved.setup.identity for _, saved in _all_choices(state_folder)), Identity())


def still_placed(saved: Saved, source: Path) -> bool:
    """Whether its drops still point at the messages that they were made on."""
    return not (saved.edits.drops or saved.edits.cut) or not saved.stamp or saved.stamp.holds(source)


def without_places(saved: Saved) -> Saved:
    return Saved(saved.setup, replace(saved.edits, drops=(), cut=None))


def with_identity(saved: Saved, identity: Identity) -> Saved:
    """Whatever is given for credit is removed too, and so is what it displaces."""
    before = saved.setup.identity
    merged = overlaid(identity, on=before)
    displaced = (old for old, new in zip(astuple(before), astuple(merged), strict=True) if old != new and len(old) > 1)
    edits = replace(saved.edits, terms=_both(saved.edits.terms, tuple(displaced)))
    return replace(saved, setup=replace(saved.setup, identity=merged), edits=edits)


def strictest(first: Saved, second: Saved) -> Saved:
    """All that either takes out. The rest is as in `first`."""
    one, other = first.edits, second.edits
    terms = _both(one.terms, other.terms)
    edits = replace(
        one,
        terms=terms,
        keep=tuple(value for value in one.keep if value.casefold() not in {term.casefold() for term in terms}),
        origins=tuple(dict.fromkeys(one.origins + other.origins)),
        drops=tuple(sorted({*one.drops, *other.drops})),
        cut=min(filter(None, (one.cut, other.cut)), default=None),
    )
    setup = replace(
        first.setup,
        tier=second.setup.tier if first.setup.tier is Tier.FULL_REDACTED else first.setup.tier,
        scope=min(first.setup.scope, second.setup.scope, key=_NARROWEST_FIRST.index),
    )
    merged = replace(first, setup=replace(setup, identity=second.setup.identity), edits=edits)
    return with_identity(replace(merged, stamp=first.stamp or second.stamp), first.setup.identity)


def _both(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(first + second))


def loosened(before: Saved, now: Saved) -> Iterator[str]:
    """A sentence for each thing that `before` takes out and `now` does not."""
    old, new = before.edits, now.edits
    removed = {text.casefold() for text in (*new.terms, *astuple(now.setup.identity), "")}
    if back := [text for text in (*old.terms, *astuple(before.setup.identity)) if text.casefold() not in removed]:
        yield f"No longer removed: {_quoted(back)}."
    if restored := [value for value in new.keep if value not in old.keep]:
        yield f"{counted(len(restored), 'value')} that redaction removed would be left in."
    if undone := [p for p in old.drops if p not in new.drops and not (new.cut and p.line > new.cut.line)]:
        yield f"{counted(len(undone), 'message')} that you dropped would be sent."
    if opened := [origin.name for origin in old.origins if origin not in new.origins]:
        yield f"No longer dropped: all that came from {_quoted(opened)}."
    if old.cut and (not new.cut or new.cut > old.cut):
        yield "What followed the place where you dropped the rest would be sent."
    yield from _setup_loosened(before.setup, now.setup)


def _setup_loosened(old: Setup, new: Setup) -> Iterator[str]:
    if old.tier is Tier.USER_MINIMIZED and new.tier is not old.tier:
        yield "What you said about yourself would no longer be masked."
    if _NARROWEST_FIRST.index(new.scope) > _NARROWEST_FIRST.index(old.scope):
        yield f"The scope would widen from {old.scope.value} to {new.scope.value}."
    if old.name_model and not new.name_model:
        yield "The prose would no longer be searched for names."
    if old.project_folder and not new.project_folder:
        yield "The project's folder would no longer be read for what to remove."


def _quoted(texts: list[str]) -> str:
    more = [f"{len(texts) - 5} more"] if texts[5:] else []
    return with_and([*(f"“{one_line(text, 40)}”" for text in texts[:5]), *more])


def in_words(saved: Saved) -> list[str]:
    """The choices that differ from taking none. It quotes no term."""
    setup, edits = saved.setup, saved.edits
    counts: dict[str, Sized] = {"term": edits.terms, "dropped message": edits.drops, "dropped source": edits.origins}
    counts["restored value"] = edits.keep
    phrases = [counted(len(chosen), noun) for noun, chosen in counts.items() if chosen]
    if edits.cut:
        phrases.append(f"dropping all after record {edits.cut.line:,} (new turns too)")
    if setup.tier is not Tier.FULL_REDACTED:
        phrases.append(f"the stricter tier ({setup.tier.value})")
    if setup.scope is not Scope.EVERYTHING:
        phrases.append(f"the scope {setup.scope.value}")
    return phrases
