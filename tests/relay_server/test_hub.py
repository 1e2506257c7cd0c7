"""The relay and intake through the real huggingface_hub, against a stand-in for the Hub."""

import json
import os
import threading
from types import SimpleNamespace

import pytest
import requests

from contextecho_relay_server.errors import Refused
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.storage.tables import Submission
from contextecho_relay_server.sync import mirror
from contextecho_relay_server.sync.backfill import Backfill
from contextecho_relay_server.web import background, calls
from tests.relay_server.hub_stand_in import REPO, StandInHub
from tests.relay_server.kit import MARA, QUINN, bundle, new_secret, ok, relay_here, traces, wait_for

SECRET = new_secret()


@pytest.fixture
def hub(monkeypatch):
    from huggingface_hub import constants

    with StandInHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_STAGING_TOKEN", server.token)
        # The library read its address when it was imported, and builds download links from both of these.
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
        monkeypatch.setattr(background, "FIRST_RETRY_SECONDS", 0.05)
        yield server
        server.shutdown()


def relay_with(hub, store, **settings):
    return relay_here(store, hub_repo=REPO, hub_token=hub.token, **settings)


def pushed(relay):
    wait_for(lambda: ok(relay.admin("GET", "summary"))["awaiting_push"] == 0, 60)


def test_a_failed_push_is_retried_even_after_a_restart(hub, tmp_path, caplog):
    hub.refusing, given = True, bundle(length=60)
    with relay_with(hub, tmp_path) as relay:
        response = relay.upload(given, SECRET)
        mine, health = ok(response)["submission_id"], requests.get(f"{relay.url}/health")
        assert ok(health)["has_token"] and hub.token not in response.text + health.text
        wait_for(lambda: hub.refusals >= 2)
    hub.refusing = False
    with relay_with(hub, tmp_path) as relay:
        pushed(relay)
        assert hub.folder(mine) == given.contents() and hub.large
        ok(relay.owner("withdraw", mine, SECRET))
        pushed(relay)
    assert hub.folder(mine) == {} and QUINN["name"] not in str(hub.files)
    assert "answered 403" in caplog.text and hub.token not in caplog.text
    assert traces(tmp_path, hub.token) == []


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=2_000_000_000, time=lambda: clock.now)
    monkeypatch.setattr(mirror, "time", clock)
    return clock


def store_with(hub, folder, topics):
    for topic in topics:
        bundle(str(topic)).write(folder / "pending" / f"submission-{topic}")
    store = Store(Settings(store=folder, hub_repo=REPO, hub_token=hub.token))
    assert Backfill(store).from_folder().errors == []
    return store


def test_a_429_ends_the_round_and_what_waited_goes_in_one_commit(hub, tmp_path, clock):
    hub.retry_after = "3600"
    with store_with(hub, tmp_path, range(10)) as store:
        assert mirror.push_changes(store) == 3601
    hub.retry_after, clock.now = "", clock.now + 3599
    with store_with(hub, tmp_path, ()) as restarted:
        assert (mirror.push_changes(restarted), hub.refusals, hub.commits) == (2, 1, 0)
        clock.now += 2
        mirror.push_changes(restarted)
    assert (hub.commits, len(hub.files)) == (1, 40)


def test_a_stream_of_changes_stays_under_the_hubs_limit(hub, tmp_path, clock, monkeypatch):
    commits = []
    monkeypatch.setattr(
        mirror, "Hub", lambda *_: SimpleNamespace(demand_private=int, commit=lambda *_: commits.append(1))
    )
    monkeypatch.setattr(os, "fsync", int)
    with store_with(hub, tmp_path, "a") as store:
        for _ in range(30):
            with store.changing() as session:
                session.get_one(Submission, "submission-a").touch()
            mirror.push_changes(store)
            clock.now += 6
    assert len(commits) == mirror.BURST + 29 * 6 // mirror.SECONDS_BETWEEN
    assert mirror.BURST + 3600 / mirror.SECONDS_BETWEEN < 128


def test_one_submission_that_the_hub_refuses_holds_up_no_other(hub, tmp_path):
    hub.unwanted = "submission-c/"
    with store_with(hub, tmp_path, "abcde") as store, pytest.raises(Refused, match="403"):
        mirror.push_changes(store)
    assert [topic for topic in "abcde" if not hub.folder(f"submission-{topic}")] == ["c"]


def test_nothing_is_pushed_to_a_public_dataset(hub, tmp_path):
    hub.private = False
    with relay_with(hub, tmp_path) as relay:
        relay.donate(bundle())
        wait_for(lambda: hub.lookups >= 2)
    assert hub.files == {}


