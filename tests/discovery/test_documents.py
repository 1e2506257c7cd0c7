"""Sessions that are one JSON document, and damaged files: no message is lost without being counted."""

import gzip
import json
import tracemalloc

import pytest

from contextecho_discovery import lines, open_session, parse_line, read_messages, read_records, summarize
from contextecho_schemas import BadInput
from tests.discovery import specimens
from tests.discovery.specimens import FOLDER, GEMINI_HEADER, gemini_message, write_gemini
from tests.support import donate, github_token, noise, prompt, read_jsonl, reply, write_jsonl

TOKEN = github_token(1)
TEXTS = [f"Open {FOLDER}/a.py", 'café "{" ] \\', f"use {TOKEN}", "the last one"]


def gemini(texts=TEXTS):
    messages = [gemini_message(str(n), "user", [{"text": text}]) for n, text in enumerate(texts)]
    return GEMINI_HEADER | {"messages": messages, "summary": "After the messages"}


def opencode(texts=TEXTS):
    info = {"role": "user", "time": {"created": 1772442000000}}
    messages = [{"info": info, "parts": [{"type": "text", "text": text}]} for text in texts]
    return {"info": {"id": "ses_1abc2def", "projectID": "global", "directory": FOLDER}, "messages": messages}


def indented(document):
    return json.dumps(document, indent=2, ensure_ascii=False)


LAYOUTS = {
    "one line": json.dumps,
    "indented": indented,
    "not indented": lambda document: json.dumps(document, indent=0),
    "tabs and crlf": lambda document: json.dumps(document, indent="\t").replace("\n", "\r\n"),
    "cr": lambda document: indented(document).replace("\n", "\r"),
    "sorted keys": lambda document: json.dumps(document, indent=2, sort_keys=True),
    "commas first": lambda document: json.dumps(document, separators=("\n, ", " : ")),
    "in an array": lambda document: indented([document]),
}
both = pytest.mark.parametrize("make", [gemini, opencode])


def saved(folder, text):
    (path := folder / "chat.json").write_bytes(text.encode())
    return path


def prompts(path):
    return [message.text for message in read_messages(path) if message.kind == "prompt"]


def damaged(path):
    return sum(parse_line(line)[1] for line in open_session(path).lines)


@both
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("block", [7, 1 << 20])
def test_a_document_gives_its_header_and_messages_in_any_layout(tmp_path, monkeypatch, make, layout, block):
    monkeypatch.setattr(lines, "_BLOCK", block)
    document = make([*TEXTS, "long " * 30_000, "\\\n" * 9000])
    path = saved(tmp_path, LAYOUTS[layout](document))
    header, *messages = read_records(path)
    assert messages == document.pop("messages") and header.items() >= document.items() and not damaged(path)


@both
@pytest.mark.parametrize("layout", ["one line", "indented", "not indented", "sorted keys"])
def test_wherever_a_document_is_cut_its_whole_messages_stay_and_the_rest_is_counted(tmp_path, make, layout):
    text = LAYOUTS[layout](make(["one", "two", "three"]))
    for end in range(text.index('"two"'), len(text)):
        path = saved(tmp_path, text[:end])
        found, shown = prompts(path), [word for word in ("one", "two", "three") if f'"{word}"' in text[:end]]
        assert found in (shown, shown[:-1]) and found and damaged(path) == 1, text[:end]
        assert all(word in str(list(read_records(path))) for word in shown)


@both
@pytest.mark.parametrize("layout", ["one line", "indented", "not indented"])
def test_whatever_byte_is_lost_no_text_is(tmp_path, make, layout):
    words = [noise(12, seed) for seed in range(4)]
    text = LAYOUTS[layout](make(words))
    for at in range(text.index(words[0]) + 12, text.index(words[3])):
        path = saved(tmp_path, changed := text[:at] + text[at + 1 :])
        kept = str(list(read_records(path)))
        assert all(word in kept for word in words if word in changed), changed
        assert layout != "indented" or damaged(path) == 0 or len(prompts(path)) >= 3, changed


