"""A donor's files: version 2 of receipts and drafts, version 1 of kept choices, and the way there from 0.1.0."""

import json
from dataclasses import replace

import pytest

from contextecho_consent import source_session_id
from contextecho_consent.kept import Credit, donor_details
from contextecho_donate.flow.draft import load_draft
from contextecho_donate.flow.keeping import Past
from contextecho_donate.flow.preparing import Wish, prepare_session
from contextecho_donate.flow.recovery import recovered_edits
from contextecho_redaction import Drops, Options, redact_file
from contextecho_relay_client import receipts
from contextecho_schemas import Identity, Place
from tests.compatibility.specimens import DONOR, thaw
from tests.compatibility.test_stored import assert_whole
from tests.support import prompt, reply, write_jsonl


@pytest.fixture
def thawed(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXTECHO_STATE_DIR", str(tmp_path / "state"))
    return lambda version: thaw(version, tmp_path)


def stored(path, version):
    fields = json.loads(path.read_bytes())
    assert fields.pop("format_version") == version
    return fields


def test_receipts_a_draft_and_kept_choices_open_whole(thawed):
    root = thawed("donor-v2")
    found = receipts(unconfirmed=True)
    assert {receipt.state for receipt in found} == {"accepted", "not received"}
    for receipt in found:
        assert_whole(receipt, stored(receipt.path, 2))
    assert_whole(load_draft(root / "draft"), stored(root / "draft/choices.json", 2))
    past, (file,) = Past.of(found[0].source_session_id, None), root.glob("state/choices/session-*")
    written = stored(file, 1)
    assert_whole(past.kept, written)
    assert past.lengths == written["choices"].pop("lengths") and past.credit == Credit(DONOR)
    assert_whole(past.choices, written["choices"])
    assert donor_details() == DONOR


def test_a_donation_of_release_1_gives_its_details_and_terms_to_the_next(thawed):
    root = thawed("v1")
    old = next(receipt for receipt in receipts() if receipt.is_open)
    assert old.credit == Credit(DONOR) and old.first_prompt.startswith("Why does the <TERM_1> parser")
    replace(old, source_session_id=source_session_id(root / "session.jsonl")).save()
    again = prepare_session(root / "session.jsonl", root / "bundle", Wish(name_model=False))
    assert b"zanzibar" not in again.bundle.files[0].read_bytes() and old.submission_id in again.notes[-1]
    assert again.bundle.manifest.identity == DONOR and again.bundle.manifest.public_anonymous


def test_terms_and_drops_are_read_off_a_sent_copy(tmp_path):
    said = [
        "Ada Quill Harbour Light met.",
        "Ask Harbour Light about Osprey",
        "Between us, I resign.",
        "Osprey is late.",
    ]
    source = write_jsonl(tmp_path / "s.jsonl", [record for text in said for record in (prompt(text), reply("Noted."))])
    options = Options(("harbour light", "osprey"), identity=Identity("Ada Quill"), name_model=False)
    redact_file(source, tmp_path / "sent.jsonl", options, drops=Drops((Place(5, 0),)))
    found = recovered_edits(source, tmp_path / "sent.jsonl")
    assert (set(found.terms), found.drops) == ({"Harbour Light", "Osprey"}, (Place(5, 0),))
