"""The rules for replacing, withdrawing and cleaning up, which the commands and the wizards share."""

import pytest

from contextecho_consent import new_bundle_folder, open_bundle
from contextecho_relay_client import change_credit, receipts, send_donation, withdraw_donation
from contextecho_relay_client.donations import withdrawal_note
from contextecho_relay_client.upload import submit
from contextecho_schemas import BadInput, Identity
from contextecho_schemas.folders import state_dir
from tests.consent.bundles import make_bundle


def test_sending_forgets_the_terms_and_the_bundle_can_still_be_sent(relay, tmp_path):
    bundle = make_bundle(tmp_path / "bundle", terms=("zanzibar",))
    sent = [path.read_bytes() for path in bundle.files]
    receipt = send_donation(bundle, relay.url)
    assert not any(b"zanzibar" in path.read_bytes() for path in bundle.folder.iterdir())
    assert [path.read_bytes() for path in bundle.files] == sent
    assert send_donation(open_bundle(bundle.folder), relay.url).submission_id == receipt.submission_id


def test_the_upload_alone_leaves_the_bundle_as_it_was(relay, tmp_path):
    bundle = make_bundle(tmp_path / "bundle", terms=("zanzibar",))
    submit(bundle, relay.url)
    assert open_bundle(bundle.folder) == bundle


def test_a_replacement_is_of_the_same_session_and_unmasks_nobody(bundle, relay, tmp_path):
    first = send_donation(bundle, relay.url)
    with pytest.raises(BadInput, match="another session"):
        send_donation(make_bundle(tmp_path / "other", day=2), relay.url, replaces=first)
    change_credit(first, Identity(), anonymous=True)  # `first` does not know of it
    with pytest.raises(BadInput, match="would name you"):
        send_donation(make_bundle(tmp_path / "named", terms=("zanzibar",)), relay.url, replaces=first)
    assert (relay.staged()[0] / bundle.files[0].name).read_bytes() == bundle.files[0].read_bytes()


def test_copies_in_the_state_folder_go_when_replaced_or_withdrawn(relay):
    first = send_donation(old := make_bundle(new_bundle_folder()), relay.url)
    receipt = send_donation(new := make_bundle(new_bundle_folder(), terms=("zanzibar",)), relay.url, replaces=first)
    assert not old.folder.exists() and new.folder.exists()
    withdraw_donation(receipt)
    assert not new.folder.exists()


def test_a_folder_that_the_donor_named_stays(bundle, relay):
    assert withdraw_donation(send_donation(bundle, relay.url))[0].done
    assert open_bundle(bundle.folder).sha256 == bundle.sha256


def test_withdrawing_one_of_two_warns_of_the_other_and_keeps_its_copy(relay, original):
    bundle = make_bundle(new_bundle_folder())
    ours, theirs = send_donation(bundle, relay.url), send_donation(open_bundle(bundle.folder), original.url)
    assert "deletes the files" in withdrawal_note(ours) and "Only the maintainer" in withdrawal_note(theirs)
    answer, (warning,) = withdraw_donation(ours)
    assert answer.done and theirs.submission_id in warning and bundle.folder.exists()


def test_a_receipt_stays_in_the_state_folder_that_it_was_made_in(bundle, relay, tmp_path):
    receipt = send_donation(bundle, relay.url, state_folder=tmp_path / "state")
    withdraw_donation(receipt)
    assert [found.state for found in receipts(state_folder=tmp_path / "state")] == ["withdrawn"]
    assert not (state_dir() / "receipts").exists()
