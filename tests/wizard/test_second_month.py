"""A donor comes back. `CONTEXTECHO_TEST_DONATED` sets how many sessions they gave the first time."""

import json
import os

import pytest
from playwright.sync_api import expect

from contextecho_consent.choices import Store
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard
from contextecho_relay_client import receipts
from tests.any_agent import Turn
from tests.discovery.test_projects import git, repository, worked_in, worktree
from tests.support import donate
from tests.wizard.browsing import press
from tests.wizard.sessions import at_rest, consent, listing
from tests.wizard.terminal_user import drive

DONATED, NEW = int(os.environ.get("CONTEXTECHO_TEST_DONATED", "4")), 8
TERM, KEPT_OUT, CODE, NAME = "strawberry", "Priya", "ratio_of(total)", "Imke Brandvold"


def turns(number, count=50):
    first = Turn(f"Task {number} for {TERM}. I think {KEPT_OUT} wants it by Friday.", f"Try:\n```\n{CODE}\n```")
    return [first, *(Turn(f"Now step {step} of task {number}.") for step in range(count - 1))]


def work(home, numbers):
    """Odd ones in the blog, and even ones each in a worktree of the shop."""
    for number in numbers:
        shop = home / "work/shop"
        folder = home / "work/blog" if number % 2 else worktree(shop, home / f"work/shop.worktrees/{number}")
        worked_in(home, folder, number, turns(number))
        if number % 4 == 0:
            git(shop, "worktree", "remove", folder)


@pytest.fixture
def first_month(home, relay):
    for name in ("shop", "blog"):
        repository(home / "work" / name)
    work(home, range(DONATED))
    with Wizard() as flow:
        assert len(listing(flow).ticked) == DONATED
        flow.choose_ticked()
        flow.form.edit(terms=TERM)
        projects = at_rest(flow).form.projects
        assert [project.name.split(",")[0] for project in projects] == ["Project blog", "Project shop"]
        for project in projects:
            flow.form.projects.answer(project.id, "blog" in project.name)
        flow.go(Step.REVIEW)
        (question,) = at_rest(flow).listing.questions.best
        flow.answers.keep_out(question.text)
        flow.send(consent(flow, relay=relay.url, name=NAME, public=True).digest)
        assert at_rest(flow).listing.title == f"Thank you for {DONATED} sessions"
    return relay.submissions()


@pytest.fixture
def second_month(home, first_month, relay):
    work(home, range(DONATED, DONATED + NEW))
    worked_in(home, home / "work/blog", 999, turns(999, 2))
    yield
    new = sorted(set(relay.submissions()) - set(first_month))
    assert len(new) == NEW
    for submission in new:
        text, manifest = relay.stored(submission).decode(), json.loads(relay.stored(submission, "manifest.json"))
        number = int(text.split("Task ")[1].split()[0])
        assert TERM not in text and KEPT_OUT not in text
        assert (CODE in text) is bool(number % 2)
        assert (manifest["credit_name"], manifest["public_anonymous"]) == (NAME, False)


def test_five_clicks_give_the_second_month(second_month, visit):
    page = visit()
    expect(page.locator("#offer")).to_contain_text("8 good sessions, new or grown, are ticked")
    press(page, "Continue with 8 sessions")
    expect(page.locator(".project .question input:checked")).to_have_count(2)
    press(page, "Redact and review")
    expect(page.locator("#batch")).not_to_contain_text(KEPT_OUT + " wants")
    press(page, "Continue with 8 sessions")
    page.get_by_label("All four hold this time too.").check()
    page.locator("#send-button").click()
    expect(page.get_by_role("heading", name="Thank you for 8 sessions")).to_be_visible()


def test_five_keys_give_the_second_month(second_month):
    async def story(user):
        await user.sees("8 good sessions, new or grown, are ticked")
        await user.presses("enter", then="Is this code yours to publish?")
        await user.presses("enter", then="8 sessions pass all 13 checks")
        assert at_rest(flow).listing.questions.best == ()
        await user.presses("c", then="All four hold this time too")
        await user.sees("I own this session")
        await user.presses("space", then="under your name")
        await user.presses("ctrl+s", then="Thank you for 8 sessions")

    with Wizard() as flow:
        drive(flow, story)


def test_only_what_is_worth_giving_is_offered(home, first_month, relay, tmp_path):
    def offered():
        with Wizard() as flow:
            found = listing(flow)
            return sorted(int(row.title.split()[1]) for row in found.rows if row.id in found.ticked)

    def task(number, count, folder="work/blog"):
        return worked_in(home, home / folder, number, turns(number, count))

    assert offered() == []
    task(1, 70), task(3, 51), task(100, 50), task(101, 50), task(102, 2), task(103, 50, "work/client")
    (home / ".claude/projects/moved").mkdir()
    for path in home.glob(".claude/projects/any/*.jsonl"):
        if "Task 2 " in path.read_text():
            path.rename(home / ".claude/projects/moved" / path.name)
    donate("withdraw", next(one.submission_id for one in receipts() if "Task 0 " in one.first_prompt), "--yes")
    assert offered() == [1, 100, 101, 103]
    with Wizard() as flow:
        rows = {int(row.title.split()[1]): row for row in listing(flow).rows}
        assert (rows[0].status, rows[2].status) == ("Withdrawn", "Donated")
        assert sorted(number for number, row in rows.items() if row.has_more) == [1, 3, 100, 101, 102, 103]
        assert listing(flow, query="good").matching == DONATED + 3
        flow.catalog.tick([rows[101].id], False)
        flow.choose_ticked()
        flow.go(Step.REVIEW)
        assert consent(flow).fields["public"] is False  # the client's project has never had their name
    assert offered() == [1, 100, 103]

    done = donate("prepare", "--new", "--out", tmp_path / "out", "--agree")
    texts = [path.read_text() for path in tmp_path.glob("out/*/session.redacted.jsonl")]
    assert sorted(int(text.split("Task ")[1].split()[0]) for text in texts) == [1, 3, 100, 101, 102, 103]
    assert not any(TERM in text or KEPT_OUT in text for text in texts)
    assert f"--relay-url {relay.url}" in done.stdout


def test_with_nothing_new_prepare_says_so(first_month, tmp_path):
    done = donate("prepare", "--new", "--out", tmp_path / "out", "--agree")
    assert done.returncode == 0 and "Nothing is new" in done.stdout
    assert not (tmp_path / "out").exists()


def test_a_folder_that_joins_a_repository_keeps_what_was_stricter(home):
    (folder := home / "work/shop/web").mkdir(parents=True)
    session = worked_in(home, folder, 1, turns(1, 2))
    donate("prepare", session, "--out", home / "a", "--agree", "--scrub", TERM, "--terms-for", "project")
    repository(folder.parent)
    assert Store().open(session).merged.terms == (TERM,)
    assert Store().open(worked_in(home, folder.parent, 2)).merged.terms == (TERM,)
