"""Several sessions in one pass: the flow, and twenty of them through each screen."""

import asyncio
import hashlib
import os
import re
import threading

import pytest
from playwright.sync_api import expect

from contextecho_donate.views.consent import LOOSER
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_redaction.analysis import analyse
from contextecho_relay_client import receipts, transport
from contextecho_relay_client.transport import Relay
from contextecho_relay_server.serving import in_background
from contextecho_relay_server.settings import Settings
from contextecho_schemas import BadInput, Blocked, Level, Scope
from tests.relay_client.stand_ins import LOSE, Line, serving
from tests.support import prompt, reply
from tests.wizard.browsing import press
from tests.wizard.sessions import (
    ALL_FOUR,
    TERM,
    consent,
    eventually,
    install,
    linked,
    place_of,
    review,
    save,
)
from tests.wizard.several import history, listed, start, stored
from tests.wizard.terminal_user import drive


def donate(flow, url, *more_boxes):
    flow.send(consent(flow, *more_boxes, relay=url).digest)
    return listed(flow)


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
    expect(page.locator("#batch-time")).to_have_text(re.compile(r"About \d minutes to read."))
    press(page, "Open: session 3")
    page.locator(".entry", has_text="layoffs").press("x")
    expect(page.locator("#undo")).to_contain_text("dropping")
    press(page, "Back to the list")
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
        await user.sees("21 sessions ↓")
        await user.presses("t", "end", "space", then="20 ticked")
        await user.presses("enter", then="Redact and review")
        user.app.page.query_one("#terms").value = TERM
        await user.presses("enter", then="Review 20 sessions")
        await user.sees("20 sessions pass all 13 checks, but no check can")
        await user.presses("down", "enter", then="1 Chat")
        await user.presses("c", then="to read.")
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


def test_the_browser_searches_all_opens_a_hit_and_answers_for_all(home, relay, visit):
    history(home, 4)
    with Wizard() as flow:
        start(flow, scope=Scope.CONVERSATION)
        page = visit(flow)
        expect(page.locator("#batch-questions li")).to_contain_text(["2 places in 2 sessions"])
        page.get_by_role("button", name="Put back Priya").dblclick()
        expect(page.locator("#batch-answers li")).to_have_count(1)
        page.keyboard.press("/")
        page.keyboard.type("priya")
        expect(page.locator("#found-all h2")).to_have_text("“priya” is in 2 of 4 sessions.")
        page.locator("#search-all").fill("with step")
        page.locator("#found-all .hit", has_text="step 3").nth(1).click()
        expect(page.locator(".entry.current")).to_have_attribute("aria-label", "Assistant, record 4")
        expect(page.locator("#review-summary")).to_contain_text("Task 3")
        press(page, "Back to the list")
        page.locator("#search-all").fill("layoff")
        press(page, "Scrub “layoff” everywhere")
        expect(page.locator("#batch-answers li")).to_have_count(2)
        listed(flow)
        donate(flow, relay.url)
    texts = stored(relay)
    assert [("Priya" in texts[n], "layoffs" in texts[n]) for n in (1, 2, 3, 4)] == [(True, False)] * 2 + [
        (False, False)
    ] * 2


def test_the_terminal_searches_all_opens_a_hit_and_answers_for_all(home, relay):
    async def story(user):
        await user.sees("2 places in 2 sessions")
        await user.presses("tab", "enter", then="“<NAME_1>” is in 1 record")
        await user.presses("c", then="2 places in 2 sessions")
        await user.presses("tab", "k", "slash", then="Search everything that all")
        await user.sees("Checked", gone=True)
        await user.presses(*"step 3", "enter", then="“step 3” is in 1 of 4 sessions")
        await user.presses("down", "enter", then="record 4 of 4")
        await user.sees("Task 3")
        await user.presses("c", then="Review 4 sessions")
        await user.presses("slash", then="Search everything that all")
        await user.presses(*"layoff", "enter", then="is in 4 of 4 sessions")
        await user.presses("s", then="Review 4 sessions")
        await asyncio.to_thread(eventually, lambda: len(flow.view().run.listing.answers) == 2)

    history(home, 4)
    with Wizard() as flow:
        start(flow, scope=Scope.CONVERSATION)
        drive(flow, story)
        assert not listed(flow).questions.total
        donate(flow, relay.url)
    assert not re.search("Priya|layoffs", "".join(stored(relay).values()))


