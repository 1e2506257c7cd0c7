"""The admin routes for reading, scrubbing and judging a submission."""

from __future__ import annotations

from itertools import islice
from pathlib import Path

import sqlalchemy as sa

from contextecho_discovery import dump_record, open_session, parse_line
from contextecho_relay_server.bundle.files import CONSENT, MANIFEST, SESSION
from contextecho_relay_server.bundle.inspection import inspect
from contextecho_relay_server.donations import changes
from contextecho_relay_server.donations.lineage import Lineage
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.storage.store import Store, staged
from contextecho_relay_server.storage.tables import Status, Submission
from contextecho_relay_server.values import count, line, prose
from contextecho_relay_server.web.admin import demand_token, page, seen_record
from contextecho_relay_server.web.calls import Call, Json, Routes
from contextecho_schemas.text import printable

group = Routes("/api/admin/", demand_token)

MAX_TERMS = 200
PAGE_RECORDS = 100
PAGE_CHARACTERS = 2 << 20
SHOWN_CHARACTERS = 200_000


def _entry(store: Store, row: Submission) -> Json:
    folder = store.folder(row.id)
    return (
        row.description
        | seen_record(row)
        | {
            "prefix": f"pending/{row.id}",
            "status": row.status.value,
            "reason": row.reason,
            "review_status": "promoted" if row.promoted else "needs_validation",
            "promoted": row.promoted,
            "review_decision": row.decision,
            "reviewed_utc": row.reviewed_utc,
            "submitted_utc": row.submitted_utc,
            "quick_validation": row.quick_check,
            "has_session": (folder / SESSION).is_file(),
            "has_manifest": (folder / MANIFEST).is_file(),
            "has_consent": (folder / CONSENT).is_file(),
            "contributor": row.credit.name,
            "email": row.credit.email,
            "institute": row.credit.institute,
            "donor_device_id": row.device_id,
            "compactions": row.compactions,
            "bytes": row.size,
            "findings": row.audit.get("total"),
            "owned": bool(row.secret_hash),
            "indexed": row.indexed,
            "scope": row.scope,
            "kind": "annotations" if row.is_set else "session",
            "superseded_by": row.superseded_by,
            "maintenance_redaction_updated_utc": row.scrubbed_utc,
        }
    )


@group.on("GET", "submissions")
def submissions(call: Call) -> Json:
    """Newest first. With `status`, a list with commas, only those, and in its order."""
    staged_ones = [status.value for status in Status if status not in (Status.WITHDRAWN, Status.PUBLISHED)]
    asked = [name.strip() for name in call.text("status").split(",") if name.strip()]
    if not set(asked) <= set(staged_ones):
        raise Refused(400, f"status must list some of {', '.join(staged_ones)}.")
    order = [Submission.status != Status(name) for name in asked]
    query = sa.select(Submission).where(Submission.status.in_([*map(Status, asked or staged_ones)]))
    newest = (Submission.submitted_utc.desc(), Submission.records.desc(), Submission.id.desc())
    rows, total = page(call, query.order_by(*order, *newest), limited=False)
    with call.store.db.reading() as session:
        counted = session.execute(sa.select(Submission.status, sa.func.count()).group_by(Submission.status))
        counts = {status.value: number for status, number in counted}
    listed = {"submissions": [_entry(call.store, row) for row in rows], "total": total, "counts": counts}
    return {"staging_repo": call.store.settings.hub_repo, "errors": []} | listed


@group.on("GET", "submission")
def submission(call: Call) -> Json:
    with call.store.db.reading() as session:
        row = staged(session, call.submission_id())
        lineage = Lineage.of(session, row)
    related = [
        seen_record(other)
        | {"status": other.status.value, "scope": other.scope, "same_bytes": other.sha256 == row.sha256}
        | {"same_owner": other in lineage.own}
        for other in (*lineage.own, *lineage.strangers)
    ]
    return {"submission": _entry(call.store, row), "audit": row.audit, "related": related}


def _session_file(call: Call, row: Submission) -> Path:
    if not (path := call.store.folder(row.id) / SESSION).is_file() or path.is_symlink():
        raise Refused(404, "This store's folder does not have that session.", "Run a backfill.")
    return path


def _shown(text: str) -> str:
    rest = len(text) - SHOWN_CHARACTERS
    return printable(text[:SHOWN_CHARACTERS]) + (f"\n… and {rest:,} more characters" if rest > 0 else "")


def _annotated(record: Json) -> list[Json]:
    """A file that was changed by hand may lack any field."""
    fields = {key: _shown(str(value)) for key, value in record.items() if value is not None}
    judged = f" · {fields.get('judge') or 'the judge'} gave {fields['judge_score']}" if "judge_score" in fields else ""
    about = f"{judged} · {fields.get('model')}, {fields.get('arm')} arm"
    return [
        {"kind": "prompt", "name": "", "text": fields.get("question", "")},
        {"kind": "reply", "name": "", "text": fields.get("reply", "")},
        {"kind": "score", "name": f"Score {fields.get('score')}", "text": about},
    ]


