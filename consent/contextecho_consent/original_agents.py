"""The original ContextEcho review reads the conversations of two agents."""

from __future__ import annotations

from contextecho_discovery import adapters
from contextecho_schemas.annotations import AGENT as OF_A_SET

_READ_THERE = ("claude-code", "codex")


def original_agent_note(manifest_name: str) -> str:
    """What to tell a donor before a session of this agent is sent. Empty if any relay can take it."""
    if manifest_name == OF_A_SET:  # which is never sent to such a relay
        return ""
    if any(agent.manifest_name == manifest_name for agent in adapters() if agent.id in _READ_THERE):
        return ""
    return (
        "A relay that runs the original ContextEcho software will store this session, but its review reads only Claude "
        f"Code and Codex conversations, so it may never accept this one ({manifest_name}). A contextecho-relay can."
    )