@both
def test_a_cut_document_is_listed_scanned_and_redacted(home, tmp_path, make):
    text = indented(make())
    path = home / ".gemini/tmp/p/chats/session-1.json"
    path.parent.mkdir(parents=True)
    path.write_text(text[: text.index(TOKEN) + len(TOKEN)], "utf-8")
    assert [row["turns"] for row in json.loads(donate("list", "--json").stdout)] == [2]
    assert [row["sessions"] for row in json.loads(donate("scan", "--json").stdout)["secrets"]] == [[str(path)]]
    done = donate("redact", path, "--out", out := tmp_path / "out.jsonl", "--json")
    assert json.loads(done.stdout)["damaged_lines"] == 1 and TOKEN not in out.read_text("utf-8")
    assert len(prompts(out)) == 2


@both
def test_the_line_limit_holds_for_a_message_and_never_cuts_a_document(tmp_path, monkeypatch, make):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 100_000)
    monkeypatch.setattr(lines, "_BLOCK", 1 << 14)
    for write in (json.dumps, indented):
        assert summarize(saved(tmp_path, write(make(["x" * 60_000] * 28)))).turns == 28
        with pytest.raises(BadInput, match="longer than"):
            summarize(saved(tmp_path, write(make(["one", "x" * 110_000, "three"]))))
    with pytest.raises(BadInput, match="longer than"):
        summarize(saved(tmp_path, indented({"of no agent": ["x" * 60_000] * 28})))


@both
def test_a_document_is_never_in_memory_whole(tmp_path, make):
    path = saved(tmp_path, indented(make([f"{n} " + "word " * 20_000 for n in range(300)])))
    tracemalloc.start()
    try:
        assert summarize(path).turns == 300
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("before", "after"), [("// saved on Monday\n", ""), ("Here it is:\n\n```json\n", "\n```\n")])
@pytest.mark.parametrize("form", ["log", "document", "export"])
def test_a_comment_or_a_fence_hides_no_header(tmp_path, form, before, after):
    log = write_gemini(*gemini()["messages"]).read_text("utf-8")
    text = {"log": log, "document": indented(gemini()), "export": indented(opencode())}[form]
    source, out = saved(tmp_path, before + text + after), tmp_path / "out.jsonl"
    assert prompts(source) == TEXTS and damaged(source) == len(
        (before + after).replace("\n\n", "\n").strip().split("\n")
    )
    assert donate("redact", source, "--out", out).returncode == donate("verify", out).returncode == 0
    assert "ledgerline" not in out.read_text("utf-8") and len(prompts(out)) == 4 and open_session(out).is_file


@pytest.mark.parametrize("name", ["claude-code", "codex", "gemini-cli", "pi", "copilot-cli"])
def test_a_line_that_lacks_only_its_last_brace_is_counted_and_stays_in_the_conversation(tmp_path, name):
    source, out = specimens.SPECIMENS[name](), tmp_path / "out.jsonl"
    whole = source.read_bytes().splitlines()
    source.write_bytes(b"\n".join(line[:-1] if b'"Done."' in line else line for line in whole))
    done = donate("redact", source, "--out", out, "--scope", "conversation", "--json")
    assert json.loads(done.stdout)["damaged_lines"] == 1
    assert [message.text for message in read_messages(out) if message.kind == "reply"] == ["Looking.", "Done."]


def test_a_line_that_is_cut_inside_a_value_is_not_completed():
    line = json.dumps(prompt(f"use {TOKEN}")).encode()
    assert {parse_line(line[:end])[0][0]["type"] for end in range(line.index(b"use "), len(line) - 1)} == {
        "redacted_raw_line"
    }


def test_damage_is_counted_in_a_subagents_file_and_in_a_database(home):
    session = write_jsonl(home / "s.jsonl", [prompt("Go."), reply("Done.")])
    subagent = write_jsonl(home / "s/subagents/agent-1.jsonl", [prompt("Look."), reply("Found.")])
    subagent.write_bytes(subagent.read_bytes()[:-2] + b'\n{"type": "cut sho')
    assert damaged(session / "with-subagents") == 2
    row = specimens.opencode(messages=[({"role": "user", "time": {}}, ["no object"])])
    assert damaged(row) == 1


