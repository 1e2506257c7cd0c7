"""`annotate`, as a real process, in Chromium. The scores here are test labels."""

import json
from dataclasses import replace

import pytest
import requests
from playwright.sync_api import expect

from contextecho_consent import CONSENT_FILE
from contextecho_relay_client import receipts
from tests.annotations.kit import JUDGE, MODELS, REASON, number_in, observations, running, stored

expect.set_options(timeout=30_000)
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def run(tmp_path):
    return stored(tmp_path / "run", [replace(row, reply=f"{row.reply} {MARKUP}") for row in observations(positions=1)])


@pytest.fixture
def context(browser):
    context, faults, received = browser.new_context(), [], []
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("requestfinished", lambda request: received.append(request.response().text()))
    yield context
    context.unroute_all(behavior="wait")
    assert faults == [] and received
    assert [word for word in (*MODELS, JUDGE, REASON) if word in "".join(received)] == []
    context.close()


def opened(context, address):
    (page := context.new_page()).goto(address)
    expect(page.locator("#reply")).to_contain_text(MARKUP)
    return page


def press(page, key, then):
    page.keyboard.press(key)
    expect(page.locator("#place")).to_have_text(then)


def test_scoring_by_keyboard_goes_on_after_a_reload_in_a_second_tab_and_after_a_restart(context, run):
    with running(run) as address:
        assert requests.post(f"{address.partition('/?')[0]}/api/reply", json={}, timeout=30).status_code == 403
        page = opened(context, address)
        first = page.inner_text("#reply")
        press(page, "3", "Reply 2")
        press(page, "s", "Reply 3")
        press(page, "0", "Reply 4")
        press(page, "u", "Reply 3")
        press(page, "ArrowLeft", "Reply 2 · skipped")
        press(page, "ArrowLeft", "Reply 1 · you gave it 3")
        page.reload()
        expect(page.locator("#reply")).to_have_text(first)
        press(page, "2", "Reply 3")
        other = opened(context, address)
        press(other, "1", "Reply 4")
        press(page, "ArrowRight", "Reply 4")
        page.dblclick("#score-2", delay=150)
        expect(page.locator("#tally")).to_have_text("3 of 16 scored, 1 skipped")
    page.keyboard.press("1")
    expect(page.locator("#problem")).to_contain_text("was not saved")
    with running(run) as address:
        page = opened(context, address)
        expect(page.locator("#place")).to_have_text("Reply 5")
        expect(page.locator("#tally")).to_have_text("3 of 16 scored, 1 skipped")
        press(page, "Control+z", "Reply 4")


def test_a_set_is_read_agreed_to_and_sent_by_keyboard_alone(context, run, relay):
    with running(run, "--relay-url", relay.url) as address:
        page = opened(context, address)
        for done in range(1, 17):
            page.keyboard.press(str(number_in(page.inner_text("#reply")) % 4))
            expect(page.locator("#tally")).to_have_text(f"{done} of 16 scored")
        page.keyboard.press("r")
        expect(page.locator("#audit")).to_contain_text("These 16 replies")

        def tab_to(selector):
            for _ in range(60):
                page.keyboard.press("Tab")
                if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                    return
            pytest.fail(f"Tab does not reach {selector}")

        tab_to("#rows button")
        page.keyboard.press("Enter")
        expect(page.locator("#audit")).to_contain_text("These 15 replies")
        for _ in range(5):
            expect(page.locator("#send")).to_be_disabled()
            tab_to("#statements input")
            page.keyboard.press("Space")
        shown = page.locator("#rows .text").all_text_contents()
        assert relay.staged() == []
        tab_to("#send")
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        expect(page.locator("#receipt")).to_contain_text("withdraw submission-")
    [sent], [receipt] = relay.staged(), receipts()
    rows = [json.loads(line) for line in relay.file(sent).splitlines()]
    assert [row["reply"] for row in rows] == shown and all(row["score"] == row["judge_score"] for row in rows)
    assert receipt.submission_id == sent and b"[x] I scored every reply" in relay.file(sent, CONSENT_FILE)
