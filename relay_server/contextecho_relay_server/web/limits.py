"""Hourly limits for each address, counted in the index so that all workers share them."""

from __future__ import annotations

import hmac
import ipaddress
import time

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_relay_server.errors import Refused
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.storage.tables import RateLimitUse

HOUR = 3600
WRONG_TOKENS_PER_HOUR = 100
UNGUESSABLE_TOKEN = 20  # characters


def _network(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    try:
        parsed = ipaddress.IPv6Address(address.partition("%")[0])
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((parsed, 64), strict=False))


class Limit:
    """At most `per_hour` of `what` in the hour that starts with an address's first. 0 means no limit."""

    def __init__(self, store: Store, what: str, per_hour: int, address: str) -> None:
        self._store, self._what, self._per_hour = store, what, per_hour
        self._key = hmac.new(store.address_key.encode(), f"{what}|{_network(address)}".encode(), "sha256").hexdigest()

    def check(self) -> None:
        with self._store.db.reading() as session:
            self._refuse_if_spent(session.get(RateLimitUse, self._key))

    def spend(self) -> None:
        if not self._per_hour:
            return
        self.check()  # a flood that is already refused need not queue for the write lock
        with self._store.db.writing() as session:
            row = session.get(RateLimitUse, self._key)
            self._refuse_if_spent(row)
            if row is None or row.since + HOUR <= time.time():
                row = session.merge(RateLimitUse(key=self._key, since=int(time.time()), used=0))
            row.used += 1

    def _refuse_if_spent(self, row: RateLimitUse | None) -> None:
        if row and row.used >= self._per_hour and (wait := row.since + HOUR - int(time.time())) > 0:
            remedy = f"Try again in {-(-wait // 60)} min."
            raise Refused(429, f"Too many {self._what} from this address.", remedy, retry_after=wait)


def forget_old_addresses(session: Session) -> None:
    session.execute(sa.delete(RateLimitUse).where(RateLimitUse.since < int(time.time()) - HOUR))
