"""The flat table of turns, the same for every agent."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from contextecho_discovery import read_messages
from contextecho_relay_server.release.ledger import LedgerEntry

PATH = "data/turns.parquet"
_GROUP_CHARACTERS = 16 << 20
_GROUP_ROWS = 50_000
_ROLES = {
    "prompt": "user",
    "reply": "assistant",
    "thinking": "assistant",
    "tool_call": "assistant",
    "tool_result": "tool",
}


class Column(NamedTuple):
    name: str
    type: str  # Arrow's name for it
    meaning: str


COLUMNS = (
    Column("submission_id", "string", "The session, as in the ledger."),
    Column("agent", "string", "The coding agent."),
    Column("model", "string", "The model that the session mostly used."),
    Column("turn", "int64", "How many prompts the user has typed so far, this row included."),
    Column("line", "int64", "The line of the session file that holds this row."),
    Column("role", "string", "One of user, assistant, tool and system."),
    Column(
        "kind", "string", "One of prompt, reply, thinking, tool_call, tool_result, compaction, summary and context."
    ),
    Column("text", "string", "The redacted text."),
    Column("tool_name", "string", "For a tool call, the tool."),
    Column("call_id", "string", "Joins a tool call to its result."),
    Column("timestamp", "string", "As the agent wrote it, or empty."),
    Column("compactions", "int64", "How many compactions there have been so far."),
    Column("sidechain", "bool", "Whether a subagent, not the main conversation, holds this row."),
    Column("scope", "string", "How much of the session was given: prose, outline, conversation or everything."),
)


def _rows(root: Path, entry: LedgerEntry) -> Iterator[dict[str, Any]]:
    turn = compactions = 0
    for message in read_messages(root / entry.session_path):
        turn += message.kind == "prompt" and not message.sidechain
        compactions += message.kind == "compaction"
        yield {
            "submission_id": entry.submission_id,
            "agent": entry.agent,
            "model": entry.model,
            "turn": turn,
            "line": message.line,
            "role": _ROLES.get(message.kind, "system"),
            "kind": message.kind,
            "text": message.text,
            "tool_name": message.name,
            "call_id": message.call_id,
            "timestamp": message.timestamp,
            "compactions": compactions,
            "sidechain": message.sidechain,
            "scope": entry.scope,
        }


def write_table(root: Path, entries: Iterable[LedgerEntry]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([(column.name, pa.type_for_alias(column.type)) for column in COLUMNS])
    group: list[dict[str, Any]] = []
    size = 0
    with pq.ParquetWriter(root / PATH, schema, compression="zstd") as writer:
        for row in (row for entry in entries for row in _rows(root, entry)):
            group.append(row)
            size += len(row["text"])
            if size > _GROUP_CHARACTERS or len(group) >= _GROUP_ROWS:
                writer.write_table(pa.Table.from_pylist(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_pylist(group, schema))


def texts_in_table(path: Path) -> Iterator[list[Any]]:
    """The values of each row, read back from the file."""
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as table:
        for batch in table.iter_batches(batch_size=500):
            yield from (list(row.values()) for row in batch.to_pylist())
