"""The terminal wizard, driven by its keys at 80 by 24."""

import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partialmethod

import pytest

from contextecho_donate.reading.reader import Reader
from contextecho_donate.terminal import conversation
from contextecho_donate.terminal.app import WizardApp, run_in_terminal
from contextecho_donate.terminal.review import ReviewPage
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import Blocked
from tests.relay_client.stand_ins import OriginalRelay, serving
from tests.wizard.sessions import (
    EMAIL,
    NAMES,
    TERM,
    TOKEN,
    hostile_records,
    install,
    install_fork,
    long_records,
    outgoing,
    questionable_records,
    review,
    send,
    suspect_records,
    with_a_project,
)
from tests.wizard.terminal_user import drive


def test_from_the_list_to_a_receipt(relay, expected_bytes, connections):
    async def story(user):
        await user.starts_review(then=f"Fix the {TERM} parser")
        await user.presses("enter", then="Select with Shift")
        await user.presses(*["right"] * 20, *["shift+right"] * 3, "s", then=f"Fix the {TERM} <TERM_1>")
        await user.presses("down", "down", "x", then="<MESSAGE_REMOVED>")
        await user.sees("Checking again", gone=True)
        await user.presses("c", then="The conditions")
        await user.presses(*["tab", "space"] * 3, "tab", then="[ ] I release")
        assert user.app.query_one("#send").disabled
        await user.presses("space", then=f"The three files go to {relay.url}")
        assert connections == []
        await user.presses(*["tab"] * 9, "enter", then="submission-")
        return re.search(r"submission-\w+", user.screen)[0]

    with Wizard(relay.url) as flow:
        stored = relay.stored(drive(flow, story))
    assert stored == expected_bytes and b"<MESSAGE_REMOVED>" in stored and b"changelog" in stored
    assert not any(private.encode() in stored for private in ("parser", "layoffs", EMAIL, TOKEN, "ibrandvold"))


def test_markup_and_escape_codes_are_shown_as_text(home, hostile_question):
    async def story(user):
        async def shows_it_literally(text="[bold red]loud[/]"):
            await user.sees(text)
            assert not re.search("[\x1b\x07\u202e]", user.screen)

        await shows_it_literally("<script>window.ran")
        await user.starts_review(then="May this go back in?", tab="2", scope="everything")
        await shows_it_literally("[/oops]")
        await user.presses("1", then="<b>[red]Tool")
        await shows_it_literally("␛[31mred")
        await user.presses("r", then="as it will be sent")
        await shows_it_literally("[/oops]")
        await user.presses("escape", "v", "v", then="<i>[blink]odd")
        await user.presses("slash", then="Search everything")
        await user.presses(*"[/oops]", "enter", then="“[/oops]” is in 6 records")
        await user.presses("t", then="Text to scrub everywhere")
        await user.presses(*"[/]loud", "enter", "4", then="[/]loud")
        await user.presses("u", then="Undid scrubbing “[/]loud”")

    install(home, hostile_records())
    with Wizard() as flow:
        drive(flow, story)


def test_removed_values_are_hidden_found_and_restored(flow):
    async def story(user):
        await user.starts_review(then="Fix the", scope="conversation")
        await user.presses("3", "enter", then="<SECRET_1>")
        await user.presses("down", "r", then="cannot be restored")
        await user.presses("down", "enter", then="<EMAIL_1>")
        assert EMAIL not in user.screen
        await user.presses("down", "o", then=EMAIL)
        await user.presses("enter", then="“<EMAIL_1>” is in 1 record")
        await user.presses("3", "r", "1", then=EMAIL)

    drive(flow, story)


def test_each_question_takes_one_key(home):
    async def story(user):
        await user.starts_review(then="Questions (2)", tab="2", scope="conversation")
        await user.sees("b Put back  k Keep out")
        await user.presses("k", "b", then="Questions (0)")
        await user.presses("1", then="I think <TERM_1> wants it by Friday, but then Marcus said")
        await user.presses("4", "down", "x", then="Questions (1)")

    install(home, suspect_records())
    with Wizard() as flow:
        drive(flow, story)
        assert not re.search(b"Priya|Marcus", outgoing(flow))


def test_only_what_is_put_back_is_sent(home):
    async def story(user):
        await user.starts_review(then=f"I think {NAMES[0]} wants it", tab="2", scope="conversation")
        await user.presses("down", "enter", then="“<NAME_2>” is in 1 record")
        await user.presses("enter", then="record 2 of")
        await user.presses("2", "b", "1", then=f"I think {NAMES[1]} wants it")
        await user.sees("checks pass")
        await user.presses("c", then="The conditions")
        await user.presses(*["tab", "space"] * 4, then="The three files go to")
        await user.presses(*["tab"] * 9, "enter", then="may have to look at the donation by hand")

    install(home, questionable_records())
    with serving(OriginalRelay()) as original, Wizard(original.url) as flow:
        drive(flow, story)
        (stored,) = (parts["session.redacted.jsonl"].decode() for parts in original.donations.values())
    assert [name for name in NAMES if name in stored] == [NAMES[1]]


def test_removed_says_why(home):
    async def story(user):
        await user.starts_review(then="I think", scope="conversation")
        row = [group.kind for group in flow.review.view().groups].index("REPOSITORY")
        await user.presses("3", *["down"] * row, "enter", then="<REPO_1> ×1  a link to a repository")
        await user.sees("Unsure, so removed only where")

    install(home, questionable_records())
    with Wizard() as flow:
        drive(flow, story)


