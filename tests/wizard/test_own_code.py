"""Code leaves only after a yes for its project. Each test is judged on the files that were sent or saved."""

import hashlib
import os
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from contextecho_consent import open_bundle
from contextecho_consent.consent_file import consent_faults, consent_scope
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import BadInput, Blocked, Scope
from contextecho_schemas.folders import drafts_dir
from tests.compatibility.specimens import thaw
from tests.support import donate, prompt, reply
from tests.wizard.browsing import agree, press, start_review, tick_all_four
from tests.wizard.sessions import (
    EMAIL,
    at_rest,
    call,
    consent,
    install,
    linked,
    outgoing,
    place_of,
    prepared,
    redact,
    result,
    review,
    save,
    send,
    suspect_records,
)
from tests.wizard.several import listed, stored
from tests.wizard.terminal_user import drive

CODE = "return gross_total - rebate"
YES, NO = "Yes, send the code too", "No, send only the talk"


def session(home, number, folder="/srv/shop"):
    records = [prompt(f"Task {number} is to mend the zanzibar sums for {EMAIL}."), call("t1", "cat sums/totals.py")]
    records += [result("t1", CODE), reply("The fault is in `net_total`.")]
    when = f"2026-03-{28 - number}T09:00:00Z"
    return install(home, [record | {"cwd": folder, "timestamp": when} for record in linked(records)], f"s{number}")


def has_code(flow, path):
    flow.go(Step.CHOOSE)
    review(flow, path)
    return CODE.encode() in outgoing(flow)


def say(flow, own_code, number=0):
    flow.form.projects.answer(at_rest(flow).form.projects[number].id, own_code)


def open_all(flow):
    flow.catalog.all_sessions()
    flow.catalog.tick([row.id for row in flow.catalog.listing().rows], True)
    flow.choose_ticked()


def sent_from(page, relay):
    agree(page)
    page.locator("#send-button").click()
    sent = page.locator("#submission-id").inner_text()
    return relay.stored(sent).decode(), relay.stored(sent, "CONSENT.md").decode()


def test_a_donor_who_reads_nothing_sends_prose_from_the_browser(visit, home, relay):
    session(home, 1)
    page = visit(relay=relay.url)
    page.locator("#sessions .title").click()
    page.locator("#terms").press("Tab")
    page.get_by_label("Name to remove").press("Enter")
    text, agreed = sent_from(page, relay)
    assert "The fault is in" in text and not re.search("gross_total|net_total|totals", text)
    assert consent_scope(agreed) is Scope.PROSE and consent_faults(agreed) == []


def test_a_donor_who_reads_nothing_sends_prose_from_the_terminal(home, relay):
    async def story(user):
        await user.sees("1 session")
        await user.presses("enter", then="Result: <OUTPUT: 1 line")
        assert f"Result: {CODE}" in user.screen and "lead back to you" in user.screen
        await user.presses("enter", then="checks pass")
        await user.presses("c", then="The conditions")
        await user.presses(*["tab", "space"] * 4, then="The three files go to")
        await user.pilot.click("#send")
        await user.sees("Thank you")

    session(home, 1)
    with Wizard(relay.url) as flow:
        drive(flow, story)
    assert "The fault is in" in stored(relay)[1] and "_total" not in stored(relay)[1]


def test_the_exchange_is_redacted_both_ways_and_follows_the_choices(visit, home):
    with Wizard() as flow:
        flow.open_path(str(session(home, 1)))
        page = visit(flow)
        prose, with_code = (page.locator(f".exchange td:nth-child({column})") for column in (1, 2))
        expect(prose).to_contain_text(["sums for <EMAIL_1>", "<FILE_1>.py", "<OUTPUT: 1 line", "is in `<CODE_1>`"])
        expect(with_code).to_contain_text(["sums for <EMAIL_1>", "cat sums/totals.py", CODE, "is in `net_total`"])
        page.locator("#terms").fill("zanzibar")
        expect(page.locator(".exchange")).not_to_contain_text("zanzibar")
        expect(page.locator("[data-size=prose]")).to_contain_text("about")
        redact(flow).drop(place_of(flow, "The fault", "reply"))
        flow.go(Step.REDACT)
        assert [row.who for row in at_rest(flow).form.projects[0].exchange] == ["You", "Tool", "Result"]