def test_a_relay_that_lost_its_disk_recovers_from_the_hub(hub, tmp_path, database_url):
    with relay_with(hub, tmp_path / "lost", database_url=database_url) as relay:
        mine = relay.donate(bundle(), SECRET)
        pushed(relay)
    with relay_with(hub, tmp_path / "new", database_url=database_url) as relay:
        assert ok(relay.admin("POST", "backfill-seen-hashes"))["errors"] == []
        assert relay.file(mine) == bundle().session and relay.upload(bundle()).status_code == 409
        ok(relay.owner("withdraw", mine, SECRET))
        pushed(relay)
    assert hub.folder(mine) == {}


def test_intake_from_the_hub_follows_the_relay(hub, tmp_path, maintainer):
    def intake():
        pushed(relay)
        before = dict(hub.files)
        assert maintainer.intake("--hub-repo", REPO) == 0
        assert hub.files == before
        return maintainer.sessions()

    hub.files = {f"pending/submission-merged/{name}": data for name, data in bundle("merged").contents().items()}
    with relay_with(hub, tmp_path / "server") as relay:
        stays, leaves, fails = (relay.donate(bundle(t, donor=MARA, anonymous=False), SECRET) for t in "abc")
        assert intake() == sorted([stays, leaves, fails, "submission-merged"])
        ok(relay.owner("credit", stays, SECRET, public_anonymous=True))
        ok(relay.owner("withdraw", leaves, SECRET))
        ok(relay.decide(fails, "reject", "No."))
        pushed(relay)
        hub.files = {path: data for path, data in hub.files.items() if "merged" not in path}
        assert intake() == [stays] and maintainer.ledger()[stays]["public_anonymous"]
        assert traces(maintainer.store, "Improve the b", "Improve the merged") == []
        relay.donate(cleaner := bundle("a", length=2), SECRET, replaces=stays)
        assert intake() == [stays] and maintainer.ledger()[stays]["session_sha256"] == cleaner.sha256


def test_with_a_shared_index_the_donor_sees_what_intake_decided(hub, tmp_path, maintainer, postgresql):
    with relay_with(hub, tmp_path / "server", database_url=postgresql) as relay:
        mine = relay.donate(bundle(), SECRET)
        pushed(relay)
        assert maintainer.intake("--hub-repo", REPO, "--database-url", postgresql) == 0
        assert (maintainer.sessions(), ok(relay.owner("outcome", mine, SECRET))["status"]) == ([mine], "accepted")


def test_a_hub_that_refuses_is_explained(hub, maintainer, monkeypatch, capsys):
    monkeypatch.setenv("HF_STAGING_TOKEN", "wrong")
    assert maintainer.intake("--hub-repo", REPO) == 1
    assert "answered 401" in capsys.readouterr().err


def test_a_published_ledger_blocks_its_sessions(hub, tmp_path):
    given = bundle()
    row = given.query(turns="", session_sha256=given.sha256)
    hub.files = {"data/donations/ledger.jsonl": json.dumps(row).encode()}
    with relay_here(tmp_path, backfill_repos=(REPO,), hub_token=hub.token) as relay:
        assert [ok(relay.admin("POST", "backfill-seen-hashes"))["added"] for _ in range(2)] == [1, 0]
        [status] = ok(relay.post("status", sessions=[given.query(turns=500)]))["statuses"]
        assert status["submission_id"].startswith("public-session-") and not status["update_ready"]
        assert relay.upload(given).status_code == 409


def test_a_source_id_that_a_dataset_shows_proves_nothing(hub, tmp_path):
    first, longer = (bundle(length=length, donor_device_id="") for length in (3, 9))
    hub.files = {"data/donations/ledger.jsonl": json.dumps(first.query(session_sha256="0" * 64)).encode()}
    with relay_here(tmp_path, backfill_repos=(REPO,), hub_token=hub.token) as relay:
        relay.donate(first, SECRET)
        ok(relay.admin("POST", "backfill-seen-hashes"))
        assert ok(relay.upload(longer, new_secret()))["status"] == "held"


def test_a_relay_whose_disk_does_not_last_confirms_only_what_the_hub_has(hub, tmp_path, monkeypatch):
    with relay_with(hub, tmp_path, disk_lasts=False) as relay:
        mine = relay.donate(bundle(), SECRET)
        assert hub.folder(mine)
        hub.refusing = True
        with monkeypatch.context() as impatient:
            impatient.setattr(calls, "PUSH_WAIT_SECONDS", 0.3)
            assert [relay.owner(action, mine, SECRET).status_code for action in ("withdraw", "outcome")] == [503, 503]
        hub.refusing = False
        assert ok(relay.owner("withdraw", mine, SECRET))["status"] == "withdrawn" and not hub.folder(mine)