@pytest.mark.parametrize("command", [["redact"], ["prepare", "--agree"], ["export", "--format", "markdown"]])
def test_documents_in_a_folder_are_found_by_their_content(tmp_path, command):
    (folder := tmp_path / "in").mkdir()
    (folder / "my-export.json").write_text(indented(opencode()), "utf-8")
    (folder / "chat.json").write_text(json.dumps(gemini()), "utf-8")
    (folder / "session-1.json.gz").write_bytes(gzip.compress(indented(gemini() | {"sessionId": "other"}).encode()))
    write_jsonl(folder / "lines.json", [{"type": "progress"}, prompt("Go."), reply("Done.")])
    (folder / "package.json").write_text(indented({"type": "module", "messages": ["hello"]}), "utf-8")
    (folder / "._chat.json").write_bytes(b"\x00\x05\x16\x07\x00\x02")
    (folder / "cut.json.gz").write_bytes(gzip.compress(indented(gemini()).encode())[:-20])
    result = json.loads(donate(*command, folder, "--out", tmp_path / "out", "--json").stdout)
    names = {"my-export.json", "chat.json", "session-1.json.gz", "lines.json"}
    assert {row["source"] for row in result["sessions"]} == {str(folder / name) for name in names}
    assert [row["source"] for row in result["failed"]] == [str(folder / "cut.json.gz")]


SNAPSHOT = "<state_snapshot>\nTwo things were said.\n</state_snapshot>"


@pytest.mark.parametrize(
    "parts",
    [
        ["What is <state_snapshot>? I start chemo on Monday."],
        [f"I start chemo on Monday. Explain this:\n{SNAPSHOT}"],
        [f"{SNAPSHOT}\nWhat is that? I start chemo on Monday."],
        ["I start chemo on Monday. Read @a", "\n--- Content from referenced files ---", SNAPSHOT],
    ],
)
def test_a_gemini_prompt_that_mentions_a_snapshot_is_a_prompt(tmp_path, parts):
    said = gemini_message("1", "user", [{"text": text} for text in parts])
    source = write_gemini(said, gemini_message("2", "gemini", "A tag."), {"$set": {"messages": [said]}})
    out = tmp_path / "out.jsonl"
    donate("redact", source, "--out", out, "--tier", "user_minimized", "--scope", "conversation")
    assert [(row.turns, row.compactions) for row in map(summarize, (source, out))] == [(1, 0)] * 2
    assert "chemo" not in out.read_text("utf-8")
    assert len(parts) == 1 or "Two things" not in out.read_text("utf-8")


@pytest.mark.parametrize("in_a_history", [False, True])
def test_a_gemini_summary_with_words_around_it_is_a_compaction(tmp_path, in_a_history):
    summary = gemini_message("2", "user", f"Nothing was left out.\n```xml\n{SNAPSHOT}\n```")
    kept = [summary, gemini_message("3", "gemini", "Got it. Thanks for the additional context!")]
    source = write_gemini(
        gemini_message("1", "user", "one"), *([{"$set": {"messages": kept}}] if in_a_history else kept)
    )
    donate("redact", source, "--out", out := tmp_path / "out.jsonl", "--scope", "conversation")
    assert [(row.turns, row.compactions) for row in map(summarize, (source, out))] == [(1, 1)] * 2


@pytest.mark.parametrize("name", ["gemini-cli", "pi"])
def test_a_time_with_a_space_is_sent_as_it_is(tmp_path, name):
    source, spaced = specimens.SPECIMENS[name](), specimens.WHEN.replace("T", " ")
    source.write_text(source.read_text("utf-8").replace(specimens.WHEN, spaced), "utf-8")
    donate("redact", source, "--out", out := tmp_path / "out.jsonl", "--scope", "conversation")
    assert len(prompts(out)) == 2 and read_jsonl(out)[-1]["timestamp"] == spaced
