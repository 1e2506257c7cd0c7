"""What a donation's secret allows, and how little is possible without it."""

import json
import re

import pytest
import requests

from tests.relay_server.kit import MANIFEST, MARA, QUINN, STRAY_EMAIL, bundle, new_secret, ok, relay_here, traces

SECRET = new_secret()


@pytest.fixture
def mine(relay):
    return relay.donate(bundle(), SECRET)


def test_the_secret_is_stored_only_as_a_hash(relay, mine):
    assert ok(relay.owner("outcome", mine, SECRET))["status"] == "pending"
    assert traces(relay.store, SECRET) == []


def test_a_retry_gets_the_same_id(relay, mine):
    again = ok(relay.upload(bundle(), SECRET))
    assert (again["submission_id"], again["repeated"], relay.staged()) == (mine, True, [mine])
    assert "submission_id" not in relay.upload(bundle(), new_secret()).json()
    changed_credit = relay.upload(bundle(anonymous=False), SECRET)
    assert (changed_credit.status_code, changed_credit.json()["submission_id"]) == (409, mine)


def test_a_bad_ownership_part_is_refused(relay):
    for part in ({"version": 2}, {"secret": "short"}, {"replaces": 7}):
        parts = bundle().parts() | {"ownership.json": ("o", json.dumps({"version": 1, "secret": SECRET} | part))}
        assert requests.post(f"{relay.url}/api/donate", files=parts).status_code == 400


def test_nothing_is_done_without_the_right_secret(relay, mine):
    ownerless = relay.donate(bundle("other"))
    for target, secret in ((mine, new_secret()), (mine, ""), (ownerless, ""), ("submission-00000000", SECRET)):
        for action in ("outcome", "credit", "withdraw"):
            assert relay.owner(action, target, secret, public_anonymous=False).status_code == 403
        assert relay.upload(bundle(length=2), secret or new_secret(), replaces=target).status_code == 403
    assert relay.staged() == sorted([mine, ownerless])


def test_credit_changes_at_once_and_only_as_asked(relay, mine):
    assert relay.owner("credit", mine, SECRET, credit_name="Q. V.").status_code == 400
    assert (
        ok(relay.owner("credit", mine, SECRET, credit_name="Q. V.", public_anonymous=False))["credit_name"] == "Q. V."
    )
    manifest = json.loads(relay.file(mine, MANIFEST))
    assert (manifest["contributor"], manifest["public_anonymous"]) == ("Q. V.", False)
    assert manifest["contributor_email"] == QUINN["email"]


def test_a_leaky_upload_is_replaced_by_a_cleaner_one(relay):
    leaky = relay.donate(bundle(say=[f"Ask {STRAY_EMAIL}"]), SECRET)
    cleaner = bundle(say=["Ask <EMAIL_1>"])
    assert relay.upload(cleaner, SECRET).status_code == 409
    for repeated in (False, True):
        answer = ok(relay.upload(cleaner, SECRET, replaces=leaky))
        assert (answer["submission_id"], answer["status"], answer["repeated"]) == (leaky, "pending", repeated)
    assert relay.file(leaky) == cleaner.session
    assert traces(relay.store, STRAY_EMAIL) == []


def test_replacing_is_no_way_around_duplicates_or_a_rejection(relay, mine):
    relay.donate(bundle("other", donor=MARA))
    assert relay.upload(bundle("other"), SECRET, replaces=mine).status_code == 409
    assert relay.upload(bundle("other", say=["x"], length=2), SECRET, replaces=mine).status_code == 409
    ok(relay.decide(mine, "reject", "It quotes a customer."))
    assert ok(relay.owner("outcome", mine, SECRET))["reason"] == "It quotes a customer."
    assert ok(relay.upload(bundle(length=2), SECRET, replaces=mine))["status"] == "held"


def test_withdrawal_leaves_no_trace_and_frees_the_session(relay, mine):
    ok(relay.post("metadata-update", submission_id=mine, credit_name=QUINN["name"]))
    for _ in range(2):
        answer = ok(relay.owner("withdraw", mine, SECRET))
        assert answer["status"] == "withdrawn" and "history" in answer["message"] and "published" in answer["message"]
    assert relay.staged() == []
    assert traces(relay.store, *QUINN.values(), "Improve the parser", bundle().manifest["source_session_id"]) == []
    assert not ok(relay.post("status", sessions=[bundle().query()]))["statuses"][0]["received"]
    assert relay.owner("credit", mine, SECRET, public_anonymous=False).status_code == 410
    assert relay.upload(bundle(), SECRET, replaces=mine).status_code == 410
    assert relay.donate(bundle(), SECRET) != mine


def test_a_device_sees_its_uploads_and_claims(relay, mine):
    device, theirs = bundle().manifest["donor_device_id"], relay.donate(bundle("other", donor=MARA))
    claim = {"submission_id": theirs, "turns": "7", "submitted_utc": "2020-01-01T00:00:00Z"}
    items = [claim, claim, {"submission_id": "submission-00000000"}, {"submission_id": "x"}, 3]
    assert ok(relay.post("claim-donations", device_id=device, submissions=items))["claimed"] == 2
    answer = ok(relay.post("my-donations", device_id=device))
    assert (answer["count"], answer["donations"][1]) == (2, claim | {"turns": 7, "source": "claim"})
    assert (answer["donations"][0]["submission_id"], answer["donations"][0]["source"]) == (mine, "submission")
    assert relay.post("my-donations", device_id=device.upper()).status_code == 400
    assert relay.post("claim-donations", device_id="", submissions=[]).status_code == 400
    assert relay.post("claim-donations", device_id=device, submissions="x").status_code == 400


def test_a_credit_request_is_only_a_ticket(relay, mine):
    answer = ok(relay.post("metadata-update", submission_id=mine, contributor="Mallory", public_anonymous=False))
    assert re.fullmatch("metadata-[0-9a-f]{8}", answer["request_id"]) and answer["status"] == "pending"
    assert relay.entry(mine)["credit_name"] == QUINN["name"]
    assert relay.post("metadata-update", submission_id=mine).status_code == 400
    assert relay.post("metadata-update", submission_id="../x", email="a").status_code == 400
    assert relay.post("metadata-update", submission_id="submission-00000000", email="a").status_code == 404


def test_a_support_request_is_only_a_ticket(relay, mine):
    answer = ok(relay.post("support-request", submission_id=mine, reason="remove_submission", message="x" * 3000))
    assert re.fullmatch("support-[0-9a-f]{8}", answer["support_id"]) and relay.staged() == [mine]
    assert len(ok(relay.admin("GET", "support-requests"))["requests"][0]["message"]) == 2000
    assert ok(relay.post("support-request", reason="wizard_error"))["support_id"].startswith("support-wizard-")
    assert relay.post("support-request", submission_id=mine, reason="whim").status_code == 400
    assert relay.post("support-request", reason="other").status_code == 400
    assert relay.post("support-request", submission_id="submission-00000000").status_code == 404


def test_tickets_and_requests_are_limited(tmp_path):
    with relay_here(tmp_path, tickets_per_hour=1, requests_per_hour=3) as relay:
        assert [relay.post("support-request", reason="wizard_error").status_code for _ in range(2)] == [200, 429]
        assert [relay.post("status", sessions=[]).status_code for _ in range(2)] == [200, 429]
        ok(requests.get(f"{relay.url}/health"))
