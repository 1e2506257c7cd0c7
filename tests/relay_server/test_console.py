"""The console in Chromium, against a real relay."""

import pytest

from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store, log_event
from contextecho_relay_server.storage.tables import Status, Submission, Ticket
from tests.relay_server.kit import ADMIN_TOKEN, MARA, QUINN, STRAY_EMAIL, bundle, new_secret, ok
from tests.support import chromium, read_jsonl, tool_result

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
SECRET = new_secret()
MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>'


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium())


@pytest.fixture
def page(browser, relay):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(relay.url) or faults.append(request.url))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"{relay.url}/admin")
    yield page
    assert page.locator("main img, main b").count() == 0
    page.close()
    assert faults == []


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()


def sign_in(page, token=ADMIN_TOKEN):
    page.get_by_label("Admin token").fill(token)
    press(page, "Sign in")


def told(page, text):
    expect(page.get_by_role("status")).to_contain_text(text)


def test_nothing_shows_without_the_token(relay, page):
    mine = relay.donate(bundle())
    sign_in(page, "wrong")
    told(page, "wrong or absent")
    assert mine not in page.content()
    sign_in(page)
    expect(page.get_by_role("link", name=mine)).to_be_visible()
    assert ADMIN_TOKEN not in page.url
    press(page, "Sign out")
    page.reload()
    expect(page.get_by_label("Admin token")).to_be_visible()


def test_a_held_submission_is_read_scrubbed_and_judged(relay, page):
    earlier = relay.donate(bundle())
    given = bundle(
        length=70, say=[MARKUP], extra=[tool_result(f"to: {STRAY_EMAIL}")], donor=QUINN | {"name": "<b>Zo</b>"}
    )
    mine = relay.donate(given, SECRET)
    sign_in(page)
    press(page, mine, "link")
    expect(page.get_by_role("link", name=earlier)).to_be_visible()
    press(page, "line 142")
    expect(page.locator(".flagged")).to_contain_text(STRAY_EMAIL)
    press(page, "Earlier")
    press(page, "Later")
    expect(page.get_by_text(MARKUP)).to_be_visible()

    page.get_by_label("Reason, which the donor sees").fill("Half a thought")
    page.get_by_label("Terms, one a line").fill(STRAY_EMAIL.upper())
    press(page, "Search")
    expect(page.get_by_role("cell", name=STRAY_EMAIL, exact=True)).to_be_visible()
    press(page, "Scrub")
    told(page, "Replacements made: 1")
    expect(page.get_by_text("No findings.")).to_be_visible()

    expect(page.get_by_label("Reason, which the donor sees")).to_have_value("Half a thought")
    page.get_by_label("Reason, which the donor sees").clear()
    press(page, "Reject")
    told(page, "needs a reason")
    page.get_by_label("Reason, which the donor sees").fill("It quotes a customer.")
    press(page, "Reject")
    told(page, "Rejected")
    assert ok(relay.owner("outcome", mine, SECRET))["reason"] == "It quotes a customer."
    press(page, "Accept")
    told(page, "Accepted")
    assert ok(relay.owner("outcome", mine, SECRET))["status"] == "accepted"
    press(page, "Delete")
    told(page, "is deleted")
    assert relay.staged() == [earlier]


def test_tickets_reset_and_backfill(relay, page):
    mine = relay.donate(bundle(donor=MARA))
    ok(relay.post("metadata-update", submission_id=mine, credit_name=MARKUP))
    ok(relay.post("metadata-update", submission_id=mine, public_anonymous=False))
    ok(relay.post("support-request", submission_id=mine, reason="wrong_session", message=MARKUP))
    sign_in(page)
    press(page, "Tickets", "link")
    expect(page.get_by_text("publish the name of an anonymous donor")).to_be_visible()
    expect(page.get_by_text(MARKUP)).to_have_count(2)
    for name, notice in (("Decline", "Declined"), ("Approve", "Credit changed"), ("Resolve", "Resolved")):
        press(page, name)
        told(page, notice)
    assert (relay.entry(mine)["credit_name"], relay.entry(mine)["public_anonymous"]) == (MARKUP, True)

    press(page, "Index", "link")
    press(page, "Reset")
    told(page, "no longer blocks")
    assert not relay.entry(mine)["indexed"]
    press(page, "Backfill")
    told(page, "added 1")
    press(page, "Log", "link")
    expect(page.get_by_role("cell", name="reset one")).to_be_visible()


def test_accepting_two_copies_publishes_the_longer(relay, page, maintainer):
    pytest.importorskip("pyarrow")
    short, long = (relay.donate(bundle(length=turns, donor_device_id=""), new_secret()) for turns in (10, 70))
    sign_in(page)
    for copy, notice in ((long, "It goes into the release"), (short, f"{long} goes further")):
        press(page, "Queue", "link")
        press(page, copy, "link")
        expect(page.get_by_text("same donor")).to_be_visible()
        press(page, "Accept")
        told(page, notice)
    assert (maintainer.intake(), maintainer.export()) == (0, 0)
    [row] = read_jsonl(maintainer.out / "data/donations/ledger.jsonl")
    assert (row["submission_id"], row["turns"]) == (long, 70)
    assert [len(read_jsonl(path)) for path in maintainer.out.glob("data/sessions/*")] == [140]


def test_long_lists_come_a_page_at_a_time(relay, page):
    with Store(Settings(store=relay.store)) as store, store.db.writing() as session:
        for number in range(51):
            name, when = f"submission-{number:08}", f"2026-03-04T10:{number:02}"
            status = Status.PENDING if number else Status.HELD
            session.add(Submission(id=name, status=status, submitted_utc=when, updated_utc=when))
            session.add(Ticket(id=f"support-{number}", kind="support", submission_id=name, fields={}))
            log_event(session, "submitted", submission_id=name)
    assert len(ok(relay.admin("GET", "submissions"))["submissions"]) == 51
    sign_in(page)
    expect(page.get_by_role("button", name="Waiting 51")).to_be_visible()
    expect(page.locator("tbody tr").first).to_contain_text("held")
    for view in ("Queue", "Index", "Log", "Tickets"):
        press(page, view, "link")
        expect(page.get_by_text("1 to 50 of 51")).to_be_visible()
        listed = page.locator("tbody a").all_inner_texts()
        press(page, "Next")
        expect(page.get_by_text("51 to 51 of 51")).to_be_visible()
        assert len({*listed, *page.locator("tbody a").all_inner_texts()}) == 51 == len(listed) + 1
