"""The admin routes for the index, the log and the tickets."""

from __future__ import annotations

import hmac
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session
from starlette.requests import Request

from contextecho_relay_server.bundle.files import DonorCredit
from contextecho_relay_server.donations import changes, lineage
from contextecho_relay_server.errors import Refused, malformed
from contextecho_relay_server.storage import space
from contextecho_relay_server.storage.store import log_event, staged
from contextecho_relay_server.storage.tables import Event, Status, Submission, Ticket
from contextecho_relay_server.sync.backfill import Backfill
from contextecho_relay_server.values import now, prose
from contextecho_relay_server.web.calls import Call, Json, Routes, limit, services_of
from contextecho_relay_server.web.limits import UNGUESSABLE_TOKEN, WRONG_TOKENS_PER_HOUR
from contextecho_relay_server.web.public import about


def demand_token(request: Request) -> None:
    if not (token := services_of(request).store.settings.admin_token):
        raise Refused(404, "Not Found")
    guesses = limit(request, "wrong admin tokens", WRONG_TOKENS_PER_HOUR)
    if len(token) < UNGUESSABLE_TOKEN:  # a long one needs no lock, with which a stranger could shut the maintainer out
        guesses.check()
    if not hmac.compare_digest(request.headers.get("x-admin-token", "").encode("latin-1"), token.encode()):
        guesses.spend()
        raise Refused(403, "The admin token is wrong or absent.")


group = Routes("/api/admin/", demand_token)


def _whole(call: Call, name: str, default: int, least: int, most: int) -> int:
    try:
        return max(least, min(int(call.given.get(name, default)), most))
    except (TypeError, ValueError, OverflowError):
        raise malformed(name, f"{name} must be a whole number.", "query") from None


def page(call: Call, query: sa.Select[Any], *, limited: bool = True) -> tuple[list[Any], int]:
    """The rows that `limit` and `offset` ask for, and how many there are. Some lists come whole unless asked."""
    part = query.offset(_whole(call, "offset", 0, 0, 2**31 - 1))
    if limited or "limit" in call.given:
        part = part.limit(_whole(call, "limit", 200, 1, 1000))
    with call.store.db.reading() as session:
        total = session.scalar(sa.select(sa.func.count()).select_from(query.order_by(None).subquery()))
        return list(session.scalars(part)), total or 0


def _totals(call: Call) -> Json:
    def different(column: sa.SQLColumnExpression[str]) -> sa.ColumnElement[int]:
        return sa.func.count(sa.distinct(sa.func.nullif(column, "")))

    sums = {
        "records": sa.func.count(),
        "submissions": sa.func.count(sa.case((Submission.status != Status.PUBLISHED, 1))),
        "source_sessions": different(Submission.source_session_id),
        "conversations": different(Submission.conversation_fingerprint),
        "turns": sa.func.sum(Submission.turns),
        "jsonl_records": sa.func.sum(Submission.records),
    }
    with call.store.db.reading() as session:
        values = session.execute(sa.select(*sums.values()).where(lineage.IN_INDEX)).one()
    return {name: int(value or 0) for name, value in zip(sums, values, strict=True)}


def seen_record(row: Submission) -> Json:
    return row.credit.as_fields() | {
        "artifact_hash": row.sha256,
        "submission_id": row.id,
        "source_session_id": row.source_session_id,
        "conversation_fingerprint": row.conversation_fingerprint,
        "fingerprint_version": row.fingerprint_version,
        "turns": row.turns,
        "records": row.records,
    }


@group.on("GET", "summary")
def summary(call: Call) -> Json:
    settings = call.store.settings
    waiting = call.store.rows(Submission.unpushed, Submission.upstream_repo == "") if settings.hub_repo else []
    return about(settings) | {
        "backfill_repos": settings.backfill_repos,
        "growth_policy": {"min_turns": settings.growth_turns, "min_ratio": settings.growth_ratio},
        "seen": _totals(call),
        "awaiting_push": len(waiting),
        "no_room": str(space.refusal(settings, services_of(call.request).used()) or ""),
    }


@group.on("GET", "seen-records")
def seen_records(call: Call) -> Json:
    by_session = (Submission.conversation_fingerprint, Submission.source_session_id) * (call.text("order") == "lineage")
    order = (*by_session, Submission.submitted_utc, Submission.records, Submission.id)
    rows, total = page(call, sa.select(Submission).where(lineage.IN_INDEX).order_by(*order), limited=False)
    return {"summary": _totals(call), "records": list(map(seen_record, rows)), "total": total}


@group.on("GET", "submission-events")
def submission_events(call: Call) -> Json:
    events, total = page(call, sa.select(Event).order_by(Event.id.desc()))
    return {"events": [{"ts": event.ts, "event": event.event} | event.details for event in events], "total": total}


@group.on("POST", "lineage-status")
def lineage_status(call: Call) -> Json:
    with call.store.db.reading() as session:
        return {"status": lineage.status_of(session, lineage.StatedVersion.of(call.given), call.store.settings)}


