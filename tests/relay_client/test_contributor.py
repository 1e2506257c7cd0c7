"""The key for each relay: where it goes, where it does not, and the points that come back."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from contextecho_donate.views.points import points_view
from contextecho_donate.wizard.donations import Donations
from contextecho_relay_client import change_credit, receipts, send_donation, withdraw_donation
from contextecho_relay_client.contributor import ContributorFile
from contextecho_relay_client.donations import refresh_all
from contextecho_relay_client.errors import RelayUnreachable
from contextecho_schemas import BadInput, Identity
from contextecho_schemas.folders import state_dir
from tests.consent.bundles import DONOR, make_bundle
from tests.relay_client.stand_ins import lose_the_upload
from tests.relay_server.kit import command, relay_here, traces
from tests.support import donate

WITHOUT_KEYS = (200, {"ok": True, "extensions": {"ownership": 1, "lineage": 1, "prose": 1}})


@pytest.fixture
def give(relay, tmp_path):
    def send(day, to=relay.url, anonymous=True):
        identity = Identity() if anonymous else DONOR
        return send_donation(make_bundle(tmp_path / f"b{day}", day=day, anonymous=anonymous, identity=identity), to)

    return send


def review(relay):
    assert command("intake", "--store", relay.real.store, "--release", relay.real.store.parent / "release") == 0


def check_all():
    refresh_all(receipts(unconfirmed=True), pytest.fail)


def told():
    return points_view(receipts()[0]).in_words


def seen_by(service):
    return b"".join(body for _, _, body in service.requests).decode()


def test_each_relay_has_its_own_key_and_no_other_sees_one(give, relay, original, tmp_path):
    with relay_here(tmp_path / "second") as second:
        give(1), give(2, second.url), give(3, original.url)
        check_all()
    ours, theirs = (ContributorFile(url).known().key for url in (relay.url, second.url))
    assert ours != theirs and ours in seen_by(relay.line) and theirs not in seen_by(relay.line)
    assert ours not in seen_by(original) and ContributorFile(original.url).known() is None
    path = ContributorFile(relay.url).path
    assert [name for name in traces(tmp_path, ours) if not name.endswith(path.name)] == []
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


def test_a_relay_that_stops_announcing_it_is_sent_no_key(give, relay):
    first = give(1)
    relay.line.requests.clear()
    relay.line.faults["/health"] = [WITHOUT_KEYS] * 9
    give(2), check_all(), change_credit(first, Identity(), anonymous=True), withdraw_donation(first)
    assert "/api/donate" in relay.line.paths() and first.contributor.key not in seen_by(relay.line)


def test_one_relay_has_one_key_however_it_is_spelt_and_however_many_ask_at_once():
    spellings = ["https://relay.example", "HTTPS://Relay.Example:443/", " https://relay.example/ "] * 4
    with ThreadPoolExecutor(len(spellings)) as pool:
        assert len({*pool.map(lambda address: ContributorFile(address).open().key, spellings)}) == 1
    others = ["https://relay.example", "https://relay.example:8443", "https://relay.example/other"]
    assert len({ContributorFile(address).open().key for address in others}) == 3


@pytest.mark.parametrize("contact", ["a check", "one donation's check", "an upload"])
def test_earlier_donations_join_at_the_next_contact(give, relay, contact):
    relay.line.faults["/health"] = [WITHOUT_KEYS] * 2
    first, _ = give(1), give(2)
    review(relay)
    assert first.contributor is None
    if contact == "an upload":
        give(3)
    else:
        check_all() if contact == "a check" else Donations(state_dir()).check_outcome(first.handle)
    assert first.contributor.points.accepted_donations == 2


@pytest.mark.parametrize("left", [None, b"", b'{"format_version": 1, "relay": "", "key": "x"}', b"[]"])
def test_a_lost_key_is_replaced_and_the_donations_follow(give, relay, left):
    old = give(1).contributor.key
    path = ContributorFile(relay.url).path
    path.write_bytes(left) if left is not None else shutil.rmtree(path.parent)
    assert points_view(receipts()[0]) is None
    now = give(2).contributor
    assert (now.key != old, now.points.waiting_donations) == (True, 2)


def test_a_newer_key_file_is_never_overwritten(give, relay):
    give(1)
    ContributorFile(relay.url).path.write_text(newer := '{"format_version": 2}')
    with pytest.raises(BadInput, match="Upgrade"):
        give(2)
    assert withdraw_donation(receipts()[0])[0].done and ContributorFile(relay.url).path.read_text() == newer


def test_a_joining_that_fails_holds_up_no_upload_and_is_tried_again(give, relay):
    relay.line.faults["/health"] = [WITHOUT_KEYS]
    give(1)
    relay.line.faults["/api/donation/points"] = [(500, {})]
    assert [give(day).contributor.points.waiting_donations for day in (2, 3)] == [1, 3]
    relay.line.requests.clear()
    give(4)
    assert relay.line.paths() == ["/health", "/api/donate"]


def test_an_upload_whose_reply_was_lost_counts(give, relay):
    lose_the_upload(relay.line)
    with pytest.raises(RelayUnreachable, match="may have arrived"):
        give(1)
    check_all()
    assert "Waiting for review: 1 donation" in told()


def test_the_donor_is_told_what_is_accepted_what_waits_and_what_is_left(give, relay):
    first = give(1)
    assert told() == (
        "No points yet: a donation earns them once it is accepted. Co-authorship takes 6 points. "
        "Waiting for review: 1 donation, which would earn up to 4 points."
    )
    review(relay)
    second = give(2)
    assert told() == (
        "You have 4 points, with 1 accepted donation. Co-authorship takes 6, so you need 2 more. "
        "Waiting for review: 1 donation, which would earn up to 3 points, enough for co-authorship."
    )
    review(relay), check_all()
    assert told() == "You have 7 points, with 2 accepted donations. That earns co-authorship, which takes 6."
    change_credit(second, DONOR, anonymous=False)
    assert f"4 as an anonymous donor and 3 as {DONOR.name}. Co-authorship takes 6, so you need 2 more." in told()
    withdraw_donation(first)
    assert told().startswith("You have 4 points, with 1 accepted donation.")
    withdraw_donation(second)
    assert points_view(second) is None


def test_status_shows_the_points_once_and_clean_keeps_the_key(give, relay):
    key = give(1).contributor.key
    give(2), review(relay)
    assert donate("clean", "--bundles", "--choices").returncode == 0
    shown, listed = donate("status").stdout, donate("status", "--offline", "--json").stdout
    assert shown.count("You have 7 points") == 1 and key not in shown + listed
    assert json.loads(listed)[0]["points"]["entries"] == [{"name": "", "accepted": 7, "waiting": 0}]
    assert ContributorFile(relay.url).known().key == key
