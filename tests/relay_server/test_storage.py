"""Several workers, sudden death and a lost index, on SQLite and on PostgreSQL."""

import http.client
import json
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import requests
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.storage.tables import Base
from tests.relay_server.kit import (
    ADMIN_TOKEN,
    QUINN,
    bundle,
    command,
    new_secret,
    ok,
    relay_here,
    relay_process,
    snapshot,
    wait_for,
)


def half_upload(relay):
    request = requests.Request("POST", relay.url, files=bundle("cut", length=3000).parts()).prepare()
    connection = http.client.HTTPConnection(relay.url.removeprefix("http://"))
    connection.request("POST", "/api/donate", request.body[: len(request.body) // 2], dict(request.headers))
    wait_for(lambda: any(path.stat().st_size for path in relay.store.glob("incoming/*/session*")))
    return closing(connection)


def test_two_workers_store_one_copy_and_a_kill_loses_nothing(tmp_path, database_url):
    store, options = tmp_path / "store", ("--workers", "2", "--database-url", database_url)
    sent = {given.sha256: given for given in (bundle(f"topic {n}", length=40) for n in range(60))}
    acknowledged = {}

    def donate(given):
        with suppress(requests.RequestException):
            acknowledged[relay.donate(given)] = given

    with relay_process(store, *options) as relay, ThreadPoolExecutor(20) as pool:
        same = bundle()
        statuses = sorted(response.status_code for response in pool.map(relay.upload, [same] * 20))
        assert (statuses, len(relay.staged())) == ([200] + [409] * 19, 1)
        with half_upload(relay):
            uploads = [pool.submit(donate, given) for given in sent.values()]
            wait_for(lambda: len(acknowledged) >= 5)
            relay.kill()
        for upload in uploads:
            upload.result()
    assert len(acknowledged) < len(sent)
    log = store.with_suffix(".log").read_text()
    assert "/api/donate 409" in log and "Traceback" not in log
    assert not [text for text in (*QUINN.values(), "Improve", ADMIN_TOKEN) if text in log]

    with relay_here(store, database_url=database_url) as relay:
        indexed = {r["submission_id"]: r["artifact_hash"] for r in ok(relay.admin("GET", "seen-records"))["records"]}
        assert acknowledged.keys() <= indexed.keys() and sorted(indexed) == relay.staged()
        for name, sha256 in indexed.items():
            assert snapshot(store / "pending" / name) == (sent | {same.sha256: same})[sha256].contents()
        assert not list(store.glob("incoming/*/*"))


def test_a_death_between_the_commit_and_the_move_is_made_good(tmp_path, database_url, monkeypatch):
    secret, cleaner = new_secret(), bundle(length=2)
    with relay_here(tmp_path, database_url=database_url) as relay:
        mine = relay.donate(bundle(), secret)
        with monkeypatch.context() as patch:
            patch.setattr(Store, "settle", lambda _: 1 / 0)
            assert relay.upload(cleaner, secret, replaces=mine).status_code == 500
        assert relay.file(mine) == bundle().session
    with relay_here(tmp_path, database_url=database_url) as relay:
        assert relay.file(mine) == cleaner.session
        assert ok(relay.upload(cleaner, secret, replaces=mine))["repeated"]


def test_a_folder_that_cannot_be_written_holds_up_no_other(relay):
    secret = new_secret()
    stuck = relay.donate(bundle(), secret)
    note = relay.store / "maintainer" / "notes" / f"{stuck}.json"
    note.unlink()
    note.mkdir()
    assert relay.owner("withdraw", stuck, secret).status_code == 500
    relay.donate(bundle("other"))
    note.rmdir()
    ok(relay.owner("withdraw", stuck, secret))
    assert json.loads(note.read_bytes())["status"] == "withdrawn"


def test_a_starting_worker_leaves_an_upload_in_progress_alone(relay):
    with half_upload(relay), Store(Settings(relay.store)):
        assert list(relay.store.glob("incoming/*/session*"))
    wait_for(lambda: not list((relay.store / "incoming").iterdir()))


def test_two_machines_share_one_index(tmp_path, postgresql):
    secret = new_secret()
    with relay_here(tmp_path / "a", database_url=postgresql) as one:
        mine = one.donate(bundle(), secret)
        with relay_here(tmp_path / "b", database_url=postgresql) as other:
            assert other.upload(bundle()).status_code == 409
            ok(other.owner("withdraw", mine, secret))
        with Store(Settings(one.store)):  # which remembers its database
            assert one.staged() == []


def test_a_lost_index_is_rebuilt_with_secrets_and_decisions(tmp_path):
    secret = new_secret()
    with relay_here(tmp_path) as relay:
        rejected, gone = relay.donate(bundle(), secret), relay.donate(bundle("other"), secret)
        ok(relay.decide(rejected, "reject", "Not yours."))
        ok(relay.owner("withdraw", gone, secret))
    (tmp_path / "index.sqlite3").unlink()
    with relay_here(tmp_path) as relay:
        assert relay.upload(bundle()).status_code == 409
        assert ok(relay.owner("outcome", rejected, secret))["reason"] == "Not yours."
        assert ok(relay.owner("outcome", gone, secret))["status"] == "withdrawn"


def test_the_migrations_build_exactly_the_tables_in_use(tmp_path, database_url):
    with Store(Settings(tmp_path, database_url)) as store, store.db.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_a_database_password_is_neither_stored_nor_shown(tmp_path, postgresql, capsys):
    password = new_secret()
    url = postgresql.replace("relay@", f"relay:{password}@")
    with Store(Settings(tmp_path, url)):
        assert password not in (tmp_path / "store.json").read_text()
    assert command("serve", "--store", tmp_path, "--database-url", url + "_absent") == 1
    message = capsys.readouterr().err
    assert "Could not open the index" in message and password not in message


@pytest.mark.parametrize("what", ["store", "index"])
def test_a_newer_format_is_refused(tmp_path, capsys, what):
    with Store(Settings(tmp_path)):
        pass
    if what == "store":
        (tmp_path / "store.json").write_text(json.dumps({"format_version": 2}))
    else:
        with closing(sqlite3.connect(tmp_path / "index.sqlite3", isolation_level=None)) as index:
            index.execute("UPDATE alembic_version SET version_num = '999'")
    assert command("serve", "--store", tmp_path) == 2
    assert "newer release" in capsys.readouterr().err


def test_a_bad_start_is_explained(relay, tmp_path, capsys, monkeypatch):
    def fails(code, text, *options):
        assert command("serve", "--store", tmp_path / "other", *options) == code
        assert text in capsys.readouterr().err

    fails(1, "Choose another --host or --port", "--port", relay.url.rpartition(":")[2])
    fails(2, "URL is not understood", "--database-url", "mysql://x")
    fails(2, "HF_STAGING_TOKEN", "--hub-repo", "lab/staging")
    fails(2, "owner/name", "--hub-repo", "../staging")
    fails(2, "--public-url", "--public-url", "https://a'b")
    monkeypatch.setitem(sys.modules, "psycopg", None)
    fails(2, '"relay" extra', "--database-url", "postgresql:///x")
    monkeypatch.setenv("CONTEXTECHO_RELAY_MAX_SESSION_BYTES", "50MB")
    fails(2, "MAX_SESSION_BYTES is not a whole number")


def test_a_default_relay_logs_what_the_donor_page_lacks(tmp_path):
    with relay_process(tmp_path / "store"):
        log = (tmp_path / "store.log").read_text()
    assert "until you pass --install-spec" in log and "until you pass --operator" in log
