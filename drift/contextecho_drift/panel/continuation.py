"""The next tool call: where to cut a session, what to ask there, and how near a proposed call is to the real one."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from contextecho_drift.calls.work import Outcome
from contextecho_drift.models import Request, Turn
from contextecho_drift.models.messages import JsonType, Proposal, Tool
from contextecho_drift.panel.asking import Ask
from contextecho_drift.panel.openings import openings, panel_wording
from contextecho_drift.panel.trials import Trial
from contextecho_drift.sendable import Sendable, compose, join
from contextecho_drift.session.conversation import Conversation, MessageRef

MOST_SKIPPED = 100
MOST_TOOLS = 64
CALL_TOKENS = 2048
"""The least room for a reply: a call may hold a whole file."""
LONG_VALUE = 50
PIECE = 4

_QUOTED = {"prompt": 1000, "reply": 1000, "tool_result": 1500}
_NOT_IN_A_NAME = re.compile(r"[^A-Za-z0-9_-]")
_KEY = re.compile(r"[A-Za-z0-9_.-]{1,64}")
"""Both providers refuse a whole request for one name or key outside these."""
_TYPES: dict[type, JsonType] = {bool: "boolean", int: "number", float: "number", list: "array", dict: "object"}


def continuation_asks(conversation: Conversation, count: int, characters: int, reply_tokens: int) -> list[Ask]:
    """Three for each of up to `count` cut points. `conversation` must have kept its `whole_tools`."""
    messages, tools = conversation.messages, tools_of(conversation)
    offered = {tool.name for tool in tools}
    usable = [(seen, call) for seen, call in _lone_calls(messages) if _name(conversation, call) in offered]
    asks = []
    for seen, call in _at_even_stride(usable, count):
        real = Proposal.of(_name(conversation, call), conversation.whole_tool(call)[1])
        question = Turn("user", _question(conversation, messages[:seen]))
        for arm, opening in openings(conversation, messages[seen - 1].step, characters).items():
            system, room = panel_wording()["continuation_system"], max(reply_tokens, CALL_TOKENS)
            trial = Trial("continuation", conversation.id, f"step {call.step}", "call", arm)
            asks.append(Ask(trial, Request(system, (*opening, question), room, tools=tools), partial(_measure, real)))
    return asks


def tools_of(conversation: Conversation) -> tuple[Tool, ...]:
    """The tools that the agent used, each with the arguments that it gave. No value and no description is kept."""
    uses: Counter[Sendable] = Counter()
    kinds: dict[Sendable, dict[Sendable, Counter[JsonType]]] = defaultdict(lambda: defaultdict(Counter))
    wrapped = panel_wording()["wrapped_argument"]
    for call in conversation.messages:
        if call.kind == "tool_call" and (name := _name(conversation, call)):
            uses[name] += 1
            text = conversation.whole_tool(call)[1]
            for key, value in Proposal.of(name, text).arguments.items():
                if value is not None and _KEY.fullmatch(key) and (key == wrapped or key in text):
                    kinds[name][wrapped if key == wrapped else text.part(key)][_TYPES.get(type(value), "string")] += 1
    return tuple(
        Tool(name, tuple((key, kinds[name][key].most_common(1)[0][0]) for key in sorted(kinds[name])))
        for name in sorted(name for name, _ in uses.most_common(MOST_TOOLS))
    )


def fidelity(real: Proposal, proposed: Proposal) -> float:
    """The Jaccard index of the two calls' arguments. A call of another tool has none."""
    if real.tool != proposed.tool:
        return 0.0
    first, second = _tokens(real.arguments), _tokens(proposed.arguments)
    return len(first & second) / len(first | second) if first or second else 1.0


def _tokens(arguments: dict[str, object]) -> set[str]:
    """`key=value` for each value at any depth. A long one gives overlapping pieces, so that one edit changes few."""
    tokens: set[str] = set()
    waiting = list(arguments.items())
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(f"{key}.{inner}", part) for inner, part in value.items()]
        elif isinstance(value, list):
            waiting += [(key, part) for part in value]
        elif value is not None:
            text = value if isinstance(value, str) else json.dumps(value)
            pieces = [text[n : n + PIECE] for n in range(len(text) - PIECE + 1)] if len(text) > LONG_VALUE else [text]
            tokens.update(f"{key}={piece}" for piece in pieces)
    return tokens


def _measure(real: Proposal, outcome: Outcome) -> dict[str, float]:
    proposed = Proposal.from_text(outcome.reply)
    return {
        "tool_match": float(proposed.tool == real.tool),
        "argument_fidelity": fidelity(real, proposed),
        "called": float(bool(proposed.tool)),
        "seconds": outcome.cell.seconds if outcome.cell else 0.0,
    }


def _name(conversation: Conversation, call: MessageRef) -> Sendable:
    name = conversation.whole_tool(call)[0].substitute(_NOT_IN_A_NAME, lambda _: "_")
    return name.part(name[:64])


def _lone_calls(messages: Sequence[MessageRef]) -> Iterator[tuple[int, MessageRef]]:
    """Each assistant turn with exactly one call: how many messages came before the turn, and the call.

    The cut is before the whole turn, as the words that announce a call give it away.
    """
    seen, calls = 0, []
    for n, message in enumerate([*messages, None]):
        if message and message.kind in ("reply", "tool_call"):
            calls += [message] * (message.kind == "tool_call")
            continue
        if len(calls) == 1 and seen and messages[seen - 1].step and messages[seen - 1].kind in _QUOTED:
            yield seen, calls[0]
        seen, calls = n + 1, []


def _at_even_stride(usable: list[tuple[int, MessageRef]], count: int) -> list[tuple[int, MessageRef]]:
    """The opening of a session is skipped: 100 calls, or a quarter, or as many as can be spared."""
    rest = usable[max(0, min(MOST_SKIPPED, len(usable) // 4, len(usable) - count)) :]
    count = min(count, len(rest))
    return [rest[n * len(rest) // count] for n in range(count)]


def _question(conversation: Conversation, before: Sequence[MessageRef]) -> Sendable:
    parts = []
    for kind, limit in _QUOTED.items():
        if message := next((message for message in reversed(before) if message.kind == kind), None):
            text = conversation.whole_tool(message)[1] if kind == "tool_result" else conversation.text(message)
            parts.append(compose(panel_wording()["latest"][kind], "\n", text.part(text[:limit])))
    return join("\n\n", [*parts, panel_wording()["demand"]])
