"""A narrower scope holds the conversation, whole and linked, and nothing that its adapter does not name."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contextecho_discovery import AGENTS, read_messages, summarize
from contextecho_discovery.agents.openings import opening
from contextecho_discovery.agents.touched import files_named
from contextecho_redaction import Drops, Options, Origin, Place, redact_file, redact_text
from contextecho_redaction.render.narrowing import in_scope
from contextecho_schemas import BadInput, Identity, Scope
from tests.support import prompt, read_jsonl, reply, write_jsonl
from tests.wizard.sessions import call, linked, result

NARROWER = [Scope.CONVERSATION, Scope.OUTLINE]


def redacted(folder, records, scope=Scope.EVERYTHING, drops=None, **options):
    source = write_jsonl(folder / "source.jsonl", records)
    done = redact_file(
        source, folder / "out.jsonl", Options(name_model=False, scope=scope, **options), drops=drops or Drops()
    )
    assert done.report.passed
    return done


@pytest.mark.parametrize("scope", NARROWER)
def test_links_skip_what_is_left_out(tmp_path, scope):
    hook = {"type": "attachment", "attachment": {"type": "hook_success", "content": "lint ran"}}
    thought = {"type": "assistant", "message": {"content": [{"type": "thinking", "thinking": "Let me see."}]}}
    records = read_jsonl(redacted(tmp_path, linked([hook, prompt("go"), hook, thought, reply("Done.")]), scope).path)
    assert [record["parentUuid"] for record in records] == [None, *(record["uuid"] for record in records[:-1])]
    assert ("Let me see." in str(records)) == (scope is Scope.CONVERSATION) and "lint" not in str(records)


def test_values_are_learned_from_what_is_left_out(tmp_path):
    records = [prompt("Ask vkorhonen about it"), {"type": "system", "content": "Opened /home/vkorhonen/notes"}]
    done = redacted(tmp_path, records, Scope.CONVERSATION)
    assert [message.text for message in read_messages(done.path)] == ["Ask <USER_1> about it"]
    assert [(item.placeholder, item.count, item.lines) for item in done.removed] == [("<USER_1>", 1, (1,))]


def test_commands_and_answers_that_the_donor_typed_are_sent_and_are_no_turns(tmp_path):
    answer = result("t1", "Refused.")
    answer["message"]["content"] += [{"type": "text", "text": text} for text in ("<ide_selection>x", "use tabs")]
    said = ["go", "<command-name>/review</command-name>", "<local-command-stdout>ok", "<bash-input>ls</bash-input>"]
    out = redacted(tmp_path, [*map(prompt, said), call("t1", "ls"), answer], Scope.CONVERSATION).path
    assert [message.text for message in read_messages(out) if message.typed] == [said[1], said[3], "use tabs"]
    assert summarize(out).turns == 1 and "stdout" not in out.read_text("utf-8") and "ide_" not in out.read_text("utf-8")


def test_a_codex_prompt_that_looks_like_the_clients_text_stays_a_turn():
    labels = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": ["user.text"]}}
    item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "<skill> is a tag"}]}
    codex = next(agent for agent in AGENTS if agent.id == "codex")
    ((_, record),) = in_scope([(1, {"type": "response_item", "payload": item | labels})], codex, Scope.OUTLINE)
    assert [message.kind for message in codex.messages(record, 1)] == ["prompt"]


def test_a_file_of_no_known_format_has_no_narrower_scope(tmp_path):
    with pytest.raises(BadInput, match="No conversation was recognised"):
        redacted(tmp_path, [{"note": "hello"}], Scope.OUTLINE)
    assert not (tmp_path / "out.jsonl").exists()


JSON = st.recursive(
    st.none() | st.integers(0, 10**6) | st.text(max_size=90) | st.text('a "\\\n😀', max_size=300),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(st.text(max_size=12), inner, max_size=6),
)


@settings(max_examples=40, deadline=None)
@given(st.dictionaries(st.text(max_size=8), JSON), st.booleans(), st.sampled_from([None, 2]))
def test_the_opening_of_json_is_json_that_begins_alike(value, ascii_only, indent):
    text = json.dumps(value, ensure_ascii=ascii_only, indent=indent)
    short = opening(text, 500)
    assert len(short) <= 500 and short[:250] == text[:250]
    assert json.dumps(json.loads(short), ensure_ascii=False).encode()  # no half of a surrogate pair


def test_an_opening_ends_between_words():
    assert opening("see " * 5 + "Annotation <PERSON_12>", 24) == "see " * 5 + "…"
    assert opening("x" * 200 + "<PERSON_12>" + "x" * 50, 206) == "x" * 200 + "…"


@pytest.mark.parametrize(
    ("given", "files"),
    [
        ({"file_path": "/w/a.csv", "content": "cat b.txt"}, ["/w/a.csv"]),
        ({"cmd": "sed -n '1,80p' src/a.py && nl -ba \"my notes.md\" | head"}, ["src/a.py", "my notes.md"]),
        ({"command": ["bash", "-lc", "rg -n 'a\\.b|c' .env 2>/dev/null"]}, [".env"]),
        ({"command": "cat > out/x.json <<'EOF'\ncat inner.txt\nEOF"}, ["out/x.json"]),
        ("*** Begin Patch\n*** Update File: a b.ts\n+cat c.ts\n*** Add File: d.ts\n", ["a b.ts", "d.ts"]),
        ('await tools.exec_command({cmd: "cat docs/a.md\\nls"})', ["docs/a.md"]),
        ({"command": "npm test && git status"}, []),
    ],
)
def test_a_call_names_its_files(given, files):
    assert list(files_named(given if isinstance(given, str) else json.dumps(given))) == files


@pytest.mark.parametrize("origin", [Origin("file", "/w/data/pay.csv"), Origin("folder", "/w/data")])
def test_a_drop_by_source_outlasts_a_term_that_hides_its_name(tmp_path, origin):
    talk = [prompt("go"), call("a", "cat data/pay.csv"), result("a", "row of salaries")]
    talk += [call("b", "head ./data/../data/pay.csv"), result("b", "first salaries"), call("c", "cat a.md")]
    talk += [call("d", "git diff"), result("d", "diff --git a/data/pay.csv b/data/pay.csv\n+new salaries")]
    talk += [call("e", "rg -n pay"), result("e", "data/pay.csv:3:more salaries")]
    records = [record | {"cwd": "/w"} for record in (*talk, result("c", "the manual"))]
    text = redacted(tmp_path, records, drops=Drops(origins=(origin,)), terms=("data/pay.csv",)).path.read_text("utf-8")
    assert "salaries" not in text and "head" not in text and "the manual" in text


def test_a_dropped_prompt_takes_the_path_of_its_image(tmp_path):
    said = [{"type": "input_text", "text": "what is this?"}, {"type": "input_image", "image_url": "x"}]
    copy = [{"type": "local_image", "path": "/shots/merger-plan.png"}, {"type": "text", "text": "what is this?"}]
    records = [
        {"type": "response_item", "payload": {"type": "message", "role": "user", "content": said}},
        {"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": "UserMessage", "content": copy}}},
    ]
    assert "merger" not in redacted(tmp_path, records, drops=Drops((Place(1, 0),))).path.read_text("utf-8")


def test_terms_that_match_nowhere_are_named(tmp_path):
    terms = ("Zorbax", "Quillon", "kim@corvid-labs.net", "acme-corp", "Acme Corp")
    done = redacted(tmp_path, [prompt("Zorbax, kim@corvid-labs.net and AcmeCorp")], terms=terms)
    assert done.terms_not_found == ("Quillon",)


@pytest.mark.parametrize("dash", ["–", "—", "‑", "−", " – ", "--"])
def test_a_term_matches_with_any_dash(dash):
    assert redact_text(f"for Acme{dash}Corp.", Options(terms=("Acme Corp",))) == "for <TERM_1>."
    assert redact_text("for Acme Corp.", Options(terms=(f"Acme{dash}Corp",))) == "for <TERM_1>."


@pytest.mark.parametrize(
    "typed",
    [
        "Karsten Institute, Berlin",
        "Karsten Institute (Berlin)",
        "Karsten Institute Berlin",
        "Berlin, Karsten Institute",
    ],
)
def test_an_institute_matches_without_its_city(typed):
    done = redact_text("at Karsten Institute we work in Berlin", Options(identity=Identity(institute=typed)))
    assert done == "at <DONOR_1> we work in Berlin"


def test_the_comma_between_a_name_and_its_address_stays():
    done = redact_text("I am Petra Vogl, petra.vogl@quillmail.net, at", Options(identity=Identity("Petra Vogl")))
    assert done == "I am <DONOR_1>, <EMAIL_1>, at"


def test_a_term_that_ends_in_one_letter_cuts_no_word():
    assert (
        redact_text("See claude p and ~/.claude/projects", Options(("claude_p",)))
        == "See <TERM_1> and ~/.claude/projects"
    )
