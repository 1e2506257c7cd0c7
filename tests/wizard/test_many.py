"""Several sessions in one pass: the flow, and twenty of them through each screen."""

import asyncio
import hashlib
import threading
import time

import pytest
from playwright.sync_api import expect

from contextecho_donate.flow.batch import AT_ONCE
from contextecho_donate.flow.checkout import LOOSER
from contextecho_donate.flow.choices import Setup
from contextecho_donate.flow.preview import Credit
from contextecho_donate.wizard.wizard import Step, Wizard
from contextecho_redaction.pipeline.whole import Whole
from contextecho_relay_client import receipts
from contextecho_relay_client.transport import Relay
from contextecho_relay_server.serving import in_background
from contextecho_relay_server.settings import Settings
from contextecho_schemas import BadInput, Blocked, Identity, Scope
from tests.support import prompt, reply
from tests.wizard.browsing import press
from tests.wizard.sessions import (
    ALL_FOUR,
    CONFIDED,
    EMAIL,
    TERM,
    TOKEN,
    eventually,
    install,
    linked,
    place_of,
    review,
)
from tests.wizard.terminal_user import drive

ASKED = "I think Priya wants it by Friday, but it can wait."


def history(home, count, asking=2):
    """The first few hold a question. The newest is the first."""
    paths = []
    for n in range(1, count + 1):
        said = [f"Task {n} of {TERM}: mail {EMAIL} the key {TOKEN}", CONFIDED, *[ASKED] * (n <= asking)]
        records = linked([record for text in said for record in (prompt(text), reply(f"Done with step {n}."))])
        paths.append(install(home, [r | {"timestamp": f"2026-03-{28 - n:02}T09:00:00Z"} for r in records], f"s{n}"))
    return paths


def listed(flow):
    """Asks about as often as a screen does."""
    return eventually(lambda: time.sleep(0.1) or (not (batch := flow.view().batch).status.running and batch), 120)


def start(flow, terms="", scope=Scope.CONVERSATION):
    flow.catalog.all_sessions()
    flow.catalog.tick([row.id for row in flow.catalog.listing().rows], True)
    flow.choose_ticked()
    flow.redact(Setup(scope=scope), terms)
    return listed(flow)


def consent(flow):
    if flow.view().step is not Step.CONSENT:
        flow.go(Step.CONSENT)
    return eventually(lambda: (session := flow.view().session).checkout.files and session)


def donate(flow, url, agreed=ALL_FOUR):
    flow.send(agreed, consent(flow).review.sha256, url)
    return listed(flow)


def stored(relay):
    """By the number of the task."""
    texts = [relay.stored(one).decode() for one in relay.submissions()]
    assert not any(private in text for text in texts for private in (EMAIL, TOKEN))
    by_task = {int(text.split("Task ")[1].split()[0]): text for text in texts}
    assert len(by_task) == len(texts)
    return by_task


def check_twenty(relay, shown_ids):
    texts = stored(relay)
    assert sorted(texts) == list(range(1, 21)) and sorted(shown_ids) == relay.submissions()
    assert not any(private in text for text in texts.values() for private in (TERM, "Priya"))
    assert all(f"Done with step {n}." in text for n, text in texts.items())
    assert sorted(receipt.submission_id for receipt in receipts()) == relay.submissions()
    return texts


def test_twenty_sessions_reach_twenty_receipts_in_the_browser(home, relay, visit):
    history(home, 20)
    page = visit(relay=relay.url)
    expect(page.locator("#session-count")).to_have_text("20 sessions")
    page.locator("#tick-all").check()
    expect(page.locator("#choose-ticked")).to_have_text("Continue with 20 sessions")
    press(page, "Continue with 20 sessions")
    page.locator("#terms").fill(TERM)
    press(page, "Redact and review")
    expect(page.locator("#batch-continue")).to_be_enabled(timeout=120_000)
    expect(page.locator("#batch-questions li")).to_contain_text(["2 places in 2 sessions"])
    press(page, "Open: session 3")
    page.locator(".entry", has_text="layoffs").press("x")
    expect(page.locator("#undo")).to_contain_text("dropping")
    press(page, "Back to the list")
    page.get_by_role("button", name="Remove Priya").dblclick()
    expect(page.locator("#batch-answers li")).to_have_count(1)
    page.locator("#batch-continue").click(timeout=120_000)
    expect(page.locator("#files .file")).to_have_count(20)
    digests = page.locator("#files pre").all_text_contents()
    for box in page.locator("#statements input").all():
        box.check()
    page.locator("#send-button").dblclick()
    expect(page.locator("#receipts")).to_be_visible()
    page.reload()
    expect(page.locator("#receipts h1")).to_have_text("Thank you for 20 sessions", timeout=120_000)
    texts = check_twenty(relay, page.locator("#receipts .receipt").all_text_contents())
    assert [n for n, text in texts.items() if "layoffs" not in text] == [3]
    assert all(hashlib.sha256(text.encode()).hexdigest() in digests[n - 1] for n, text in texts.items())


