"""An id that ties a session to its later, longer self, and means nothing off this machine."""

from __future__ import annotations

import hashlib
import hmac
import os
import re
import secrets
from itertools import islice
from pathlib import Path

from contextecho_consent.fingerprint import tells_sessions_apart
from contextecho_discovery import alone
from contextecho_schemas import BadInput, DonateError
from contextecho_schemas.files import private_folder, write_bytes
from contextecho_schemas.folders import state_dir

_KEY_BYTES = 32


def source_session_id(source: Path, state_folder: Path | None = None) -> str:
    """A keyed hash of the session's path. Without the key, guessing a username or a vendor's id confirms nothing."""
    path = os.path.normcase(os.path.realpath(alone(Path(source)))).removesuffix(".zst")  # Codex packs in place
    folder = state_dir(state_folder)
    try:
        key = _key(folder / "lineage.key")
    except (OSError, DonateError) as error:
        reason = error.__cause__ if isinstance(error, DonateError) else error
        raise BadInput(
            f"Could not use the state folder {folder}: {getattr(reason, 'strerror', None) or reason}.",
            "Make it writable, or set CONTEXTECHO_STATE_DIR to a folder that is.",
        ) from error
    return hmac.new(key, os.fsencode(path), "sha256").hexdigest()[:16]


def lineage_of(agent: str, session_id: str, fingerprint: str, fingerprint_version: str) -> dict[str, str]:
    """The hashes by which a relay knows a session, under the protocol's names. Two that share one are copies."""
    fingerprints = {"conversation_fingerprint": fingerprint} if tells_sessions_apart(agent, fingerprint_version) else {}
    return {"source_session_id": session_id} | fingerprints


def content_digest(redacted: Path, records: int) -> str:
    """Of a redacted file's first records. A longer copy gives the same, unless something more was taken out of them.

    The bytes themselves differ: an id's stand-in depends on the whole source, and a placeholder's number may.
    So may the size in a note, which counts the placeholders.
    """
    from contextecho_redaction.values.ids import STAND_IN_PATTERN

    varying, digest = re.compile(rf"{STAND_IN_PATTERN}|_\d+>|[\d,]+ characters?(?=>|, \w+>)".encode()), hashlib.sha256()
    with redacted.open("rb") as lines:
        for line in islice(lines, records):
            digest.update(varying.sub(b"", line))
    return digest.hexdigest()


def _key(path: Path) -> bytes:
    if not _is_key(path):
        from filelock import FileLock

        with FileLock(private_folder(path.parent) / "lineage.lock", mode=0o600):
            if not _is_key(path):
                write_bytes(path, secrets.token_bytes(_KEY_BYTES))
    return path.read_bytes()


def _is_key(path: Path) -> bool:
    return path.is_file() and path.stat().st_size == _KEY_BYTES