@group.on("GET", "transcript")
def transcript(call: Call) -> Json:
    """A page of records from `line` on, each as its messages and as stored."""
    row = call.store.staged(call.submission_id())
    first, records, size = max(1, count(call.given.get("line"))), [], 0
    path = _session_file(call, row)
    agent = open_session(path).agent
    with path.open("rb") as file:
        lines = enumerate((text for text in file if not text.isspace()), 1)
        for number, text in islice(lines, first - 1, first - 1 + PAGE_RECORDS):
            record = parse_line(text.strip(), number)[0][0]
            said = [
                {"kind": m.kind, "name": line(m.name), "text": _shown(m.text)} for m in agent.messages(record, number)
            ]
            said = _annotated(record) if row.is_set else said
            records.append({"line": number, "messages": said, "raw": _shown(dump_record(record).decode())})
            if (size := size + min(len(text), SHOWN_CHARACTERS)) > PAGE_CHARACTERS:
                break
    following = first + len(records)
    return {"records": records, "next_line": following if records and following <= row.records else None}


def _audit_now(call: Call, row: Submission) -> None:
    """A rebuilt index has no audits, and intake makes none for what was rejected or superseded."""
    try:
        found = call.in_audit_pool(inspect, call.store.folder(row.id))
    except Refused as refusal:
        raise Refused(409, refusal.cause, "Mend its files and run intake, or reject it.") from None
    with call.store.db.writing() as session:
        audited = (Submission.id == row.id, Submission.sha256 == found.measured.sha256)
        session.execute(sa.update(Submission).where(*audited).values(audit=found.audit))
    if found.objection:
        raise Refused(409, f"It had not been audited yet. {found.objection}", "Read it again, then decide.")


@group.on("POST", "decide")
def decide(call: Call) -> Json:
    """`artifact_hash` ties an acceptance to the bytes that the maintainer read."""
    actions = {"accept": changes.accept, "reject": changes.reject, "withdraw": changes.delete}
    if (decision := call.text("decision")) not in actions:
        raise Refused(400, f"decision must be one of {', '.join(actions)}.")
    if decision == "accept" and not (row := call.store.staged(call.submission_id())).audit:
        _audit_now(call, row)
    with call.store.changing() as session:
        row = staged(session, call.submission_id())
        if decision == "accept" and call.text("artifact_hash") != row.sha256:
            raise Refused(409, "artifact_hash is not that of the staged session.", "It has changed: read it again.")
        actions[decision](session, row, prose(call.given.get("reason"), 1000))
    return {"submission": _entry(call.store, row)}


def _terms(call: Call, *names: str, optional: bool = False) -> tuple[str, ...]:
    from contextecho_redaction import parse_terms

    given: object = next(filter(None, map(call.given.get, names)), [])
    listed = parse_terms(given) if isinstance(given, str) else given if isinstance(given, list) else []
    terms = tuple(dict.fromkeys(filter(None, map(line, listed))))
    if not (terms or optional) or len(terms) > MAX_TERMS or any(len(t) == 1 and t.isascii() for t in terms):
        raise Refused(400, f"{names[0]} must list 1 to {MAX_TERMS} terms of two characters or more.")
    return terms


@group.on("POST", "redaction-search")
def redaction_search(call: Call) -> Json:
    from contextecho_relay_server.donations import scrubbing

    submission_id, terms = call.submission_id(), _terms(call, "terms")
    results = call.in_audit_pool(scrubbing.search, _session_file(call, call.store.staged(submission_id)), terms)
    return {"submission_id": submission_id, "any_hit": any(result["count"] for result in results), "results": results}


@group.on("POST", "redaction-updates")
def redaction_update(call: Call) -> Json:
    from contextecho_redaction.render.scrubber import Scrubber
    from contextecho_relay_server.donations import scrubbing

    store, redact = call.store, call.given.get("redact") is True
    submission_id, terms = call.submission_id(), _terms(call, "scrub_terms", "terms", optional=redact)
    chosen = store.staged(submission_id)
    _session_file(call, chosen)
    changed = scrubbing.scrub_every_copy(
        store,
        chosen,
        lambda source, target: call.in_audit_pool(scrubbing.scrub, source, target, terms, redact),
        Scrubber(terms).scrub(prose(call.given.get("note"), 1000)),
    )
    replacements = changed[submission_id].replacements if submission_id in changed else 0
    answer = {"submission_id": submission_id, "terms": terms, "stats": {"replacements": replacements}}
    if not changed:
        return answer | {"changed": False, "message": "Nothing needed removing."}
    others = sorted(changed.keys() - {submission_id})
    message = f"Replacements made: {replacements}."
    message += f" The session's other copies were scrubbed too: {', '.join(others)}." if others else ""
    message += " The Hub dataset's history keeps the old bytes until you squash it." if store.settings.hub_repo else ""
    return answer | {
        "changed": True,
        "copies_changed": others,
        "artifact_hash": store.staged(submission_id).sha256[:12],
        "update_url": None,
        "message": message,
    }
