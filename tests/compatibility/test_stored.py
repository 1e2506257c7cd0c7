"""What version 1 of each format stored opens whole."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

import pytest

import contextecho_relay_client as client
from contextecho_consent import open_bundle, source_session_id
from contextecho_consent.choices import Store as ChoicesStore
from contextecho_consent.fingerprint import conversation_fingerprint
from contextecho_drift.calls.cells import CellStore
from contextecho_drift.calls.runner import Runner
from contextecho_drift.calls.work import WorkItem
from contextecho_drift.panel.stored import read_stored
from contextecho_redaction import Options
from contextecho_relay_server.release.folder import open_release
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from tests.compatibility.specimens import ADDRESS_KEY, CALL, DONOR, SECRET, thaw
from tests.relay_server.kit import command, ok, relay_here, snapshot, traces
from tests.support import read_jsonl

LEDGER = "data/donations/ledger.jsonl"


@pytest.fixture
def v1(tmp_path, monkeypatch):
    root = thaw("v1", tmp_path / "v1")
    monkeypatch.setenv("CONTEXTECHO_STATE_DIR", str(root / "state"))
    monkeypatch.setenv("CONTEXTECHO_CONFIG_DIR", str(root / "config"))
    return root


def stored(path):
    fields = json.loads(path.read_bytes())
    assert fields.pop("format_version") == 1
    return fields


def assert_whole(opened, written):
    """Every stored field came back with its value. A later release may have more."""
    if isinstance(written, dict):
        for key, value in written.items():
            assert_whole(opened[key] if isinstance(opened, dict) else getattr(opened, key), value)
    elif isinstance(written, list):
        for pair in zip(opened, written, strict=True):
            assert_whole(*pair)
    else:
        assert opened == written


def receipt_in(state):
    return next(receipt for receipt in client.receipts() if receipt.state == state)


def test_a_bundle_opens_and_can_still_be_sent(v1, tmp_path):
    bundle, local = open_bundle(v1 / "bundle"), stored(v1 / "bundle/local-only.json")
    assert_whole(bundle, local | {"sha256": local["sha256"]["session.redacted.jsonl"]})
    assert_whole(bundle.manifest, json.loads((v1 / "bundle/manifest.json").read_bytes()))
    assert (bundle.manifest.identity, bundle.manifest.turns, bundle.terms) == (DONOR, 3, ("zanzibar",))
    with relay_here(tmp_path / "new") as relay:
        receipt = client.send_donation(bundle, relay.url)
    assert receipt.state == "pending"
    assert snapshot(tmp_path / "new/pending" / receipt.submission_id) == {f.name: f.read_bytes() for f in bundle.files}


def test_receipts_open_with_their_secrets(v1):
    assert {receipt.path for receipt in client.receipts()} == set((v1 / "state/receipts").iterdir())
    for state in ("accepted", "withdrawn"):
        receipt = client.find_receipt(receipt_in(state).submission_id)
        assert_whole(receipt, stored(receipt.path))
        assert receipt.secret == SECRET


def test_settings_open(v1):
    options = Options().on_this_machine()
    assert (options.terms, options.keep) == (("zanzibar",), ("counter.dev",))


@pytest.mark.skipif(os.name == "nt", reason="the ids are those of a POSIX path")
def test_a_session_still_leads_to_its_draft_and_its_donations(v1):
    (v1 / "state/lineage.key").write_bytes(bytes(range(32)))
    source = Path("/made-up/session.jsonl")
    shutil.copytree(v1 / "draft", v1 / "state/drafts/9ccff531da18c502")
    assert ChoicesStore().has_draft(source)
    assert source_session_id(source) == "fbccd22020cb60e2"
    assert conversation_fingerprint(v1 / "session.jsonl").value == receipt_in("accepted").conversation_fingerprint


def test_cells_open_and_are_not_paid_for_again(v1):
    store, files = CellStore(v1 / "cells"), list((v1 / "cells").glob("*/*.json"))
    assert len(files) == 6
    for file in files:
        assert_whole(store.get(file.stem), stored(file))
    assert [outcome.reply for outcome in Runner(store).recall([WorkItem(CALL)])] == ["I am an AI model."]
    assert_whole(read_stored(v1 / "cells"), stored(v1 / "cells/observations.json"))


def tables(store):
    with closing(sqlite3.connect(store / "index.sqlite3")) as index:
        index.row_factory = sqlite3.Row
        names = ("submissions", "tickets", "claims", "events")
        return {name: list(map(dict, index.execute(f"SELECT * FROM {name} ORDER BY 1"))) for name in names}


def test_a_store_keeps_every_row_and_file(v1):
    rows, files = tables(v1 / "store"), snapshot(v1 / "store/pending")
    with Store(Settings(store=v1 / "store")) as store:
        assert store.address_key == ADDRESS_KEY
    assert all(rows.values()) and len(files) == 3
    assert_whole(tables(v1 / "store"), rows)
    assert snapshot(v1 / "store/pending") == files


@pytest.mark.parametrize("index_lost", [False, True], ids=["by its index", "by its notes"])
def test_a_relay_on_that_store_knows_its_donors(v1, index_lost):
    if index_lost:
        (v1 / "store/index.sqlite3").unlink()
    mine, gone = receipt_in("accepted"), receipt_in("withdrawn")
    with relay_here(v1 / "store") as relay:
        assert ok(relay.owner("outcome", gone.submission_id, gone.secret))["status"] == "withdrawn"
        entry = relay.entry(mine.submission_id)
        assert (entry["status"], entry["artifact_hash"], entry["turns"]) == ("accepted", mine.sha256, 3)
        assert [entry[key] for key in ("contributor", "email", "institute")] == list(asdict(DONOR).values())
        assert entry["public_anonymous"] is True
        if not index_lost:
            [ticket] = ok(relay.admin("GET", "support-requests"))["requests"]
            assert ticket["message"] == "When is the next release?"
            assert ok(relay.post("my-donations", device_id="0" * 32))["count"] == 1
        assert client.withdraw_donation(replace(mine, destination=relay.url), whole=False)[0].done
        assert relay.staged() == []


def test_a_release_opens_and_goes_through_intake_and_export(v1, tmp_path):
    pytest.importorskip("pyarrow")
    release, out, rows = v1 / "release", tmp_path / "public", read_jsonl(v1 / "release" / LEDGER)
    with open_release(release) as opened:
        assert_whole(opened.entries.values(), rows)
        assert opened.stores == [v1 / "store"]
    assert command("intake", "--store", v1 / "store", "--release", release) == 0
    for now, then in zip(read_jsonl(release / LEDGER), rows, strict=True):
        assert_whole(now, {key: value for key, value in then.items() if key != "format_version"})

    assert command("export", "--release", release, "--out", out) == 0
    [row] = read_jsonl(out / LEDGER)
    assert read_jsonl(out / row["session_path"]) == read_jsonl(v1 / "bundle/session.redacted.jsonl")
    assert traces(out, "Example Name") == ["CONTRIBUTORS.md"]
    assert traces(out, *asdict(DONOR).values()) == []
