"""The hash by which any relay knows a session again, on whichever machine and under whichever path it lies."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import NamedTuple

from contextecho_consent.original_fingerprint import shape_of
from contextecho_discovery import adapters, alone, open_session

BY_SHAPE, BY_IDENTITY = "structure-v1", "identity-v1"


class Fingerprint(NamedTuple):
    value: str
    version: str


def conversation_fingerprint(source: Path) -> Fingerprint:
    """Of a raw session, without its relatives. One that has neither an id nor a time can only go by its shape."""
    session = open_session(alone(Path(source)))
    agent = session.agent
    identities = () if agent.fingerprinted_by_shape else map(agent.identity, session.records())
    if identity := next(filter(None, identities), ""):
        return Fingerprint(hashed(f"{agent.id} {identity}"), BY_IDENTITY)
    return Fingerprint(hashed(shape_of(session)), BY_SHAPE)


def hashed(text: str) -> str:
    return "conv-" + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]


def tells_sessions_apart(manifest_agent: str, version: str) -> bool:
    """Release 0.2.0 went by shape for every agent, and its bundles, receipts and stores hold those hashes."""
    alike = (agent.manifest_name for agent in adapters() if not agent.sessions_differ_in_shape)
    return version != BY_SHAPE or manifest_agent not in alike
