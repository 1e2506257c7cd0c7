"""Whether a policy allows a bundle, which may be older than the policy."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from contextecho_consent.bundle import SESSION_FILE, Bundle
from contextecho_consent.choices.store import Store
from contextecho_consent.lineage import source_session_id
from contextecho_discovery import summarize
from contextecho_discovery.listing import stored_sessions
from contextecho_schemas import DonateError

if TYPE_CHECKING:
    from contextecho_redaction.policy import Policy


def check_policy(bundle: Bundle, store: Store) -> None:
    """As it is now. The settings' terms and patterns are left to the audit before sending, which has them."""
    from contextecho_redaction.policy import Forbidden, Policy, policy_for

    (policy := policy_for(_folders_behind(store, bundle.manifest.source_session_id))).check(bundle.scope)
    for one in policy.files[1:]:
        if (one.scrub or one.patterns) and _breaks(bundle.folder / SESSION_FILE, bundle.sha256, Policy((one,))):
            raise Forbidden(
                f"This bundle holds something that {one.file} says to remove.",
                "Nothing was sent. Prepare the session again.",
            )


@lru_cache(maxsize=4096)
def _breaks(file: Path, _sha256: str, policy: Policy) -> bool:
    from contextecho_redaction import Check, Knowledge, Options, audit_file

    report = audit_file(file, Knowledge.given(Options().under(policy)))
    return any(finding.check is Check.TERM for finding in report.findings)


def _folders_behind(store: Store, session_id: str) -> tuple[str, ...]:
    """As they were noted with it. For a bundle of an earlier release, from its session, if that is still here."""
    if (entry := store.session(session_id)).folders:
        return entry.folders
    paths = [*map(Path, entry.paths.values())]
    paths = paths or [
        path for path in stored_sessions()[0] if source_session_id(path, store.state_folder) == session_id
    ]
    for path in paths:
        with suppress(DonateError, OSError):
            return summarize(path).folders
    return ()
