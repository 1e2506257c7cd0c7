import json
import os
import socket
import time

import pytest

from contextecho_consent.bundle import BundleChanged
from contextecho_discovery import summarize
from contextecho_relay_client import donated, find_receipt, receipts, relay_address, transport
from contextecho_relay_client.errors import AlreadyDonated, RelayRefused, RelayUnreachable
from contextecho_relay_client.ownership import withdraw
from contextecho_relay_client.receipt import receipts_of
from contextecho_relay_client.upload import submit
from contextecho_schemas import BadInput, Blocked, Cancelled, Scope
from contextecho_schemas.files import write_json
from tests.consent.bundles import make_bundle, prepare, write_session
from tests.relay_client.stand_ins import LOSE, OriginalRelay, parts_of, serving
from tests.support import prompt, reply, write_jsonl

TRIES = len(transport.PAUSES) + 1


def test_only_the_three_files_are_sent_byte_for_byte(bundle, original):
    (bundle.folder / "notes.txt").write_text("mine")
    steps = []
    receipt = submit(bundle, original.url + "/", lambda *step: steps.append(step))
    assert original.donations == {receipt.submission_id: {path.name: path.read_bytes() for path in bundle.files}}
    assert original.paths() == ["/health", "/api/donate"]
    size = bundle.files[0].stat().st_size
    assert steps[-1] == (f"Uploading to {original.url}", size, size)
    assert receipts(unconfirmed=True) == [receipt] and not receipt.owned


def test_a_donor_is_told_before_sending_that_an_older_relay_would_misread_a_stand_in(tmp_path, relay):
    def in_prose(name, said):
        source = write_jsonl(tmp_path / f"{name}.jsonl", [prompt(f"Where is the {name}?", timestamp=name), reply(said)])
        return prepare(source, tmp_path / name, scope=Scope.PROSE)

    harmless, misread = in_prose("parser", "See src/parse.py."), in_prose("login", "- **Password**: auth/password.py")
    relay.line.faults["/health"] = [(200, {"ok": True, "extensions": {"ownership": 1, "lineage": 1}})] * 2
    with pytest.raises(RelayRefused, match=r"older release.* line 2\."):
        submit(misread, relay.url)
    assert relay.line.paths() == ["/health"] and receipts(unconfirmed=True) == []
    assert [submit(one, relay.url).state for one in (harmless, misread)] == ["pending"] * 2


def test_our_relay_also_gets_a_secret_that_is_new_for_each_donation_and_never_shown(tmp_path, relay):
    first, second = (submit(make_bundle(tmp_path / f"b{day}", day=day), relay.url) for day in (1, 2))
    parts = parts_of(*relay.line.requests[-1][1:])
    proof = {"version": 1, "secret": second.secret, "once": True, "contributor": second.contributor.key}
    assert json.loads(parts.pop("ownership.json")) == proof
    assert len(parts) == 3 and first.secret != second.secret
    assert first.secret not in json.dumps(first.as_json()) + repr(first)
    assert os.name == "nt" or first.path.stat().st_mode & 0o077 == 0


def test_a_bundle_edited_after_its_audit_is_never_sent(bundle, original):
    bundle.files[0].write_bytes(bundle.files[0].read_bytes().replace(b"Tidy", b"Redo"))
    with pytest.raises(BundleChanged):
        submit(bundle, original.url)
    assert original.requests == []


def test_an_edit_between_the_audit_and_the_upload_is_never_sent(bundle, original):
    def edit_and_answer():
        bundle.files[0].write_bytes(bundle.files[0].read_bytes().replace(b"Tidy", b"Redo"))
        return 200, {"ok": True}

    original.faults["/health"] = [edit_and_answer]
    with pytest.raises(Blocked, match="changed after its audit"):
        submit(bundle, original.url)
    assert original.paths() == ["/health"] and receipts(unconfirmed=True) == []


def test_a_lost_reply_is_no_second_donation(bundle, relay):
    relay.line.faults["/api/donate"] = [LOSE]
    receipt = submit(bundle, relay.url)
    assert [folder.name for folder in relay.staged()] == [receipt.submission_id] and receipt.owned


def test_a_lost_reply_is_no_second_donation_on_a_relay_without_ownership(bundle, original):
    original.faults["/api/donate"] = [LOSE]
    assert [submit(bundle, original.url).submission_id] == list(original.donations)


def test_the_same_session_with_other_credit_is_refused_rather_than_passed_off_as_done(bundle, relay):
    first = submit(bundle, relay.url)
    with pytest.raises(AlreadyDonated, match=first.submission_id):
        submit(make_bundle(bundle.folder, anonymous=True), relay.url)
    assert receipts(unconfirmed=True) == [first]


def test_a_busy_relay_is_tried_again_but_not_for_ever(bundle, original):
    original.faults["/api/donate"] = [(503, {"detail": "busy"})] * (2 * TRIES - 1)
    with pytest.raises(RelayRefused, match="busy"):
        submit(bundle, original.url)
    assert original.paths().count("/api/donate") == TRIES
    assert submit(bundle, original.url).submission_id in original.donations


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ((400, {"detail": "line 3 \x1b[2Jis bad"}), "line 3 ␛.2Jis bad"),
        ((422, {"detail": [{"loc": "body"}]}), "HTTP 422"),
        ((500, b"<html>"), "HTTP 500"),
        ((429, {"detail": "slow down"}, {"Retry-After": "3600"}), "wait 3600 seconds"),
        ((409, {"detail": "same source session changed too little"}), "not grown enough"),
        ((409, {"detail": "duplicate redacted session artifact"}), "already has exactly this"),
    ],
)
def test_a_refusal_is_told_once_as_text_and_leaves_no_receipt(bundle, original, fault, told):
    original.faults["/api/donate"] = [fault]
    with pytest.raises(RelayRefused, match=told):
        submit(bundle, original.url)
    assert original.paths().count("/api/donate") == 1 and receipts(unconfirmed=True) == []


