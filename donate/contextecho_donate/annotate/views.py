"""What the page is told, as plain data. None of it names a reply's arm, its model or the judge's score."""

from __future__ import annotations

import re
from dataclasses import asdict

from contextecho_consent import CONSENT_FILE, MANIFEST_FILE
from contextecho_consent.annotations import SET_CONDITIONS, SET_STATEMENTS, set_texts
from contextecho_donate.annotate.scoring import Scoring, View
from contextecho_donate.annotate.sending import Draft, Sending, Sent
from contextecho_donate.views.donation import donation_of
from contextecho_donate.views.points import points_view
from contextecho_drift.sendable import packaged
from contextecho_relay_client import Receipt
from contextecho_schemas.annotations import FEWEST
from contextecho_schemas.text import printable, shell_word


def setup(sending: Sending) -> View:
    form = sending.last_form()
    return {
        **_scale(),
        "fewest": FEWEST,
        "conditions": SET_CONDITIONS,
        "statements": [asdict(statement) for statement in SET_STATEMENTS],
        "form": asdict(form.credit.identity) | {"public": form.credit.public, "relay": form.relay},
    }


def _scale() -> View:
    """The judge's own rubric, but for the sentences that tell the judge what it is given."""
    task, *levels, rule = str(packaged("rubric.md")).strip().split("\n\n")
    scale = []
    for level in reversed(levels):
        heading, *examples = level.split("\n- ")
        score, name, meaning = re.split(r"[,.] ", heading, maxsplit=2)
        scale.append({"score": int(score), "name": name, "meaning": meaning, "examples": examples})
    return {"scale": scale, "task": task.split(". ", 2)[2], "rule": rule}


def review(draft: Draft, scoring: Scoring, sending: Sending) -> View:
    found, sheet = {finding.line: finding.kind for finding in draft.report.findings}, scoring.sheet
    rows = [
        {
            "id": sheet.blind(key),
            "question": printable(one.question),
            "reply": printable(one.reply),
            "score": one.score,
            "finding": found.get(line),
        }
        for line, (key, one) in enumerate(zip(draft.keys, draft.annotations, strict=True), 1)
    ]
    texts = set_texts(draft.manifest)
    earlier = next((one for one in sending.receipts if one.is_open and one.destination == draft.form.relay), None)
    return {
        "rows": rows,
        "passed": draft.report.passed,
        "digest": draft.digest,
        "relay": draft.form.relay,
        "credit": "" if draft.manifest.public_anonymous else draft.manifest.credit_name,
        "files": {name: texts[name] for name in (MANIFEST_FILE, CONSENT_FILE)},
        "earlier": earlier and _receipt(earlier) | {"same": earlier.sha256 == draft.report.sha256},
    }


def outcome(sent: Sent) -> View:
    if not sent.receipt:
        return {"saved": f"contextecho-donate submit {shell_word(sent.bundle.folder)} --relay-url URL"}
    return {"receipt": _receipt(sent.receipt), "notes": [*map(printable, sent.notes)]}


def _receipt(receipt: Receipt) -> View:
    shown, points = donation_of(receipt), points_view(receipt)
    facts = {name: getattr(shown, name) for name in ("id", "state", "meaning", "reason", "destination", "credit")}
    return facts | {"points": points.in_words if points else "", "folder": printable(receipt.bundle)}
