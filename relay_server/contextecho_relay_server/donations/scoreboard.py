"""Points as the relay's index has them now: everyone's for the donor page, and one key's for its holder."""

from __future__ import annotations

import logging
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.orm import defer

from contextecho_relay_server.donations import recorded
from contextecho_relay_server.donations.contributors import Ranking
from contextecho_relay_server.donations.lineage import furthest_of_each_session
from contextecho_relay_server.donations.points import CO_AUTHOR_POINTS, Contribution, GivenSession, Giver, scored
from contextecho_relay_server.donations.recorded import Recorded
from contextecho_relay_server.storage.store import OLDEST_FIRST, Store
from contextecho_relay_server.storage.tables import Status, Submission
from contextecho_schemas import BadInput
from contextecho_schemas.protocol import Entry, Points

log = logging.getLogger("contextecho.relay")

_ACCEPTED = Submission.status == Status.ACCEPTED
_WAITING = (Status.PENDING, Status.HELD)


@dataclass(frozen=True)
class Collection:
    """What has been accepted."""

    sessions: dict[str, GivenSession]  # by id, oldest first
    arrived: dict[str, str]
    contributions: list[Contribution]
    ranking: Ranking


class Scoreboard:
    """Anyone can load the donor page, so the collection is ranked again only when it has changed."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.root / recorded.IN_STORE
        self._lock = threading.Lock()
        self._known: tuple[object, Collection] | None = None

    def collection(self) -> Collection:
        changes = sa.select(sa.func.count(), sa.func.sum(Submission.revision), sa.func.max(Submission.updated_utc))
        with self._lock, self._store.db.reading() as session:
            copied = [path.read_bytes() for name in recorded.FILES if (path := self._folder / name).is_file()]
            state = tuple(session.execute(changes.where(_ACCEPTED)).one()), copied
            if not self._known or self._known[0] != state:
                query = sa.select(Submission).options(defer(Submission.audit), defer(Submission.quick_check))
                self._known = state, self._ranked(session.scalars(query.where(_ACCEPTED).order_by(*OLDEST_FIRST)).all())
            return self._known[1]

    def _ranked(self, rows: Sequence[Submission]) -> Collection:
        try:
            more = Recorded.read(self._folder)
        except BadInput as error:
            log.warning("%s Run intake to copy it again.", error.cause)
            more = Recorded()
        sessions = {row.id: _given(row) for row in rows}
        contributions = scored(sessions.values())
        arrived = {row.id: row.submitted_utc for row in rows}
        return Collection(sessions, arrived, contributions, Ranking.of(contributions, more))

    def points_of(self, contributor_hash: str) -> Points:
        """Anyone can claim a name and an email, so of an anonymous entry it tells only what the key proves."""
        collection = self.collection()
        live = self._store.rows(
            Submission.contributor_hash == contributor_hash, Submission.status.in_((Status.ACCEPTED, *_WAITING))
        )

        def own(contributions: list[Contribution]) -> list[Contribution]:
            return [given for given in contributions if given.giver.contributor_hash == contributor_hash]

        accepted = own(collection.contributions)
        people = {
            given.credit.public_name.casefold(): collection.ranking.contributor_of(given.submission_id)
            for given in accepted
        }

        def by_entry(contributions: list[Contribution]) -> Counter[str]:
            totals: Counter[str] = Counter()
            for given in contributions:
                name = given.credit.public_name
                totals[people[name.casefold()].name if name.casefold() in people else name] += given.points
            return totals

        waiting = sum(row.status in _WAITING for row in live)
        now = by_entry(accepted)
        then = by_entry(own(_if_accepted(collection, live))) if waiting else now
        public = {person.name: person.points for person in people.values() if person.name}
        entries = (Entry(name, public.get(name, now[name]), (then - now)[name]) for name in sorted(now | then))
        return Points(CO_AUTHOR_POINTS, len(accepted), waiting, tuple(entries))


def _given(row: Submission) -> GivenSession:
    giver = Giver(row.credit.as_listed(), row.contributor_hash, row.device_id)
    return GivenSession(row.id, giver, row.description, row.turns, row.compactions)


def _if_accepted(collection: Collection, own: list[Submission]) -> list[Contribution]:
    """The collection with one donor's waiting sessions in it. A longer copy takes the place of the earlier one."""
    standing, ids = furthest_of_each_session(own), {row.id for row in own}
    sessions = [given for name, given in collection.sessions.items() if name not in ids] + [*map(_given, standing)]
    arrived = collection.arrived | {row.id: row.submitted_utc for row in standing}
    return scored(sorted(sessions, key=lambda given: arrived[given.submission_id]))
