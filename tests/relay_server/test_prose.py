"""A default donation, from the donor's command to the public dataset."""

import json
import sqlite3
from contextlib import closing

import pytest

from contextecho_schemas.validation import faults
from tests.any_agent import Turn, write_session
from tests.donate.test_donating import run  # noqa: F401 - a fixture
from tests.relay_server.kit import MANIFEST, command, ok, relay_here
from tests.support import read_jsonl

pq = pytest.importorskip("pyarrow.parquet")

CODE = "total = net * (1 + rate)"


def work(count):
    """The later prompts give a name away, which then also goes from the earlier results and changes their size."""
    return [
        Turn(
            f"Round the tax in src/tax{n}.py for the sunflower shop."
            + " Ask Ottilie Brandvold <ob@fjordpost.no>." * (n > 2),
            f"It is now:\n```python\n{CODE}\n```",
            f"python src/tax{n}.py",
            "ottilie brandvold",
        )
        for n in range(count)
    ]


@pytest.fixture
def give(run, relay, tmp_path):  # noqa: F811
    def give(turns, *flags):
        source, folder = write_session("claude-code", tmp_path / "sessions", work(turns)), tmp_path / "bundle"
        assert run("prepare", source, "--out", folder, "--agree", *flags).returncode == 0
        return json.loads(run("submit", folder, "--relay-url", relay.url, "--json").stdout)["submission_id"]

    return give


def exported(maintainer):
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    rows = read_jsonl(maintainer.out / "data/donations/ledger.jsonl")
    assert not any(faults("ledger", row) for row in rows)
    return [(row["submission_id"], row["scope"], row["turns"], row["format_version"]) for row in rows]


def test_the_console_and_the_dataset_say_that_it_is_prose(give, relay, maintainer):
    given = give(3)
    assert relay.entry(given)["scope"] == "prose" and exported(maintainer) == [(given, "prose", 3, 3)]
    rows = pq.read_table(maintainer.out / "data/turns.parquet").to_pylist()
    assert [row["kind"] for row in rows] == ["prompt", "tool_call", "tool_result", "reply"] * 3
    assert {row["scope"] for row in rows} == {"prose"} and "<CODE: 1 line>" in rows[3]["text"]
    assert "| prose | 1 |" in (maintainer.out / "DATASET_CARD.md").read_text("utf-8")
    for name in ("DATASET_CARD.md", "croissant.json"):
        assert "has not been measured" in (maintainer.out / name).read_text("utf-8")


def test_the_manifest_knows_the_language_by_the_stand_ins_endings(run, tmp_path):  # noqa: F811
    call = {"type": "tool_use", "id": "t1", "name": "Edit", "input": {"file_path": "src/cart.tsx"}}
    source = write_session("claude-code", tmp_path, work(1))
    with source.open("a") as file:
        file.write(2 * (json.dumps({"type": "assistant", "message": {"role": "assistant", "content": [call]}}) + "\n"))
    run("prepare", source, "--out", tmp_path / "b", "--agree")
    manifest = json.loads((tmp_path / "b" / MANIFEST).read_bytes())
    assert (manifest["language"], manifest["domain"]) == ("TypeScript", "web-frontend")


def test_a_scrub_takes_out_a_word_and_leaves_the_notes_whole(give, relay, maintainer):
    given = give(3)
    assert not ok(relay.admin("POST", "redaction-updates", submission_id=given, redact=True))["changed"]
    ok(relay.admin("POST", "redaction-updates", submission_id=given, terms="sunflower,line,characters,file"))
    text = relay.file(given).decode()
    assert "sunflower" not in text and "<FILE_1>.py" in text and text.count("<OUTPUT: 1 line, 17 characters>") == 3
    assert relay.entry(given)["scope"] == "prose"


def test_a_wider_copy_of_the_same_turns_takes_its_place(give, maintainer):
    give(3)
    exported(maintainer)
    wider = give(3, "--scope", "conversation")
    assert exported(maintainer) == [(wider, "conversation", 3, 2)]


def test_a_grown_copy_takes_its_place_until_it_is_withdrawn(give, run, relay, maintainer):  # noqa: F811
    first = give(3)
    exported(maintainer)
    grown = give(15)
    assert b"17 characters" in relay.file(first) and b"17 characters" not in relay.file(grown)
    assert exported(maintainer) == [(grown, "prose", 15, 3)]
    assert run("withdraw", grown, "--this-copy", "-y").returncode == 0
    assert exported(maintainer) == [(first, "prose", 3, 3)]


def test_an_upgrade_puts_right_the_scope_that_an_older_relay_recorded(run, tmp_path):  # noqa: F811
    store, source = tmp_path / "older", write_session("claude-code", tmp_path, work(1))
    run("prepare", source, "--out", tmp_path / "b", "--agree")
    with relay_here(store) as relay:
        run("submit", tmp_path / "b", "--relay-url", relay.url)
    with closing(sqlite3.connect(store / "index.sqlite3", isolation_level=None)) as index:
        index.execute(
            "UPDATE submissions SET upgrade_due = 1, description = replace(description, 'prose', 'everything')"
        )
    assert command("intake", "--store", store, "--release", tmp_path / "release") == 0
    assert [row["scope"] for row in read_jsonl(tmp_path / "release/data/donations/ledger.jsonl")] == ["prose"]
