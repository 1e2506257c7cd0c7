"""Which submissions are one session, whose they are, and which copy stands. Upload, console and intake all ask here."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_consent.lineage import content_digest
from contextecho_relay_server.bundle.files import SESSION
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store, log_event
from contextecho_relay_server.storage.tables import Objection, Status, Submission
from contextecho_relay_server.values import count, line
from contextecho_schemas import Scope

IN_INDEX = sa.and_(Submission.indexed, Submission.status != Status.WITHDRAWN)
DUPLICATE_OF = "It is a duplicate of"
STAYS_OUT = "The copy that took its place is gone. This one stays out, as it may hold text that the other left out."


class SessionVersion(Protocol):
    """A session at some length: a row or a question."""

    @property
    def source_session_id(self) -> str: ...
    @property
    def conversation_fingerprint(self) -> str: ...
    @property
    def turns(self) -> int: ...
    @property
    def records(self) -> int: ...
    @property
    def scope(self) -> str: ...


@dataclass(frozen=True)
class StatedVersion:
    """A version as a client or a ledger describes it, not as measured here."""

    source_session_id: str
    conversation_fingerprint: str
    turns: int
    records: int

    @classmethod
    def of(cls, item: Any) -> StatedVersion:
        given = item if isinstance(item, dict) else {}
        ids = line(given.get("source_session_id")), line(given.get("conversation_fingerprint"))
        return cls(*ids, count(given.get("turns")), count(given.get("records")))

    @property
    def scope(self) -> str:
        return Scope.EVERYTHING.value


def same_bytes(sha256: str) -> sa.ColumnElement[bool]:
    return sa.or_(Submission.sha256 == sha256, Submission.received_sha256 == sha256) if sha256 else sa.false()


def _claiming(session: Session, version: SessionVersion, sha256: str = "") -> list[Submission]:
    """Every submission that says it is this session, oldest first. A withdrawn one says nothing."""
    pairs = (
        (Submission.source_session_id, version.source_session_id),
        (Submission.conversation_fingerprint, version.conversation_fingerprint),
    )
    related = sa.or_(same_bytes(sha256), *(column == value for column, value in pairs if value))
    return list(session.scalars(sa.select(Submission).where(related).order_by(Submission.submitted_utc)))


def _same_owner(one: Submission, other: Submission, published: set[str]) -> bool:
    """By a secret, or by an id that no dataset shows. Anyone can copy a fingerprint, a name or an empty identity.

    The original's datasets show source ids, so its wizard's uploads go by their device id.
    """
    if one.secret_hashes & other.secret_hashes:
        return True
    if one.device_id or other.device_id:
        return one.device_id == other.device_id
    return one.source_session_id == other.source_session_id and one.source_session_id not in {"", *published}


def outgrows(new: SessionVersion, old: SessionVersion, settings: Settings) -> bool:
    """Records say something only within one scope, as a narrower one leaves most of them out."""

    def by_ratio(now: int, before: int) -> bool:
        return now > before and (not before or (now - before) / before >= settings.growth_ratio)

    by_turns = new.turns - old.turns >= settings.growth_turns or by_ratio(new.turns, old.turns)
    return by_turns or (new.scope == old.scope and by_ratio(new.records, old.records))


def _rank(row: Submission) -> tuple[int, str, int, str]:
    return max(row.turns, row.reach), row.uploaded_utc or row.submitted_utc, row.records, row.id


def has_passed(copy: Submission) -> bool:
    """Whether it is in the dataset, or would be if the longer copies went."""
    return copy.status is Status.ACCEPTED or (copy.status is Status.SUPERSEDED and not copy.retired)


def _standing(copies: Iterable[Submission]) -> Submission | None:
    """Of one owner's copies that have passed review, the one that goes furthest; of two such, the later."""
    return max(filter(has_passed, copies), key=_rank, default=None)


def session_hashes(version: SessionVersion) -> str:
    """They know the session when it comes again, and are of no use for asking after it."""
    ids = filter(None, (version.source_session_id, version.conversation_fingerprint))
    return " ".join(hashlib.sha256(one.encode()).hexdigest()[:32] for one in ids)


