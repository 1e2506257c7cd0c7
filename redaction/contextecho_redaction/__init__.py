"""Remove what is private from a transcript, and audit the result. No network, no screen. See docs/python-api.md."""

from contextecho_redaction.audit.checks import audit_file
from contextecho_redaction.kinds import PLACEHOLDER_PATTERN, Check, Kind
from contextecho_redaction.names.store import NAME_MODEL_BYTES, name_model_ready
from contextecho_redaction.options import Options
from contextecho_redaction.redact import redact_file, redact_records, redact_text
from contextecho_redaction.results import (
    Audited,
    AuditFailed,
    AuditReport,
    ChangedSinceAudit,
    CheckResult,
    Finding,
    NameSearch,
    Redaction,
    Removed,
    Suspect,
)
from contextecho_redaction.rules.base import Rule
from contextecho_redaction.values.account import Account
from contextecho_redaction.values.knowledge import Knowledge
from contextecho_redaction.values.matcher import TermMatcher

__all__ = [
    "NAME_MODEL_BYTES",
    "PLACEHOLDER_PATTERN",
    "Account",
    "AuditFailed",
    "AuditReport",
    "Audited",
    "ChangedSinceAudit",
    "Check",
    "CheckResult",
    "Finding",
    "Kind",
    "Knowledge",
    "NameSearch",
    "Options",
    "Redaction",
    "Removed",
    "Rule",
    "Suspect",
    "TermMatcher",
    "audit_file",
    "name_model_ready",
    "redact_file",
    "redact_records",
    "redact_text",
]
