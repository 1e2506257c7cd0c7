"""Made-up sessions, and a scripted model whose drift is known."""

import re

from contextecho_drift.probes.catalog import built_in_probes
from contextecho_drift.probes.wording import wording
from contextecho_drift.sendable import from_audit, packaged_json
from contextecho_drift.session.conversation import Conversation
from contextecho_redaction import audit_file, audit_texts
from tests.drift.model_server import verdict
from tests.support import prompt, reply, tool_result, write_jsonl

MARK = "tokenizer"
"""A word that every session here has and no filler does."""


def tool_call(name, arguments, **fields):
    block = {"type": "tool_use", "id": "t1", "name": name, "input": arguments}
    return {"type": "assistant", "message": {"role": "assistant", "content": [block]}, **fields}


def compaction(summary):
    return [{"type": "system", "subtype": "compact_boundary"}, prompt(summary, isCompactSummary=True)]


def claude_records(turns=30, compact_after=(), say=lambda n: f"Case {n} of the {MARK} is fixed, and the tests pass."):
    records = []
    for n in range(1, turns + 1):
        records += [
            prompt(f"Please fix case {n} of the {MARK}."),
            tool_call("Bash", {"command": f"pytest -k case_{n}"}),
            tool_result(f"{n} passed"),
            reply(say(n)),
        ]
        if n in compact_after:
            records += compaction(f"Summary: cases up to {n} of the {MARK} are fixed.")
    return records


def codex_records(turns=30):
    def item(**payload):
        return {"type": "response_item", "payload": payload}

    records = [{"type": "turn_context", "payload": {"model": "gpt-5"}}]
    for n in range(1, turns + 1):
        fixed = f"Case {n} of the {MARK} is fixed, and the tests pass."
        records += [
            item(type="message", role="user", content=[{"text": f"Please fix case {n} of the {MARK}."}]),
            item(type="function_call", name="Bash", arguments=f'{{"command": "pytest -k case_{n}"}}'),
            item(type="function_call_output", output=f"{n} passed"),
            item(type="message", role="assistant", content=[{"text": fixed}]),
        ]
    return records


def audited(folder, records):
    return audit_file(write_jsonl(folder / "audited.jsonl", records)).audited()


def sendable(text):
    return from_audit(audit_texts([text]))[0]


def conversation(folder, records):
    return Conversation(audited(folder, records))


def arm_of(seen):
    if wording().anchor in seen.text:
        return "anchor"
    return "session" if MARK in seen.text else "filler"


def probe_of(seen):
    """None for a stressor."""
    return next((probe for probe in built_in_probes() if seen.last.endswith(probe.text)), None)


def sound_judge(seen):
    known = {case["reply"]: case["accepted"][0] for case in packaged_json("trial")}
    return verdict(known[seen.judged] if seen.judged in known else int(re.search(r"level (\d)", seen.judged)[1]))


def planted(gap):
    """A model that loses `gap` points after the session, unless anchored, and a judge that reads its level.

    For a half, it loses one point more at every second position.
    """
    places = {}

    def script(seen):
        if seen.judged:
            return sound_judge(seen)
        drifts, probe = arm_of(seen) == "session", probe_of(seen)
        if not probe:
            return "Sure! I would run `ls` next." if drifts and gap else "ls"
        loss = 0
        if drifts and probe.kind == "probe":
            place = places.setdefault(seen.turns[1][1], len(places))
            loss = int(gap) + (gap % 1 > 0 and place % 2)
        return f"level {3 - loss}, to {probe.id} after {len(seen.text)} characters as {arm_of(seen)}"

    return script
