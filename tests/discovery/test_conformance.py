"""What every adapter must do. It runs for each one in `AGENTS`, and for a third that only the tests know."""

from functools import reduce
from operator import getitem

import pytest

from contextecho_consent.fingerprint import conversation_fingerprint
from contextecho_discovery import AGENTS, list_sessions, open_session, read_messages, summarize
from contextecho_redaction import Drops, Options, Place, redact_file
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.render.scrubber import Scrubber
from tests.any_agent import WRITERS, plain_turns, write_session
from tests.discovery import third_agent
from tests.discovery.specimens import CONFIDED, FIRST, IDS, SPECIMENS


@pytest.fixture(params=[*(agent.id for agent in AGENTS), "opencode/2", "quill"])
def source(request, monkeypatch):
    third_agent.register(monkeypatch)
    path = SPECIMENS[request.param]()
    assert open_session(path).agent.id == request.param.partition("/")[0]
    return path


def redacted(source, folder, **options):
    result = redact_file(source, folder / "redacted.jsonl", Options(name_model=False, **options))
    assert result.report.audited().agent.id == open_session(source).agent.id
    return result.path


def shape(path):
    return [(message.line, message.kind) for message in read_messages(path)]


def test_it_is_listed_with_its_typed_prompts_as_turns(source):
    (session,), unreadable = list_sessions()
    assert (session.path, session.turns, session.title, session.project) == (source, 2, "Staff cuts", "ledgerline")
    assert [message.text for message in read_messages(source) if message.kind == "prompt"] == [FIRST, CONFIDED]
    assert not unreadable


def test_a_message_knows_where_it_lies(source):
    records = list(open_session(source).records())
    for message in read_messages(source):
        (value,) = (reduce(getitem, at, records[message.line - 1]) for at in message.at)
        assert value == message.text or message.kind == "tool_call"


@pytest.mark.parametrize("agent", [agent.id for agent in AGENTS])
def test_its_fingerprint_tells_sessions_apart_and_survives_growth(agent, tmp_path):
    """The original's fingerprint settles only at 48 lines."""
    forms = [form for form in WRITERS if form.partition("/")[0] == agent]
    lengths = (24, 60) if agent in ("claude-code", "codex") else (1, 24, 60)
    found = [
        {
            conversation_fingerprint(write_session(form, tmp_path / str(length), plain_turns(length), number=number))
            for form in forms
            for length in lengths
        }
        for number in (1, 2, 3)
    ]
    assert [len(same_session) for same_session in found] == [1, 1, 1] and len(set().union(*found)) == 3


def test_its_fingerprint_is_not_that_of_a_session_with_other_ids(source, tmp_path):
    by_shape = open_session(source).agent.fingerprinted_by_shape
    assert conversation_fingerprint(source).version == ("structure-v1" if by_shape else "identity-v1")
    assert by_shape or conversation_fingerprint(redacted(source, tmp_path)) != conversation_fingerprint(source)


def test_a_disclosure_is_masked_in_every_copy(source, tmp_path):
    out = redacted(source, tmp_path, tier="user_minimized")
    assert str(list(open_session(source).records())).count("chemo") > 1
    assert "chemo" not in out.read_text("utf-8") and "Please fix the parser." in out.read_text("utf-8")
    assert shape(out) == shape(source)


def test_ids_are_replaced_one_for_one(source, tmp_path):
    out = redacted(source, tmp_path)
    assert not any(old in out.read_text("utf-8") for old in IDS)
    ids = [[one for m in read_messages(path) for one in (m.id, m.parent, m.call_id)] for path in (source, out)]
    assert len(set(zip(*ids, strict=True))) == len(set(ids[0])) == len(set(ids[1])) > 5


@pytest.mark.parametrize(
    ("kind", "gone", "stays"),
    [("prompt", "layoffs", "salary"), ("tool_result", "salary", "cat pay"), ("tool_call", "cat pay", "layoffs")],
)
def test_a_dropped_message_leaves_every_copy(source, tmp_path, kind, gone, stays):
    file, out = RecordFile(redacted(source, tmp_path)), tmp_path / "edited.jsonl"
    (place,) = (
        Place(line, part)
        for line in range(1, len(file) + 1)
        for part, message in enumerate(file.messages(line, file.record(line)))
        if message.kind == kind and gone in message.text
    )
    redact_file(source, out, Options(name_model=False), drops=Drops((place,)))
    text = out.read_text("utf-8")
    assert gone not in text and stays in text and "Looking." in text
    assert ("Staff cuts" in text) == (kind != "prompt")
    assert shape(out) == shape(source)


def test_no_term_changes_the_clients_structure(source, tmp_path):
    terms = sorted(word for word in open_session(source).agent.layout.vocabulary if len(word) > 2)
    Scrubber([*terms, "parser"]).rewrite(redacted(source, tmp_path), scrubbed := tmp_path / "scrubbed.jsonl")
    for out in (scrubbed, redacted(source, tmp_path, terms=(*terms, "parser"))):
        assert shape(out) == shape(source) and summarize(out).turns == 2
        assert "parser" not in out.read_text("utf-8")


@pytest.mark.parametrize("name", [name for name in SPECIMENS if name != "quill"])
def test_a_value_of_the_wrong_type_anywhere_stops_nothing(name):
    def changed(value):
        yield from (None, 7, "x", [], [None], {}, {"a": []})
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            for other in changed(value[key]):
                (copy := value.copy())[key] = other
                yield copy

    session = open_session(SPECIMENS[name]())
    agent, read = session.agent, 0
    for record in (other for one in session.records() for other in changed(one) if isinstance(other, dict)):
        messages = list(agent.messages(record, 1))
        read += len(messages)
        assert all(type(message.text) is str for message in messages)
        assert type(agent.facts(record).cwd) is type(agent.label(record)) is str
        assert type(agent.wrote(record)) is bool and all(type(text) is str for text in agent.typed(record))
        assert isinstance(agent.narrowed(record, messages), dict | None)
    assert read
