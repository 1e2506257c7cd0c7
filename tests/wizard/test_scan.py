"""The page of credentials, in both wizards."""

import pytest
from playwright.sync_api import expect

from contextecho_donate.wizard.wizard import Wizard
from tests.wizard.browsing import press
from tests.wizard.sessions import TOKEN
from tests.wizard.terminal_user import drive


def test_the_browser_shows_each_credential_without_its_value(source, visit):
    page = visit()
    page.get_by_role("button", name="Find keys in my sessions").dblclick()
    card = page.locator("#scan article", has_text="GitHub")
    card.locator("summary").click()
    expect(card).to_contain_text(str(source))
    assert TOKEN[:5] not in page.locator("#scan").inner_html()
    source.unlink()
    press(page, "Scan again")
    expect(page.locator("#scan-summary")).to_contain_text("found no credential")
    press(page, "Back")
    expect(page.locator("#choose")).to_be_visible()


def test_the_terminal_shows_each_credential_without_its_value(flow):
    async def story(user):
        await user.sees("1 session")
        await user.presses("k", then="Revoke it at GitHub")
        assert TOKEN[:5] not in user.screen
        await user.presses("escape", then="Search titles")
        await user.presses("k", then="Revoke it at GitHub")

    drive(flow, story)


@pytest.fixture
def unreadable(home):
    (folder := home / ".claude/projects/p").mkdir(parents=True, exist_ok=True)
    (folder / "binary.jsonl").write_bytes(b"\x89PNG\r\n")
    (folder / "logo.png").write_bytes(b"\x89PNG\r\n")


def test_the_browser_says_what_it_did_not_read(unreadable, source, visit):
    page = visit()
    source.unlink()
    press(page, "Find keys in my sessions")
    expect(page.locator("#scan-summary.caution")).to_contain_text("Incomplete: 1 file or folder could not be read")
    expect(page.locator("#scan-skipped li", has_text="binary.jsonl")).to_be_visible()
    expect(page.locator("#scan-passed-over")).to_contain_text("logo.png")


def test_the_terminal_says_what_it_did_not_read(unreadable, flow):
    async def story(user):
        await user.sees("1 session")
        await user.presses("k", then="Incomplete: 1 file or folder could not be read")
        await user.sees("logo.png")
        await user.sees("Revoke it at GitHub")

    drive(flow, story)


def test_a_practice_run_scans_only_its_sample(source):
    with Wizard(demo=True) as flow:
        flow.catalog.credentials.start()
        flow.catalog.credentials.task.wait()
        assert " 1 session " in flow.catalog.credentials.view().summary
        assert str(source) not in str(flow.catalog.credentials.view())


def test_in_the_browser_a_row_is_dealt_with_and_stays_so(source, visit):
    page = visit()
    press(page, "Find keys in my sessions")
    card = page.locator("#scan article", has_text="GitHub")
    expect(card.get_by_role("link")).to_have_attribute("href", "https://github.com/settings/tokens")
    card.get_by_role("button", name="Mark as dealt with").dblclick()
    press(page, "Scan again")
    expect(page.locator("#scan-summary")).to_contain_text("1 dealt with")
    press(card, "Undo")
    expect(card).to_contain_text("Revoke it at GitHub")


def test_in_the_terminal_a_row_is_dealt_with(flow):
    async def story(user):
        await user.sees("1 session")
        await user.presses("k", then="https://github.com/settings/tokens")
        await user.presses("d", then="1 dealt with")

    drive(flow, story)
