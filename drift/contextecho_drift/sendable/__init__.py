"""What a model may be sent. `models.connection` refuses any text that is not `Sendable`.

Text becomes so in four ways: it is read from an `Audited` session (`session.conversation`), it passes the audit
(`audited`, `from_audit`), it is one of this package's data files (`packaged`, `phrase`), or a model wrote it.
`compose`, `join` and the methods of `Sendable` put such text together, and let no other words in.
"""

from contextecho_drift.sendable.sources import audited, from_audit, packaged, packaged_json, phrase
from contextecho_drift.sendable.text import EMPTY, NotAudited, Sendable, compose, join, require

__all__ = [
    "EMPTY",
    "NotAudited",
    "Sendable",
    "audited",
    "compose",
    "from_audit",
    "join",
    "packaged",
    "packaged_json",
    "phrase",
    "require",
]
