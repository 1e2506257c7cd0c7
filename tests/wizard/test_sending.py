"""Consent, sending, saving and replacing, as both screens get them from the flow."""

import pytest

from contextecho_consent import open_bundle
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import BadInput, Blocked, Identity
from contextecho_schemas.folders import state_dir
from tests.support import prompt, reply
from tests.wizard.sessions import (
    ALL_FOUR,
    TERM,
    append,
    consent,
    install,
    linked,
    listing,
    long_records,
    outgoing,
    place_of,
    redact,
    review,
    save,
    send,
)

pytestmark = pytest.mark.usefixtures("own_code")


def test_nothing_is_sent_without_four_ticks_on_the_file_that_was_shown(flow, source, relay):
    review(flow, source)
    shown = consent(flow, relay=relay.url).digest
    flow.consent.tick(ALL_FOUR[3], False)
    with pytest.raises(BadInput, match="Tick all four"):
        flow.send(shown)
    flow.review.scrub(TERM)
    consent(flow)
    with pytest.raises(Blocked, match="has changed"):
        flow.send(shown)
    assert relay.submissions() == []


def test_a_name_given_for_credit_is_removed_and_the_sizes_shown_are_those_sent(flow, home, relay):
    review(flow, install(home, linked([prompt("Signed, Ottoline Vantongeren"), reply("Thanks.")]), "named"))
    files = consent(flow, name="Ottoline Vantongeren", public=True).files
    receipt = send(flow, relay.url).receipt
    assert b"Vantongeren" not in relay.stored(receipt.id) and receipt.credit == "Ottoline Vantongeren"
    assert [len(file.text.encode()) for file in files[1:]] == [len(relay.stored(receipt.id, f.name)) for f in files[1:]]


def test_a_failed_upload_keeps_everything_and_can_go_elsewhere(flow, source, relay, dead_relay):
    review(flow, source).scrub(TERM)
    failed = send(flow, dead_relay)
    assert failed.status.problem and not failed.receipt
    assert relay.submissions() == [] and [send(flow, relay.url).receipt.id] == relay.submissions()
    holding = [path for path in state_dir().rglob("*.json*") if TERM in path.read_text("utf-8")]
    assert {path.relative_to(state_dir()).parts[0] for path in holding} == {"choices"}


def test_a_session_whose_upload_failed_is_still_a_draft(flow, source, dead_relay):
    review(flow, source)
    assert send(flow, dead_relay).status.problem
    flow.go(Step.CHOOSE)
    assert listing(flow).rows[0].status == "Draft"


def test_saving_makes_a_bundle_that_submit_can_open(flow, source, connections):
    review(flow, source)
    folder, made = save(flow).saved_in, outgoing(flow)
    flow.go(Step.CHOOSE)
    assert open_bundle(state_dir() / folder).files[0].read_bytes() == made
    assert connections == []


def test_the_next_session_needs_no_retyping_and_the_list_remembers(flow, home, source, relay):
    details = {"name": "Ottoline Vantongeren", "institute": "Fjord Labs"}
    review(flow, source, TERM)
    send(flow, relay.url, public=True, **details)
    flow.go(Step.CHOOSE)
    assert listing(flow).rows[0].status == "Donated"
    flow.open_path(str(install(home, long_records(2), "next")))
    assert flow.view().run.form.fields["terms"] == TERM
    redact(flow)
    assert (details | {"relay": relay.url, "public": True}).items() <= consent(flow).fields.items()
    append(source, [prompt("one more thing")])
    with Wizard() as later:
        assert listing(later, query="staff").rows[0].status == "1 new turn"


def test_a_replacement_starts_from_what_was_sent_and_a_withdrawal_deletes_it(flow, source, relay):
    review(flow, source).drop(place_of(flow, "layoffs", "prompt"))
    sent = send(flow, relay.url).receipt.id
    listing(flow)
    flow.replace_donation(sent)
    redact(flow, TERM)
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
    redact(flow, TERM)
    with pytest.raises(BadInput, match="would name you"):
        send(flow, relay.url, "looser", name="Ottoline Vantongeren", public=True)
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
        redact(flow, TERM)
        assert send(flow, relay.url).receipt.id == sent and TERM.encode() not in relay.stored(sent)
