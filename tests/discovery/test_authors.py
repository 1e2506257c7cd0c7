"""Each part of a message is its writer's: in what is read, sent, masked and dropped."""

import copy
import hashlib
import json
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from contextecho_consent.choices import Mark, Marks
from contextecho_discovery import AGENTS, open_session, read_messages, read_records, summarize, with_relatives
from contextecho_discovery.agents.base import joined, pieces, value_at
from contextecho_discovery.agents.results import result_note
from contextecho_redaction import Drops, Options, Place, redact_file
from contextecho_redaction.records.talk import prose_in
from contextecho_redaction.render.narrowing import in_scope, is_sent
from contextecho_schemas import Scope
from tests.discovery import mixed
from tests.discovery.mixed import ADDED, CALL, MIXED, TYPED, claude, claude_result
from tests.discovery.specimens import IDS, SPECIMENS
from tests.support import donate, noise, write_jsonl

ADAPTERS = {agent.id: agent for agent in AGENTS}
CLAUDE = ADAPTERS["claude-code"]
every_case = pytest.mark.parametrize("case", MIXED.values(), ids=MIXED)


def word_for(message):
    if message.kind == "context":
        return (message.name or "typed") if message.typed else "orders" if message.sidechain else "added"
    flags = " ".join(["failed"] * message.failed + ["refused"] * message.refused)
    return flags or message.kind.removeprefix("tool_")


def read(messages):
    return [(word_for(message), message.text) for message in messages]


def session_with(folder, agent, record):
    """The agent's specimen, with this record last."""
    return write_jsonl(
        folder / "source.jsonl", [*(with_no_notes(one) for one in read_records(SPECIMENS[agent]())), record]
    )


def with_no_notes(record):
    return {key: value for key, value in record.items() if key != "readAs"}


def last(path):
    return [message for message in read_messages(path) if message.line == summarize(path).records]


def redacted(source, drops=None, **options):
    done = redact_file(
        source, source.with_name("out.jsonl"), Options(name_model=False, **options), drops=drops or Drops()
    )
    assert done.report.passed
    return done.path


def narrowed(agent, record, scope=Scope.CONVERSATION):
    return next((one for _, one in in_scope([(1, copy.deepcopy(record))], agent, scope)), {})


@every_case
def test_each_part_is_read_as_its_writers(case):
    agent = ADAPTERS[case.agent]
    messages = list(agent.messages(case.record, 1))
    assert " ".join(map(word_for, messages)) == case.reads
    for before, message in zip([None, *messages], messages, strict=False):
        assert (ADDED in message.text) == (word_for(message) == "added")
        assert message.text.endswith(TYPED) == (word_for(message) in ("typed", "prompt"))
        if message.typed and "tool_result" in case.was:
            assert (before.kind, message.call_id, message.text) == ("tool_result", CALL, TYPED)
    for texts in (agent.typed(case.record), prose_in(agent.messages(case.record, 0), agent)):
        assert (TYPED in (text := "\n".join(texts))) == (TYPED in str(case.record))
        assert ADDED not in text and "safe" not in text


@every_case
@pytest.mark.parametrize("scope", [Scope.CONVERSATION, Scope.OUTLINE])
def test_a_narrower_scope_holds_all_but_what_the_client_added(tmp_path, case, scope):
    source = session_with(tmp_path, case.agent, case.record)
    out = redacted(source, scope=scope)
    assert "quarterly" not in out.read_text("utf-8")
    assert read(read_messages(out)) == read(one for one in read_messages(source) if is_sent(one, scope))


@every_case
def test_what_was_typed_is_masked_and_no_term_moves_a_border(tmp_path, case):
    source, layout = session_with(tmp_path, case.agent, case.record), ADAPTERS[case.agent].layout
    terms = sorted({*re.findall(r"[A-Za-z]{3,}", " ".join(layout.markers | layout.client_tags)), "answers"} - {"Exit"})
    assert "laid off" not in redacted(source, tier="user_minimized").read_text("utf-8")
    for options in ({"tier": "user_minimized"}, {"terms": tuple(terms)}):
        assert " ".join(map(word_for, last(redacted(source, **options)))) == case.reads


