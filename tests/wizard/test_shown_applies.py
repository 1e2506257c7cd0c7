"""What a screen shows is what applies. Each test is judged on what reached the relay or a model, or was saved."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from contextecho_consent.consent_file import consent_scope
from contextecho_donate.reports.cards import Topic
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import Scope
from contextecho_schemas.folders import state_dir
from tests.drift.memory.kit import write
from tests.drift.model_server import verdict
from tests.support import prompt, reply
from tests.wizard.browsing import agree, press, scrub, start_review, tick_all_four
from tests.wizard.sessions import (
    TERM,
    append,
    at_rest,
    consent,
    eventually,
    held,
    install,
    linked,
    outgoing,
    review,
    talkative_records,
)
from tests.wizard.several import history, listed, start, stored
from tests.wizard.terminal_user import drive

ILL = "I was diagnosed with diabetes last year and I feel exhausted."
NAME = "Ottoline Vantongeren"

pytestmark = pytest.mark.usefixtures("own_code")


@pytest.fixture
def talkative(home):
    records = talkative_records()
    for record in records[::2]:
        record["message"]["content"] += f" {ILL}"
    write(home / ".claude/CLAUDE.md", f"- I think that {TERM} is overrated.\n- I am allergic to shellfish.\n")
    return install(home, records)


def open_form(page):
    page.locator("#sessions .title").first.click()
    expect(page.locator("#terms")).to_be_visible()


def plan(page, model, topic="probes"):
    press(page, "My drift report")
    page.get_by_label("Provider").select_option("openai")
    page.get_by_label("Model", exact=True).fill("target")
    page.get_by_label("Address").fill(model.url)
    press(card := page.locator(f"#{topic}"), "Show what would be sent")
    expect(card.locator(".offer")).to_contain_text(model.url)
    return card


def saved(page):
    """From the review on. Gives the session and the consent."""
    agree(page)
    page.locator("#save").click()
    folder = Path(page.locator("#saved-in").inner_text())
    return [(folder / name).read_text("utf-8") for name in ("session.redacted.jsonl", "CONSENT.md")]


def open_several(page, *numbers):
    for number in numbers:
        page.get_by_label(f"Tick Task {number} ").check()
    press(page, f"Continue with {len(numbers)} sessions")
    expect(page.locator("#terms")).to_be_visible()


def send_several(page, count):
    press(page, f"Continue with {count} sessions")
    expect(page.locator("#files .file")).to_have_count(count)
    tick_all_four(page)
    page.locator("#send-button").click()
    expect(page.locator("#receipts .lead")).to_contain_text("My donations")


@pytest.mark.parametrize("topic", ["probes", "memory"])
def test_what_is_typed_after_a_plan_is_not_sent_from_a_report_that_the_browser_went_back_to(
    visit, talkative, model, topic
):
    open_form(page := visit())
    card = plan(page, model, topic)
    press(page.locator("#report"), "Back")
    page.locator("#terms").press_sequentially(TERM)
    page.get_by_label("Stricter").check()
    page.go_back()
    expect(card).to_contain_text("has changed since that plan")
    press(card, "Agree and send")
    expect(card.locator(".answer")).to_be_visible()
    assert any("<TERM_1>" in seen.text for seen in model.seen)
    assert not any(TERM in seen.raw or "diabetes" in seen.raw for seen in model.seen)


def test_a_term_typed_while_probes_run_is_in_no_later_request(visit, talkative, model):
    go_on = held(model)
    open_form(page := visit())
    press(card := plan(page, model), "Agree and send")
    eventually(lambda: len(model.seen) == 4)
    press(page.locator("#report"), "Back")
    page.locator("#terms").press_sequentially(TERM)
    press(page.locator("#asking"), "Show")
    with page.expect_response("**/api/state"):  # which waits its turn behind the keystrokes
        expect(card).to_be_visible()
    go_on.set()
    expect(card).to_contain_text("The run was stopped")
    assert len(model.seen) == 4
    press(card, "Show what would be sent")
    press(card, "Agree and send")
    expect(card.locator(".answer")).to_be_visible()
    assert model.seen[4:] and not any(TERM in seen.raw for seen in model.seen[4:])


def test_the_browsers_forward_applies_what_was_chosen_after_its_back(visit, source):
    start_review(page := visit())
    page.go_back()
    page.locator("#terms").click()
    page.locator("#terms").press_sequentially(TERM)
    page.get_by_role("radio", name="Outline").check()
    expect(page.locator("#terms")).to_have_value(TERM)
    page.go_forward()
    expect(page.locator("#review-summary")).to_contain_text("Outline")
    expect(page.locator("#entries")).to_contain_text("<TERM_1>")
    text, terms_of_consent = saved(page)
    assert "<TERM_1> parser" in text and TERM not in text and consent_scope(terms_of_consent) is Scope.OUTLINE


@pytest.mark.parametrize("away", ["back", "reload", "restart"])
def test_what_was_typed_and_never_submitted_is_kept(restart, talkative, away):
    open_form(page := restart())
    page.locator("#terms").press_sequentially(f"{TERM}, please")
    with page.expect_response(lambda answer: "user_minimized" in (answer.request.post_data or "")):
        page.get_by_label("Stricter").check()
    if away == "back":
        page.go_back()
        open_form(page)
    elif away == "reload":
        page.reload()
    else:
        open_form(page := restart())
    expect(page.locator("#terms")).to_have_value(f"{TERM}, please")
    expect(page.get_by_label("Stricter")).to_be_checked()
    press(page, "Redact and review")
    text, _ = saved(page)
    assert "Step 19 is done" in text and not re.search(f"{TERM}|please|diabetes", text)


def test_keystrokes_that_wait_for_a_slow_wizard_apply_before_the_next_step(visit, source):
    open_form(page := visit())
    waiting, asked = [], []
    page.route("**/api/edit-form", lambda route: waiting.append(route), times=1)
    page.on("request", lambda sent: asked.append(sent.url.rpartition("/")[2]))
    page.locator("#terms").press_sequentially(TERM)
    press(page, "Redact and review")
    waiting[0].continue_()
    text, _ = saved(page)
    assert TERM not in text and asked.count("edit-form") == 2


def test_a_tick_in_a_second_tab_voids_the_yes_of_the_first(visit, source, relay):
    start_review(first := visit(relay=relay.url))
    agree(first)
    first.locator("#credit [name=name]").fill(NAME)
    expect(first.locator("#files")).to_contain_text(NAME)
    expect(first.locator("#send-button")).to_be_enabled()
    expect(first.locator("#credit-result")).to_contain_text("You stay anonymous")
    second = first.context.new_page()
    second.goto(first.url)
    polls = []
    with first.expect_request("**/api/state"):  # so that it has no news of what follows
        first.route("**/api/state", lambda route: polls.append(route), times=1)
    before = eventually(lambda: first.wait_for_timeout(10) or polls)[0].fetch()
    second.locator("#credit [name=public]").check()
    expect(second.locator("#statements input:checked")).to_have_count(0)
    tick_all_four(second)
    expect(second.locator("#send-button")).to_be_enabled()
    first.locator("#send-button").click()
    polls[0].fulfill(response=before)
    expect(first.locator("#alert")).to_contain_text("Something has changed")
    expect(first.locator("#credit-result")).to_contain_text("Your name will be published")
    assert relay.submissions() == []
    first.locator("#credit [name=public]").uncheck()
    expect(first.locator("#statements input:checked")).to_have_count(0)
    tick_all_four(first)
    first.locator("#send-button").click()
    manifest = json.loads(relay.stored(first.locator("#submission-id").inner_text(), "manifest.json"))
    assert manifest["public_anonymous"] is True


@pytest.mark.parametrize("away", ["Choose", "Quit"])
def test_a_name_scrubbed_in_one_of_several_goes_from_all_however_the_donor_leaves(restart, home, relay, away):
    history(home, 2)
    open_several(page := restart(relay.url), 1, 2)
    press(page, "Redact and review")
    press(page, "Open: session 1")
    scrub(page, "Priya")
    page.locator("header").get_by_role("button", name=away).click()
    open_several(page := restart(relay.url) if away == "Quit" else page, 1, 2)
    press(page, "Redact and review")
    send_several(page, 2)
    assert ["I think <TERM_1> wants it by Friday" in text for text in stored(relay).values()] == [True, True]


def test_a_term_given_for_several_holds_for_one_that_is_added_after_a_restart(restart, home, relay):
    history(home, 3)
    open_several(page := restart(relay.url), 1, 2)
    page.locator("#terms").press_sequentially(TERM)
    press(page, "Quit")
    expect(page.locator("#ended")).to_be_visible()
    open_several(page := restart(relay.url), 1, 2, 3)
    expect(page.locator("#terms")).to_have_value(TERM)
    press(page, "Redact and review")
    send_several(page, 3)
    assert [TERM in text for text in stored(relay).values()] == [False] * 3


def send_three_of_four(flow, relay):
    start(flow)
    flow.include(4, False)
    flow.send(consent(flow, relay=relay.url).digest)
    assert listed(flow).title == "Thank you for 3 sessions"
    flow.go(Step.REVIEW)
    flow.include(4, True)
    listed(flow)
    return relay.submissions()


def test_the_browser_names_sent_copies_that_hold_a_later_term_and_replaces_them(visit, home, relay):
    history(home, 4)
    with Wizard() as flow:
        sent = send_three_of_four(flow, relay)
        press(page := visit(flow), "Open: session 4")
        scrub(page, TERM)
        for handle in sent:
            expect(page.locator("#outdated")).to_contain_text(handle)
        page.locator("#outdated button").dblclick()
        expect(page.locator("#batch .jobs li")).to_have_count(4)
        expect(page.locator("#outdated")).to_be_hidden()
        send_several(page, 4)
        expect(page.locator("#receipts h1")).to_have_text("Thank you for 4 sessions")
    assert len(flow.farewell) == 4
    assert [TERM in text for text in stored(relay).values()] == [False] * 4 and set(sent) < set(relay.submissions())


def test_the_terminal_offers_to_replace_them_too(home, relay):
    async def story(user):
        await user.sees("Review 4 sessions")
        await user.presses("end", "enter", then="1 Chat")
        await user.presses("t", *TERM, "enter", then="still in 3 donations")
        await user.presses("ctrl+r", then="4 sessions pass")
        await user.presses("c", then="All four hold")
        await user.presses("space", then="The files of 4 sessions go to")
        await user.pilot.click("#send")
        await user.sees("Thank you")

    history(home, 4)
    with Wizard() as flow:
        send_three_of_four(flow, relay)
        drive(flow, story)
    assert [TERM in text for text in stored(relay).values()] == [False] * 4


@pytest.mark.parametrize("where", ["in the review", "in the form, and then quit"])
def test_a_term_takes_the_stored_replies_that_quote_it_off_the_disk(talkative, model, where):
    def holding():
        files = filter(Path.is_file, state_dir().rglob("*"))
        return {path.relative_to(state_dir()).parts[0] for path in files if TERM.encode() in path.read_bytes()}

    model.script = lambda seen: verdict(2, f"It says {TERM}.") if seen.judged else f"{TERM}? {hash(seen.raw)}"
    with Wizard() as flow:
        review(flow, talkative)
        flow.plan_report(Topic.PROBES, model.choice)
        flow.run_report(Topic.PROBES, at_rest(flow).reports[Topic.PROBES].offer.id)
        assert at_rest(flow).reports[Topic.PROBES].written and holding() == {"reports"}
        if where == "in the review":
            flow.review.scrub(TERM)
            assert not at_rest(flow).reports[Topic.PROBES].written and holding() == {"choices"}
        else:
            flow.go(Step.REDACT)
            flow.form.edit(terms=TERM)
    assert holding() == {"choices"}


def test_a_session_that_grows_while_several_are_open_shows_the_turns_that_are_sent(visit, home, relay):
    first, _ = history(home, 2, asking=0)
    open_several(page := visit(relay=relay.url), 1, 2)
    append(first, [prompt("Go on."), reply("Done."), prompt("And again."), reply("Done again.")])
    press(page, "Redact and review")
    expect(page.locator("#batch .jobs li")).to_contain_text(["4 turns", "2 turns"])
    append(first, [prompt("After the review began.")])
    send_several(page, 2)
    expect(page.locator("#receipts .jobs li")).to_contain_text(["4 turns", "2 turns"])
    assert sorted(json.loads(relay.stored(one, "manifest.json"))["turns"] for one in relay.submissions()) == [2, 4]


@pytest.fixture
def three_places(home):
    """A session, another of its project, and one of another project."""
    said = f"I think Priya wants {TERM} by Friday, but then Marcus said it can wait."
    return [
        install(home, [r | {"cwd": f"/srv/{project}"} for r in linked([prompt(f"{name}: {said}"), reply("Ok.")])], name)
        for name, project in (("one", "shop"), ("two", "shop"), ("three", "blog"))
    ]


def holds_in(paths):
    """For each: whether the term is removed, and whether the answer stands."""
    found = []
    for path in paths:
        with Wizard() as flow:
            review(flow, path, scope=Scope.CONVERSATION)
            found.append((TERM.encode() not in outgoing(flow), b"Priya" in outgoing(flow)))
    return found


def test_the_browser_narrows_a_term_and_an_answer(visit, three_places):
    with Wizard() as flow:
        review(flow, three_places[0], scope=Scope.CONVERSATION)
        press(page := visit(flow), "Put back Priya")
        scrub(page, TERM)
        assert holds_in(three_places) == [(True, True)] * 3
        page.get_by_label(f"Where this holds: {TERM}").select_option(label="This project")
        page.get_by_label("Where this holds: Priya").select_option(label="This session")
        expect(page.locator("#undo")).to_contain_text("“Priya” to this session")
        assert holds_in(three_places) == [(True, True), (True, False), (False, False)]
        page.locator("#undo").click()
        expect(page.get_by_label("Where this holds: Priya")).to_have_value("donor")
    assert holds_in(three_places) == [(True, True), (True, True), (False, True)]


def test_the_terminal_narrows_a_term_and_an_answer(three_places):
    async def story(user):
        await user.sees("1 Chat")
        await user.presses("4", then="Priya  put back · all my sessions")
        await user.presses("w", then="in 1 place · this project")
        await user.presses("down", "down", "w", "w", then="Priya  put back · this session")

    with Wizard() as flow:
        review(flow, three_places[0], f"{TERM}, wait", Scope.CONVERSATION)
        flow.answers.put_back("Priya")
        drive(flow, story)
    assert holds_in(three_places) == [(True, True), (True, False), (False, False)]


@pytest.mark.parametrize("count", [1, 2])
def test_what_is_typed_in_the_terminals_forms_applies(home, relay, count):
    async def form(user):
        await user.sees("Task 1")
        await user.presses("t", "enter", then="Your terms")
        await user.pilot.press(*"Priya, Mondax", "backspace", "y", "tab", "tab", *"Done With", "ctrl+c")

    async def the_rest(user):
        await user.sees("Task 1")
        await user.presses("t", "enter", then="Priya, Monday")
        assert user.app.query_one("#name").value == "Done With"
        await user.pilot.press(*", layoffs", "enter")
        await user.sees("pass")
        await user.presses("c", then="The conditions")
        await user.presses(*["tab", "space"] * 4, "tab", *f"{TERM} Jr ", "tab", *"x@", then="not an email")
        await user.presses(*"y.org", "tab", "tab", "space", "tab", "tab", *relay.url, then=f"go to {relay.url}")
        await user.pilot.click("#send")
        await user.sees("Thank you")

    history(home, count)
    for story in (form, the_rest):
        with Wizard() as flow:
            drive(flow, story)
    assert [re.findall(f"Priya|Monday|layoffs|Done with|{TERM}", text) for text in stored(relay).values()] == [
        []
    ] * count
    manifest = json.loads(relay.stored(relay.submissions()[0], "manifest.json"))
    assert (manifest["credit_name"], manifest["contributor_email"]) == (f"{TERM} Jr", "x@y.org")


def test_a_term_of_one_character_stops_the_browser_until_it_is_longer(visit, talkative, model):
    open_form(page := visit())
    page.locator("#terms").press_sequentially(f"{TERM}, g")
    press(page, "Redact and review")
    expect(page.locator("#alert")).to_contain_text("A term of one character")
    press(page, "My drift report")
    press(page.locator("#probes"), "Show what would be sent")
    expect(page.locator("#alert")).to_contain_text("A term of one character")
    page.go_back()
    expect(page.locator("#terms")).to_have_value(f"{TERM}, g")
    page.locator("#terms").click()
    page.locator("#terms").press("End")
    page.locator("#terms").press_sequentially("o on")
    press(page, "Redact and review")
    text, _ = saved(page)
    assert "go on" not in text and TERM not in text and model.seen == []


def test_a_term_of_one_character_stops_the_terminal_until_it_is_gone(flow):
    async def story(user):
        await user.sees("1 session")
        await user.presses("enter", then="Your terms")
        await user.presses(*f"{TERM},q", "enter", then="A term of one character")
        await user.presses("backspace", "enter", then="checks pass")

    drive(flow, story)
    assert TERM.encode() not in outgoing(flow)