def test_a_yes_outlasts_a_reload_and_a_restart_and_holds_for_its_project_alone(restart, home, relay):
    for number, folder in enumerate(["/srv/shop", "/srv/shop", "/srv/blog"], 1):
        session(home, number, folder)
    start_review(page := restart(relay.url), "everything")
    page.go_back()
    page.reload()
    expect(page.get_by_label(YES)).to_be_checked()
    page = restart(relay.url)
    for number in (2, 3):
        page.get_by_label(f"Tick Task {number} ").check()
    press(page, "Continue with 2 sessions")
    expect(page.locator(".project legend")).to_contain_text(["Project shop", "Project blog"])
    expect(page.locator(".project .outcome")).to_contain_text(["To be sent: Conversation", "Unless you say yes: Prose"])
    press(page, "Redact and review")
    press(page, "Continue with 2 sessions")
    expect(page.locator("#consent-scope")).to_contain_text(
        re.compile("Session 1: conversation.*Session 2: prose", re.S)
    )
    expect(page.locator("#files .file")).to_have_count(2)
    tick_all_four(page)
    page.locator("#send-button").click()
    expect(page.locator("#receipts .lead")).to_contain_text("My donations")
    assert {number: CODE in text for number, text in stored(relay).items()} == {2: True, 3: False}


def test_the_terminal_asks_each_of_several_projects(home, relay):
    async def story(user):
        await user.sees("Project shop")
        await user.presses("tab", then="Project blog")
        await user.presses("space", then=f"(•) {NO}")
        await user.presses("space", then="(•) Conversation")
        await user.presses("enter", then="2 sessions pass")

    session(home, 1), session(home, 2, "/srv/blog")
    with Wizard() as flow:
        open_all(flow)
        drive(flow, story)
        flow.send(consent(flow, relay=relay.url).digest)
        listed(flow)
    assert {number: CODE in text for number, text in stored(relay).items()} == {1: False, 2: True}


def test_a_no_in_a_second_tab_holds_for_the_first(visit, home, relay):
    session(home, 1)
    start_review(first := visit(relay=relay.url), "everything")
    first.go_back()
    (second := first.context.new_page()).goto(first.url)
    second.get_by_label(NO).check()
    expect(first.get_by_label(NO)).to_be_checked()
    expect(first.locator(".finer")).to_be_hidden()
    press(first, "Redact and review")
    assert CODE not in sent_from(first, relay)[0]


def test_a_page_that_is_out_of_date_widens_nothing(home):
    with Wizard() as flow:
        flow.open_path(str(session(home, 1)))
        (shop,) = at_rest(flow).form.projects
        with pytest.raises(BadInput, match="not on offer"):
            flow.form.projects.pick_scope(shop.id, Scope.EVERYTHING)
        flow.go(Step.CHOOSE)
        flow.open_path(str(session(home, 2, "/srv/blog")))
        with pytest.raises(BadInput, match="No session of that project"):
            flow.form.projects.answer(shop.id, True)
        redact(flow)
        assert CODE.encode() not in outgoing(flow)


def test_a_yes_in_another_wizard_voids_the_ticks(home, relay):
    with Wizard() as flow, Wizard() as other:
        review(flow, session(home, 1))
        shown = consent(flow, relay=relay.url)
        review(other, session(home, 2), scope=Scope.CONVERSATION)
        with pytest.raises(Blocked, match="has changed"):
            flow.send(shown.digest)
        assert not at_rest(flow).consent.can_send and relay.submissions() == []


@pytest.mark.parametrize(
    "folder", ["", "/", "/tmp", "/home/ibrandvold", "C:\\Users\\imke", "/home/<USER_1>/<PROJECT_1>"]
)
def test_a_session_without_a_project_of_its_own_is_asked_by_itself(home, folder):
    first, second = session(home, 1, folder), session(home, 2, folder)
    with Wizard() as flow:
        open_all(flow)
        assert [project.name[:7] for project in at_rest(flow).form.projects] == ["“Task 1", "“Task 2"]
        say(flow, True)
    with Wizard() as flow:
        assert has_code(flow, first) and not has_code(flow, second)


def test_prepare_applies_the_answer_and_says_so_and_a_later_no_stops_its_bundle(home, relay, tmp_path):
    def prepare(path, name):
        done = donate("prepare", path, "--out", tmp_path / name, "--agree")
        return open_bundle(tmp_path / name).scope, " ".join((done.stdout + done.stderr).split())

    with Wizard() as flow:
        flow.open_path(str(session(home, 1)))
        say(flow, True)
        scope, said = prepare(second := session(home, 2), "yes")
        assert scope is Scope.CONVERSATION and "this code is yours to publish" in said
        assert prepare(session(home, 3, "/srv/blog"), "other")[0] is Scope.PROSE
        say(flow, False)
    refused = donate("submit", tmp_path / "yes", "--relay-url", relay.url)
    assert "before you took more out" in refused.stderr and relay.submissions() == []
    scope, said = prepare(second, "no")
    assert scope is Scope.PROSE and "this code is not yours to publish" in said
    prepared(second, tmp_path / "asked", "--scope", "conversation")
    assert donate("submit", tmp_path / "asked", "--relay-url", relay.url).returncode == 0