@group.on("POST", "backfill-seen-hashes", body=False)
def backfill(call: Call) -> Json:
    settings, run = call.store.settings, Backfill(call.store).undo_resets().from_folder().from_hubs()
    repos = list(dict.fromkeys(filter(None, (settings.hub_repo, *settings.backfill_repos))))
    return {
        "repos": repos,
        "scanned": run.scanned,
        "added": run.added,
        "refreshed": run.refreshed,
        "errors": run.errors,
    }


def _reset(session: Session, which: sa.ColumnElement[bool]) -> list[str]:
    """Files, secret and outcome stay: the donor can still withdraw."""
    rows = list(session.scalars(sa.select(Submission).where(lineage.IN_INDEX, which)))
    for row in rows:
        row.indexed = False
    return [row.id for row in rows]


@group.on("DELETE", "seen-hashes")
def reset_all(call: Call) -> Json:
    with call.store.db.writing() as session:
        removed = len(_reset(session, sa.true()))
        log_event(session, "reset_all", removed=removed)
    return {"removed": removed}


@group.on("DELETE", "seen-hashes/record")
def reset_one(call: Call) -> Json:
    tests = {
        "submission_id": Submission.id == call.text("submission_id"),
        "artifact_hash": lineage.same_bytes(call.text("artifact_hash")),
        "source_session_id": Submission.source_session_id == call.text("source_session_id"),
        "conversation_fingerprint": Submission.conversation_fingerprint == call.text("conversation_fingerprint"),
    }
    if not (given := {name: call.text(name) for name in tests if call.text(name)}):
        raise Refused(400, f"Send at least one of {', '.join(tests)}.")
    with call.store.db.writing() as session:
        removed = _reset(session, sa.or_(*(tests[name] for name in given)))
        log_event(session, "reset_one", removed_submission_ids=removed)
    remaining = _totals(call)["records"]
    return {"removed": len(removed), "remaining": remaining, "matched_by": given, "removed_submission_ids": removed}


def _ticket_json(ticket: Ticket) -> Json:
    return ticket.fields | {
        "request_id" if ticket.kind == "metadata" else "support_id": ticket.id,
        "submission_id": ticket.submission_id,
        "submitted_utc": ticket.submitted_utc,
        "status": ticket.status,
    }


def _tickets(call: Call, kind: str) -> Json:
    open_first = [Ticket.status != "pending"] * (call.text("order") == "open")
    query = sa.select(Ticket).where(Ticket.kind == kind).order_by(*open_first, Ticket.submitted_utc.desc(), Ticket.id)
    tickets, total = page(call, query)
    named = call.store.rows(Submission.id.in_({ticket.submission_id for ticket in tickets}))
    credits = {row.id: row.credit.as_fields() for row in named if row.has_files}
    return {"requests": list(map(_ticket_json, tickets)), "total": total, "credits": credits}


def _ticket(call: Call, session: Session, kind: str, field: str) -> Ticket:
    if not call.text(field):
        raise Refused(400, f"{field} is required.")
    ticket = session.get(Ticket, call.text(field))
    if ticket is None or ticket.kind != kind:
        raise Refused(404, "There is no such request.")
    return ticket


@group.on("GET", "metadata-updates")
def metadata_updates(call: Call) -> Json:
    return _tickets(call, "metadata")


@group.on("GET", "support-requests")
def support_requests(call: Call) -> Json:
    return _tickets(call, "support")


@group.on("POST", "metadata-updates/approve")
def approve_credit(call: Call) -> Json:
    with call.store.changing() as session:
        ticket = _ticket(call, session, "metadata", "request_id")
        if fresh := ticket.status != "approved":
            row = staged(session, ticket.submission_id)
            asked = {name: ticket.fields.get(name) for name in DonorCredit().as_fields()}
            changes.change_credit(session, row, asked)
            ticket.status, ticket.fields = "approved", ticket.fields | {"approved_utc": now()}
            log_event(session, "metadata_update_approved", request_id=ticket.id, submission_id=row.id)
    changed = {"seen_updated": int(fresh), "staging_manifest_updated": fresh, "already_approved": not fresh}
    return {"request": _ticket_json(ticket)} | changed


def _close(call: Call, kind: str, field: str, status: str) -> Json:
    with call.store.db.writing() as session:
        ticket = _ticket(call, session, kind, field)
        if fresh := ticket.status == "pending":
            closing = {"resolved_utc": now(), "resolution_note": prose(call.given.get("note"), 1000)}
            ticket.status, ticket.fields = status, ticket.fields | closing
            log_event(session, f"{kind}_{status}", ticket_id=ticket.id, submission_id=ticket.submission_id)
    return {"request": _ticket_json(ticket), "already_resolved": not fresh}


@group.on("POST", "metadata-updates/decline")
def decline_credit(call: Call) -> Json:
    return _close(call, "metadata", "request_id", "declined")


@group.on("POST", "support-requests/resolve")
def resolve_ticket(call: Call) -> Json:
    return _close(call, "support", "support_id", "resolved")
