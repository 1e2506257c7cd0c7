"""Harbor's Agent Trajectory Interchange Format."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from contextecho_donate.sharing.talk import Step, Talk

VERSION = "ATIF-v1.8"
_indented = json.JSONEncoder(indent=2, ensure_ascii=False).encode


def trajectory(talk: Talk) -> Iterator[str]:
    agent = _given(name=talk.agent.id, version="unknown", model_name=next(iter(talk.models), ""))
    document = {"schema_version": VERSION, "session_id": talk.id, "agent": agent, "steps": []}
    before, opening, after = _indented(document | _given(notes=talk.loss_note)).partition('"steps": [')
    yield before + opening
    for number, step in enumerate(talk.steps, 1):
        yield "," * (number > 1) + f"\n{_indented({'step_id': number} | _step(step))}".replace("\n", "\n    ")
    yield f"\n  {after}\n"


def arguments(text: str) -> dict[str, Any]:
    """Always an object, also for a tool that takes free text."""
    with suppress(orjson.JSONDecodeError):
        if isinstance(given := orjson.loads(text), dict):
            return given
    return {"input": text}


def _step(step: Step) -> dict[str, Any]:
    calls = [
        {"tool_call_id": use.id, "function_name": use.call.name, "arguments": arguments(use.call.text)}
        for use in step.uses
    ]
    results = [{"source_call_id": use.id, "content": result.text} for use in step.uses for result in use.results]
    return {"source": step.source, "message": step.text} | _given(
        timestamp=step.time and step.time.isoformat(),
        model_name=step.model,
        reasoning_content=step.thinking,
        tool_calls=calls,
        observation=_given(results=results),
        metrics=_given(prompt_tokens=step.context_tokens),
        extra=_given(kind=step.source == "system" and step.first.kind, subagent=step.first.sidechain),
    )


def _given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
