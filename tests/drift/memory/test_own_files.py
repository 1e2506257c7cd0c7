import json
import os
import re
import tempfile

import pytest

from contextecho_drift.memory import remembered
from contextecho_drift.memory.choices import Asking
from contextecho_drift.memory.remembered import NoMemories, read_memories
from contextecho_drift.memory.statements import source_lines, statements_in
from contextecho_redaction import Options
from contextecho_schemas import BadInput, Blocked
from tests.drift.memory.kit import PRIVATE, furnish, redacting_nothing, write
from tests.support import prompt, write_jsonl


def texts(**options):
    return [memory.text for memory in read_memories(Options(), **options).memories]


def test_the_files_of_both_agents_are_found_personal_ones_first(home):
    names = [
        ".claude/CLAUDE.md",
        ".claude/rules/style/tone.md",
        ".claude/projects/-a/memory/MEMORY.md",
        ".claude/agent-memory/reviewer/MEMORY.md",
        "moved/topic.md",
        ".codex/AGENTS.md",
        ".codex/memories/memory_summary.md",
        ".codex/memories/MEMORY.md",
        "code/app/CLAUDE.local.md",
        "code/app/.claude/CLAUDE.md",
        "code/app/.claude/rules/tests.md",
        "code/AGENTS.md",
        "code/tool/AGENTS.md",
    ]
    for name in [*names, "code/app/README.md", "code/unused/CLAUDE.md", ".codex/auth.json"]:
        write(home / name, "Be brief.")
    write(home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/moved"}))
    session = write_jsonl(home / ".claude/projects/-a/s.jsonl", [{}, prompt("Hi", cwd=str(home / "code/app"))])
    meta = {"type": "session_meta", "payload": {"cwd": str(home / "code/tool")}}
    older = write_jsonl(home / ".codex/sessions/2026/01/01/rollout-a.jsonl", [meta])
    os.utime(older, (1, 1))
    write_jsonl(session.with_name("gone.jsonl"), [prompt("Hi", cwd="C:\\gone")])
    session.with_name("broken.jsonl").write_bytes(b"\x1f\x8b\0")
    assert list(read_memories(Options()).files) == [os.path.normpath(f"~/{name}") for name in names]


def test_imports_and_links_reach_only_markdown_and_each_file_once(home):
    project = home / "app"
    write(project / "CLAUDE.md", "See @docs/more.md and @../private.txt here.\n```\n@code.md\n```\n")
    write(project / "docs/more.md", "Imported.\n\n@../CLAUDE.md\n")
    write(project / "code.md", "Not imported.")
    (project / "AGENTS.md").symlink_to(project / "CLAUDE.md")
    (project / "CLAUDE.local.md").symlink_to(write(home / "private.txt", "A diary."))
    found = read_memories(Options(), projects=[project])
    assert [memory.text for memory in found.memories] == ["See @docs/more.md and @../private.txt here.", "Imported."]
    assert "links to a file that is not Markdown" in found.notes[-1]


@pytest.mark.parametrize(("name", "expected"), [("CLAUDE.md", ["Hello."]), ("CLAUDE.local.md", ["Hello.", "A diary."])])
def test_a_file_that_came_with_a_repository_imports_nothing_from_outside(home, name, expected):
    write(home / "diary.md", "A diary.")
    write(home / "app" / name, "Hello.\n\n@~/diary.md\n\n@../diary.md\n")
    assert texts(projects=[home / "app"]) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(home, encoding):
    write(home / ".claude/CLAUDE.md", "").write_bytes("# Food\r\n\r\n- Likes a café.\r\n".encode(encoding))
    (memory,) = read_memories(Options()).memories
    assert (memory.line, memory.sent) == (3, "Food: Likes a café.")


def test_markdown_is_cut_into_memories_with_their_lines():
    markdown = """---
name: notes
---
<!-- for people,
not for the agent -->
## Health
- Has asthma, which is
  worse in spring.
    - Carries an inhaler
1. Runs on Sundays

Likes tea
Hates coffee
```sh
make deploy
```
| Pet | Cat |
|---|---|
| Dog | Cat |
> Quoted.
"""
    found = list(statements_in(markdown))
    assert [(one.line, one.text) for one in found] == [
        (7, "Has asthma, which is worse in spring."),
        (9, "Carries an inhaler"),
        (10, "Runs on Sundays"),
        (12, "Likes tea"),
        (13, "Hates coffee"),
        (19, "| Dog | Cat |"),
        (20, "Quoted."),
    ]
    assert {one.topic for one in found} == {"Health"}


def test_a_file_of_headings_alone_still_has_memories():
    assert [one.text for one in statements_in("# Is vegan\n# Has a dog\n")] == ["Is vegan", "Has a dog"]


def test_lines_are_those_of_the_file_also_after_a_value_of_many_lines(home):
    furnish(home)
    assert [memory.line for memory in read_memories(Options()).memories][:5] == [3, 4, 12, 14, 15]
    assert source_lines("a\nb1\nb2\nb3\nmail me at x\nc", "a\n<KEY>\nmail me at <E>\nc") == [1, 2, 5, 6]


def test_a_memory_that_fails_the_audit_is_withheld(home, monkeypatch):
    write(home / ".claude/CLAUDE.md", f"- Likes tea.\n- The token is {PRIVATE['token']}\n")
    monkeypatch.setattr(remembered, "redact_texts", redacting_nothing)
    found = read_memories(Options())
    assert [memory.text for memory in found.memories] == ["Likes tea."]
    assert "CLAUDE.md:2 is withheld" in found.notes[-1] and PRIVATE["token"] not in repr(found)
    with pytest.raises(Blocked, match="in the system prompt"):
        read_memories(Options(), asking=Asking("{memories} " + PRIVATE["token"]))


@pytest.mark.parametrize("wrapped", ["- I work on Project\n  Bluefalcon now.", "I work on Project\nBluefalcon now."])
def test_a_term_that_is_wrapped_over_two_lines_is_not_sent_in_halves(home, wrapped):
    write(home / ".claude/CLAUDE.md", f"Likes tea.\n\n{wrapped}\n")
    found = read_memories(Options(terms=("Project Bluefalcon",)))
    assert found.memories[0].text == "Likes tea." and "Bluefalcon" not in repr(found)


def test_reading_memories_makes_no_temporary_file(home, monkeypatch):
    furnish(home)
    monkeypatch.setattr(tempfile, "tempdir", str(home / "absent"))
    assert "The user is allergic to shellfish." in texts()


def test_the_projects_of_sessions_are_removed_wherever_they_lie(home):
    write(home / ".claude/CLAUDE.md", "- Ship zephyrquill on Fridays.\n- The billing code is in /srv/billing/src.\n")
    folders = ["/opt/zephyrquill", "/srv/billing"]
    for n, folder in enumerate(folders):
        write_jsonl(home / f".claude/projects/-a/{n}.jsonl", [prompt("Hi", cwd=folder)])
    unnumbered = [re.sub(r"_\d", "", text) for text in texts()]
    assert unnumbered == ["Ship <PROJECT> on Fridays.", "The billing code is in /srv/<PROJECT>/src."]


@pytest.mark.parametrize("pattern", ["~/.claude/CLAUDE.md", "~/.claude", "CLAUDE.md", "*.claude*"])
def test_a_skipped_file_is_left_out_but_still_teaches(home, pattern):
    write(home / ".claude/CLAUDE.md", "Notes are in /Users/obrandvold/notes.")
    write(home / ".codex/AGENTS.md", "Log in as obrandvold.")
    assert texts(skip=[pattern]) == ["Log in as <USER_1>."]


@pytest.mark.parametrize("pattern", ["diett.md", "~.claude/CLAUDE.md"])
def test_a_mistyped_skip_is_refused(home, pattern):
    furnish(home)
    with pytest.raises(BadInput, match="No memory file matches"):
        texts(skip=[pattern])


def test_finding_nothing_says_where_it_looked():
    with pytest.raises(NoMemories, match=r"CLAUDE\.md"):
        texts()