def test_a_submission_id_that_is_not_one_never_names_a_file(bundle, original):
    original.faults["/api/donate"] = [(200, {"ok": True, "submission_id": "../../x"})]
    with pytest.raises(RelayUnreachable, match="without a submission id"):
        submit(bundle, original.url)
    assert receipts() == []


def test_a_redirect_is_not_followed(bundle, original):
    with serving(OriginalRelay()) as elsewhere:
        original.faults["/api/donate"] = [(307, {}, {"Location": f"{elsewhere.url}/api/donate"})]
        with pytest.raises(RelayRefused, match="redirects"):
            submit(bundle, original.url)
    assert elsewhere.requests == []


@pytest.mark.parametrize("health", [(200, b"<html>A blog</html>"), (404, {}), (200, {"max_session_bytes": 10})])
def test_a_server_that_is_no_relay_or_too_small_gets_no_session(bundle, original, health):
    original.faults["/health"] = [health]
    with pytest.raises(RelayRefused, match="Nothing was sent"):
        submit(bundle, original.url)
    assert original.paths() == ["/health"]


def test_a_silent_or_absent_relay_ends_in_a_message(bundle, original, monkeypatch):
    monkeypatch.setattr(transport, "TIMEOUT", 0.05)
    original.faults["/health"] = [lambda: time.sleep(1)] * TRIES
    with pytest.raises(RelayUnreachable, match="took too long"):
        submit(bundle, original.url)
    monkeypatch.setattr(transport, "TIMEOUT", 5)
    with socket.socket() as closed, pytest.raises(RelayUnreachable):
        closed.bind(("127.0.0.1", 0))
        submit(bundle, f"http://127.0.0.1:{closed.getsockname()[1]}")


def test_cancelling_an_upload_donates_nothing(bundle, original):
    def stop(stage, done, total):
        if stage.startswith("Uploading") and done:
            raise Cancelled

    with pytest.raises(Cancelled):
        submit(bundle, original.url, stop)
    assert original.donations == {} and receipts(unconfirmed=True) == []


def test_plain_http_never_goes_through_a_proxy(bundle, original, monkeypatch):
    with serving(OriginalRelay()) as proxy:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url)
        submit(bundle, original.url)
    assert proxy.requests == [] and len(original.donations) == 1


@pytest.mark.parametrize(
    "address",
    [
        *("http://relay.example.org", "http://127.0.0.1.example.org", "http://localhost@example.org"),
        *("http://example.org\\@127.0.0.1", "https://me:pw@example.org", "https://example.org/?a", "example.org"),
        *("ftp://example.org", "https://", "https://example.org:99999", "http://[::1"),
    ],
)
def test_an_unsafe_address_is_refused_without_being_contacted(address):
    with pytest.raises(BadInput):
        relay_address(address)


def test_no_relay_is_built_in(monkeypatch):
    assert relay_address() is None
    monkeypatch.setenv("CONTEXTECHO_RELAY_URL", "https://Relay.example.org/echo/")
    assert relay_address() == "https://relay.example.org/echo"
    assert relay_address("http://[::1]:8088") == "http://[::1]:8088"


def test_receipts_tell_offline_what_was_donated_and_what_has_grown(tmp_path, relay):
    receipt = submit(make_bundle(tmp_path / "bundle", turns=10), relay.url)
    relay.line.requests.clear()

    def growth(turns):
        sessions = [summarize(write_session(tmp_path, turns)), summarize(write_session(tmp_path, day=2))]
        return [found.label for found in donated(sessions).values()]

    assert [growth(turns) for turns in (10, 11, 12)] == [["Donated"], ["1 new turn"], ["2 new turns"]]
    assert relay.line.requests == []
    withdraw(receipt)
    assert growth(12) == []


def test_a_newer_or_damaged_receipt_is_named_and_hides_no_other(tmp_path, original):
    newer, damaged, good = (submit(make_bundle(tmp_path / f"b{day}", day=day), original.url) for day in (1, 2, 3))
    newer.path.write_text('{"format_version": 99}')
    damaged.path.write_text("{")
    skipped = []
    assert receipts(skipped=skipped.append) == [good] and len(skipped) == 2
    with pytest.raises(BadInput, match="Upgrade"):
        find_receipt(newer.submission_id)


@pytest.mark.parametrize("change", [{"submission_id": "../elsewhere"}, {"turns": "three"}, {"secret": None}])
def test_a_receipt_with_an_unusable_field_is_named(bundle, original, change):
    path = submit(bundle, original.url).path
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    skipped = []
    assert receipts(skipped=skipped.append) == [] and f"{path} is damaged" in skipped[0].cause


def test_a_receipt_that_another_program_gave_to_another_session_is_found_under_that(bundle, original):
    path = submit(bundle, original.url).path
    assert receipts_of("moved", None) == []
    write_json(path, json.loads(path.read_bytes()) | {"source_session_id": "moved"})
    assert [receipt.path for receipt in receipts_of("moved", None)] == [path]
