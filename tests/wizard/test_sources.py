"""Sessions that are no file of lines, and files that are no session."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from contextecho_discovery import read_records
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import BadInput, Scope
from contextecho_schemas.folders import state_dir
from tests.discovery import third_agent
from tests.support import noise, prompt, reply, write_jsonl
from tests.wizard.sessions import (
    CONFIDED,
    EMAIL,
    OUTPUT,
    TERM,
    consent,
    eventually,
    install,
    linked,
    outgoing,
    place_of,
    redact,
    review,
    send,
)


class Document:
    """The third agent's session, which is written out whole at every change."""

    def __init__(self, monkeypatch):
        third_agent.register(monkeypatch)
        ids = [noise(20, n) for n in range(6)]
        self.path = third_agent.write_session(f"Fix the {TERM} parser for {EMAIL}.", CONFIDED, OUTPUT, ids)

    def change(self, how):
        document = json.loads(self.path.read_bytes())
        how(document["entries"])
        self.path.write_text(json.dumps(document), "utf-8")


class InDatabase(third_agent.Quill):
    def files(self, root):
        return (root / "chats.db" / name for name in ("a", "b"))

    def load(self, path):
        if path.parent.name != "chats.db":
            return None
        with closing(sqlite3.connect(path.parent)) as database:
            (records,) = database.execute("SELECT records FROM chats WHERE id = ?", [path.name]).fetchone()
        return json.loads(records)


class Database:
    """The same session as a row, beside another."""

    def __init__(self, monkeypatch):
        with monkeypatch.context() as patch:
            self.header, *self.entries = read_records(Document(patch).path)
        third_agent.register(monkeypatch, InDatabase())
        self.path = Path.home() / ".quill" / "chats.db" / "a"
        self.change(lambda _: None)

    def change(self, how):
        how(self.entries)
        other = [self.header | {"heading": "Another"}, {"speaker": "visitor", "body": "Something else."}]
        with closing(sqlite3.connect(self.path.parent)) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS chats (id PRIMARY KEY, records)")
            rows = {"a": json.dumps([self.header, *self.entries]), "b": json.dumps(other)}
            database.executemany("REPLACE INTO chats VALUES (?, ?)", rows.items())


@pytest.fixture(params=[Document, Database])
def stored(request, monkeypatch):
    return request.param(monkeypatch)


def rows(flow):
    eventually(lambda: not flow.catalog.scanning)
    return {row.title: row for row in flow.catalog.listing().rows}


def test_a_third_agent_goes_from_the_list_to_a_receipt_and_a_replacement(stored, relay):
    with Wizard() as flow:
        row = rows(flow)["Staff cuts"]
        assert (row.agent, row.turns) == ("Quill", 2)
        flow.choose(row.id)
        redact(flow, scope=Scope.CONVERSATION).drop(place_of(flow, "layoffs", "prompt"))
        sent = send(flow, relay.url).receipt.id
        session, manifest = relay.stored(sent).decode(), json.loads(relay.stored(sent, "manifest.json"))
        assert (manifest["agent"], manifest["source_format"]) == ("Quill", "quill-json")
        assert TERM in session and not any(private in session for private in (EMAIL, "layoffs", "ibrandvold"))
        flow.go(Step.CHOOSE)
        assert {title: row.status for title, row in rows(flow).items() if row.status} == {"Staff cuts": "Donated"}
        flow.replace_donation(sent)
        redact(flow, TERM)
        assert send(flow, relay.url).receipt.id == sent and TERM.encode() not in relay.stored(sent)


def test_its_draft_outlasts_growth_and_a_change_of_what_was_reviewed(stored):
    with Wizard() as flow:
        review(flow, stored.path).drop(place_of(flow, "layoffs", "prompt"))
        flow.go(Step.CHOOSE)
        stored.change(lambda entries: entries.append({"speaker": "visitor", "body": "One more thing."}))
        review(flow, stored.path)
        assert b"One more thing" in outgoing(flow) and b"layoffs" not in outgoing(flow)
        flow.go(Step.CHOOSE)
        stored.change(lambda entries: entries.pop(0))
        review(flow, stored.path)
        assert b"One more thing" in outgoing(flow) and b"layoffs" not in outgoing(flow)


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([{"role": "user", "text": "I start chemo on Monday."}], "no format"),
        (linked([reply("Hi.")]), "holds no prompt"),
    ],
)
def test_a_file_with_no_prompt_is_refused_as_it_is_opened(flow, tmp_path, records, cause):
    with pytest.raises(BadInput, match=cause) as refused:
        flow.open_path(str(write_jsonl(tmp_path / "odd.jsonl", records)))
    assert refused.value.remedy and flow.view().step is Step.CHOOSE and not (state_dir() / "choices").exists()


def test_a_session_cut_before_its_first_prompt_is_not_sent(flow, home, relay):
    review(flow, install(home, linked([reply("Welcome back."), prompt("Go on."), reply("Done.")]), "late"))
    flow.review.cut(place_of(flow, "Welcome", "reply"))
    shown = consent(flow, relay=relay.url)
    assert "bring one back" in shown.problem.remedy and not shown.can_save
    with pytest.raises(BadInput, match="holds no prompt"):
        flow.send(shown.digest)
    assert relay.submissions() == []
