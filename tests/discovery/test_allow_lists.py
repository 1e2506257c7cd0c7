"""For each adapter: what a client adds next month is in no narrower scope, and what is there can be read."""

import copy
import json
import random
import re

import pytest

from contextecho_discovery import AGENTS, dump_record, open_session, read_messages, summarize
from contextecho_discovery.agents.base import value_at
from contextecho_donate.reading.reader import Reader
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.session.prefix import build_prefix
from contextecho_redaction import Drops, Options
from contextecho_redaction.analysis import analyse
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.render.narrowing import in_scope, is_sent
from contextecho_redaction.renderer import Renderer
from contextecho_schemas import Scope
from tests.discovery.specimens import SPECIMENS
from tests.support import shared_transcripts, write_jsonl

NARROWER = [Scope.CONVERSATION, Scope.OUTLINE]
PLANTED = "xyzzyplant"
STRUCTURE = re.compile(r"[\w.:+|<>@/-]{0,120}")


def objects(value, texts, at=()):
    """Every object but those inside a message's own text, such as a tool's input."""
    if isinstance(value, dict) and at not in texts:
        yield value
    if isinstance(value, list) or (isinstance(value, dict) and at not in texts):
        for key, item in list(value.items() if isinstance(value, dict) else enumerate(value)):
            yield from objects(item, texts, (*at, key))


def planted(records, agent, chance):
    """With a field in objects, a block in lists and a record of an unknown kind, each holding the word."""
    for record in copy.deepcopy(records):
        messages = list(agent.messages(record, 0))
        texts = {at for message in messages for at in message.at}
        for item in list(objects(record, texts)):
            text = chance.choice([PLANTED, f"a {PLANTED} b", [PLANTED], {"text": PLANTED}, {PLANTED: 1}])
            item[chance.choice([PLANTED, "nextMonth", "annotation"])] = text
        for at in texts:
            if isinstance(blocks := value_at(record, at[:-2]), list) and chance.random() < 0.5:
                blocks.append({"type": "next_month", "remark": PLANTED})
        yield record
        if chance.random() < 0.5:
            yield {"type": "next-month", "sessionId": "s", "text": PLANTED, "payload": {"message": PLANTED}}


def strings(value):
    if isinstance(value, str):
        try:
            nested = json.loads(value) if value.lstrip().startswith(("{", "[")) else None
        except ValueError:
            nested = None
        yield from strings(nested) if nested is not None else [value]
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from strings(item)


def hidden_in(path):
    """The strings that are neither one token nor in the conversation view."""
    file = RecordFile(path)
    reader = Reader(file)
    for line in file.lines:
        entries = reader.entries(line)
        shown = "\n".join(f"{entry.label}\n{reader.text(entry.place, 0).text}" for entry in entries)
        for text in strings(file.record(line)):
            if not STRUCTURE.fullmatch(text) and not set(re.findall(r"\w+", text)) <= set(re.findall(r"\w+", shown)):
                yield line, text


@pytest.mark.parametrize("scope", NARROWER)
@pytest.mark.parametrize("name", [agent.id for agent in AGENTS])
def test_planted_text_is_never_sent_and_the_rest_is_shown(tmp_path, name, scope):
    session = open_session(SPECIMENS[name]())
    records, agent = list(session.records()), session.agent
    wanted = [(message.kind, message.text) for message in session.messages() if is_sent(message, scope)]
    for seed in range(25):
        given = list(planted(records, agent, random.Random(seed)))
        assert PLANTED in str(given)
        out = write_jsonl(tmp_path / "out.jsonl", [one for _, one in in_scope(enumerate(given, 1), agent, scope)])
        assert PLANTED not in out.read_text("utf-8"), seed
        assert open_session(out).agent.id == name
        assert [(message.kind, message.text) for message in read_messages(out)] == wanted
        assert not list(hidden_in(out))


def with_one_odd_value(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        odd = (f"Mon, 2 Mar {PLANTED}", PLANTED * 20, "", None, 7, True, [], [PLANTED], {}, {PLANTED: 1})
        for other in (*odd, *with_one_odd_value(value[key])):
            (changed := value.copy())[key] = other
            yield changed


@pytest.mark.parametrize("name", [name for name in SPECIMENS if name != "quill"])
def test_no_odd_value_makes_a_message_unrecognisable_or_another_kind(name):
    def said(record):
        messages = agent.messages(record, 0) if agent.wrote(record) else ()
        sent = (one for one in messages if is_sent(one, Scope.CONVERSATION) and one.text not in ("", "{}"))
        return [(one.kind, one.text, one.sidechain) for one in sent]

    session = open_session(SPECIMENS[name]())
    agent, flags = session.agent, {"isSidechain": False, "isCompactSummary": False, "agentId": None}
    for record in (odd for one in session.records() for odd in with_one_odd_value(one | flags) if said(odd)):
        ((_, narrowed),) = in_scope([(1, record)], agent, Scope.CONVERSATION)
        assert said(narrowed) == said(record), record


def test_the_check_for_hidden_text_finds_some_in_a_whole_session():
    assert list(hidden_in(SPECIMENS["claude-code"]()))


def test_nothing_planted_in_a_real_session_is_sent():
    for seed, path in enumerate(sorted(shared_transcripts().rglob("*.jsonl"))):
        session = open_session(path)
        given = enumerate(planted(list(session.records()), session.agent, random.Random(seed)), 1)
        for _, record in in_scope(given, session.agent, Scope.CONVERSATION):
            assert PLANTED.encode() not in dump_record(record), path.name


def as_probed(audited):
    conversation = Conversation(audited)
    return [build_prefix(conversation, step, 3000).text for step in range(1, conversation.steps + 1)]


def test_real_sessions_read_alike_in_every_scope(tmp_path):
    """benchmarks/redaction/scopes.py also takes the large ones, and compares what a model's server receives."""
    for path in sorted(shared_transcripts().rglob("*.jsonl")):
        if path.stat().st_size > 400_000:
            continue
        renderer = Renderer(analyse(open_session(path), Options(name_model=False), None, Pool(1)), tmp_path)
        seen = []
        for scope in Scope:
            out, options = tmp_path / "out.jsonl", Options(name_model=False, scope=scope, on_doubt=False)
            audited = renderer.render(out, options, Drops(), None, Pool(1)).report.audited()
            row = summarize(out)
            seen.append((row.agent, row.turns, row.compactions, row.subagent, row.continuation, as_probed(audited)))
            assert scope is Scope.EVERYTHING or not list(hidden_in(out)), path.name
        assert seen[0] == seen[1] == seen[2], path.name