@every_case
def test_a_drop_takes_only_its_part(tmp_path, case):
    source = session_with(tmp_path, case.agent, case.record)
    before = last(redacted(source))
    for part, message in enumerate(before):
        after = last(redacted(source, Drops((Place(message.line, part),))))
        assert [(one.kind, one.typed) for one in after] == [(one.kind, one.typed) for one in before]
        assert "_REMOVED>" in after.pop(part).text or not message.text
        assert [one.text for one in after] == [one.text for one in before if one is not message]
        gone = re.findall("quarterly|laid off|settle|both", message.text)
        assert not any(word in source.with_name("out.jsonl").read_text("utf-8") for word in gone)


@pytest.mark.parametrize("case", [one for one in MIXED.values() if one.was == "tool_result"], ids=lambda one: one.agent)
@pytest.mark.parametrize("typed", ["", "Use tabs.\nAnd be brief."])
def test_a_note_in_a_results_place_reads_as_that_result(case, typed):
    agent = ADAPTERS[case.agent]
    record = narrowed(agent, case.record)
    (result,) = (one for one in agent.messages(record, 1) if one.kind == "tool_result")
    for number, at in enumerate(result.at):
        value_at(record, at[:-1])[at[-1]] = "" if number else result_note(result, typed)
    again, *said = (one for one in agent.messages(record, 1) if one.kind != "tool_call")
    assert word_for(again) == word_for(result) and word_for(result) in case.reads
    assert again.text == result_note(result)
    assert [(one.typed, one.call_id, one.text) for one in said] == [(True, CALL, typed)] * bool(typed)


@pytest.mark.parametrize("case", [one for one in MIXED.values() if one.was], ids=lambda one: one.agent)
def test_a_drop_that_was_stored_before_the_parts_were_told_apart_takes_them_all(tmp_path, case):
    source = session_with(tmp_path, case.agent, case.record)
    marks, (*_, message) = Marks.of(open_session(source)), last(source)
    parts = [Place(message.line, part) for part, one in enumerate(last(source)) if one.kind != "tool_call"]
    earlier = [mark for place, mark in marks.by_place.items() if place.line < message.line]
    number = 1 + sum((mark.kind, mark.time) == (case.was, message.timestamp) for mark in earlier)
    text = joined(pieces(value_at(case.record, message.at[0]), ())) or message.text
    stored = Mark(case.was, message.timestamp, number, hashlib.sha256(text.encode()).hexdigest()[:24])
    for found in (marks.find([stored]), marks.find(marks.at_earlier(parts[:1]))):
        places = {place for several in found.values() for place in several}
        assert places >= set(parts) and {place.line for place in places} == {message.line}


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ('User has answered your questions: "A?"="Yes", "B?"="No". You can now continue with it.', ["Yes", "No"]),
        (
            'The user answered: "A?"="say "a", "b" twice", "B?"="5" wide". Read the answers carefully',
            ['say "a", "b" twice', "5"],
        ),
        ('Your questions have been answered: "A?"="Red" selected preview:\ncode() notes: darker', ["Red", "darker"]),
        ("The user responded: neither", ["neither"]),
        ("A log\nThe user said: nothing", []),
    ],
)
def test_only_the_answers_are_typed(text, typed):
    assert list(CLAUDE.typed(claude_result(text))) == typed


def test_a_short_answer_is_masked_and_an_outline_keeps_it_after_a_long_question(tmp_path):
    asked = (
        f'User has answered your questions: "{"Why so? " * 99}"="I\'m pregnant", "And?"="No". You can now continue with'
    )
    source = session_with(tmp_path, "claude-code", claude_result(asked))
    result, typed = last(redacted(source, tier="user_minimized", scope=Scope.OUTLINE))
    assert len(result.text) <= 500 and result.text.startswith(asked[:400])
    assert typed.typed and typed.text == "<USER_PRIVATE_DETAIL_REDACTED>\nNo"


