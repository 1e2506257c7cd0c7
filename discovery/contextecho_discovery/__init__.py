"""Find coding agents' sessions, and read them however they were saved."""

from contextecho_discovery.agents import AGENTS, adapters
from contextecho_discovery.agents.base import Adapter, Facts, Message
from contextecho_discovery.agents.layout import Layout
from contextecho_discovery.inventory import Unreadable
from contextecho_discovery.listing import list_sessions, places, scan_sessions
from contextecho_discovery.opening import is_there, open_session, read_messages, read_records
from contextecho_discovery.records import dump_record, parse_line
from contextecho_discovery.relatives import Joined, with_relatives
from contextecho_discovery.session import Session, summarize
from contextecho_discovery.source import WITH_RELATIVES, Source, alone

__all__ = [
    "AGENTS",
    "WITH_RELATIVES",
    "Adapter",
    "Facts",
    "Joined",
    "Layout",
    "Message",
    "Session",
    "Source",
    "Unreadable",
    "adapters",
    "alone",
    "dump_record",
    "is_there",
    "list_sessions",
    "open_session",
    "parse_line",
    "places",
    "read_messages",
    "read_records",
    "scan_sessions",
    "summarize",
    "with_relatives",
]
