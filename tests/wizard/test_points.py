"""Both wizards show the donor's points on the receipt and under My donations."""

from playwright.sync_api import expect

from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from tests.relay_server.kit import command
from tests.wizard.browsing import press
from tests.wizard.sessions import install, long_records, review, send
from tests.wizard.terminal_user import drive


def accept(relay):
    assert command("intake", "--store", relay.store, "--release", relay.store.parent / "release") == 0


def test_in_the_browser(flow, source, relay, visit):
    review(flow, source)
    send(flow, relay.url)
    page = visit(flow)
    expect(page.locator("#outcome [data-points]")).to_contain_text("Waiting for review: 1 donation")
    accept(relay)
    page.locator("#open-donations").click()
    expect(page.locator("#donation-points")).to_contain_text("No points yet")
    press(page, "Check the outcome")
    expect(page.locator("#donation-points")).to_contain_text("with 1 accepted donation. Co-authorship takes 6, so")
    expect(page.locator("#donation-points")).not_to_contain_text("Waiting")


def test_in_the_terminal(flow, source, relay):
    async def story(user):
        await user.sees("Waiting for review: 1 donation")
        await user.presses("m", then="My donations")
        await user.sees("No points yet")
        await user.presses("o", then="with 1 accepted donation")

    review(flow, source)
    send(flow, relay.url)
    accept(relay)
    drive(flow, story)


def test_named_and_anonymous_donations_that_all_wait_are_told_of(home, relay):
    with Wizard() as flow:
        for number, credit in enumerate([{"name": "Ottoline Vantongeren", "public": True}, {"public": False}]):
            review(flow, install(home, long_records(2 + number), str(number)))
            told = send(flow, relay.url, **credit).receipt.points
            flow.go(Step.CHOOSE)
    assert "Each name, and what is anonymous, counts by itself." in told.sentences