def test_the_tick_decides_whether_the_projects_folder_is_read(home):
    async def story(user):
        await user.starts_review(then="with <SECRET_1> and", scope="conversation")
        await user.presses("escape", then="Your terms")
        user.app.page.query_one("#project_folder").focus()
        await user.presses("space", then="[ ] Read the project's folder")
        await user.pilot.click("#redact")
        await user.sees("checks pass")

    _, secret = with_a_project(home)
    with Wizard() as flow:
        drive(flow, story)
        assert secret in outgoing(flow)


def test_a_finding_blocks_the_next_step_and_leads_to_its_place(flow, missed_email):
    async def story(user):
        await user.starts_review(then="Sending is blocked", tab="")
        await user.presses("c", "enter", then=missed_email)
        await user.presses("escape", "x", then="All 13 checks pass")

    drive(flow, story)


def test_a_long_session_is_read_a_window_at_a_time_and_cut(home):
    async def story(user):
        await user.starts_review(then="Question number 0")
        await user.presses("end", then="Answer number 999")
        await user.presses(*["pageup"] * 14)
        assert 850 < int(re.search(r"number (\d+)", user.screen)[1]) < 935, user.screen
        assert user.app.query_one("#entries").option_count <= 120
        await user.presses("g", then="Go to a record")
        await user.presses(*"500", "enter", then="record 500 of 2,000")
        await user.presses("X", then="record 500 of 500 · the rest is dropped")

    install(home, long_records(1000))
    with Wizard() as flow:
        drive(flow, story)


def test_news_that_arrives_while_the_app_closes_is_not_drawn(flow, source, monkeypatch):
    outcomes = []

    async def on_unmount(page):
        """The page's widgets are gone, and on a busy machine the app's queue still has a poll in it."""
        flow.review.scrub(TERM)
        outcomes.extend(await asyncio.gather(page.app.catch_up(), return_exceptions=True))

    review(flow, source)
    monkeypatch.setattr(ReviewPage, "on_unmount", on_unmount, raising=False)
    drive(flow, lambda user: user.sees("checks pass"))
    assert outcomes == [None]


def test_a_slow_reload_does_not_undo_a_key_pressed_meanwhile(flow, home, monkeypatch):
    reloading, pressed, around = threading.Event(), threading.Event(), Reader.around

    def slow(*args):
        reloading.set()
        pressed.wait(30)
        return around(*args)

    async def story(user):
        await user.sees("record 1 of 400")
        monkeypatch.setattr(Reader, "around", slow)
        talk = user.app.query_one(conversation.Conversation)
        reload = asyncio.create_task(talk.reload())
        await asyncio.to_thread(reloading.wait, 30)
        end = asyncio.create_task(talk.action_end(1))
        await asyncio.wait([end], timeout=0.5)  # it finishes only if it does not wait its turn
        pressed.set()
        await asyncio.gather(reload, end)
        assert talk.entry.line == 400

    review(flow, install(home, long_records(200), "long"))
    drive(flow, story)


def test_a_fork_is_marked_in_the_list_and_in_the_review(home):
    async def story(user):
        await user.sees("Fork · ")
        await user.starts_review(then="its earlier history is in another file")

    install_fork(home)
    with Wizard() as flow:
        drive(flow, story)


def test_with_no_sessions_it_offers_the_sample_and_its_report():
    async def story(user):
        await user.sees("No sessions found")
        await user.presses("o", then="The path of a session file")
        await user.presses(*"nowhere", "enter", then="There is no file")
        await user.presses("enter", then="Your terms")
        await user.pilot.click("#report")
        await user.sees("closing messages went from")
        assert "Practice run" in user.screen

    with Wizard() as flow:
        drive(flow, story)


def test_my_donations_changes_credit_and_withdraws(flow, source, relay):
    async def story(user):
        await user.sees("Thank you")
        await user.presses("m", then="Pending")
        await user.presses("c", then="Change your credit")
        await user.presses(*"Otto", "tab", "tab", "tab", "space", "tab", "tab", "enter", then="Credit    Otto")
        await user.presses("w", then="Withdraw it")
        await user.presses("right", "enter", then="Withdrawn")

    review(flow, source)
    send(flow, relay.url)
    drive(flow, story)
    assert relay.submissions() == []


def test_a_crash_prints_no_transcript_text(flow, source, monkeypatch, capfd):
    def broken(entry, width):
        raise ValueError(entry.body.text)

    review(flow, source)
    monkeypatch.setattr(conversation, "_drawn", broken)
    monkeypatch.setattr(WizardApp, "run", partialmethod(WizardApp.run, headless=True))
    with ThreadPoolExecutor(1) as thread, pytest.raises(Blocked, match="unexpected ValueError") as raised:
        thread.submit(run_in_terminal, flow).result()
    assert TERM not in "".join([str(raised.value), *capfd.readouterr()])


def test_a_replacement_opens_on_what_was_sent(flow, source, relay):
    async def story(user):
        await user.sees("Thank you")
        await user.presses("m", then="Pending")
        await user.presses("r", then=f"This will replace {sent}")

    review(flow, source)
    sent = send(flow, relay.url).receipt.id
    drive(flow, story)
