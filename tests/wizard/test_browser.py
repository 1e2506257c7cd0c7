"""The browser wizard, in real Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from contextecho_donate.wizard.wizard import Wizard
from tests.relay_client.stand_ins import OriginalRelay, serving
from tests.support import TOOLS, missing
from tests.wizard.browsing import SELECT, agree, press, start_review
from tests.wizard.sessions import (
    EMAIL,
    NAMES,
    TERM,
    TOKEN,
    eventually,
    hostile_records,
    install,
    install_fork,
    long_records,
    outgoing,
    questionable_records,
    review,
    send,
    suspect_records,
    talkative_records,
    with_a_project,
)


def test_from_the_list_to_a_receipt(visit, relay, expected_bytes, connections):
    page = visit(relay=relay.url)
    start_review(page)
    page.locator(".kind-prompt .text").first.evaluate(SELECT, "arse")  # a sloppy selection
    page.locator("#scrub-selection").click()
    expect(page.locator("#entries")).not_to_contain_text("parser")
    press(page.locator(".kind-prompt", has_text="layoffs"), "Drop")
    expect(page.locator("#entries")).not_to_contain_text("layoffs")

    page.reload()
    expect(page.locator("#changes li")).to_have_count(2)
    press(page, "Continue")
    expect(page.locator("#files .file")).to_have_count(3)
    expect(page.locator("#consent input:checked")).to_have_count(0)
    for box in page.locator("#statements input").all():
        expect(page.locator("#send-button")).to_be_disabled()
        box.check()
    assert connections == []
    page.locator("#send-button").click()

    stored = relay.stored(page.locator("#submission-id").inner_text())
    assert stored == expected_bytes and b"<MESSAGE_REMOVED>" in stored and b"changelog" in stored
    assert not any(private.encode() in stored for private in ("parser", "layoffs", EMAIL, TOKEN, "ibrandvold"))
    assert {address[:2] for address in connections} == {("127.0.0.1", int(relay.url.rpartition(":")[2]))}


def test_scripts_markup_and_escape_codes_are_shown_as_text(visit, home, hostile_question):
    install(home, hostile_records())
    page = visit()
    expect(page.locator("#sessions")).to_contain_text("<script>window.ran = 1</script>")
    start_review(page, "everything")
    page.get_by_label("All records").check()
    expect(page.locator(".entry")).to_have_count(6)
    for fold in page.locator(".fold").all():
        fold.click()
    page.locator("#search").fill("onerror")
    expect(page.locator("#hits li")).to_have_count(6)
    expect(page.locator(".kind-prompt mark").first).to_be_visible()  # its buttons are drawn anew with the marks
    press(page.locator(".kind-prompt"), "Raw")
    for shown in ("#questions .mono", "#raw-text", ".kind-prompt", ".kind-tool_result .body"):
        expect(page.locator(shown)).to_contain_text("<script>window.ran = 1</script><img src=")
    assert "␛[31mred" in page.locator(".kind-prompt").inner_text()
    assert not re.search("[\x1b\x07\u202e]", page.content())
    assert page.locator("main script, main img").count() == 0 and page.evaluate("window.ran") is None


def test_axe_finds_nothing_serious_on_any_step_in_either_theme(visit, source, relay):
    axe = TOOLS / "axe" / "node_modules" / "axe-core" / "axe.min.js"
    if not axe.exists():
        missing("axe-core")
    page = visit(relay=relay.url)
    page.evaluate(axe.read_text("utf-8"))

    def check(ready):
        expect(page.locator(ready).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 1024
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            found = page.evaluate("axe.run({ resultTypes: ['violations'] })")
            serious = [v for v in found["violations"] if v["impact"] in ("serious", "critical")]
            assert found["passes"] and [(v["id"], [n["html"] for n in v["nodes"]]) for v in serious] == [], ready

    check("#sessions .title")
    page.locator("#sessions .title").click()
    check("#model-offer")
    press(page, "Redact and review")
    page.locator(".group summary", has_text="Email").click()
    page.locator("#checks summary").click()
    page.locator(".fold").first.click()
    check(".group li")
    page.locator("#search").fill("parser")
    expect(page.locator(".kind-prompt mark").first).to_be_visible()
    check("#hits li")
    press(page.locator(".kind-prompt").first, "Raw")
    check("#raw-text .text")
    page.keyboard.press("Escape")
    press(page, "My drift report")
    check("#description .answer")
    press(page, "Back")
    agree(page)
    check("#files .file")
    page.locator("#send-button").click()
    check("#submission-id")
    press(page, "My donations")
    check("#donation-list article")


def test_the_keyboard_alone_reviews_and_saves(visit, source):
    page = visit()

    def tab_to(selector):
        expect(page.locator(selector).first).to_be_enabled()
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reached {selector}")

    def enter(selector, then):
        tab_to(selector)
        page.keyboard.press("Enter")
        expect(page.locator(then).first).to_be_visible()

    enter("#sessions .title", then="#redact")
    enter("#redact .primary", then=".entry")
    tab_to("#conversation")
    page.keyboard.type("jjjx")
    expect(page.locator(".dropped")).to_have_count(1)
    page.keyboard.press("Control+z")
    expect(page.locator("#entries")).to_contain_text("layoffs")
    enter("#to-consent", then="#files .file")
    for _ in range(4):
        tab_to("#statements input")
        page.keyboard.press("Space")
    enter("#save", then="#saved-in")


def test_removed_values_are_hidden_found_and_restored(visit, source):
    page = visit()
    start_review(page, "conversation")
    page.locator(".group summary", has_text="Provider tokens").click()
    page.locator(".group summary", has_text="Email").click()
    expect(page.get_by_role("button", name="Show the original")).to_have_count(2)
    expect(page.get_by_role("button", name="Restore")).to_have_count(1)
    assert EMAIL not in page.content()
    press(page, "Show the original of <EMAIL_1>")
    expect(page.locator(".original:visible")).to_have_text(EMAIL)
    page.locator(".place", has_text="<SECRET_1>").click()
    expect(page.locator(".entry.current .body mark")).to_have_text("<SECRET_1>")
    press(page.locator("#results"), "Close")
    press(page, "Restore <EMAIL_1>")
    expect(page.locator("#entries")).to_contain_text(EMAIL)


def test_a_finding_blocks_the_next_step_and_leads_to_its_place(visit, source, missed_email):
    page = visit()
    start_review(page)
    expect(page.locator("#to-consent")).to_be_disabled()
    page.locator("#findings button").first.click()
    expect(page.locator("#raw-text")).to_contain_text(missed_email)
    page.keyboard.press("Escape")
    press(page.locator(".entry.current"), "Drop")
    expect(page.locator("#to-consent")).to_be_enabled()


def test_a_long_session_is_scrolled_and_searched_a_window_at_a_time(visit, home):
    install(home, long_records(1000))
    page = visit()
    start_review(page)
    scroll = "(pane) => pane.scrollBy(0, 4000) ?? pane.textContent.includes('Answer number 200.')"
    eventually(lambda: page.locator("#conversation").evaluate(scroll))
    assert page.locator(".entry").count() <= 240
    page.locator("#search").fill("number 987 about")
    page.locator("#hits button").click()
    expect(page.locator(".entry.current mark")).to_be_in_viewport()
    press(page.locator(".entry.current"), "Drop all after")
    expect(page.locator("#ending")).to_contain_text("Everything after this is dropped")
    expect(page.locator("#review-summary")).to_contain_text("1,975 records")


def test_a_jump_is_not_lost_to_an_edit_that_lands_meanwhile(visit, flow, home):
    review(flow, install(home, long_records(200), "long"))
    page, held = visit(flow), []
    expect(page.locator(".entry").first).to_be_visible()
    page.route("**/api/around", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/around"):
        page.locator("#conversation").press("End")
    flow.review.scrub("parser")
    expect(page.locator("#changes")).to_contain_text("scrubbed in")
    held[0].continue_()
    expect(page.get_by_text("Question number 199 about the <TERM_1>")).to_be_in_viewport()


def test_a_fork_is_marked_in_the_list_and_in_the_review(visit, home, source):
    install_fork(home)
    page = visit()
    expect(page.locator("#sessions .title")).to_have_count(2)
    expect(page.locator("#sessions tr", has_text="Fork")).to_contain_text("Codex")
    for agent, marked in (("Codex", True), ("Claude Code", False)):
        page.locator("#sessions tr", has_text=agent).locator(".title").click()
        press(page, "Redact and review")
        expect(page.locator("#review-summary")).to_be_visible()
        expect(page.get_by_text("its earlier history is in another file")).to_be_visible(visible=marked)
        page.locator("#steps button").first.click()


def test_with_no_sessions_it_says_where_it_looked_and_offers_the_sample(visit, home):
    page = visit()
    expect(page.locator("#looked-in")).to_contain_text(str(home / ".claude" / "projects"))
    page.get_by_label("Or open a file").fill("nowhere.jsonl")
    press(page, "Open")
    expect(page.locator("#alert")).to_contain_text("There is no file")
    press(page, "Try the sample session")
    press(page, "Redact and review")
    expect(page.locator("#practice")).to_be_visible()


def test_each_question_takes_one_key(visit, home):
    install(home, suspect_records())
    page = visit()
    start_review(page, "conversation")
    first, second = page.locator("#questions li .mono").all_inner_texts()
    page.locator("#questions .hit").first.press("k")
    expect(page.locator("#questions li .mono")).to_have_text([second])
    page.keyboard.press("b")
    expect(page.locator("#questions li")).to_have_count(0)
    expect(page.locator("#entries")).to_contain_text(second)
    expect(page.locator("#entries")).not_to_contain_text(first)
    for answered in (first, second):
        press(page, f"Undo: {answered}")
    expect(page.locator("#questions li .mono")).to_have_text([first, second])


def test_a_few_questions_come_first_and_only_what_is_put_back_is_sent(visit, home, relay):
    install(home, questionable_records())
    page = visit(relay=relay.url)
    start_review(page, "conversation")
    rows = page.locator("#questions li .mono")
    expect(rows).to_have_count(4)
    expect(page.locator("#add-term")).to_be_in_viewport()
    page.locator("#questions [data-more]").click()
    assert set(NAMES) <= set(rows.all_inner_texts())
    question = page.locator("#questions .hit", has_text=NAMES[7])
    expect(question).to_contain_text(f"may be a nameI think {NAMES[7]} wants it by Friday")
    question.click()
    expect(page.locator(".entry.current")).to_have_attribute("aria-label", "You, record 8")
    press(page.locator("#results"), "Close")
    press(page, f"Put back {NAMES[7]}")
    press(page, "Show fewer")
    expect(rows).to_have_count(4)
    agree(page)
    page.locator("#send-button").click()
    stored = relay.stored(page.locator("#submission-id").inner_text()).decode()
    expect(page.locator("#send-verdict")).to_have_text(
        "All 13 checks pass, but no check can tell who a session points at."
    )
    assert [name for name in NAMES if name in stored] == [NAMES[7]]


def test_removed_says_why_and_an_original_relay_gets_its_note(visit, home):
    install(home, questionable_records())
    with serving(OriginalRelay()) as original:
        page = visit(relay=original.url)
        start_review(page, "conversation")
        for title in ("Git remotes", "Commits"):
            page.locator(".group summary", has_text=title).click()
        expect(page.locator(".group li", has_text="<REPO_1>")).to_contain_text("a link to a repository · Unsure")
        expect(page.locator(".group li", has_text="c000001")).not_to_contain_text("Unsure")
        page.locator(".place", has_text="c000001").click()
        expect(page.locator(".entry.current .body mark .replaced")).to_have_text("c000001")
        agree(page)
        page.locator("#send-button").click()
        expect(page.locator("#review-note")).to_contain_text("text shaped like an email address on line 17")


def test_the_tick_decides_whether_the_projects_folder_is_read(visit, home):
    _, secret = with_a_project(home)
    with Wizard() as flow:
        page = visit(flow)
        start_review(page, "conversation")
        assert secret not in outgoing(flow)
        press(page, "Back")
        page.get_by_label("Read the project's folder").uncheck()
        press(page, "Redact and review")
        expect(page.locator("#entries")).to_contain_text(secret.decode())
        assert secret in outgoing(flow)


def test_my_donations_changes_credit_and_withdraws(visit, flow, source, relay):
    review(flow, source)
    sent = send(flow, relay.url).receipt.id
    page = visit(flow)
    expect(page.locator("#submission-id")).to_have_text(sent)  # until then the header's buttons may have no handlers
    press(page, "My donations")
    press(page, "Change credit")
    page.locator("#question").get_by_label("Name", exact=True).fill("Ottoline Vantongeren")
    page.locator("#question").get_by_role("checkbox").check()
    press(page, "Send the change")
    expect(page.locator("#donation-list")).to_contain_text("Ottoline Vantongeren")
    assert json.loads(relay.stored(sent, "manifest.json"))["credit_name"] == "Ottoline Vantongeren"
    press(page, "Check the outcome")
    expect(page.locator("#toast")).to_contain_text("waiting for review")
    press(page, "Replace with a cleaner one")
    expect(page.locator("#redact-notice")).to_contain_text(f"This will replace {sent}")
    press(page, "My donations")
    press(page, "Withdraw")
    press(page, "Withdraw it")
    expect(page.locator("#donation-list .badge")).to_have_text("Withdrawn")
    assert relay.submissions() == []


def test_my_donations_can_be_pressed_before_the_first_state_arrives(visit, source):
    page, held = visit(), []
    expect(page.locator("#sessions .title")).to_be_visible()
    page.route("**/api/state", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/state"):
        page.reload()
    press(page, "My donations")
    held[0].continue_()
    expect(page.locator("#donation-list")).to_contain_text("not donated")


def test_a_model_is_probed_only_after_a_yes_and_the_report_opens(visit, home, model):
    install(home, talkative_records())
    page = visit()
    page.locator("#sessions .title").click()
    page.get_by_label("Your own terms").fill(TERM)
    press(page, "My drift report")
    page.get_by_label("Provider").select_option("openai")
    page.get_by_label("Model", exact=True).fill("target")
    page.get_by_label("Address").fill(model.url)
    press(page.locator("#probes"), "Show what would be sent")
    expect(page.locator("#probes .offer")).to_contain_text(model.url)
    assert model.seen == []
    press(page, "Agree and send")
    answer = page.locator("#probes .answer").inner_text()
    with page.expect_popup() as opened:
        page.locator("#probes").get_by_role("link", name="Open the report").click()
    expect(opened.value.locator("body")).to_contain_text(answer)
    assert any("<TERM_1>" in seen.text for seen in model.seen) and not any(TERM in seen.raw for seen in model.seen)
