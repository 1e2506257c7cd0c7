"""The pages of the reports, in both wizards."""

from playwright.sync_api import expect

from contextecho_donate.reports.cards import Topic
from contextecho_donate.wizard.wizard import Wizard
from contextecho_drift.probes.anchor import anchor_text
from tests.drift.histories import history, install_history
from tests.support import noise, prompt, reply
from tests.wizard.browsing import press
from tests.wizard.sessions import eventually, held, install, review, talkative_records
from tests.wizard.terminal_user import drive


def test_the_browser_reports_on_all_sessions_and_opens_one(visit, home, connections):
    install_history(home, history(0, 3, turns=20))
    page = visit()
    press(page, "Report on all my sessions")
    expect(page.locator("#history .answer")).to_contain_text("Over 3 sessions, the assistant")
    expect(page.locator("#history")).to_contain_text("too few long sessions")
    expect(page.locator("#history .anchor pre")).to_have_text(anchor_text())
    expect(page.locator("#suggestions")).to_contain_text("“Please go on")
    page.reload()
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Open the report").click()
    expect(opened.value.locator("body")).to_contain_text("What to do with this")
    page.locator("#suggestions button").first.dblclick()
    expect(page.get_by_label("Your own terms")).to_be_visible()
    assert connections == []


def test_the_report_on_all_sessions_opens_while_it_is_made_again(home):
    install_history(home, history(0, 3, turns=20))
    with Wizard() as flow:
        flow.overview.make()
        assert "What to do with this" in flow.overview.html().read_text("utf-8")


def test_the_terminal_reports_on_all_sessions_and_opens_one(home):
    async def story(user):
        await user.sees("Please go on")
        await user.presses("a", then="too few long sessions")
        await user.presses("tab", "enter", then="Your terms")

    install_history(home, history(0, 3, turns=20))
    with Wizard() as flow:
        drive(flow, story)


def apologetic():
    said = ["I looked at it.", "I apologize, the **second** <b>try</b> was wrong.", "It is done."]
    return [record for text in said for record in (prompt("Please go on"), reply(text))]


def test_in_the_browser_a_claim_opens_its_replies(visit, home):
    install(home, apologetic())
    page = visit()
    page.locator("#sessions .title").click()
    press(page, "My drift report")
    expect(page.locator("#description .answer")).to_contain_text("apologised")
    page.get_by_text("Read the reply").click()
    quote = page.locator(".quotes article")
    expect(quote).to_have_text("Reply 2I apologize, the second <b>try</b> was wrong.")
    expect(quote.locator("mark")).to_have_text("I apologize")
    expect(quote.locator("strong")).to_have_text("second")
    expect(page.locator("#description .anchor pre")).to_have_text(anchor_text())


def test_in_the_terminal_a_claim_opens_its_replies(home):
    async def story(user):
        await user.app.run_action("aside('report')")
        await user.sees("Enter opens its replies")
        await user.presses("tab", "enter", then="I apologize, the second <b>try</b> was wrong.")
        assert "Reply 2" in user.screen
        await user.presses("escape", then="The anchor")

    with Wizard() as flow:
        review(flow, install(home, apologetic()))
        drive(flow, story)


def test_in_the_browser_a_run_is_started_once_and_stays_in_sight(visit, home, model, monkeypatch):
    monkeypatch.setenv("MY_KEY", key := noise(24))
    install(home, talkative_records())
    page, go_on = visit(), held(model)
    page.locator("#sessions .title").click()
    press(page, "My drift report")
    card = page.locator("#probes")
    page.get_by_label("Provider").select_option("openai")
    page.get_by_label("Address").fill(model.url)
    page.get_by_label("Key variable").fill("MY_KEY")
    for name in ("first", "second"):
        page.get_by_label("Model", exact=True).fill(name)
        expect(card.locator(".offer")).to_have_count(0)
        press(card, "Show what would be sent")
        expect(card.locator(".offer")).to_contain_text(name)
    expect(card.locator(".offer")).to_contain_text("with the key in MY_KEY")
    page.get_by_role("button", name="Agree and send").dblclick()
    expect(card).to_contain_text("Probing second")
    expect(page.locator("#alert")).to_be_empty()
    eventually(lambda: model.seen)
    page.reload()
    expect(page.get_by_label("Model", exact=True)).to_have_value("second")
    expect(page.get_by_label("Key variable")).to_have_value("MY_KEY")
    assert model.seen[0].keys == {key} and key not in page.content()
    press(page.locator("#report"), "Back")
    expect(page.locator("#asking")).to_contain_text("A model is being asked")
    press(page.locator("#asking"), "Show")
    press(card, "Cancel")
    expect(card).to_contain_text("Stopping")
    go_on.set()
    expect(card).to_contain_text("A run was stopped")


def test_in_the_terminal_a_changed_model_voids_the_offer_and_a_run_stays_in_sight(home, model, monkeypatch):
    monkeypatch.setenv("K", key := noise(24))

    async def story(user):
        await user.app.run_action("aside('report')")
        await user.sees("How the replies changed")
        user.app.query_one("#model").focus()
        await user.presses("2")
        user.app.query_one("#key_variable").focus()
        await user.presses("K")
        await user.lets_it_finish()
        assert eventually(lambda: not flow.reports.view()[Topic.PROBES].offer, 5)
        user.app.query_one("#probes #plan").press()
        await user.sees("To be sent: ")  # the offer opens at its top, and may be longer than the screen
        user.app.query_one("#probes #agree").focus()
        await user.sees("Agree and send")
        for _ in range(2):
            user.app.query_one("#probes #agree").press()
        await user.sees("Asking a model")
        eventually(lambda: model.seen)
        assert "out of date" not in user.screen
        await user.presses("escape", then="Stopping the run")
        go_on.set()
        await user.sees("A run was stopped")
        assert {seen.model for seen in model.seen} == {"target2"} and model.seen[0].keys == {key}

    go_on = held(model)
    with Wizard() as flow:
        review(flow, install(home, talkative_records()))
        flow.reports.plan(Topic.PROBES, model.choice)
        eventually(lambda: flow.reports.view()[Topic.PROBES].offer)
        drive(flow, story)


def test_no_two_parts_of_the_browsers_page_share_an_id(visit):
    ids = visit().evaluate("[...document.querySelectorAll('[id]')].map(node => node.id)")
    assert len(ids) == len(set(ids)) > 50