def test_an_earlier_outline_is_no_yes_and_is_not_widened_with_the_others(home, tmp_path):
    prepared(outlined := session(home, 1), tmp_path / "bundle", "--scope", "outline")
    other = session(home, 2)
    with Wizard() as flow:
        assert not has_code(flow, other)
        flow.go(Step.CHOOSE)
        open_all(flow)
        say(flow, True)
        for scope in (Scope.OUTLINE, Scope.EVERYTHING):
            flow.form.projects.pick_scope(at_rest(flow).form.projects[0].id, scope)
        flow.go(Step.REVIEW)
        assert [file.about.partition(",")[0] for file in consent(flow).files] == ["outline", "everything"]
    assert prepared(outlined, tmp_path / "bundle").scope is Scope.OUTLINE


@pytest.mark.parametrize(("version", "scope"), [("v1", Scope.EVERYTHING), ("donor-v2", Scope.OUTLINE)])
def test_a_draft_of_an_earlier_release_keeps_its_scope_with_or_without_a_yes(tmp_path, version, scope):
    root = thaw(version, tmp_path / "then")
    drafts_dir().mkdir(parents=True)
    (root / "draft").rename(drafts_dir() / hashlib.sha256(os.fsencode(root / "session.jsonl")).hexdigest()[:16])
    with Wizard() as flow:
        flow.open_path(str(root / "session.jsonl"))
        (project,) = at_rest(flow).form.projects
        assert not project.answer and project.outcome.startswith(f"As you chose before: {scope.value.capitalize()}")
        say(flow, True)
        redact(flow)
        assert open_bundle(Path(save(flow).saved_in)).scope is scope


def test_a_session_that_went_as_prose_is_widened_only_with_a_tick_and_never_as_a_replacement(home, relay):
    with Wizard() as flow:
        review(flow, first := session(home, 1))
        sent = send(flow, relay.url).receipt.id
        flow.go(Step.CHOOSE)
        review(flow, session(home, 2), scope=Scope.CONVERSATION)
        assert not has_code(flow, first)
        flow.go(Step.REDACT)
        redact(flow, scope=Scope.CONVERSATION)
        shown = consent(flow, relay=relay.url)
        assert shown.looser == ("The scope would widen from prose to conversation.",) and not shown.can_send
        flow.replace_donation(sent)
        assert not at_rest(flow).form.projects[0].asked
        redact(flow, "zanzibar")
        assert send(flow, relay.url).receipt.id == sent and not re.search(f"{CODE}|zanzibar", stored(relay)[1])


def test_a_replacement_keeps_its_scope_until_a_no_which_names_the_donations_with_code(home, relay):
    with Wizard() as flow:
        review(flow, session(home, 1), scope=Scope.EVERYTHING)
        sent = send(flow, relay.url).receipt.id
        flow.replace_donation(sent)
        redact(flow, "zanzibar")
        send(flow, relay.url)
        assert consent_scope(relay.stored(sent, "CONSENT.md").decode()) is Scope.EVERYTHING
        flow.go(Step.CHOOSE)
        review(flow, session(home, 2), scope=Scope.PROSE)
        assert sent in at_rest(flow).outdated.note
        flow.replace_outdated()
        flow.send(consent(flow, relay=relay.url).digest)
        listed(flow)
    assert [CODE in text for text in stored(relay).values()] == [False, False]


def test_a_doubt_that_is_newly_put_back_is_looser_and_one_that_is_taken_back_stays_out(home, relay, tmp_path):
    path = install(home, suspect_records())
    with Wizard() as flow:
        review(flow, path, scope=Scope.CONVERSATION)
        save(flow)
        flow.go(Step.CHOOSE)
        review(flow, path)
        flow.answers.put_back("Leila")  # who is in another session
        assert consent(flow).looser == ()
        flow.go(Step.REVIEW)
        flow.answers.put_back("Priya")
        assert consent(flow).looser == ("Suspected of being private, and now put back: “Priya”.",)
        folder = save(flow, "looser").saved_in
        flow.go(Step.CHOOSE)
        review(flow, path)
        flow.answers.ask_again("Priya")
    assert "before you took more out" in donate("submit", folder, "--relay-url", relay.url).stderr
    assert b"Priya" not in prepared(path, tmp_path / "again").files[0].read_bytes()
