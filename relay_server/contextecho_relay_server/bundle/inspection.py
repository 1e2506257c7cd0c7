"""The one gate for a bundle, at upload and at intake. Nothing the manifest claims about the session is believed."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from contextecho_consent.fingerprint import hashed, tells_sessions_apart
from contextecho_discovery import summarize
from contextecho_relay_server.bundle.annotations import ALWAYS_HELD, describe_set, is_set
from contextecho_relay_server.bundle.files import FILES, SESSION, DonorCredit, read_consent, read_manifest
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.values import count, json_object, line, moment
from contextecho_schemas import BadInput, Identity

if TYPE_CHECKING:
    from contextecho_redaction import AuditReport, Finding

MAX_LINE_BYTES = 64 << 20
MAX_FINDINGS_KEPT = 200
AUDIT_OBJECTION = "The audit found something that may be private"
DESCRIPTIVE_KEYS = ("agent", "model", "org", "domain", "language", "source_format", "privacy_tier", "tool_version")


@dataclass(frozen=True)
class Measured:
    """What a well-formed bundle holds."""

    sha256: str
    bundle_digest: str  # over all three files
    size: int
    records: int
    turns: int
    compactions: int
    claimed_turns: int
    donation_id: str
    source_session_id: str
    conversation_fingerprint: str
    fingerprint_version: str
    device_id: str
    claimed_utc: str
    description: dict[str, str]
    credit: DonorCredit
    permits_study: bool


@dataclass(frozen=True)
class Inspection:
    measured: Measured
    report: AuditReport

    @property
    def credentials(self) -> list[dict[str, Any]]:
        found = [finding for finding in self.report.findings if finding.is_credential][:MAX_FINDINGS_KEPT]
        return [{"line": f.line, "check": f.check and f.check.value, "kind": f.kind} for f in found]

    @property
    def audit(self) -> dict[str, Any]:
        """Places and kinds, never values."""
        audit = self.report.as_json()
        kept = audit["findings"][:MAX_FINDINGS_KEPT]
        return audit | {"findings": kept, "total": self.report.total, "credentials": bool(self.credentials)}

    @property
    def objection(self) -> str:
        """Why a maintainer must look first; empty if nobody need."""
        places = _places(self.audit["findings"], self.report.total)
        if self.report.total:
            return f"{AUDIT_OBJECTION}: {places}."
        if not self.measured.permits_study:
            return "Its allowed_uses do not include persona_drift_benchmarking."
        return ALWAYS_HELD if is_set(self.measured.description) else ""

    def refuse_credentials(self) -> None:
        if found := self.credentials:
            raise Refused(
                400,
                f"The session holds a credential: {_places(found, len(found))}.",
                "Nothing was stored. Revoke it if it is live, redact the session again and send the result.",
                findings=found,
            )


def _places(findings: list[dict[str, Any]], total: int) -> str:
    places = list(dict.fromkeys(f"line {finding['line']}: {finding['kind']}" for finding in findings))[:3]
    return "; ".join(places) + (f" ({total} findings in all)" if total > len(places) else "")


def inspect(folder: Path) -> Inspection:
    measured = measure(folder)
    return Inspection(measured, audit(folder / SESSION, identity=measured.credit.identity))


def audit(session: Path, *, identity: Identity | None = None, terms: tuple[str, ...] = ()) -> AuditReport:
    from contextecho_redaction import Knowledge, Options, audit_file

    report = audit_file(session, Knowledge.given(Options(terms=terms, identity=identity or Identity())), workers=1)
    if skipped := [check.name for check in report.checks if not check.ran]:
        raise Refused(503, f'The check "{skipped[0]}" could not run on the relay.', "Tell its maintainer.")
    return report


def unaccepted(report: AuditReport, seen: dict[str, Any]) -> Finding | None:
    """The first finding beyond the audit that a maintainer saw and accepted, if any. A credential always is."""
    allowed = {check["name"]: check["findings"] for check in seen.get("checks", ())}
    new = {check.name for check in report.checks if check.findings > allowed.get(check.name, 0)}
    unreadable = report.unreadable > seen.get("unreadable", 0)
    beyond = (f for f in report.findings if f.is_credential or (f.check.value in new if f.check else unreadable))
    return next(beyond, None)


def measure(folder: Path) -> Measured:
    """Check the form of a bundle, in the protocol's order, and count its session. Raises `Refused`."""
    for name in FILES:
        if (folder / name).is_symlink() or not (folder / name).is_file():
            raise Refused(400, f"{name} is missing, or is not a plain file.")
        if not (folder / name).stat().st_size:
            raise Refused(400, f"{name} is empty.")
    sha256, records = _scan_lines(folder / SESSION)
    manifest = read_manifest(folder)
    description = {key: line(manifest.get(key), 100) for key in DESCRIPTIVE_KEYS}
    description["scope"] = read_consent(folder).value
    if is_set(description):
        description |= describe_set(folder)
    try:
        session = summarize(folder / SESSION)
    except BadInput:
        raise Refused(400, f"{SESSION} cannot be read as a transcript.") from None
    digests = [sha256, *(hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in FILES[1:])]
    fingerprint, version = line(manifest.get("conversation_fingerprint")), line(manifest.get("fingerprint_version"))
    if not tells_sessions_apart(line(manifest["agent"]), version):
        fingerprint = fingerprint_by_start(session.started)
    return Measured(
        sha256=sha256,
        bundle_digest=hashlib.sha256("".join(digests).encode()).hexdigest(),
        size=session.bytes,
        records=records,
        turns=session.turns,
        compactions=session.compactions,
        claimed_turns=count(manifest["turns"]),
        donation_id=line(manifest["session_id"]),
        source_session_id=line(manifest.get("source_session_id")),
        conversation_fingerprint=fingerprint,
        fingerprint_version=version,
        device_id=line(manifest.get("donor_device_id")),
        claimed_utc=moment(manifest.get("submitted_utc")),
        description=description,
        credit=DonorCredit.of(manifest),
        permits_study="persona_drift_benchmarking" in repr(manifest["allowed_uses"]),
    )


def fingerprint_by_start(started: str) -> str:
    """For a session whose own fingerprint is that of all others. Redaction keeps the times, to the millisecond."""
    return started and hashed(f"started {started}")


def _scan_lines(session: Path) -> tuple[str, int]:
    digest, records = hashlib.sha256(), 0
    with session.open("rb", buffering=1 << 20) as file:
        for number, text in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
            if len(text) > MAX_LINE_BYTES:
                raise Refused(413, f"{SESSION} line {number} is longer than {MAX_LINE_BYTES >> 20} MiB.")
            digest.update(text)
            if text.isspace():
                continue
            if not _is_object(text):
                raise Refused(400, f"{SESSION} line {number} is not a JSON object in UTF-8.", "Redact it again.")
            records += 1
    if not records:
        raise Refused(400, f"{SESSION} is empty.")
    return digest.hexdigest(), records


def _is_object(text: bytes) -> bool:
    try:
        return isinstance(orjson.loads(text), dict)
    except orjson.JSONDecodeError:
        return json_object(text) is not None  # the original wizard can write NaN and half a surrogate pair
