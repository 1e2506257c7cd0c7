"""A donation after its first upload, in both wizards: growth, lost replies, credit and withdrawal."""

import hashlib
import os
import threading
from functools import partial
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from contextecho_consent import open_bundle
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_relay_client import send_donation, transport
from contextecho_schemas import BadInput, Identity
from contextecho_schemas.folders import drafts_dir
from tests.compatibility.specimens import thaw
from tests.relay_client.stand_ins import Line, lose_the_upload, serving
from tests.relay_server.kit import command, relay_here, traces
from tests.support import prompt, read_jsonl, reply
from tests.wizard.browsing import agree, press, scrub, start_review
from tests.wizard.sessions import (
    at_rest,
    consent,
    finished,
    install,
    outgoing,
    place_of,
    prepared,
    redact,
    review,
    save,
    send,
)
from tests.wizard.terminal_user import drive

TERM, DROPPED = "zanzibar", "the layoffs are on Friday"
DONOR = Identity("Ottoline Vantongeren", "ottoline@fjordpost.no", "Fjord Labs")


def grow(home, turns):
    records = []
    for n in range(turns):
        said = f"Between us, {DROPPED}." if n == 1 else f"Tidy the {TERM} parser, step {n}."
        when = {"timestamp": f"2026-03-01T10:{n:02}:00.000Z"}
        records += [prompt(said, **when), reply(f"Step {n} is done.", **when)]
    return install(home, records)


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A real relay behind a line that can break, and what its maintainer would publish now."""
    monkeypatch.setattr(transport, "PAUSES", (0.0,))
    store, release, public = (tmp_path / name for name in ("store", "release", "public"))

    def export():
        pytest.importorskip("pyarrow")
        assert command("intake", "--store", store, "--release", release) == 0
        assert command("export", "--release", release, "--out", public) == 0
        return public, [int(row["turns"]) for row in read_jsonl(public / "data/donations/ledger.jsonl")]

    with relay_here(store) as relay, serving(Line(relay.url)) as line:
        yield SimpleNamespace(url=line.url, line=line, relay=relay, export=export)


@pytest.fixture
def start(restart, study):
    return partial(restart, study.url)


def credit_by_name(page):
    for part, value in vars(DONOR).items():
        page.locator(f"#credit [name={part}]").fill(value)
    page.locator("#credit [name=public]").check()


def sent(page, title="Thank you"):
    expect(page.locator("#send-button")).to_be_enabled()
    page.locator("#send-button").evaluate("(button) => { button.click(); button.click(); }")
    expect(page.locator("#send h1")).to_have_text(title)
    expect(page.locator("#alert")).to_be_empty()


def test_what_was_taken_out_and_anonymity_outlast_growth_and_a_restart(start, study, home):
    grow(home, 4)
    start_review(page := start())
    scrub(page, TERM)
    press(page.locator(".kind-prompt", has_text=DROPPED), "Drop")
    expect(page.locator("#entries")).not_to_contain_text(DROPPED)
    agree(page)
    expect(page.locator("#consent-scope")).to_contain_text("Scope: prose")
    credit_by_name(page)
    sent(page)
    assert traces(study.export()[0], DONOR.name)
    press(page, "My donations")
    press(page, "Change credit")
    page.locator("#question [name=public]").uncheck()
    press(page, "Send the change")
    expect(page.locator("#donation-list dd", has_text="You asked for it to be anonymous")).to_be_visible()

    grow(home, 20)
    page = start()
    page.locator("#sessions .title").click()
    expect(page.locator("#redact-notice")).to_contain_text("apply again: 1 dropped message")
    expect(page.locator("#terms")).to_have_value(TERM)
    press(page, "Redact and review")
    agree(page)
    expect(page.locator("#credit [name=institute]")).to_have_value(DONOR.institute)
    page.locator("#credit [name=public]").check()
    expect(page.locator("#looser")).to_contain_text("You would be named in public")
    expect(page.locator("#send-button")).to_be_disabled()
    page.locator("#credit [name=public]").uncheck()
    sent(page)
    public, turns = study.export()
    assert traces(public, TERM, DROPPED, "Vantongeren") == [] and traces(public, "step 19") and turns == [20]

    press(page, "My donations")
    press(page, "Check all outcomes")
    expect(page.locator("#donation-list .badge")).to_have_text(["Accepted", "Superseded"])
    press(page.locator("#donation-list article").first, "Withdraw")
    expect(page.locator("#question")).to_contain_text("This withdraws every copy of the session")
    expect(page.get_by_label("Withdraw only this copy")).not_to_be_checked()
    press(page, "Withdraw it")
    expect(page.locator("#donation-list .badge")).to_have_text(["Withdrawn"] * 2)
    assert study.relay.staged() == []


def test_an_upload_without_a_reply_is_listed_and_a_cleaner_retry_takes_its_place(start, study, home):
    grow(home, 4)
    start_review(page := start())
    agree(page)
    lose_the_upload(study.line)
    sent(page, "It may have arrived")
    press(page, "Check or withdraw it")
    expect(page.locator("#donation-list .badge")).to_have_text("Unconfirmed")
    expect(page.locator("#donation-list h2")).to_contain_text(f"Tidy the {TERM} parser, step 0.")
    (first,) = study.relay.staged()
    press(page, "Back")
    page.locator("#steps").get_by_role("button", name="Review").click()
    scrub(page, TERM)
    agree(page)
    sent(page)
    expect(page.locator("#submission-id")).to_have_text(first)
    public, turns = study.export()
    assert traces(public, TERM) == [] and turns == [4] and study.relay.staged() == [first]


def test_after_a_lost_reply_and_a_restart_the_same_session_goes_with_its_new_credit(start, study, home):
    grow(home, 4)
    start_review(page := start())
    agree(page)
    credit_by_name(page)
    lose_the_upload(study.line)
    sent(page, "It may have arrived")
    (first,) = study.relay.staged()

    start_review(page := start())
    agree(page)
    expect(page.locator("#consent-earlier")).to_contain_text("got no reply")
    page.locator("#credit [name=public]").uncheck()
    sent(page)
    expect(page.locator("#submission-id")).to_have_text(first)
    public, turns = study.export()
    assert traces(public, "Vantongeren") == [] and turns == [4]


def test_cancel_tells_the_truth_and_the_terminal_withdraws_what_may_have_arrived(study, home):
    stored, over = threading.Event(), threading.Event()

    def store_and_hang():
        study.line.answer("POST", *study.line.requests[-1])
        stored.set()
        over.wait(60)

    async def story(user):
        await user.sees("Sending to")
        await user.presses("escape", then="It may have arrived")
        await user.presses("m", then="Unconfirmed")
        await user.presses("w", then="Withdraw it")
        await user.presses("tab", "enter", then="You withdrew it")
        await user.presses("escape", then="It was withdrawn")

    study.line.faults["/api/donate"] = [store_and_hang]
    with Wizard() as flow:
        review(flow, grow(home, 4))
        flow.send(consent(flow, relay=study.url).digest)
        assert stored.wait(60)
        drive(flow, story)
        over.set()
    assert study.relay.staged() == [] and flow.farewell == []


def test_what_prepare_chose_applies_in_a_wizard_and_loosening_it_takes_a_tick(study, home, tmp_path):
    chosen = "--scrub", TERM, "--tier", "user_minimized", "--scope", "outline"
    send_donation(prepared(grow(home, 4), tmp_path / "bundle", *chosen), study.url)

    async def story(user):
        await user.sees("All four hold")
        await user.presses("space", then="Confirm the looser choices")
        await user.presses(*["tab"] * 5, "space", then="The three files go to")
        assert f"No longer removed: “{TERM}”." in user.screen

    with Wizard(study.url) as flow:
        flow.open_path(str(grow(home, 9)))
        shown = flow.view().run.form
        assert (shown.fields["terms"], shown.fields["tier"], shown.projects[0].scope) == chosen[1::2]
        assert redact(flow).view().fresh_from == 9 and TERM.encode() not in outgoing(flow)
        flow.answers.unscrub(TERM)
        with pytest.raises(BadInput, match="Confirm the looser choices"):
            send(flow, study.url)
        flow.go(Step.CONSENT)
        drive(flow, story)
        flow.send(at_rest(flow).consent.digest)
        assert TERM.encode() in study.relay.file(finished(flow).receipt.id)


def test_a_replacement_keeps_the_details_and_its_choices_and_adds_no_turns(study, home, tmp_path):
    with Wizard() as flow:
        review(flow, grow(home, 4))
        first = send(flow, study.url, **vars(DONOR)).receipt
    source = grow(home, 9)
    with Wizard() as flow:
        assert flow.donations.listing()[0].name == DONOR.name
        flow.replace_donation(first.id)
        redact(flow).drop(place_of(flow, DROPPED, "prompt"))
        assert send(flow, study.url).receipt.id == first.id and b"step 5" not in study.relay.file(first.id)
        assert DONOR.email.encode() in study.relay.file(first.id, "manifest.json")
        flow.go(Step.CHOOSE)
        review(flow, install(home, [prompt("Another session.")], "other"))
        assert vars(DONOR).items() <= consent(flow).fields.items()
    later = prepared(source, tmp_path / "later")
    assert traces(later.folder, DROPPED) == [] and later.manifest.turns == 9


def test_a_session_that_has_not_grown_is_offered_as_a_replacement(study, home):
    with Wizard() as flow:
        review(flow, source := grow(home, 4))
        first = send(flow, study.url).receipt.id
        flow.go(Step.CHOOSE)
        review(flow, source).scrub(TERM)
        refused = send(flow, study.url)
        assert refused.replaceable == first and "--" not in refused.status.problem.remedy
        flow.send_again(in_place=True)
        assert finished(flow).receipt.id == first and TERM.encode() not in study.relay.file(first)


def test_a_session_that_grew_since_it_was_listed_shows_the_turns_that_are_sent(study, home):
    grow(home, 4)
    with Wizard() as flow:
        flow.catalog.all_sessions()
        grow(home, 6)
        flow.choose(0)
        grow(home, 9)
        redact(flow)
        assert "9 turns" in send(flow, study.url).receipt.session and "9 turns" in flow.view().run.about


def test_a_draft_of_release_1_opens_with_its_choices_and_they_are_then_kept(tmp_path):
    v1 = thaw("v1", tmp_path / "v1")
    draft = drafts_dir() / hashlib.sha256(os.fsencode(source := v1 / "session.jsonl")).hexdigest()[:16]
    draft.parent.mkdir(parents=True)
    (v1 / "draft").rename(draft)
    with Wizard() as flow:
        view = review(flow, source).view()
        assert (view.scope, [term.text for term in view.terms], len(view.dropped)) == ("everything", [TERM], 2)
        saved = open_bundle(tmp_path / save(flow).saved_in)
    assert not draft.exists()
    assert prepared(source, tmp_path / "again").sha256 == saved.sha256


def at_consent(flow, path):
    flow.go(Step.CHOOSE)
    review(flow, path)
    return consent(flow)


def test_consent_says_why_a_session_was_rejected_and_where_an_unanswered_upload_went(study, home):
    with Wizard(study.url) as flow:
        review(flow, path := grow(home, 3))
        lose_the_upload(study.line)
        send(flow, study.url)
        assert f"to {study.url} got no reply" in at_consent(flow, path).earlier
        (sent,) = study.relay.staged()
        study.relay.decide(sent, "reject", "Turn 2 is about layoffs.")
        flow.donations.check_all()
        assert f"as {sent}. Their reason: “Turn 2 is about layoffs.”" in at_consent(flow, path).earlier
        assert "Turn 2 is about layoffs" in send(flow, study.url).status.problem.cause
