import json
from dataclasses import replace

import pytest

from contextecho_relay_client import change_credit, find_receipt, receipts
from contextecho_relay_client.errors import AlreadyDonated, RelayRefused
from contextecho_relay_client.outcome import refresh
from contextecho_relay_client.ownership import withdraw
from contextecho_relay_client.upload import submit
from contextecho_schemas import BadInput, Identity
from tests.consent.bundles import make_bundle
from tests.relay_client.stand_ins import LOSE


def test_withdrawal_deletes_the_staged_files_and_the_session_can_be_given_again(bundle, relay):
    receipt = submit(bundle, relay.url)
    answer = withdraw(receipt)
    assert answer.done and relay.staged() == [] and find_receipt(receipt.submission_id).state == "withdrawn"
    assert "release" in answer.message
    again = submit(bundle, relay.url)
    assert again.submission_id != receipt.submission_id and again.secret != receipt.secret


def test_the_outcome_comes_from_the_relay_and_is_remembered(bundle, relay):
    receipt = submit(bundle, relay.url)
    assert refresh(receipt).state == "pending"
    relay.line.faults["/api/donation/outcome"] = [(200, {"ok": True, "status": "rejected", "reason": "Too\nshort"})]
    refresh(receipt)
    assert [(kept.state, kept.reason) for kept in receipts()] == [("rejected", "Too short")]


def test_a_wrong_secret_deletes_nothing_and_becomes_a_ticket(bundle, relay):
    answer = withdraw(replace(submit(bundle, relay.url), secret="0" * 64))
    assert not answer.done and len(relay.staged()) == 1
    assert relay.line.paths()[-1] == "/api/support-request"


def test_credit_changes_at_once(bundle, relay):
    receipt = submit(bundle, relay.url)
    answer = change_credit(receipt, Identity(), anonymous=True)
    assert answer.done and refresh(receipt).anonymous
    answer = change_credit(answer.receipt, Identity("I. Vasquez"), anonymous=False)
    assert not refresh(answer.receipt).anonymous and find_receipt(receipt.submission_id).credit_name == "I. Vasquez"


def test_public_credit_needs_a_name(tmp_path, relay):
    receipt = submit(make_bundle(tmp_path / "bundle", identity=Identity()), relay.url)
    with pytest.raises(BadInput, match="needs a name"):
        change_credit(receipt, Identity(), anonymous=False)


def test_a_cleaner_copy_replaces_the_upload_even_if_a_reply_is_lost(bundle, relay, tmp_path):
    first = submit(bundle, relay.url)
    cleaner = make_bundle(tmp_path / "cleaner", terms=("zanzibar",))
    with pytest.raises(AlreadyDonated, match="--replace"):
        submit(cleaner, relay.url)
    relay.line.faults["/api/donate"] = [LOSE]
    second = submit(cleaner, relay.url, replaces=first)
    (staged,) = relay.staged()
    assert staged.name == second.submission_id == first.submission_id
    assert (staged / "session.redacted.jsonl").read_bytes() == cleaner.files[0].read_bytes()
    assert [receipt.sha256 for receipt in receipts(unconfirmed=True)] == [cleaner.sha256]


def test_a_secret_goes_only_to_the_relay_that_it_was_made_for(bundle, relay, original):
    receipt = submit(bundle, relay.url)
    with pytest.raises(BadInput, match="only there"):
        submit(bundle, original.url, replaces=receipt)
    assert original.requests == []


def test_a_relay_without_ownership_gets_tickets(bundle, original, tmp_path):
    receipt = submit(bundle, original.url)
    assert refresh(receipt) == receipt
    assert not change_credit(receipt, Identity(institute="Elsewhere"), anonymous=True).done
    with pytest.raises(RelayRefused, match="Nothing was uploaded"):
        submit(make_bundle(tmp_path / "cleaner", terms=("zanzibar",)), original.url, replaces=receipt)
    answer = withdraw(receipt)
    assert not answer.done and answer.receipt.state == "withdrawal requested" and "support-" in answer.message
    credit, reset, removal = original.tickets
    assert (credit["public_anonymous"], credit["contributor_institute"]) == (True, "Elsewhere")
    assert (reset["reason"], removal["reason"]) == ("reset_for_resubmit", "remove_submission")
    assert {ticket["submission_id"] for ticket in original.tickets} == {receipt.submission_id}
    assert "Ingrid" not in json.dumps(original.tickets)