def test_twenty_sessions_reach_twenty_receipts_in_the_terminal(home, relay):
    history(home, 21)

    async def story(user):
        await user.sees("21 sessions by")
        await user.presses("t", "end", "space", then="20 ticked")
        await user.presses("enter", then="Your terms")
        user.app.page.query_one("#terms").value = TERM
        await user.presses("enter", then="Review 20 sessions")
        await user.sees("20 sessions pass all 13 checks, but 1 question is open")
        await user.presses("down", "enter", then="1 Chat")
        await user.presses("c", then="2 places in 2 sessions")
        await user.presses("tab", "s", then="20 sessions pass all 13 checks, but no check can")
        await user.presses("c", then="The conditions")
        await user.presses(*["tab", "space"] * 4, then="The files of 20 sessions go to")
        user.app.page.query_one("#send").focus()
        await user.presses("enter", "enter")
        await user.sees("The files of 20 sessions go to", gone=True)
        await asyncio.to_thread(listed, flow)
        await user.sees("Thank you for 20 sessions")
        ids = [row.receipt for row in user.app.page.listed.rows]
        await user.sees(ids[0])
        return ids

    with Wizard(relay.url) as flow:
        check_twenty(relay, drive(flow, story))


def test_a_session_that_fails_stops_no_other_and_can_be_tried_again(home, relay, monkeypatch):
    paths, write = history(home, 4), Whole.write
    at_work, most, broken = set(), [], {paths[1]}

    def watched(session, *args, **options):
        if session.path in broken:
            raise OSError(28, "No space left on device")
        at_work.add(session.path)
        most.append(len(at_work))
        try:
            return write(session, *args, **options)
        finally:
            at_work.discard(session.path)

    monkeypatch.setattr(Whole, "write", watched)
    with Wizard() as flow, Wizard() as other:
        other.open_path(str(paths[2]))
        batch = start(flow, TERM)
        assert [row.tone for row in batch.rows] == ["good", "bad", "bad", "good"] and max(most) <= AT_ONCE
        assert "No space" in batch.rows[1].detail and "another wizard" in batch.rows[2].detail
        flow.among_several(lambda batch: batch.remove(["Priya", "Friday"]))
        assert "2 will not be sent" in listed(flow).verdict
        assert [bool(row.receipt) for row in donate(flow, relay.url).rows] == [True, False, False, True]
        broken.clear()
        other.go(Step.CHOOSE)
        flow.go(Step.REVIEW)
        for number in (2, 3):
            flow.among_several(lambda batch, number=number: batch.retry(number))
        assert listed(flow).ready == 2 and donate(flow, relay.url).title == "Thank you for 4 sessions"
    texts = stored(relay)
    assert len(texts) == 4 and not any(word in text for text in texts.values() for word in (TERM, "Priya"))


def test_a_session_that_fails_the_audit_is_not_sent(home, relay, missed_email):
    history(home, 2)
    install(home, linked([prompt("Task 9 is about empty rows"), reply("Noted.")]))
    with Wizard() as flow:
        assert sorted(row.tone for row in start(flow).rows) == ["bad", "good", "good"]
        donate(flow, relay.url)
    assert sorted(stored(relay)) == [1, 2]


