"""A donation's states: lost replies, Cancel, several copies of one session, and who did what."""

import threading

import pytest

from contextecho_consent import new_bundle_folder, open_bundle
from contextecho_discovery import summarize
from contextecho_relay_client import change_credit, donated, find_receipt, receipts, send_donation, withdraw_donation
from contextecho_relay_client.donations import refresh_all, standing, withdrawal_note
from contextecho_relay_client.errors import AlreadyDonated, RelayRefused, RelayUnreachable
from contextecho_relay_client.outcome import refresh
from contextecho_relay_client.ownership import withdraw
from contextecho_relay_client.upload import submit
from contextecho_schemas import BadInput, Cancelled, Identity
from tests.consent.bundles import make_bundle, write_session
from tests.relay_client.stand_ins import LOSE, Line, OlderLine, lose_the_upload
from tests.relay_server.kit import ok, relay_here

either_relay = pytest.mark.parametrize("relay", [Line, OlderLine], indirect=True)


def listed():
    return receipts(unconfirmed=True)


def unanswered(bundle, line, arrives=True, **options):
    lose_the_upload(line, arrives)
    with pytest.raises(RelayUnreachable, match="may have arrived"):
        send_donation(bundle, line.url, **options)
    return next(receipt for receipt in listed() if receipt.sha256 == bundle.sha256 and receipt.in_doubt)


def held(relay):
    (folder,) = relay.staged()
    return folder.name, (folder / "session.redacted.jsonl").read_bytes()


@pytest.mark.parametrize(("relay", "checked_first"), [(Line, True), (OlderLine, False)], indirect=["relay"])
def test_a_retry_with_other_credit_or_cleaner_bytes_is_the_same_donation(bundle, relay, tmp_path, checked_first):
    doubt = unanswered(bundle, relay.line)
    if checked_first:
        assert (refresh(doubt).state, find_receipt(doubt.handle).submission_id) == ("pending", held(relay)[0])
    unanswered(make_bundle(tmp_path / "quiet", anonymous=True), relay.line, arrives=False)
    cleaner = make_bundle(tmp_path / "cleaner", terms=("zanzibar",), anonymous=True)
    receipt = send_donation(cleaner, relay.url)
    assert held(relay) == (receipt.submission_id, cleaner.files[0].read_bytes()) and listed() == [receipt]
    assert relay.real.entry(receipt.submission_id)["public_anonymous"]
    with pytest.raises(AlreadyDonated, match=f"--replace {receipt.submission_id}"):  # this one is no retry
        send_donation(make_bundle(tmp_path / "more", terms=("zanzibar", "parser"), anonymous=True), relay.url)


@either_relay
def test_the_same_session_prepared_afresh_gets_the_receipt_and_leaves_one_copy_here(relay, monkeypatch):
    unanswered(first := make_bundle(new_bundle_folder()), relay.line)
    monkeypatch.setattr("contextecho_consent.manifest.utc_now", lambda: "2031-01-01T00:00:00+00:00")
    relay.line.requests.clear()
    receipt = send_donation(second := make_bundle(new_bundle_folder()), relay.url)
    assert listed() == [receipt] and held(relay)[0] == receipt.submission_id
    assert "/api/donate" not in relay.line.paths() and not first.folder.exists()
    assert withdraw_donation(receipt)[0].done and not second.folder.exists()


@either_relay
def test_what_may_have_arrived_can_be_withdrawn(bundle, relay):
    answer, others = withdraw_donation(unanswered(bundle, relay.line))
    assert answer.done and others == [] and relay.staged() == []
    assert [(receipt.state, receipt.removed) for receipt in listed()] == [("withdrawn", False)]


def test_an_upload_that_is_withdrawn_on_its_way_never_lands(bundle, relay):
    doubt = unanswered(bundle, relay.line, arrives=False)
    late = relay.line.requests[-1]
    assert refresh(doubt).state == "not received" and donated([summarize(write_session(bundle.folder.parent))]) == {}
    assert withdraw(find_receipt(doubt.handle)).done and [receipt.state for receipt in listed()] == ["withdrawn"]
    assert relay.line.answer("POST", *late)[0] == 410 and relay.staged() == []
    assert submit(bundle, relay.url).state == "pending"


@pytest.mark.parametrize("told", [[], [(429, {})] * 4], ids=["when asked", "by the upload"])
def test_a_session_can_be_sent_after_a_withdrawal_whose_reply_was_lost(bundle, relay, told):
    doubt = unanswered(bundle, relay.line, arrives=False)
    relay.line.faults["/api/donation/withdraw"] = [LOSE] * 4
    with pytest.raises(RelayUnreachable):
        withdraw(doubt)
    relay.line.faults["/api/donation/outcome"] = list(told)
    receipt = submit(open_bundle(bundle.folder), relay.url)
    assert [known for known in listed() if known.is_open] == [receipt] and held(relay)[0] == receipt.submission_id


