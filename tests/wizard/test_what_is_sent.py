"""What the donor scrubs or drops on a screen is not in the bytes that the relay stores, in any scope with code."""

import re

import pytest
from playwright.sync_api import expect

from contextecho_consent.consent_file import consent_scope
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import Scope
from tests.support import prompt, reply
from tests.wizard.browsing import agree, press, start_review
from tests.wizard.sessions import call, install, linked, result
from tests.wizard.terminal_user import drive

CLIENTS = ["Brightwell,48200,near bankrupt", "Oakhurst,91500,suing us", "Penhallow,1200,fraud suspected"]
WAGES = ["grade;wage", "junior;41000", "senior;88000"]
WITH_CODE = [scope for scope in Scope if scope is not Scope.PROSE]
QUEUED = "also the buyer is vantorix and it is not public"
TYPED = [QUEUED, "check the zelmora branch", "cat notes/quillfeather.txt"]
TAKEN_OUT = [
    "Brightwell",
    "Oakhurst",
    "Penhallow",
    "the dunning list",
    "junior",
    "senior",
    "vantorix",
    "zelmora",
    "quillf",
]


def tool(call_id, name, **given):
    record = call(call_id, "")
    record["message"]["content"][0] |= {"name": name, "input": given}
    return record


def read_then_edit(name, rows):
    """As Claude Code stores it: the rows with their numbers, and again in three fields that no view shows."""
    path, content = f"/srv/books/{name}", "".join(f"{row}\n" for row in rows)
    numbered = "".join(f"{number:>6}\t{row}\n" for number, row in enumerate(rows, 1))
    patch = [{"lines": ["+title", *(f" {row}" for row in rows)]}]
    return [
        tool(f"read-{name}", "Read", description=f"the {name[:-4]} list", file_path=path),
        result(f"read-{name}", numbered, toolUseResult={"file": {"filePath": path, "content": content}}),
        tool(f"edit-{name}", "Edit", file_path=path, old_string="", new_string="title"),
        result(f"edit-{name}", "Updated.", toolUseResult={"originalFile": content, "structuredPatch": patch}),
    ]


@pytest.fixture(autouse=True)
def session(home):
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": QUEUED, "commandMode": "prompt"}}
    records = [prompt("Tidy the books"), *read_then_edit("dunning.csv", CLIENTS), *read_then_edit("pay.csv", WAGES)]
    records += [{"type": "queue-operation", "operation": "enqueue", "content": QUEUED}, queued, reply("Both are done.")]
    records += [prompt(f"<command-name>/review</command-name>\n<command-args>{TYPED[1]}</command-args>")]
    return install(home, linked([*records, prompt(f"<bash-input>{TYPED[2]}</bash-input>")]))


def check(relay, scope):
    (sent,) = relay.submissions()
    stored = relay.stored(sent).decode()
    assert [text for text in TAKEN_OUT if text in stored] == []
    assert all(text in stored for text in ("Tidy the books", "Both are done.", "the pay list", "description"))
    assert ("originalFile" in stored) == (scope is Scope.EVERYTHING)
    assert consent_scope(relay.stored(sent, "CONSENT.md").decode()) is scope


@pytest.mark.parametrize("scope", WITH_CODE)
def test_in_the_browser(visit, relay, scope):
    def scrub(entry, select, then):
        entry.locator(".fold").click()
        entry.locator(".text").evaluate(select)
        page.locator("#scrub-selection").click()
        expect(page.locator("#changes li")).to_have_count(then)

    page = visit(relay=relay.url)
    start_review(page, scope.value)
    scrub(page.locator(".kind-tool_result").first, "(text) => getSelection().selectAllChildren(text)", then=3)
    scrub(page.locator(".kind-tool_call").first, "(text) => getSelection().setBaseAndExtent(text, 0, text, 2)", then=4)
    page.locator(".kind-tool_result", has_text="junior").press("x")
    page.get_by_label("Only what I typed").check()
    expect(page.locator(".entry .text")).to_contain_text(["Tidy the books", *TYPED])
    expect(page.locator(".entry .head b")).to_have_text(["You"] * 4)
    for text in TYPED:
        press(page.locator(".entry", has_text=text), "Drop")
    expect(page.locator("#changes li")).to_have_count(8)
    agree(page)
    page.locator("#send-button").click()
    expect(page.locator("#submission-id")).to_be_visible()
    check(relay, scope)


@pytest.mark.parametrize("scope", WITH_CODE)
def test_in_the_terminal(relay, scope):
    async def story(user):
        await user.starts_review(then="Tidy the books", scope=scope.value)
        await user.presses("down", "enter", then="description: the dunning list")
        await user.presses("shift+end", "s", then="description: <TERM")
        await user.presses("down", "enter", then="Select with Shift")
        await user.presses(*["shift+down"] * 3, "s", then="Tidy the books")
        await user.sees("Oakhurst", gone=True)
        await user.presses(*["down"] * 4, "x", then="<TOOL_RESULT_REMOVED>")
        await user.presses("v", then="Only what I typed")
        await user.presses("home", then="Tidy the books")
        shown = re.findall(r"You(?: \(\d\))?  .{4}", user.screen)
        assert shown == ["You (1)  Tidy", "You (2)  also", "You  <com", "You  <bas"]
        for text in TYPED:
            await user.presses("down", "x")
            await user.sees(text, gone=True)
        await user.sees("checks pass")
        await user.presses("c", then="The conditions")
        await user.presses(*["tab", "space"] * 4, then="The three files go to")
        await user.pilot.click("#send")
        await user.sees("Thank you")

    with Wizard(relay.url) as flow:
        drive(flow, story)
    check(relay, scope)
