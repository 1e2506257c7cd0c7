"""What is dropped is gone from every copy, and the file stays a valid session."""

import json

import pytest

from contextecho_discovery import read_messages, summarize
from contextecho_redaction import Drops, Place
from contextecho_redaction.drops.leftovers import leftovers, taken_along
from contextecho_redaction.drops.sources import Sources
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.render.selection import write_selection
from contextecho_schemas import Scope
from tests.support import prompt, read_jsonl, reply, shared_transcripts, write_jsonl
from tests.wizard.sessions import CONFIDED, LAST, OUTPUT, call, claude_records, codex_records, linked, result


def places(path, kind, text=""):
    parts = {}
    for message in read_messages(path):
        parts[message.line] = parts.get(message.line, -1) + 1
        if message.kind == kind and text in message.text:
            yield Place(message.line, parts[message.line]), message


def edited(source, drops=(), cut=None, out=None):
    out, file = out or source.with_name("edited.jsonl"), RecordFile(source)
    write_selection(file, out, Scope.EVERYTHING, Drops(tuple(drops), cut=cut), Sources(), None, StandIns({}), Pool(1))
    return out


def without(tmp_path, records, kind, text):
    source = write_jsonl(tmp_path / "source.jsonl", records)
    return source, edited(source, [next(places(source, kind, text))[0]])


def shape(path):
    return [(message.line, message.kind, message.call_id) for message in read_messages(path)]


def links(path):
    return [[record.get(key) for key in ("type", "uuid", "parentUuid", "leafUuid")] for record in read_jsonl(path)]


@pytest.mark.parametrize("records", [claude_records, codex_records])
def test_a_dropped_prompt_leaves_every_copy_and_the_title(tmp_path, records):
    source, out = without(tmp_path, records(), "prompt", "layoffs")
    text = out.read_text("utf-8")
    assert source.read_text("utf-8").count("layoffs") >= 4
    assert "layoffs" not in text and "been told" not in text and "cuts" not in text
    assert "salary table" in text and LAST in text
    assert shape(out) == shape(source) and links(out) == links(source)


@pytest.mark.parametrize("records", [claude_records, codex_records])
def test_a_dropped_result_leaves_every_copy_and_its_call_stays(tmp_path, records):
    source, out = without(tmp_path, records(), "tool_result", "salary")
    assert "salary" not in out.read_text("utf-8")
    assert "layoffs" in out.read_text("utf-8") and list(places(out, "tool_call", "cat "))
    assert shape(out) == shape(source) and links(out) == links(source)


def test_lines_of_a_dropped_result_leave_hidden_fields_and_stay_in_other_messages(tmp_path):
    first = OUTPUT.partition("\n")[0]
    later = [call("t9", f"echo {first}"), result("t9", "Edited.", toolUseResult={"originalFile": f"{first}\nnew row"})]
    _, out = without(tmp_path, claude_records() + later, "tool_result", "salary")
    assert read_jsonl(out)[-1]["toolUseResult"] == {"originalFile": "<TOOL_RESULT_REMOVED>\nnew row"}
    assert list(places(out, "tool_call", first))


def test_a_dropped_call_keeps_arguments_that_parse(tmp_path):
    source, out = without(tmp_path, codex_records(), "tool_call", "cat pay")
    assert "cat pay" not in out.read_text("utf-8")
    assert json.loads(next(places(out, "tool_call"))[1].text) == {"removed": "<MESSAGE_REMOVED>"}
    assert list(places(out, "tool_result", "salary")) and shape(out) == shape(source)


def test_a_short_message_does_not_take_its_twin_or_other_words_with_it(tmp_path):
    records = [prompt("yes"), {"type": "last-prompt", "lastPrompt": "yes"}, reply("yes, yesterday"), prompt("yes")]
    _, out = without(tmp_path, linked(records), "prompt", "yes")
    assert [message.text for message in read_messages(out)] == ["<MESSAGE_REMOVED>", "yes, yesterday", "yes"]
    assert read_jsonl(out)[1]["lastPrompt"] == "<MESSAGE_REMOVED>"


def told(tmp_path, records, *lines):
    """For each of the dropped lines: the other records that lost its text, and those that still hold it."""
    source, drops = write_jsonl(tmp_path / "source.jsonl", linked(records)), {n: [Place(n, 0)] for n in lines}
    with RecordFile(source) as whole, RecordFile(edited(source, [Place(n, 0) for n in lines])) as sent:
        taken, left = taken_along(whole, sent, drops), leftovers(whole, sent, drops)
    return [(taken.get(line, ()), left[line].records if line in left else ()) for line in lines]