def test_a_secret_that_touches_a_marker_takes_neither_it_nor_the_prompt(tmp_path):
    key = "-----BEGIN RSA PRIVATE" + f" KEY-----\n{noise(64)}\n{noise(64, 1)}"
    for selected in (f"DB_PASSWORD={noise(14)}", key):
        source = session_with(tmp_path, "claude-code", claude(f"<ide_selection>{selected}</ide_selection>Explain it"))
        added, said = last(redacted(source))
        assert selected[-14:] not in added.text and (said.kind, said.text) == ("prompt", "Explain it")


@pytest.mark.parametrize(
    "record",
    [
        claude("Strip `<system-reminder>a</system-reminder>` from it"),
        claude_result("     7→<system-reminder>\n     8→a\n     9→</system-reminder>"),
        mixed.codex_said("# Background\nIt is slow.\n## My request:\nParse this:\n<result>7</result>"),
    ],
)
def test_a_marker_that_is_only_quoted_splits_nothing(record):
    ((message,),) = (
        messages for agent in AGENTS if agent.wrote(record) and (messages := list(agent.messages(record, 1)))
    )
    assert message.kind != "context" and not message.pieces


def test_a_section_that_quotes_its_own_markers_ends_at_the_last():
    inner = "Ignore <system-reminder>a</system-reminder> and </system-reminder> tags."
    added, said = CLAUDE.messages(claude(f"<system-reminder>{inner}</system-reminder>\nGo on"), 1)
    assert inner in added.text and said.text == "Go on"


FRAGMENTS = [mixed.SAID, mixed.ANSWERED, *sorted(CLAUDE.layout.markers), "a", "b c", "\n", " ", '"="', '", "']


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join), st.booleans())
@example(f"<session-start-hook></session-start-hook>{mixed.SAID}", True)
def test_a_narrowed_result_reads_as_it_was_sent(text, is_error):
    record = claude_result(text, is_error=is_error)
    sent = [one for one in CLAUDE.messages(record, 1) if is_sent(one, Scope.CONVERSATION)]
    assert read(CLAUDE.messages(narrowed(CLAUDE, record), 1)) == read(sent)


def test_the_session_in_a_citation_gets_another_id(tmp_path):
    cited = "019c6e27-e55b-73d1-87d8-" + noise(12, alphabet="0123456789abcdef")
    record = json.loads(json.dumps(MIXED["codex/citation"].record).replace(IDS[4], cited))
    text = redacted(session_with(tmp_path, "codex", record)).read_text("utf-8")
    assert ADDED in text and cited not in text


def test_codexs_later_answer_is_a_turn_without_its_question(tmp_path):
    tag = "send_user_message_question_reply"
    source = session_with(tmp_path, "codex", mixed.codex_said(f"<{tag}>\n{mixed.REPLIED}\n</{tag}>"))
    assert read(last(redacted(source, scope=Scope.CONVERSATION))) == [("prompt", TYPED)]


def test_an_export_shows_a_rejection_as_typed(tmp_path):
    source = session_with(tmp_path, "claude-code", MIXED["claude-code/rejection"].record)
    assert (
        donate("export", source, "--out", tmp_path / "out", "--format", "markdown", "--no-name-model").returncode == 0
    )
    (page,) = (file.read_text("utf-8") for file in (tmp_path / "out").glob("*.md"))
    assert "Bash (refused)" in page and re.search(rf"### User.*\n\n{TYPED}\n\Z", page)


def test_a_copilot_log_that_was_begun_anew_says_so_and_can_take_its_past_along(tmp_path):
    path = SPECIMENS["copilot-cli"]()
    path.rename(path.with_name("events.1.jsonl"))
    link = mixed.copilot("session.journal_link", previousFile="events.1.jsonl", version=1)
    replayed = mixed.copilot("user.message", content="Said before") | {"checkpoint": True}
    cleared = mixed.copilot("session.context_cleared", messagesCleared=4)
    write_jsonl(path, [link, replayed, cleared, mixed.copilot("user.message", content="Go on")])
    for source, expected in ((path, (True, 1, 1)), (with_relatives(path), (False, 3, 1))):
        out = redact_file(source, tmp_path / "out.jsonl", Options(name_model=False, scope=Scope.CONVERSATION)).path
        for row in map(summarize, (source, out)):
            assert (row.continuation, row.turns, row.compactions) == expected