@either_relay
def test_a_first_try_that_lands_during_the_second_is_still_replaced(bundle, relay, tmp_path):
    unanswered(bundle, relay.line, arrives=False)
    late = relay.line.requests[-1]

    def both_land():
        second = relay.line.requests[-1]
        assert relay.line.answer("POST", *late)[0] == 200
        return relay.line.answer("POST", *second)

    relay.line.faults["/api/donate"] = [both_land]
    receipt = send_donation(cleaner := make_bundle(tmp_path / "cleaner", terms=("zanzibar",)), relay.url)
    assert held(relay) == (receipt.submission_id, cleaner.files[0].read_bytes()) and listed() == [receipt]


@pytest.mark.parametrize("arrives", [True, False])
def test_a_check_tells_whether_a_replacement_arrived(bundle, relay, tmp_path, arrives):
    first, cleaner = submit(bundle, relay.url), make_bundle(tmp_path / "cleaner", terms=("zanzibar",))
    doubt = unanswered(cleaner, relay.line, arrives, replaces=first)
    assert first.submission_id in withdrawal_note(doubt)
    refresh_all(listed(), pytest.fail)
    expected = (
        {(cleaner.sha256, "pending")} if arrives else {(cleaner.sha256, "not received"), (first.sha256, "pending")}
    )
    assert {(receipt.sha256, receipt.state) for receipt in listed()} == expected
    assert withdraw(find_receipt(doubt.handle)).done and relay.staged() == [] and len(listed()) == 1


def test_without_ownership_a_lost_reply_is_found_by_the_sessions_hashes(bundle, original):
    doubt = unanswered(bundle, original, arrives=False)
    assert not withdraw(doubt).done and listed()[0].state == "not received" and original.tickets == []
    unanswered(bundle, original)
    receipt = submit(open_bundle(bundle.folder), original.url)
    assert listed() == [receipt] and [receipt.submission_id] == list(original.donations) and not receipt.owned


def test_replacing_without_ownership_files_one_ticket_and_ends_once_it_is_acted_on(bundle, original, tmp_path):
    first, cleaner = submit(bundle, original.url), make_bundle(tmp_path / "cleaner", terms=("zanzibar",))
    for _ in range(2):
        with pytest.raises(RelayRefused, match="Nothing was uploaded"):
            send_donation(cleaner, original.url, replaces=first)
    assert len(original.tickets) == 1
    original.donations[first.submission_id] = {
        "manifest.json": '{"source_session_id": 0, "conversation_fingerprint": 0}'
    }
    original.donations[first.submission_id]["session.redacted.jsonl"] = b""  # as the maintainer's reset leaves it
    second = send_donation(cleaner, original.url, replaces=first)
    assert original.donations[second.submission_id]["session.redacted.jsonl"] == cleaner.files[0].read_bytes()
    assert find_receipt(first.submission_id).state == "superseded" and len(original.tickets) == 1


@pytest.mark.parametrize(("route", "states"), [("/health", []), ("/api/donate", ["unconfirmed"])])
def test_cancel_does_not_wait_for_a_relay_that_hangs(bundle, original, route, states):
    hanging, over = threading.Event(), threading.Event()
    original.faults[route] = [lambda: hanging.set() or (over.wait(60) and None)]

    def cancel_once_it_hangs(*_):
        if hanging.is_set():
            raise Cancelled

    with pytest.raises(Cancelled):
        submit(bundle, original.url, cancel_once_it_hangs)
    assert [receipt.state for receipt in listed()] == states and original.paths().count(route) == 1
    over.set()


@either_relay
def test_a_withdrawal_says_whose_it_was(relay, tmp_path):
    mine, theirs = (submit(make_bundle(tmp_path / f"b{day}", day=day), relay.url) for day in (1, 2))
    relay.line.faults["/api/donation/withdraw"] = [LOSE] * 4
    with pytest.raises(RelayUnreachable):
        withdraw(mine)
    ok(relay.real.decide(theirs.submission_id, "withdraw"))
    mine, theirs = (refresh(find_receipt(receipt.submission_id)) for receipt in (mine, theirs))
    assert mine.meaning.startswith("You took it back") and theirs.meaning.startswith("The maintainers removed it")
    assert [event.what for event in theirs.history] == ["You sent it", "The maintainers removed it"]


