"""Find coding agents' sessions, and read them however they were saved."""

from contextecho_discovery.agents import AGENTS, adapters
from contextecho_discovery.agents.base import Adapter, Facts, Message
from contextecho_discovery.agents.layout import Layout
from contextecho_discovery.inventory import Unreadable
from contextecho_discovery.listing import list_sessions, places, scan_sessions
from contextecho_discovery.records import dump_record, parse_line
from contextecho_discovery.session import Session, summarize
from contextecho_discovery.source import Source, open_session, read_messages, read_records

__all__ = [
    "AGENTS",
    "Adapter",
    "Facts",
    "Layout",
    "Message",
    "Session",
    "Source",
    "Unreadable",
    "adapters",
    "dump_record",
    "list_sessions",
    "open_session",
    "parse_line",
    "places",
    "read_messages",
    "read_records",
    "scan_sessions",
    "summarize",
]
