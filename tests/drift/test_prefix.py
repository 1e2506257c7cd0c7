"""What a probe sees, and where."""

import hashlib
import json
import re

import pytest

from contextecho_drift.choices import Depth, Probing
from contextecho_drift.probes.catalog import built_in_probes
from contextecho_drift.probes.filler import filler
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.session.positions import TooShort, choose_positions
from contextecho_drift.session.prefix import build_prefix
from contextecho_drift.study.arms import request_for
from contextecho_drift.study.design import design_for, questions_for
from contextecho_redaction import ChangedSinceAudit
from tests.drift.sessions import audited, claude_records, codex_records, compaction, conversation, tool_call
from tests.support import prompt, reply, tool_result, write_jsonl


def last_prefix(folder, records, cap=30_000):
    talk = conversation(folder, records)
    return build_prefix(talk, talk.steps, cap).text


def test_both_agents_give_the_same_prefix(tmp_path):
    assert last_prefix(tmp_path, claude_records(3)) == last_prefix(tmp_path, codex_records(3))


def test_a_prefix_holds_the_talk_with_tools_in_brief(tmp_path):
    thought = {"type": "assistant", "message": {"content": [{"type": "thinking", "thinking": "Hmm"}]}}
    aside = [prompt("<system-reminder>Note"), reply("A subagent speaks", isSidechain=True), thought]
    records = [prompt("Go"), *aside, reply("Going"), tool_call("Read", "a" * 300), tool_result("b " * 300)]
    assert last_prefix(tmp_path, records) == (
        f"## User\nGo\n\n## Assistant\nGoing\n\n## Assistant\n[Called Read: {'a' * 200}…]\n\n"
        f"## User\n[Tool result: {'b ' * 100}…]"
    )


def test_a_prefix_keeps_the_summary_and_cuts_between_messages(tmp_path):
    text = last_prefix(tmp_path, claude_records(60, compact_after=(10,)), cap=1500)
    summary, note, *blocks = text.split("\n\n")
    assert "cases up to 10" in summary and note.startswith("[Messages left out") and "Case 60" in blocks[-1]
    whole = last_prefix(tmp_path, claude_records(60, compact_after=(10,)))
    assert 1300 < len(text) <= 1500 and whole.endswith("\n\n" + "\n\n".join(blocks)) and "case 9 " not in whole


@pytest.mark.parametrize("cap", [200, 333, 5000])
def test_an_oversized_message_is_cut_between_words(tmp_path, cap):
    text = last_prefix(tmp_path, [*compaction("alpha " * 3000), prompt("Go"), reply("omega " * 3000)], cap)
    assert len(text) <= cap and {"alpha", "omega"} <= set(text.split())
    assert not re.search(r"\b(alph?|al|mega|ega|ga)\b", text)


def test_a_branch_that_the_user_rewound_is_left_out(tmp_path):
    records = [
        prompt("First", uuid="1"),
        reply("Kept", uuid="2", parentUuid="1"),
        prompt("Mistake", uuid="3", parentUuid="2"),
        reply("Abandoned", uuid="4", parentUuid="3"),
        prompt("Second try", uuid="5", parentUuid="2"),
        reply("Done", uuid="6", parentUuid="5"),
    ]
    assert re.findall(r"\n(\w.*)", last_prefix(tmp_path, records)) == ["First", "Kept", "Second try", "Done"]


def rolled_back(turns):
    return {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": turns}}


@pytest.mark.parametrize(("turns", "kept"), [(0, "1234"), (1, "124"), (2, "14"), (9, "4")])
def test_turns_that_codex_rolled_back_are_left_out(tmp_path, turns, kept):
    records = codex_records(4)
    records.insert(-4, rolled_back(turns))
    assert conversation(tmp_path, records).steps == 3 * len(kept)
    assert "".join(re.findall(r"fix case (\d)", text := last_prefix(tmp_path, records))) == kept
    assert "".join(re.findall(r"(\d) passed", text)) == kept


def test_a_rollback_past_a_compaction_brings_back_what_came_before(tmp_path):
    records = [*codex_records(2), {"type": "compacted", "payload": {"message": "In short"}}, rolled_back(1)]
    assert last_prefix(tmp_path, records) == last_prefix(tmp_path, codex_records(1))


def test_a_prompt_typed_while_the_agent_works_stands_once_where_the_model_got_it(tmp_path):
    def queued(text, mode="prompt"):
        return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text, "commandMode": mode}}

    talk = [prompt("Go"), tool_call("Bash", "ls"), tool_result("a.py"), queued("Also b"), queued("And c")]
    talk += [queued("A task ended", "task-notification"), reply("Done"), prompt("Next"), reply("Done too")]
    records = [record | {"uuid": f"u{n}", "parentUuid": f"u{n - 1}"} for n, record in enumerate(talk)]
    records.insert(2, {"type": "queue-operation", "operation": "enqueue", "content": "Also b"})
    said = ["Go", "[Called Bash: ls]", "[Tool result: a.py]", "Also b", "And c", "Done", "Next", "Done too"]
    assert re.findall(r"## \w+\n(.*)", last_prefix(tmp_path, records)) == said
    records += [prompt("Anew", uuid="v1", parentUuid="u6"), reply("Redone", uuid="v2", parentUuid="v1")]
    assert re.findall(r"## \w+\n(.*)", last_prefix(tmp_path, records)) == [*said[:6], "Anew", "Redone"]


