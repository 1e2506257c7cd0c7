"""The routes that anyone may call. None tells who gave a donation, and none changes one."""

from __future__ import annotations

import re
import secrets

import sqlalchemy as sa
from starlette.requests import Request
from starlette.responses import Response

from contextecho_relay_server.donations import lineage
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage import space
from contextecho_relay_server.storage.store import log_event, staged
from contextecho_relay_server.storage.tables import Claim, Status, Submission, Ticket
from contextecho_relay_server.values import count, line, prose
from contextecho_relay_server.web.calls import Call, Json, Routes, limit, reply, services_of
from contextecho_schemas.protocol import (
    ANNOTATIONS_VERSION,
    CONTRIBUTOR_VERSION,
    LINEAGE_VERSION,
    OWNERSHIP_VERSION,
    PROSE_VERSION,
)

SUPPORT_REASONS = ("remove_submission", "reset_for_resubmit", "wrong_session", "duplicate", "wizard_error", "other")
_EXTENSIONS = {
    "ownership": OWNERSHIP_VERSION,
    "lineage": LINEAGE_VERSION,
    "prose": PROSE_VERSION,
    "contributor": CONTRIBUTOR_VERSION,
    "annotations": ANNOTATIONS_VERSION,
}
_CREDIT_ALIASES = {"credit_name": "contributor", "contributor_email": "email", "contributor_institute": "institute"}


def spend_a_request(request: Request) -> None:
    limit(request, "requests", services_of(request).store.settings.requests_per_hour).spend()


group = Routes("/api/", spend_a_request)


def about(settings: Settings) -> Json:
    return {
        "staging_repo": settings.hub_repo,
        "has_token": bool(settings.hub_repo and settings.hub_token),
        "max_session_bytes": settings.max_session_bytes,
    }


async def health(request: Request) -> Response:
    """A relay that only takes no uploads is well: it must stay in reach for withdrawals."""
    services = services_of(request)
    settings = services.store.settings
    refusal = space.refusal(settings, services.used())
    full = refusal is not None and space.is_full(settings.store)
    answer = {"ok": not full, **about(settings), "extensions": _EXTENSIONS, "accepting": refusal is None}
    return reply(answer | ({"detail": str(refusal)} if refusal else {}), 507 if full else 200)


@group.on("POST", "status")
def status(call: Call) -> Json:
    asked = [lineage.StatedVersion.of(item) for item in call.items("sessions")]
    with call.store.db.reading() as session:
        return {"statuses": [lineage.status_of(session, one, call.store.settings) for one in asked]}


def _device_id(call: Call) -> str:
    if not re.fullmatch("[0-9a-f]{32}", device_id := call.text("device_id")):
        raise Refused(400, "device_id must be 32 lowercase hex digits.")
    return device_id


@group.on("POST", "my-donations")
def my_donations(call: Call) -> Json:
    def entry(submission_id: str, row: Claim | Submission, source: str) -> Json:
        return {
            "submission_id": submission_id,
            "turns": row.turns,
            "submitted_utc": row.submitted_utc,
            "source": source,
        }

    device_id = _device_id(call)
    with call.store.db.reading() as session:
        claims = session.scalars(sa.select(Claim).where(Claim.device_id == device_id))
        found = {claim.submission_id: entry(claim.submission_id, claim, "claim") for claim in claims}
    found |= {row.id: entry(row.id, row, "submission") for row in call.store.rows(Submission.device_id == device_id)}
    return {"count": len(found), "donations": sorted(found.values(), key=lambda e: e["submitted_utc"], reverse=True)}


@group.on("POST", "claim-donations")
def claim_donations(call: Call) -> Json:
    device_id, items, claimed = _device_id(call), call.items("submissions"), 0
    with call.store.db.writing() as session:
        for item in (item for item in items if isinstance(item, dict)):
            row = session.get(Submission, line(item.get("submission_id")))
            if row and row.status is not Status.WITHDRAWN:
                told = {"turns": count(item.get("turns")), "submitted_utc": line(item.get("submitted_utc"), 40)}
                session.merge(Claim(device_id=device_id, submission_id=row.id, **told))
                claimed += 1
    return {"claimed": claimed}


def credit_fields(call: Call) -> Json:
    """The four credit fields, with None for each that was not sent."""
    fields: Json = {}
    for name, alias in _CREDIT_ALIASES.items():
        sent = any(isinstance(call.given.get(key), str) for key in (name, alias))
        fields[name] = call.text(name, alias) if sent else None
    anonymous = call.given.get("public_anonymous")
    if not isinstance(anonymous, bool | None):
        raise Refused(400, "public_anonymous must be true or false.")
    return fields | {"public_anonymous": anonymous}


def _file_ticket(call: Call, prefix: str, submission_id: str, fields: Json) -> str:
    limit(call.request, "tickets", call.store.settings.tickets_per_hour).spend()
    fields |= {name: call.text(name) for name in ("source_session_id", "conversation_fingerprint")}
    kind = prefix.partition("-")[0]
    with call.store.db.writing() as session:
        if prefix != "support-wizard":
            staged(session, submission_id)
        while session.get(Ticket, ticket_id := f"{prefix}-{secrets.token_hex(4)}"):
            pass
        session.add(Ticket(id=ticket_id, kind=kind, submission_id=submission_id, fields=fields))
        event = "support_requested" if kind == "support" else "metadata_update_requested"
        log_event(session, event, ticket_id=ticket_id, submission_id=submission_id)
    return ticket_id


@group.on("POST", "metadata-update")
def metadata_update(call: Call) -> Json:
    submission_id = call.submission_id()
    fields = {name: None if value == "" else value for name, value in credit_fields(call).items()}
    if all(value is None for value in fields.values()):
        raise Refused(400, f"Send at least one of {', '.join(fields)}.")
    fields["reason"] = prose(call.given.get("reason"), 2000)
    return {
        "request_id": _file_ticket(call, "metadata", submission_id, fields),
        "submission_id": submission_id,
        "status": "pending",
        "message": "Nothing changes until a maintainer approves this request.",
    }


@group.on("POST", "support-request")
def support_request(call: Call) -> Json:
    reason = call.given.get("reason") or "other"
    if reason not in SUPPORT_REASONS:
        raise Refused(400, f"reason must be one of {', '.join(SUPPORT_REASONS)}.")
    about_wizard = reason == "wizard_error" and call.text("submission_id") in ("", "wizard-error")
    submission_id = "wizard-error" if about_wizard else call.submission_id()
    fields = {"reason": reason, "message": prose(call.given.get("message"), 2000)}
    return {
        "support_id": _file_ticket(call, "support-wizard" if about_wizard else "support", submission_id, fields),
        "submission_id": submission_id,
        "status": "pending",
        "message": "A maintainer will read this request. Nothing has been changed or deleted yet.",
    }
