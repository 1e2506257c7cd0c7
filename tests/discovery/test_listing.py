import errno
import json
import os

import pytest
import zstandard

from contextecho_discovery import list_sessions, listing, summarize
from contextecho_schemas.folders import cache_dir
from tests.support import donate, prompt, reply, shared_transcripts, tool_result, write_jsonl


def claude_session(root, name="one", text="Fix the build", started="2026-03-02T09:00:00.000Z"):
    records = [prompt(text, cwd="/srv/shop", timestamp=started), reply("Done."), tool_result("ok")]
    return write_jsonl(root / "projects" / "-srv-shop" / f"{name}.jsonl", records)


def codex_records(source="cli"):
    message = {"type": "message", "role": "user"}
    return [
        {
            "timestamp": "2026-04-01T10:00:00Z",
            "type": "session_meta",
            "payload": {"cwd": "C:\\w\\till", "source": source},
        },
        {"type": "turn_context", "payload": {"model": "gpt-5.4"}},
        {"type": "response_item", "payload": message | {"content": [{"text": "<environment_context>"}]}},
        {"type": "response_item", "payload": message | {"content": [{"text": "Add a test"}]}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Add a test"}},
        {"type": "compacted", "payload": {"message": "summary"}},
        {"type": "event_msg", "payload": {"type": "context_compacted"}},
    ]


def test_both_agents_are_listed_newest_first_and_a_codex_prompt_counts_once(home):
    claude_session(home / ".claude")
    write_jsonl(home / ".codex/sessions/2026/04/01/rollout-a.jsonl", codex_records())
    fields = ("agent", "project", "title", "model", "records", "turns", "compactions")
    assert [tuple(row[field] for field in fields) for row in json.loads(donate("list", "--json").stdout)] == [
        ("codex", "till", "Add a test", "gpt-5.4", 7, 1, 1),
        ("claude-code", "shop", "Fix the build", "claude-sonnet-4-6", 3, 1, 0),
    ]


def test_the_clients_variables_move_the_search(home, tmp_path, monkeypatch):
    claude_session(home / ".config/claude", text="early")
    assert [s.title for s in list_sessions()[0]] == ["early"]
    claude_session(tmp_path / "c", text="moved")
    write_jsonl(tmp_path / "x/archived_sessions/rollout-a.jsonl", codex_records())
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "c"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "x"))
    assert [s.title for s in list_sessions()[0]] == ["Add a test", "moved"]


def test_a_packed_rollout_is_listed_unless_its_plain_twin_is_there(home):
    plain = write_jsonl(home / ".codex/sessions/2026/04/01/rollout-a.jsonl", codex_records())
    for name in ("a", "b"):
        plain.with_name(f"rollout-{name}.jsonl.zst").write_bytes(zstandard.compress(plain.read_bytes()))
    assert {(s.path.name, s.turns) for s in list_sessions()[0]} == {("rollout-a.jsonl", 1), ("rollout-b.jsonl.zst", 1)}


def test_subagents_and_sessions_with_no_prompt_need_all(home):
    folder = claude_session(home / ".claude").parent
    write_jsonl(folder / "one/subagents/agent-a1.jsonl", [prompt("Search", isSidechain=True)])
    write_jsonl(folder / "slash.jsonl", [prompt("<command-name>/clear</command-name>")])
    write_jsonl(home / ".codex/sessions/2026/04/01/rollout-a.jsonl", codex_records({"subagent": "review"}))
    assert len(list_sessions()[0]) == 1
    assert sorted(s.subagent for s in list_sessions(everything=True)[0]) == [False, False, True, True]


def test_one_unreadable_file_hides_no_other(home):
    folder = claude_session(home / ".claude").parent
    (folder / "binary.jsonl").write_bytes(b"\x89PNG\r\n")
    (folder / "folder.jsonl").mkdir()
    write_jsonl(
        folder / "shapes.jsonl", [{"type": ["x"], "message": 3}, {"type": "user", "message": {"content": [1]}}, 7]
    )
    done = donate("list", "--json")
    assert (done.returncode, len(json.loads(done.stdout)), done.stderr.count("Skipped")) == (0, 1, 2)


def test_a_stored_title_wins_and_cannot_drive_the_terminal(home):
    titles = [{"type": "custom-title", "customTitle": "mine \x1b[2J"}, {"type": "summary", "summary": "theirs"}]
    write_jsonl(home / ".claude/projects/p/s.jsonl", [prompt("first"), *titles])
    shown = donate("list").stdout
    assert "mine" in shown and "\x1b" not in shown


def test_counts_are_cached_until_the_file_changes(home, monkeypatch):
    path = claude_session(home / ".claude")
    read = []
    monkeypatch.setattr(listing, "summarize", lambda p: read.append(p) or summarize(p))
    assert list_sessions() == list_sessions()
    assert len(read) == 1
    with path.open("a") as file:
        file.write(json.dumps(prompt("More")) + "\n")
    os.utime(path, ns=(1, 1))
    assert list_sessions()[0][0].turns == 2


def test_with_no_session_it_says_where_it_looked(home):
    done = donate("list")
    assert done.returncode == 0 and str(home / ".codex" / "sessions") in done.stderr and "30 days" in done.stderr


@pytest.mark.parametrize("field", ["started", "title", "turns", "modified", "models"])
def test_a_cache_with_a_null_field_is_made_again(home, field):
    claude_session(home / ".claude")
    claude_session(home / ".claude", "two")
    before, cache = list_sessions(), json.loads((cache_dir() / "sessions.json").read_bytes())
    for entry in cache["sessions"].values():
        entry["session"][field] = None
    (cache_dir() / "sessions.json").write_text(json.dumps(cache))
    assert list_sessions() == before


def test_a_folder_that_may_not_be_read_is_named(home, monkeypatch):
    def scandir(folder, real=os.scandir):  # permissions do not stop root, who runs the tests in a container
        if str(folder) == str(closed):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(folder)

    (closed := claude_session(home / ".claude").parent.with_name("closed")).mkdir()
    monkeypatch.setattr(os, "scandir", scandir)
    sessions, (unreadable,) = list_sessions()
    assert len(sessions) == 1 and unreadable.reason == f"Could not look into {closed}: Permission denied."


def test_real_sessions_are_counted_as_expected():
    folder = shared_transcripts()
    for name, facts in json.loads((folder / "expected.json").read_bytes()).items():
        s = summarize(folder / name)
        assert (s.agent, s.records, s.turns, s.compactions) == (
            (facts["agent"], facts["records"], facts["user_prompts"], facts["compactions"])
        ), name