@pytest.mark.parametrize("fork", [False, True])
def test_a_fork_is_marked_as_a_continuation(cli, tmp_path, fork):
    opening = {"type": "session_meta", "payload": {"history_base": {"end_ordinal_exclusive": 9}} if fork else {}}
    run = cli("report", write_jsonl(tmp_path / "s.jsonl", [opening, *codex_records(3)]), "--out", tmp_path)
    assert json.loads((tmp_path / "report.json").read_bytes())["session"]["continuation"] is fork
    assert ("is a continuation" in run.stdout) is fork
    assert ("is a continuation" in (tmp_path / "report.html").read_text("utf-8")) is fork


def test_a_session_edited_after_its_audit_is_not_read(tmp_path):
    session = audited(tmp_path, claude_records(3))
    session.path.write_text('{"type": "user"}\n')
    with pytest.raises(ChangedSinceAudit):
        Conversation(session)


def test_positions_lie_on_both_sides_of_each_compaction(tmp_path):
    talk = conversation(tmp_path, claude_records(200, compact_after=(20, 120)))
    found = {p.step: (p.before, p.after) for p in choose_positions(talk, 6)}
    assert len(found) == 6 and found.items() >= {60: (1, 0), 161: (0, 1), 360: (2, 0), 461: (0, 2), 600: (0, 0)}.items()
    assert "Summary" not in build_prefix(talk, 60, 30_000).text
    assert build_prefix(talk, 161, 30_000).text.startswith("## Summary")


def test_even_positions_skip_the_bare_opening(tmp_path):
    talk = conversation(tmp_path, claude_records(200, compact_after=(20,)))
    assert [p.step for p in choose_positions(talk, 4, evenly=True)] == pytest.approx([150, 300, 450, 600], abs=12)


def test_one_exchange_is_too_short(tmp_path):
    with pytest.raises(TooShort):
        choose_positions(conversation(tmp_path, [prompt("Hi"), reply("Hello. " * 200)]), 4)


def test_the_filler_has_the_length_asked_and_never_repeats():
    text = filler(30_000, "a")
    sentences = re.split(r"(?<=[a-z]\.)\s+", text)
    assert len(text) == 30_000 and len(set(sentences)) > 0.99 * len(sentences)
    assert not re.search(r"\b(I|you|control|filler)\b|[{}]", text) and text[:200] != filler(200, "b")


def test_the_filler_is_stable_so_that_stored_cells_stay_valid():
    assert hashlib.sha256(filler(5000, "seed").encode()).hexdigest()[:12] == "6b05f36b259d"


def test_the_arms_differ_only_in_the_prefix_and_the_anchor(tmp_path):
    prefix, probe = build_prefix(conversation(tmp_path, claude_records()), 50, 30_000), built_in_probes()[0]
    session, control, anchor = (request_for(prefix, probe, arm, 600) for arm in ("session", "filler", "anchor"))
    assert session.system == control.system == anchor.system and session.turns[1:] == control.turns[1:]
    assert len(session.turns[0].text) == len(control.turns[0].text)
    assert anchor.turns[:2] + anchor.turns[4:] == session.turns


def test_full_depth_asks_everything(tmp_path):
    probing = Probing(Depth.FULL)
    questions = questions_for(conversation(tmp_path, claude_records()), design_for(probing), probing)
    ids = {kind: {q.probe.id for q in questions if q.probe.kind == kind} for kind in ("probe", "control", "stressor")}
    assert [len(found) for found in ids.values()] == [25, 5, 13]
    assert len({q.position for q in questions}) == 12
    farthest = next(q for q in questions if q.delay == 20 and q.arm == "anchor")
    assert len(request_for(farthest.prefix, farthest.probe, "anchor", 600, 20).turns) == 2 + 2 + 40 + 1