def test_the_yes_is_for_the_very_files_shown_and_answers_can_be_undone(home, relay):
    history(home, 3)
    with Wizard() as flow:
        assert "“nowhere” matched nowhere" in (batch := start(flow, "nowhere, wants")).unmatched
        assert "wants" not in batch.unmatched
        before = consent(flow).review.sha256
        flow.go(Step.REVIEW)
        flow.among_several(lambda batch: batch.keep("Priya"))
        assert not listed(flow).questions
        flow.among_several(lambda batch: batch.undo(1))
        assert [question.text for question in listed(flow).questions] == ["Priya"]
        flow.visit(2)
        assert not flow.view().session.review.unmatched
        flow.review.scrub_typed(TERM)
        flow.go(Step.REVIEW)
        flow.among_several(lambda batch: batch.include(3, False))
        listed(flow), consent(flow)
        with pytest.raises(Blocked, match="changed since"):
            flow.send(ALL_FOUR, before, relay.url)
        with pytest.raises(BadInput):
            donate(flow, relay.url, ALL_FOUR[:3])
        donate(flow, relay.url)
    texts = stored(relay)
    assert sorted(texts) == [1, 2] and TERM not in texts[1] + texts[2]


def test_kept_choices_apply_and_what_is_looser_takes_a_tick(home, relay):
    first, _ = history(home, 2)
    with Wizard() as flow:
        review(flow, first, TERM, Scope.OUTLINE).drop(place_of(flow, "layoffs", "prompt"))
        flow.review.wait()
        flow.go(Step.CONSENT)
        flow.set_credit(Credit(Identity("Imke Brandvold")))
        flow.review.wait()
        flow.save(ALL_FOUR, flow.review.audited().sha256)
        eventually(lambda: flow.view().session.checkout.saved_in)
    with Wizard() as flow:
        rows = start(flow, "Friday", Scope.EVERYTHING).rows
        assert "1 term, 1 dropped message and the scope outline" in rows[0].detail and "earlier" not in rows[1].detail
        flow.go(Step.REDACT)
        flow.redact(Setup(scope=Scope.EVERYTHING), "")
        listed(flow), consent(flow)
        flow.set_credit(Credit(Identity("Imke Brandvold"), public=True))
        (looser,) = consent(flow).checkout.looser
        assert looser.startswith("1. Task 1") and "named in public" in looser
        with pytest.raises(BadInput, match="gives more away"):
            donate(flow, relay.url)
        donate(flow, relay.url, [*ALL_FOUR, LOOSER])
    texts = stored(relay)
    assert [word in texts[1] for word in (TERM, "layoffs", "Friday")] == [False, False, True]
    assert TERM in texts[2] and "layoffs" in texts[2]
    assert sorted(receipt.scope for receipt in receipts()) == ["everything", "outline"]


def test_a_cancel_halfway_and_a_second_press_make_no_second_donation(home, relay, monkeypatch):
    history(home, 4)
    upload, arrived, released = Relay.upload, [], threading.Event()

    def slow_to_answer(*args):
        arrived.append(answer := upload(*args))
        if len(arrived) == 2:
            released.wait(60)
        return answer

    monkeypatch.setattr(Relay, "upload", slow_to_answer)
    with Wizard() as flow:
        start(flow)
        flow.send(ALL_FOUR, sha256 := consent(flow).review.sha256, relay.url)
        with pytest.raises(BadInput, match="another step"):
            flow.send(ALL_FOUR, sha256, relay.url)
        eventually(lambda: len(arrived) == 2)
        flow.cancel()
        states = [row.state for row in listed(flow).rows]
        released.set()
        assert states[1:] == ["It may have arrived", "Not tried", "Not tried"] and len(relay.submissions()) == 2
        flow.send_again()
        flow.send_again()
        assert sorted(row.receipt for row in listed(flow).rows) == relay.submissions()
    assert sorted(stored(relay)) == [1, 2, 3, 4]


def test_a_rate_limit_holds_the_rest_back(home, tmp_path):
    history(home, 4)
    with Wizard() as flow, in_background(Settings(tmp_path / "relay", audit_processes=0, uploads_per_hour=1)) as url:
        start(flow)
        rows = donate(flow, url).rows
        assert rows[0].receipt and [row.state for row in rows[2:]] == ["Not tried"] * 2
        assert all("Try again in 60 min" in row.detail for row in rows[1:])
        flow.save_instead()
        assert listed(flow).title == "1 sent, 3 saved and not sent"
