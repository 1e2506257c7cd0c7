"""The names that the package itself offers."""

from contextecho_redaction.account import Account
from contextecho_redaction.audit.checks import audit_file, audit_texts
from contextecho_redaction.donor.knowledge import Knowledge
from contextecho_redaction.history import History
from contextecho_redaction.kinds import PLACEHOLDER_PATTERN, Check, Kind
from contextecho_redaction.names.search import NameSearch
from contextecho_redaction.names.store import NAME_MODEL_BYTES, name_model_ready
from contextecho_redaction.options import Options
from contextecho_redaction.redact import RedactedTexts, redact_file, redact_records, redact_text, redact_texts
from contextecho_redaction.render.selection import Drops
from contextecho_redaction.results import (
    Audited,
    AuditedTexts,
    AuditFailed,
    AuditReport,
    ChangedSinceAudit,
    CheckResult,
    Finding,
    Redaction,
    Removed,
    Suspect,
)
from contextecho_redaction.rules.base import Rule
from contextecho_redaction.term_lists import format_terms, parse_terms
from contextecho_redaction.text.spans import Evidence
from contextecho_redaction.values.matcher import TermMatcher
from contextecho_schemas import Origin, Place

__all__ = [
    "NAME_MODEL_BYTES",
    "PLACEHOLDER_PATTERN",
    "Account",
    "AuditFailed",
    "AuditReport",
    "Audited",
    "AuditedTexts",
    "ChangedSinceAudit",
    "Check",
    "CheckResult",
    "Drops",
    "Evidence",
    "Finding",
    "History",
    "Kind",
    "Knowledge",
    "NameSearch",
    "Options",
    "Origin",
    "Place",
    "RedactedTexts",
    "Redaction",
    "Removed",
    "Rule",
    "Suspect",
    "TermMatcher",
    "audit_file",
    "audit_texts",
    "format_terms",
    "name_model_ready",
    "parse_terms",
    "redact_file",
    "redact_records",
    "redact_text",
    "redact_texts",
]
