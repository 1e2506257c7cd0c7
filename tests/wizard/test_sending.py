"""Consent, sending, saving and replacing, as both screens get them from the flow."""

import pytest

from contextecho_consent import open_bundle
from contextecho_donate.flow.choices import Setup
from contextecho_donate.flow.preview import Credit
from contextecho_donate.wizard.wizard import Step, Wizard
from contextecho_schemas import BadInput, Blocked, Identity
from contextecho_schemas.folders import drafts_dir, state_dir
from tests.support import prompt, reply
from tests.wizard.sessions import (
    ALL_FOUR,
    TERM,
    append,
    eventually,
    finished,
    install,
    linked,
    listing,
    long_records,
    outgoing,
    place_of,
    review,
    send,
    settled,
)


def test_nothing_is_sent_without_four_ticks_on_the_file_that_was_shown(flow, source, relay):
    review(flow, source)
    shown = settled(flow).sha256
    flow.go(Step.CONSENT)
    with pytest.raises(BadInput, match="not agreed"):
        flow.send(ALL_FOUR[:3], shown, relay.url)
    flow.review.scrub(TERM)
    settled(flow)
    with pytest.raises(Blocked, match="has changed"):
        flow.send(ALL_FOUR, shown, relay.url)
    assert relay.submissions() == []


def test_a_name_given_for_credit_is_removed_and_the_sizes_shown_are_those_sent(flow, home, relay):
    review(flow, install(home, linked([prompt("Signed, Ottoline Vantongeren"), reply("Thanks.")]), "named"))
    flow.go(Step.CONSENT)
    flow.set_credit(Credit(Identity("Ottoline Vantongeren"), public=True))
    files = eventually(lambda: flow.view().session.checkout.files)
    receipt = send(flow, relay.url).receipt
    assert b"Vantongeren" not in relay.stored(receipt.id) and receipt.credit == "Ottoline Vantongeren"
    assert [len(file.text.encode()) for file in files[1:]] == [len(relay.stored(receipt.id, f.name)) for f in files[1:]]


def test_a_failed_upload_keeps_everything_and_can_go_elsewhere(flow, source, relay, dead_relay):
    review(flow, source).scrub(TERM)
    failed = send(flow, dead_relay)
    assert failed.status.problem and not failed.receipt and list(drafts_dir().rglob("choices.json"))
    assert relay.submissions() == [] and [send(flow, relay.url).receipt.id] == relay.submissions()
    holding = [path.parent.name for path in state_dir().rglob("*.json*") if TERM in path.read_text("utf-8")]
    assert holding == ["choices"]


def test_saving_makes_a_bundle_that_submit_can_open(flow, source, connections):
    review(flow, source)
    flow.go(Step.CONSENT)
    flow.save(ALL_FOUR, settled(flow).sha256)
    folder, made = finished(flow).saved_in, outgoing(flow)
    flow.go(Step.CHOOSE)
    assert open_bundle(state_dir() / folder).files[0].read_bytes() == made
    assert connections == []


def test_the_next_session_needs_no_retyping_and_the_list_remembers(flow, home, source, relay):
    credit = Credit(Identity("Ottoline Vantongeren", institute="Fjord Labs"), public=True)
    review(flow, source, TERM)
    flow.go(Step.CONSENT)
    flow.set_credit(credit)
    send(flow, relay.url)
    flow.go(Step.CHOOSE)
    assert listing(flow).rows[0].status == "Donated"
    flow.open_path(str(install(home, long_records(2), "next")))
    view = flow.view()
    assert (view.relay, view.session.credit, view.session.terms_text) == (relay.url, credit, TERM)
    append(source, [prompt("one more thing")])
    with Wizard() as later:
        assert listing(later, query="staff").rows[0].status == "1 new turn"


def test_a_replacement_starts_from_what_was_sent_and_a_withdrawal_deletes_it(flow, source, relay):
    review(flow, source).drop(place_of(flow, "layoffs", "prompt"))
    sent = send(flow, relay.url).receipt.id
    listing(flow)
    flow.replace_donation(sent)
    flow.redact(Setup(), TERM)
    settled(flow)
    assert flow.view().step is Step.REVIEW and send(flow, relay.url).receipt.id == sent
    assert TERM.encode() not in relay.stored(sent) and b"layoffs" not in relay.stored(sent)
    flow.donations.withdraw(sent)
    flow.go(Step.CHOOSE)
    assert relay.submissions() == [] and [d.state for d in flow.donations.listing()] == ["Withdrawn"]
    assert not list(state_dir().rglob("*.jsonl"))


def test_a_replacement_does_not_name_an_anonymous_donor(flow, source, relay):
    review(flow, source)
    sent = send(flow, relay.url).receipt.id
    flow.replace_donation(sent)
    flow.redact(Setup(), TERM)
    settled(flow)
    flow.go(Step.CONSENT)
    flow.set_credit(Credit(Identity("Ottoline Vantongeren"), public=True))
    with pytest.raises(BadInput, match="would name you"):
        send(flow, relay.url)
    assert b"Ottoline" not in relay.stored(sent, "manifest.json")
    flow.donations.change_credit(sent, Identity("Ottoline Vantongeren"), public=True)
    assert send(flow, relay.url).receipt.id == sent


def test_what_was_sent_can_be_replaced_when_its_source_is_gone(source, relay):
    with Wizard() as first:
        review(first, source)
        sent = send(first, relay.url).receipt.id
    source.unlink()
    with Wizard() as flow:
        flow.replace_donation(sent)
        flow.redact(Setup(), TERM)
        assert send(flow, relay.url).receipt.id == sent and TERM.encode() not in relay.stored(sent)
