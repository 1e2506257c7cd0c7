"""Version 2 of a store's index and notes, versions 2 and 3 of the ledger, and the way there from version 1."""

import sqlite3
from contextlib import closing

import pytest

from contextecho_relay_server.release import ledger
from contextecho_relay_server.release.folder import open_release
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from tests.compatibility.specimens import SECRET, thaw
from tests.compatibility.test_stored import LEDGER, assert_whole, tables
from tests.relay_server.kit import ok, relay_here
from tests.support import read_jsonl


def test_every_row_of_the_index_and_the_ledger_opens(tmp_path):
    rows = tables(thaw("relay-v2", tmp_path) / "store")
    with Store(Settings(store=tmp_path / "store")), open_release(tmp_path / "release") as release:
        assert_whole(release.entries.values(), read_jsonl(tmp_path / "release" / LEDGER))
        assert [entry.scope for entry in release.current()] == ["outline"]
    assert_whole(tables(tmp_path / "store"), rows)


def test_a_row_of_version_3_opens_and_is_written_back_as_it_was(tmp_path):
    path = thaw("ledger-v3", tmp_path) / "ledger.jsonl"
    assert [(entry.format_version, entry.scope) for entry in ledger.read(path)] == [(3, "prose")]
    assert ledger.as_text(ledger.read(path)) == path.read_text("utf-8")


def test_the_notes_alone_give_owners_their_lineage(tmp_path):
    old, new, gone = sorted(
        tables(thaw("relay-v2", tmp_path) / "store")["submissions"], key=lambda r: r["submitted_utc"]
    )
    (tmp_path / "store/index.sqlite3").unlink()
    with relay_here(tmp_path / "store") as relay:
        told = ok(relay.owner("outcome", new["id"], SECRET))
        assert (told["scope"], told["copies"][0]["submission_id"], told["returns"]) == ("outline", old["id"], "")
        assert ok(relay.owner("outcome", gone["id"], SECRET))["withdrawn_by"] == "maintainer"


@pytest.mark.parametrize("index_lost", [False, True], ids=["by its index", "by its notes"])
def test_what_version_1_superseded_comes_back_only_if_a_maintainer_says_so(tmp_path, index_lost):
    store = thaw("v1", tmp_path) / "store"
    [folder] = (store / "pending").iterdir()
    note = store / f"maintainer/notes/{folder.name}.json"
    note.write_text(note.read_text().replace('"accepted"', '"superseded"'))
    with closing(sqlite3.connect(store / "index.sqlite3", isolation_level=None)) as index:
        index.execute("UPDATE submissions SET status = 'superseded' WHERE status = 'accepted'")
    if index_lost:
        (store / "index.sqlite3").unlink()
    with relay_here(store) as relay:
        assert ok(relay.owner("outcome", folder.name, SECRET))["standing"] == ""
        assert ok(relay.decide(folder.name, "accept"))["submission"]["status"] == "accepted"
