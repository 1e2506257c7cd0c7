"""A donation in the scope `prose`, as Review shows it."""

import re
from itertools import product

import pytest
from playwright.sync_api import expect

from contextecho_donate.reading.reader import Show
from contextecho_donate.wizard.steps import Step
from contextecho_schemas import Scope
from tests.support import prompt, reply
from tests.wizard.browsing import press
from tests.wizard.sessions import call, entries, install, linked, outgoing, redact, result, review, settled
from tests.wizard.terminal_user import drive

REFUSAL = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected (eg. if it was a file edit, the "
    "new_string was NOT written to the file). To tell you how to proceed, the user said:\nplease add a test first"
)
NAMES = ["get_" + "".join(letters) for letters in product("abcdefg", repeat=3)]


@pytest.fixture
def at_work(home):
    records = [
        prompt("Fix it."),
        call("toolu_01", "cat src/pay.py"),
        call("toolu_02", "pytest"),
        result("toolu_01", "one\ntwo"),
    ]
    records += [
        result("toolu_02", "boom"),
        call("toolu_03", "git push"),
        result("toolu_03", REFUSAL),
        reply("Done:\n```\nx = 1\ny = 2\n```"),
    ]
    for failed in (records[4], records[6]):
        failed["message"]["content"][0]["is_error"] = True
    return install(home, linked(records), "work")


@pytest.fixture
def many_names(home):
    return install(home, linked([prompt("Go."), *(reply(f"I changed `{name}` now.") for name in NAMES)]), "names")


def test_a_call_and_its_result_are_one_line(flow, at_work):
    reader = review(flow, at_work).reader()
    shown = [(entry.label, re.sub(r"\d+ char", "N char", entry.gist.text)) for entry in reader.page().entries]
    assert shown[1:-1] == [
        ("Bash", "cat  <FILE_1>.py  N characters in, 2 lines out"),
        ("Bash", "failed  pytest  N characters in, 1 line out"),
        ("Bash", "refused  git  N characters in, 1 line out"),
        ("You, to the tool call", "please add a test first"),
    ]
    assert reader.around(7).entries == reader.page().entries
    assert sum(entry.kind == "tool_result" for entry in entries(flow)) == 3


@pytest.mark.parametrize("scope", Scope)
def test_what_was_typed_to_refuse_a_call_is_shown_as_typed(flow, at_work, scope):
    typed = review(flow, at_work, scope=scope).reader().page(1, Show.TYPED).entries
    assert [(entry.body.text, entry.folded) for entry in typed] == [
        ("Fix it.", False),
        ("please add a test first", False),
    ]


def test_the_reading_has_an_end_and_does_not_count_once_the_code_is_in(flow, home):
    records = [prompt("word " * 300), call("toolu_01", "ls"), result("toolu_01", "word " * 900), reply("word " * 250)]
    review(flow, install(home, linked(records), "wordy"))
    first, *_, last = (entry.place for entry in entries(flow))
    assert settled(flow).reading_time == "About 3 minutes to read"
    flow.review.mark_read([first])
    assert settled(flow).reading_time == "About 2 of 3 minutes left to read"
    flow.review.mark_read([last])
    assert settled(flow).reading_time == "All read" and flow.review.next_unread(first) is None
    flow.go(Step.REDACT)
    redact(flow, scope=Scope.CONVERSATION)
    assert not settled(flow).reading_time and not any(share.read for share in settled(flow).reading)


def test_the_browser_restores_one_of_hundreds_and_no_other_changes(visit, flow, many_names):
    review(flow, many_names)
    before, page = outgoing(flow), visit(flow)
    expect(page.locator("#reading-time")).to_contain_text("to read")
    expect(page.locator("#notes")).to_contain_text("the Redact step offers")
    page.locator(".group summary", has_text="Code in the talk").click()
    expect(page.locator("#groups .place")).to_have_count(25)
    press(page.locator("#groups"), "Show more")
    press(page, "Restore <CODE_40>")
    expect(page.locator(".group summary", has_text="Code in the talk")).to_contain_text(str(len(NAMES) - 1))
    expect(page.locator("#groups .place")).to_have_count(50)
    page.locator(".body .replaced", has_text="<CODE_3>").click()
    press(page.locator("#taken-out"), "Restore <CODE_3>")
    expect(page.locator("#entries")).to_contain_text(NAMES[2])
    assert outgoing(flow) == before.replace(b"<CODE_3>", NAMES[2].encode()).replace(b"<CODE_40>", NAMES[39].encode())


def test_the_terminal_finds_one_of_hundreds_and_restores_it(flow, many_names):
    async def story(user):
        await user.sees("minutes to read")
        await user.presses("slash", then="Search everything")
        await user.presses(*"code_300", "enter", then="Taken out as <CODE_300>")
        await user.presses("home", "o", then=NAMES[299])
        await user.presses("r", then="Restored")

    review(flow, many_names)
    before = outgoing(flow)
    drive(flow, story)
    assert outgoing(flow) == before.replace(b"<CODE_300>", NAMES[299].encode())