def furthest_of_each_session(own: Iterable[Submission]) -> list[Submission]:
    """Of one donor's submissions, those that would stand if all passed review."""
    seen: set[str] = set()
    furthest = []
    for row in sorted(own, key=_rank, reverse=True):
        if seen.isdisjoint(hashes := session_hashes(row).split()):
            furthest.append(row)
        seen.update(hashes)
    return furthest


def hold_after(objection: Objection | None) -> str:
    """The reason that the maintainer and the donor are given."""
    did = "rejected or scrubbed" if objection is Objection.OVERWRITTEN else objection and objection.value
    return f"A maintainer {did} an upload of this session, and will look at this one." if did else ""


@dataclass(frozen=True)
class Lineage:
    """A submission among the others that claim to be the same session, oldest first."""

    session: Session
    row: Submission
    own: list[Submission]
    strangers: list[Submission]

    @classmethod
    def of(cls, session: Session, row: Submission) -> Lineage:
        """A copy of a copy is the owner's too: the file may have moved between two, and its fingerprint changed."""
        own, claims = [row], {}
        for copy in own:
            found = _claiming(session, copy, copy.sha256)
            published = {other.source_session_id for other in found if other.status is Status.PUBLISHED}
            for other in found:
                claims[other.id] = other
                known = any(other.id == mine.id for mine in own)
                if not known and other.has_files and _same_owner(copy, other, published):
                    own.append(other)
        ids = {copy.id for copy in own}
        others = sorted(claims.values(), key=lambda other: other.submitted_utc)
        mine = [other for other in others if other.id in ids and other.id != row.id]
        return cls(session, row, mine, [other for other in others if other.id not in ids])

    @property
    def standing(self) -> Submission | None:
        return _standing([self.row, *self.own])

    @property
    def standing_without(self) -> Submission | None:
        """What would stand if this copy went."""
        return _standing(self.own)

    @property
    def _peers(self) -> list[Submission]:
        """What an upload is measured against. Once it has copies of its own, no stranger's can stand in its way."""
        return [row for row in self.own or self.strangers if row.indexed]

    def not_outgrown(self, settings: Settings) -> list[Submission]:
        """The copies to which this one adds too little. Its owner may give the same turns in another scope."""

        def adds_to(other: Submission) -> bool:
            rescoped = bool(self.own) and self.row.scope != other.scope and self.row.turns >= other.turns
            return rescoped or outgrows(self.row, other, settings)

        ignored = (Status.REJECTED,) if self.own else (Status.REJECTED, Status.HELD)
        return [other for other in self._peers if other.status not in ignored and not adds_to(other)]

    def history(self) -> str:
        """Why a maintainer must look first: one took something out of the same session, and this copy may hold it."""
        hashes = set(session_hashes(self.row).split())
        objected = sa.select(Submission).where(
            Submission.objection != Objection.NONE, Submission.objected_session != ""
        )
        gone = (
            row for row in self.session.scalars(objected) if row.indexed and hashes & {*row.objected_session.split()}
        )
        itself = [self.row] if self.row.objection is Objection.OVERWRITTEN else []
        return next(filter(None, (hold_after(row.objection) for row in (*itself, *self._peers, *gone))), "")

    def bind(self, objection: Objection, cleared: Collection[str] = ()) -> None:
        """A maintainer has acted on this copy, so the others wait for one too. `cleared` are digests that need not.

        Another donor's accepted session stays, or anyone could push one out with an upload that gets rejected.
        """
        if (self.row.objection, objection) == (Objection.REJECTED, Objection.SCRUBBED):
            self.row.objection = objection  # accepting it must not forget the scrub
        elif objection is Objection.DELETED or not self.row.objection:
            self.row.objection = objection
        self.row.touch()
        exposed = [copy for copy in self.own if has_passed(copy) and copy.sha256 not in cleared]
        waiting = [copy for copy in (*self.own, *self.strangers) if copy.status is Status.PENDING]
        for copy in (*exposed, *waiting):
            self.hold(copy, objection)
        self.settle()

    def hold(self, copy: Submission, objection: Objection) -> None:
        copy.approved_sha256 = ""
        copy.move_to(Status.HELD, hold_after(objection))
        log_event(self.session, "held_with_copy", submission_id=copy.id, copy=self.row.id)

    def dispute(self) -> str:
        """Why a maintainer must say whose session it is; empty if its owner was first, or has been believed before."""
        passed = (Status.ACCEPTED, Status.SUPERSEDED)
        if any(copy.status in passed for copy in self.own):
            return ""
        first = min(copy.submitted_utc for copy in (self.row, *self.own))
        for other in self.strangers:
            if other.status in passed or (other.status is Status.PENDING and other.submitted_utc < first):
                return f"It claims to be the same session as {other.id}, which has another donor."
        return ""

    def verdict(self, settings: Settings) -> tuple[Status, str]:
        """For a submission that has passed its audit. One that no relay of ours admitted has its growth judged here."""
        if not self.row.uploaded_utc:
            for other in (*self.own, *self.strangers):
                if other.status is Status.ACCEPTED and other.indexed and other.sha256 == self.row.sha256:
                    return Status.REJECTED, f"{DUPLICATE_OF} {other.id}."
            for other in self.not_outgrown(settings) if self.own else ():
                if other.status is Status.ACCEPTED and not outgrows(other, self.row, settings):
                    return Status.REJECTED, f"{DUPLICATE_OF} {other.id}, with too little growth."
        doubt = self.history() or self.dispute()
        return Status.HELD if doubt else Status.ACCEPTED, doubt

    def retire_what_it_cleans(self, store: Store, folder: Path) -> None:
        """`folder` has this copy's files. An earlier copy that it does not hold whole never takes its place again."""
        for copy in (copy for copy in self.own if not copy.retired and _rank(copy) < _rank(self.row)):
            if not _holds_whole(folder / SESSION, store.folder(copy.id) / SESSION, copy.records):
                copy.retired = True
                copy.touch()

    def settle(self) -> None:
        """Call it after any change of status: one of the owner's copies is accepted, and the others are superseded."""
        standing = self.standing
        for copy in (self.row, *self.own):
            if copy is standing and copy.status is Status.SUPERSEDED:
                copy.move_to(Status.ACCEPTED)
                log_event(self.session, "reinstated", submission_id=copy.id)
            elif copy is not standing and copy.status in (Status.ACCEPTED, Status.SUPERSEDED):
                heir = standing.id if standing else ""
                reason = f"{heir} has taken its place." if heir else STAYS_OUT
                if copy.status is Status.ACCEPTED:
                    log_event(self.session, "superseded", submission_id=copy.id, by=heir)
                if (copy.status, copy.reason) != (Status.SUPERSEDED, reason):
                    copy.move_to(Status.SUPERSEDED, reason)
                    copy.superseded_by = heir