def test_a_session_that_fails_stops_no_other_and_can_be_tried_again(home, relay, monkeypatch):
    paths = history(home, 4)
    at_work, most, broken = set(), [], {paths[1]}

    def watched(session, *args, **options):
        if session.path in broken:
            raise OSError(28, "No space left on device")
        at_work.add(session.path)
        most.append(len(at_work))
        try:
            return analyse(session, *args, **options)
        finally:
            at_work.discard(session.path)

    monkeypatch.setattr("contextecho_donate.core.result.analyse", watched)
    with Wizard() as flow:
        flow.catalog.all_sessions()
        paths[2].rename(aside := home / "aside")
        batch = start(flow, TERM)
        assert [row.tone for row in batch.rows] == ["good", "bad", "bad", "good"] and max(most) <= os.cpu_count()
        assert "No space" in batch.rows[1].detail and "no file" in batch.rows[2].detail
        flow.answers.scrub_typed("Priya, Friday")
        assert "2 will not be sent" in listed(flow).verdict
        assert [bool(row.receipt) for row in donate(flow, relay.url).rows] == [True, False, False, True]
        broken.clear()
        aside.rename(paths[2])
        flow.go(Step.REVIEW)
        for number in (2, 3):
            flow.retry(number)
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
        assert "“nowhere” matched nowhere" in (batch := start(flow, "nowhere, wants", Scope.CONVERSATION)).unmatched
        assert "wants" not in batch.unmatched
        before = consent(flow, relay=relay.url).digest
        flow.go(Step.REVIEW)
        flow.answers.put_back("Priya")
        assert not listed(flow).questions.total
        flow.undo_answer(listed(flow).answers[-1].id)
        assert [question.text for question in listed(flow).questions.best] == ["Priya"]
        flow.visit(2)
        assert not flow.view().run.review.unmatched
        flow.answers.scrub_typed(TERM)
        flow.go(Step.REVIEW)
        flow.include(3, False)
        now = consent(flow).digest
        with pytest.raises(Blocked, match="changed since"):
            flow.send(before)
        flow.consent.tick(ALL_FOUR[3], False)
        with pytest.raises(BadInput, match="Tick all four"):
            flow.send(now)
        donate(flow, relay.url)
    texts = stored(relay)
    assert sorted(texts) == [1, 2] and TERM not in texts[1] + texts[2]


def test_kept_choices_apply_and_what_is_looser_takes_a_tick(home, relay):
    first, second = history(home, 2)
    second.write_text(second.read_text().replace("work/ledgerline", "work/another"))
    with Wizard() as flow:
        review(flow, first, TERM, Scope.OUTLINE).drop(place_of(flow, "layoffs", "prompt"))
        flow.answers.set_level(TERM, Level.SESSION)
        save(flow, name="Imke Brandvold")
    with Wizard() as flow:
        start(flow, "Friday")
        flow.go(Step.REDACT)
        (other,) = (project.id for project in flow.form.projects.view(waiting=True) if not project.answer)
        flow.form.projects.answer(other, True)
        flow.form.projects.pick_scope(other, Scope.EVERYTHING)
        flow.go(Step.REVIEW)
        rows = listed(flow).rows
        assert [row.detail.partition(":")[0] for row in rows] == ["Outline", "Everything"]
        assert "1 term and 1 dropped message" in rows[0].detail and "own" not in rows[1].detail
        flow.go(Step.REDACT)
        flow.form.edit(terms="", before="Friday")
        flow.go(Step.REVIEW)
        (looser,) = consent(flow, public=True).looser
        assert looser.startswith("1. Task 1") and "named in public" in looser
        with pytest.raises(BadInput, match="Confirm the looser choices"):
            donate(flow, relay.url)
        donate(flow, relay.url, LOOSER)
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
        flow.send(digest := consent(flow, relay=relay.url).digest)
        with pytest.raises(BadInput, match="another step"):
            flow.send(digest)
        eventually(lambda: len(arrived) == 2)
        flow.cancel()
        states = [row.state for row in listed(flow).rows]
        released.set()
        assert states[1:] == ["It may have arrived", "Not tried", "Not tried"] and len(relay.submissions()) == 2
        flow.send_again()
        flow.send_again()
        assert sorted(row.receipt for row in listed(flow).rows) == relay.submissions()
    assert sorted(stored(relay)) == [1, 2, 3, 4]


def test_an_upload_with_a_lost_reply_is_counted_apart_from_those_that_failed(home, relay, monkeypatch):
    history(home, 3)
    monkeypatch.setattr(transport, "PAUSES", ())
    with Wizard() as flow, serving(Line(relay.url)) as line:
        start(flow)
        line.faults["/api/donate"] = [LOSE, (500, {})]
        ended = donate(flow, line.url)
        assert ended.title == "1 sent, 1 may have arrived, 1 did not go through" and sorted(stored(relay)) == [1, 3]
        assert [row.state for row in ended.rows[:2]] == ["It may have arrived", "That did not go through"]
        flow.send_again()
        assert listed(flow).title == "Thank you for 3 sessions" and sorted(stored(relay)) == [1, 2, 3]


def test_a_rate_limit_holds_the_rest_back(home, tmp_path):
    history(home, 4)
    with Wizard() as flow, in_background(Settings(tmp_path / "relay", audit_processes=0, uploads_per_hour=1)) as url:
        start(flow)
        rows = donate(flow, url).rows
        assert rows[0].receipt and [row.state for row in rows[2:]] == ["Not tried"] * 2
        assert all("Try again in 60 min" in row.detail for row in rows[1:])
        flow.save_instead()
        assert listed(flow).title == "1 sent, 3 saved and not sent"
