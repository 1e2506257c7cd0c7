"""A relay that runs out of room, and connections that stall."""

import shutil
import socket
import time
from urllib.parse import urlsplit

import pytest
import requests
import sqlalchemy as sa

from contextecho_relay_server.errors import Refused
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store, log_event
from contextecho_relay_server.web import connections, upload
from tests.relay_server.kit import bundle, new_secret, ok, relay_here, wait_for

SECRET = new_secret()


def health(relay):
    return requests.get(f"{relay.url}/health", timeout=60)


def test_a_quota_stops_uploads_and_nothing_that_frees_room(tmp_path):
    with relay_here(tmp_path, quota_bytes=len(bundle(length=9).session)) as relay:
        mine = relay.donate(bundle(length=9), SECRET)
        refusal = relay.upload(bundle("other"))
        assert (refusal.status_code, "quota" in refusal.text, relay.staged()) == (507, True, [mine])
        wait_for(lambda: not ok(health(relay))["accepting"])
        assert "quota" in ok(relay.admin("GET", "summary"))["no_room"]
        relay.donate(bundle(length=8), SECRET, replaces=mine)
        ok(relay.owner("withdraw", mine, SECRET))
        wait_for(lambda: ok(health(relay))["accepting"])
        relay.donate(bundle("other"))


def test_the_last_of_the_disk_is_kept_for_withdrawals_and_a_full_one_shows(relay, monkeypatch):
    mine, disk = relay.donate(bundle(), SECRET), shutil.disk_usage(relay.store)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk._replace(total=1 << 40, free=1 << 20))
    assert (relay.upload(bundle("other")).status_code, ok(health(relay))["accepting"]) == (507, False)
    ok(relay.owner("withdraw", mine, SECRET))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk._replace(free=0))
    full = health(relay)
    assert (full.status_code, full.json()["ok"], "disk is full" in full.json()["detail"]) == (507, False, True)


def test_an_index_that_cannot_grow_is_a_full_disk(tmp_path):
    with Store(Settings(store=tmp_path)) as store, pytest.raises(Refused) as refusal, store.db.writing() as session:
        session.execute(sa.text("PRAGMA max_page_count = 1"))
        log_event(session, "x" * 100_000)
    assert refusal.value.status == 507


def test_a_connection_that_asks_for_nothing_is_closed_and_a_slow_audit_is_not(relay, monkeypatch):
    monkeypatch.setattr(connections, "IDLE_SECONDS", 0.3)
    address, unfinished = ("127.0.0.1", urlsplit(relay.url).port), b"POST /api/donate HTTP/1.1\r\nHost: x\r\n"
    for sent in (b"", unfinished, b"GET /health HTTP/1.1\r\nHost: x\r\n\r\n" + unfinished):
        with socket.create_connection(address, timeout=20) as connection:
            connection.sendall(sent)
            assert connection.makefile("rb").read().count(b"200 OK") == sent.count(b"GET")
    with socket.create_connection(address, timeout=20) as connection, pytest.raises(ConnectionError):
        connection.sendall(unfinished)
        for _ in range(400):
            connection.sendall(b"X-More: 1\r\n")
            time.sleep(0.05)
    monkeypatch.setattr(connections, "IDLE_SECONDS", 1)
    inspect = upload.inspect
    monkeypatch.setattr(upload, "inspect", lambda folder: time.sleep(1.2) or inspect(folder))
    relay.donate(bundle())