def _holds_whole(file: Path, earlier: Path, records: int) -> bool:
    return earlier.is_file() and content_digest(file, records) == content_digest(earlier, records)


def status_of(session: Session, asked: StatedVersion, settings: Settings) -> dict[str, Any]:
    """One answer of `/api/status`. Anyone may ask, so it says nothing of who gave the session."""
    found = [row for row in _claiming(session, asked) if row.indexed and row.status is not Status.REJECTED]
    same_file = [row for row in found if asked.source_session_id and row.source_session_id == asked.source_session_id]
    match = max(same_file or found, key=lambda row: row.turns, default=None)
    if match is None:
        return {"received": False, "update_ready": False, "new_turns": 0, "new_records": 0}
    # The original wizard counts more turns than there are, and asks in its own count.
    inflated = match.turns < match.claimed_turns <= match.records
    records = match.records if match.scope == asked.scope else asked.records
    before = StatedVersion("", "", match.claimed_turns if inflated else match.turns, records)
    comparable = bool(match.turns) or match.status is not Status.PUBLISHED
    by_fingerprint = asked.conversation_fingerprint and asked.conversation_fingerprint == match.conversation_fingerprint
    return {
        "received": True,
        "update_ready": comparable and outgrows(asked, before, settings),
        "new_turns": max(0, asked.turns - before.turns),
        "new_records": max(0, asked.records - before.records),
        "turns": match.turns,
        "records": match.records,
        "submission_id": match.id,
        "match_type": "conversation_fingerprint" if by_fingerprint else "source_session_id",
        "public_anonymous": match.credit.anonymous,
    }