def test_a_full_relay_gets_no_new_session_but_can_be_sent_a_cleaner_copy(bundle, relay, tmp_path):
    first = submit(bundle, relay.url)
    relay.line.faults["/health"] = [(200, {"ok": True, "accepting": False, "extensions": {"ownership": 1}})] * 2
    with pytest.raises(RelayRefused, match="no donations now"):
        submit(make_bundle(tmp_path / "other", day=2), relay.url)
    submit(make_bundle(tmp_path / "cleaner", terms=("zanzibar",)), relay.url, replaces=first)
    assert b"zanzibar" not in held(relay)[1]


def two_copies(relay, tmp_path):
    copies = [send_donation(make_bundle(tmp_path / f"b{turns}", turns), relay.url) for turns in (3, 9)]
    for copy in copies:
        ok(relay.real.decide(copy.submission_id, "accept"))
    refresh_all(listed(), pytest.fail)
    return [find_receipt(copy.submission_id) for copy in copies]


def test_the_donor_is_told_beforehand_what_becomes_of_the_other_copy(relay, tmp_path):
    short, long = two_copies(relay, tmp_path)
    assert standing(short) == f"{long.submission_id}, a copy of 9 turns, took its place."
    promise = ok(relay.real.owner("outcome", long.submission_id, long.secret))["if_withdrawn"]
    assert short.submission_id in promise and promise in withdrawal_note(long, whole=False)
    withdraw_donation(long, whole=False)
    assert find_receipt(short.submission_id).state == relay.real.entry(short.submission_id)["status"] == "accepted"


@pytest.mark.parametrize("named", [0, 1])
def test_withdrawing_takes_every_copy_of_the_session(relay, tmp_path, named):
    copies = two_copies(relay, tmp_path)
    assert all(copy.handle in withdrawal_note(copies[named]) for copy in copies)
    answer, (other,) = withdraw_donation(copies[named])
    assert answer.receipt.handle == copies[named].handle and other.startswith(copies[1 - named].handle)
    assert relay.staged() == [] and {receipt.state for receipt in listed()} == {"withdrawn"}


@pytest.mark.parametrize("checked", [True, False])
def test_a_grown_copy_leaves_standing_an_accepted_one_whose_reply_was_lost(relay, tmp_path, checked):
    unanswered(make_bundle(tmp_path / "short", 3), relay.line)
    if checked:
        refresh_all(listed(), pytest.fail)
        assert not listed()[0].reply_lost
    ok(relay.real.decide(first := held(relay)[0], "accept"))
    assert send_donation(make_bundle(tmp_path / "long", 9), relay.url).submission_id != first
    assert relay.real.entry(first)["status"] == "accepted"


def test_sending_a_rejected_session_again_says_why_it_was_rejected(bundle, relay):
    ok(relay.real.decide(send_donation(bundle, relay.url).submission_id, "reject", "Turn 2 names a client."))
    with pytest.raises(AlreadyDonated, match=r"rejected this session.*Turn 2 names a client"):
        send_donation(bundle, relay.url)


def test_an_upload_in_doubt_is_mentioned_when_the_session_goes_to_another_relay(bundle, relay, tmp_path):
    doubt, told = unanswered(bundle, relay.line), []
    with relay_here(tmp_path / "elsewhere") as other:
        send_donation(bundle, other.url, tell=told.append)
    assert told == [f"An earlier upload, {doubt.handle}, may have reached {relay.url}. It is not withdrawn."]


def test_a_relays_own_fault_is_not_laid_at_the_donors_door(bundle, relay):
    relay.line.faults["/api/donate"] = [(500, {})]
    with pytest.raises(RelayRefused, match=r"a fault of its own \(HTTP 500\)\. Your bundle is unchanged\. Try again"):
        send_donation(bundle, relay.url)


@either_relay
def test_anonymity_reaches_every_copy_and_no_older_bundle_undoes_it(relay, tmp_path):
    short, long = two_copies(relay, tmp_path)
    named = make_bundle(tmp_path / "named", 30)
    assert short.submission_id in change_credit(long, Identity(), anonymous=True).message
    assert relay.real.entry(short.submission_id)["public_anonymous"] and all(r.anonymous for r in listed())
    with pytest.raises(BadInput, match="would name you"):
        send_donation(named, relay.url)
    with pytest.raises(BadInput, match="not an email"):
        change_credit(long, Identity(email="not an email"), anonymous=True)


def test_a_rejected_session_is_not_called_donated(bundle, relay):
    receipt = submit(bundle, relay.url)
    ok(relay.real.decide(receipt.submission_id, "reject", "Too short"))
    refresh(receipt)
    assert [found.label for found in donated([summarize(write_session(bundle.folder.parent))]).values()] == ["Rejected"]
