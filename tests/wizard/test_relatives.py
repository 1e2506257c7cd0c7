"""The tick that takes a session's subagents along."""

import pytest
from playwright.sync_api import expect

from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from tests.support import donate, prompt, reply, write_jsonl
from tests.wizard.browsing import press
from tests.wizard.sessions import (
    CONFIDED,
    TERM,
    eventually,
    listing,
    outgoing,
    place_of,
    redact,
    review,
    send,
)
from tests.wizard.terminal_user import drive

FOUND = f"The subagent read the {TERM} ledger."


@pytest.fixture(autouse=True)
def subagent(source):
    early = {"isSidechain": True, "timestamp": "2000-01-01T00:00:00Z"}  # so that it moves the session's own lines
    write_jsonl(source.with_suffix("") / "subagents/agent-1.jsonl", [prompt("Look.", **early), reply(FOUND, **early)])


def redact_again(flow, wanted):
    flow.go(Step.REDACT)
    redact(flow, with_subagents=wanted)
    return outgoing(flow).decode()


def test_choices_outlast_the_tick_a_restart_and_a_donation(source, relay):
    with Wizard(relay.url) as flow:
        review(flow, source).scrub(TERM)
        flow.review.drop(place_of(flow, CONFIDED[:20], "prompt"))
        without = outgoing(flow).decode()
        taken = redact_again(flow, True)
        assert "read the <TERM_1> ledger" in taken and "ledger." not in without and CONFIDED[:20] not in taken
        assert redact_again(flow, False) == without
        redact_again(flow, True)
        flow.review.drop(place_of(flow, "The subagent", "reply"))
        assert redact_again(flow, False) == without and "The subagent" not in redact_again(flow, True)
    for status in ("Draft", "Donated"):
        with Wizard(relay.url) as flow:
            (row,) = listing(flow).rows
            flow.choose(row.id)
            assert row.status == status and flow.view().run.form.fields["with_subagents"]
            text = redact_again(flow, True)
            assert "Look." in text and "The subagent" not in text and CONFIDED[:20] not in text
            if status == "Draft":
                send(flow, relay.url)


def test_prepare_applies_a_draft_and_kept_choices_made_under_the_other_setting(source, tmp_path):
    with Wizard() as flow:
        review(flow, source).scrub(TERM)
        flow.review.drop(place_of(flow, CONFIDED[:20], "prompt"))
    for taken in (True, False, True):
        made = donate("prepare", source, "--out", tmp_path / "bundle", "--agree", *["--with-subagents"] * taken)
        text = (tmp_path / "bundle" / "session.redacted.jsonl").read_text("utf-8")
        assert ("read the <TERM_1> ledger" in text) == taken and CONFIDED[:20] not in text
        assert made.returncode == 0 and "would be sent" not in made.stdout + made.stderr


def test_the_browser_offers_it_and_keeps_what_was_typed(flow, visit):
    page = visit(flow)
    page.locator("#sessions .title").first.click()
    page.locator("#terms").fill(TERM)
    page.get_by_label("Take along the work of its 1 subagent").check()
    eventually(lambda: flow.view().run.form.fields["with_subagents"])
    page.reload()
    expect(page.locator("#relatives input")).to_be_checked()
    press(page, "Redact and review")
    expect(page.locator("#review")).to_be_visible()
    assert b"read the <TERM_1> ledger" in outgoing(flow)


@pytest.mark.usefixtures("own_code")
def test_the_terminal_offers_it(flow):
    async def story(user):
        await user.sees("1 session")
        await user.presses("enter", then="Your terms")
        await user.presses("tab", "space", then="[x] Take along the work of its 1 subagent")
        await user.presses("shift+tab", "enter", then="1 Chat")

    drive(flow, story)
    assert FOUND.encode() in outgoing(flow)
