"""Files that the Hugging Face Hub shows as agent traces."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import chain

from contextecho_donate.sharing import TRACES_FOLDER
from contextecho_donate.sharing.atif import arguments
from contextecho_donate.sharing.talk import Step, Steps, Talk
from contextecho_donate.sharing.turns import ALL_TURNS, Turns
from contextecho_redaction import Audited
from contextecho_schemas import Record

CARD = f"""---
tags: [agent-traces, "format:agent-traces"]
configs:
- config_name: default
  data_files:
  - split: train
    path: "{TRACES_FOLDER}/*.jsonl"
---

# Coding agent traces

One session in each file. contextecho-donate redacted and audited each on its owner's machine: text such as `<EMAIL_1>`
stands for something that was removed, and ids are made up. Redaction can miss things.
"""

_READ_AS_THEY_ARE = ("claude-code", "codex", "pi")
_ROLES = {"user": "user", "agent": "assistant", "system": "system"}
_compact = json.JSONEncoder(separators=(",", ":")).encode


def in_own_format(audited: Audited, turns: Turns) -> bool:
    """Never for an excerpt, as an agent's other records can repeat any turn."""
    nested = (isinstance(record.get("message", record.get("payload")), dict) for record in audited.read_records())
    return turns == ALL_TURNS and audited.agent.id in _READ_AS_THEY_ARE and any(nested)


def trace(audited: Audited, turns: Turns) -> Iterator[str]:
    """In the agent's own format if the Hub reads that, else in its simple one. A raw U+2028 would break its reader."""
    if in_own_format(audited, turns):
        next(iter(Steps(audited)))  # it refuses a file with no conversation
        records = audited.read_records()
    else:
        talk = Talk(audited, wanted=turns)
        header: Record = {"type": "session", "harness": talk.agent.id, "id": talk.id, "name": talk.title}
        messages = ({"type": "message", "message": one} for step in talk.steps for one in _messages(step))
        records = chain([header], messages)
    return (_compact(record) + "\n" for record in records)


def _messages(step: Step) -> Iterator[Record]:
    message: Record = {"role": _ROLES[step.source], "content": step.text}
    if step.source == "agent":  # the Hub knows a trace by messages of more than one shape
        message["model"] = step.model or "unknown"
    if step.time:
        message["timestamp"] = int(step.time.timestamp() * 1000)
    if step.thinking:
        message["reasoningContent"] = step.thinking
    if step.uses:
        message["toolCalls"] = [
            {"id": use.id, "function": {"name": use.call.name, "arguments": json.dumps(arguments(use.call.text))}}
            for use in step.uses
        ]
    yield message
    yield from ({"role": "tool", "content": one.text, "toolCallId": use.id} for use in step.uses for one in use.results)