@pytest.mark.parametrize(
    ("said", "taken", "left"),
    [
        (CONFIDED, (4,), ()),
        ("Ann: ill\nBob: fired\nCy: leaving", (4,), ()),
        ("I was fired today", (), (4,)),
        ("user", (), (4,)),
    ],
)
def test_whether_an_identical_message_goes_or_stays_it_is_named(tmp_path, said, taken, left):
    records = [prompt(said), {"type": "last-prompt", "lastPrompt": said}, reply("Noted, dear user."), prompt(said)]
    assert told(tmp_path, records, 1) == [(taken, left)]
    assert read_jsonl(tmp_path / "edited.jsonl")[1]["lastPrompt"] == "<MESSAGE_REMOVED>"


def test_each_drop_names_what_it_took_and_not_what_was_chosen_too(tmp_path):
    records = [prompt(CONFIDED), prompt(LAST), reply(f"You wrote: {LAST}"), prompt(CONFIDED), prompt(CONFIDED)]
    assert told(tmp_path, records, 1, 2, 5) == [((4,), ()), ((3,), ()), ((4,), ())]


def test_a_quotation_goes_and_the_words_around_it_stay(tmp_path):
    said = "来週の月曜日に解雇が始まりますが、チームの誰にもまだ知らされていません。"
    records = [prompt(said), reply(f"You wrote: {said} Noted."), call("t1", json.dumps({"note": said}))]
    _, out = without(tmp_path, linked(records), "prompt", said)
    _, quoted, called = read_messages(out)
    assert quoted.text == "You wrote: <MESSAGE_REMOVED> Noted."
    assert json.loads(json.loads(called.text)["command"]) == {"note": "<MESSAGE_REMOVED>"}


def test_dropped_client_text_does_not_become_a_typed_prompt(tmp_path):
    source, out = without(tmp_path, codex_records(), "context", "laptop")
    assert "laptop" not in out.read_text("utf-8")
    assert summarize(out).turns == summarize(source).turns


def test_a_dropped_record_loses_its_text_and_path_keys(tmp_path):
    snapshot = {"type": "file-history-snapshot", "messageId": "m1", "files": {"plans/merger.md": {"note": "merger"}}}
    out = edited(write_jsonl(tmp_path / "source.jsonl", [snapshot, prompt("hello")]), [Place(1)])
    assert read_jsonl(out)[0] == {"type": "file-history-snapshot", "messageId": "m1", "files": {}}


def test_a_cut_takes_earlier_copies_of_later_text_and_answers_the_open_call(tmp_path):
    source = write_jsonl(tmp_path / "source.jsonl", claude_records())
    out = edited(source, cut=next(places(source, "tool_call", "cat"))[0])
    text = out.read_text("utf-8")
    assert LAST not in text and "salary" not in text and "GH_TOKEN" not in text
    assert json.dumps(CONFIDED) in text
    *_, called, answered = read_messages(out)
    assert (answered.call_id, answered.text) == (called.call_id, "<TOOL_RESULT_REMOVED>")


def test_no_link_points_past_a_cut(tmp_path):
    records = linked([prompt("go"), call("a", "ls"), call("b", "pwd"), result("a", "one"), result("b", "two")])
    records.insert(0, {"type": "summary", "summary": "How it ended", "leafUuid": records[-1]["uuid"]})
    kept = read_jsonl(edited(write_jsonl(tmp_path / "source.jsonl", records), cut=Place(3, 0)))
    known = {None, *(record.get("uuid") for record in kept)}
    assert [record["type"] for record in kept] == ["summary", "user", "assistant", "user"]
    assert all(record.get(link) in known for record in kept for link in ("parentUuid", "leafUuid"))
    assert "How it ended" not in str(kept)


def test_dropping_from_real_sessions_leaves_no_copy_and_the_same_conversation(tmp_path):
    tried = 0
    for path in sorted(shared_transcripts().rglob("*.jsonl")):
        for kind in ("prompt", "reply", "thinking", "tool_call", "tool_result", "summary", "context"):
            found = [pair for pair in places(path, kind) if len(pair[1].text.strip()) > 60]
            if not found or path.stat().st_size > 600_000:
                continue
            place, message = found[len(found) // 2]
            out = edited(path, [place], out=tmp_path / "edited.jsonl")
            as_stored = json.dumps(message.text.strip(), ensure_ascii=False)[1:-1]
            assert as_stored not in out.read_text("utf-8"), (path.name, place)
            assert shape(out) == shape(path) and links(out) == links(path), (path.name, place)
            tried += 1
    assert tried > 100
