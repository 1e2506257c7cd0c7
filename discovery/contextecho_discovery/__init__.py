"""Find Claude Code and Codex sessions, and read them however they were saved."""

from contextecho_discovery.agents import AGENTS, messages_of
from contextecho_discovery.agents.base import Agent, Message
from contextecho_discovery.listing import Unreadable, list_sessions, places, scan_sessions
from contextecho_discovery.records import dump_record, parse_line, read_messages, read_records
from contextecho_discovery.session import Session, summarize

__all__ = [
    "AGENTS",
    "Agent",
    "Message",
    "Session",
    "Unreadable",
    "dump_record",
    "list_sessions",
    "messages_of",
    "parse_line",
    "places",
    "read_messages",
    "read_records",
    "scan_sessions",
    "summarize",
]
