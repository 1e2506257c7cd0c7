"""A maintainer's further scrubbing of a staged session. The terms are used and forgotten."""

from __future__ import annotations

import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy.orm import Session

from contextecho_consent.manifest import donation_id
from contextecho_redaction import Check, Options
from contextecho_redaction.redact import redact_into_scratch
from contextecho_redaction.render.scrubber import Scrubber
from contextecho_relay_server.bundle.files import CONSENT, MANIFEST, SESSION, DonorCredit, read_manifest
from contextecho_relay_server.bundle.inspection import Inspection, audit, inspect
from contextecho_relay_server.donations.lineage import Lineage
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.storage.store import Store, log_event, staged
from contextecho_relay_server.storage.tables import Objection, Status, Submission
from contextecho_relay_server.values import now
from contextecho_schemas import DonateError
from contextecho_schemas.files import sha256_of, write_text

MAX_VARIANTS = 20


@dataclass(frozen=True)
class Scrubbed:
    inspection: Inspection
    replacements: int


def search(session: Path, terms: tuple[str, ...]) -> list[dict[str, Any]]:
    found = Scrubber(terms).found_in_session(session)
    results = []
    for term in terms:
        spellings = found.get(term, Counter())
        variants = [{"value": value, "count": count} for value, count in spellings.most_common(MAX_VARIANTS)]
        results.append({"term": term, "count": spellings.total(), "variants": variants})
    return results


def scrub(source: Path, target: Path, terms: tuple[str, ...], redact: bool) -> Scrubbed | None:
    """Write a scrubbed copy of a bundle; None if nothing would change. `redact` runs every rule, not only the terms."""
    manifest, matcher = read_manifest(source), Scrubber(terms)
    if not redact:
        matcher.rewrite(source / SESSION, target / SESSION)
        # A term inside escaped or encoded text is beyond a plain rewrite, and not beyond the redactor.
        redact = any(finding.check is Check.TERM for finding in audit(target / SESSION, terms=terms).findings)
    replacements = matcher.removed
    if redact:
        options = Options(terms=terms, identity=DonorCredit.of(manifest).identity, name_model=False, workers=1)
        replacements = sum(redact_into_scratch(source / SESSION, target / SESSION, options).counts().values())
    sha256 = sha256_of(target / SESSION)
    if not replacements or sha256 == sha256_of(source / SESSION):
        return None
    (target / SESSION).chmod(0o600)
    manifest |= {"session_id": donation_id(sha256), "maintenance_redaction_updated_utc": now()}
    write_text(target / MANIFEST, json.dumps(manifest, indent=2) + "\n")
    shutil.copy(source / CONSENT, target / CONSENT)
    return Scrubbed(inspect(target), replacements)


def scrub_every_copy(
    store: Store, chosen: Submission, scrub_one: Callable[[Path, Path], Scrubbed | None], note: str
) -> dict[str, Scrubbed]:
    """Take the same out of each submission that claims to be this session. Gives those that changed, by id."""
    with store.db.reading() as session:
        lineage = Lineage.of(session, chosen)
    others = [copy for copy in (*lineage.own, *lineage.strangers) if copy.has_files]
    changes: list[tuple[Submission, Path, Scrubbed]] = []
    cleared: set[str] = set()
    with ExitStack() as stack:
        # The shortest goes first: a longer copy that lacks some of its text would keep it out for good.
        for copy in sorted([chosen, *others], key=lambda copy: (copy.turns, copy.records)):
            folder = stack.enter_context(store.incoming())
            with suppress(*(() if copy is chosen else (DonateError, OSError))):  # it is held instead
                if scrubbed := scrub_one(store.folder(copy.id), folder):
                    changes.append((copy, folder, scrubbed))
                    cleared.add(scrubbed.inspection.measured.sha256)
                cleared.add(copy.sha256)
        for copy, folder, scrubbed in changes:
            with replacing(store, copy, folder) as (session, row):
                was = row.status, row.reason
                record(session, row, scrubbed, note)
                if copy is not chosen and row.status is Status.PENDING:  # nobody has looked at this one
                    row.move_to(*was)
                Lineage.of(session, staged(session, chosen.id)).bind(Objection.SCRUBBED, cleared)
    return {copy.id: scrubbed for copy, _, scrubbed in changes}


@contextmanager
def replacing(store: Store, before: Submission, folder: Path) -> Iterator[tuple[Session, Submission]]:
    """The transaction in which an incoming folder, made from the files of `before`, takes their place."""
    store.make_durable(folder)
    with store.changing() as session:
        row = staged(session, before.id)
        if (row.sha256, row.bundle_digest) != (before.sha256, before.bundle_digest):
            raise Refused(409, "The session was replaced meanwhile.", "Read it again.")
        yield session, row
        lineage = Lineage.of(session, row)
        lineage.retire_what_it_cleans(store, folder)
        lineage.settle()
        store.hand_over(row, folder)


def record(session: Session, row: Submission, scrubbed: Scrubbed, note: str) -> None:
    """Removing text does not undo a maintainer's decision; anything else is judged on the new audit."""
    inspection, approved = scrubbed.inspection, row.approved
    row.take_session(inspection.measured)
    row.scrubbed_utc = now()
    row.audit, row.approved_sha256 = inspection.audit, row.sha256 if approved else ""
    if approved and row.status is Status.HELD and not inspection.credentials:
        row.move_to(Status.ACCEPTED)  # only a credential, found after the decision, could hold it
    elif approved or row.status in (Status.REJECTED, Status.SUPERSEDED):
        row.touch()
    else:
        row.move_to(Status.HELD if inspection.objection else Status.PENDING, inspection.objection)
    details = {"artifact_hash": row.sha256[:12], "replacements": scrubbed.replacements, "note": note}
    log_event(session, "redaction_updated", submission_id=row.id, **details)
