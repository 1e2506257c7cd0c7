"""The secret by which a donor proves a donation theirs, and the key that makes several one person's.

The relay keeps only hashes.
"""

from __future__ import annotations

import hashlib
import hmac
import time
from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_relay_server.errors import Refused
from contextecho_relay_server.storage.tables import BarredSecret, Status, Submission
from contextecho_relay_server.values import json_object, line
from contextecho_schemas.protocol import MAX_FOLLOWED, OWNERSHIP_PART, OWNERSHIP_VERSION, is_secret

BARRED_SECONDS = 24 * 3600
"""Longer than any upload is on its way."""


def _hash(secret: str) -> str:
    """A secret is 256 random bits, so a plain hash cannot be searched."""
    return hashlib.sha256(secret.encode()).hexdigest()


def contributor_hash(key: object) -> str:
    if not is_secret(key):
        raise Refused(400, "contributor must be a key of 64 lowercase hex digits.")
    return _hash(f"contributor {key}")


@dataclass(frozen=True)
class Ownership:
    secret: str = field(default="", repr=False)
    replaces: str = ""
    once: bool = False  # the secret stands for one donation, which a further upload repeats or replaces
    follows: tuple[str, ...] = field(default=(), repr=False)  # the secrets of earlier copies
    contributor_hash: str = ""

    @classmethod
    def parse(cls, data: bytes) -> Ownership:
        given = json_object(data) or {}
        secret, replaces, follows = given.get("secret", ""), given.get("replaces") or "", given.get("follows") or []
        if given.get("version") != OWNERSHIP_VERSION:
            raise Refused(400, f"{OWNERSHIP_PART} must be a JSON object of version {OWNERSHIP_VERSION}.")
        if not (is_secret(secret) and isinstance(replaces, str)):
            raise Refused(400, f"{OWNERSHIP_PART} needs a secret of 64 lowercase hex digits, and an id if it replaces.")
        if not (isinstance(follows, list) and len(follows) <= MAX_FOLLOWED and all(map(is_secret, follows))):
            raise Refused(400, f"In {OWNERSHIP_PART}, follows must list at most {MAX_FOLLOWED} secrets.")
        contributor = "" if given.get("contributor") is None else contributor_hash(given["contributor"])
        return cls(secret, line(replaces), given.get("once") is True, tuple(follows), contributor)

    @property
    def secret_hash(self) -> str:
        return self.secret and _hash(self.secret)

    def followed_hashes(self, known: str) -> str:
        return " ".join(list(dict.fromkeys([*map(_hash, self.follows), *known.split()]))[:MAX_FOLLOWED])

    def proves(self, row: Submission) -> bool:
        return bool(self.secret) and hmac.compare_digest(self.secret_hash.encode(), row.secret_hash.encode())


def owned(session: Session, submission_id: str, proof: Ownership) -> Submission:
    row = session.get(Submission, submission_id)
    if row is None or not proof.proves(row):
        raise Refused(403, "This relay has no donation with that id and secret.")
    return row


def owned_by_secret(session: Session, proof: Ownership) -> Submission | None:
    """For a donor whom the reply with the id never reached. Of several donations with one secret, the latest."""
    query = sa.select(Submission).where(Submission.secret_hash == proof.secret_hash)
    return session.scalar(query.order_by(Submission.submitted_utc.desc()).limit(1)) if proof.secret else None


def join(session: Session, contributor: str, secrets: list[str]) -> None:
    """Count the donations with these secrets for that contributor, whatever key they had. No other donation moves."""
    proven = Submission.secret_hash.in_([_hash(secret) for secret in secrets])
    moving = (proven, Submission.status != Status.WITHDRAWN, Submission.contributor_hash != contributor)
    for row in session.scalars(sa.select(Submission).where(*moving)):
        row.count_for(contributor)


def bar(session: Session, proof: Ownership) -> None:
    """Refuse an upload with this secret that is still on its way."""
    session.merge(BarredSecret(secret_hash=proof.secret_hash, since=int(time.time())))


def is_barred(session: Session, proof: Ownership) -> bool:
    return session.get(BarredSecret, proof.secret_hash) is not None


def forget_old_bars(session: Session) -> None:
    session.execute(sa.delete(BarredSecret).where(BarredSecret.since < int(time.time()) - BARRED_SECONDS))
