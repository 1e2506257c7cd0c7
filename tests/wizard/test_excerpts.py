"""A few turns of a session, for a bug report."""

import json
import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect

from contextecho_donate.sharing.turns import Turns
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import BadInput
from tests.any_agent import WRITERS, plain_turns, write_session
from tests.support import donate, noise, prompt, reply, write_jsonl
from tests.wizard.browsing import press
from tests.wizard.sessions import install, review
from tests.wizard.terminal_user import drive

PASSWORD = noise(14)
WORDS = ("apples", "pears", "plums", "grapes")


def fruit():
    turns = [(prompt(f"Count the {word}."), reply(f"I counted the {word} with {PASSWORD}.")) for word in WORDS]
    return [*(record for turn in turns for record in turn), reply(f"DB_PASSWORD={PASSWORD}")]


def mentioned(text):
    return [word for word in WORDS if word in text]


@pytest.mark.parametrize("wanted", ["html", "markdown", "traces", "atif"])
def test_an_excerpt_holds_its_turns_and_learns_from_all(tmp_path, wanted):
    records = [{"type": "summary", "summary": "About apples", "leafUuid": "a"}, *fruit()]
    source, out = write_jsonl(tmp_path / "s.jsonl", records), tmp_path / "out"
    done = donate("export", source, "--out", out, "--format", wanted, "--turns", "2-3", "--scope", "everything")
    (text,) = (file.read_text("utf-8") for file in out.rglob("session-*"))
    assert done.returncode == 0 and mentioned(text) == ["pears", "plums"] and PASSWORD not in text
    assert wanted in ("traces", "atif") or ("turns 2 to 3 of 4" in text and "Reply 3" in text and "Reply 1" not in text)


@pytest.mark.parametrize("form", WRITERS)
def test_every_agents_turns_are_those_that_list_counts(tmp_path, form):
    source = write_session(form, tmp_path, plain_turns(5))
    whole, part = (donate("export", source, "--out", "-", "--format", "atif", "--turns", n) for n in ("", "4-9"))
    prompts = [[s["message"] for s in json.loads(d.stdout)["steps"] if s["source"] == "user"] for d in (whole, part)]
    assert len(prompts[0]) == 5 and prompts[1] == prompts[0][3:]


@pytest.mark.parametrize(("typed", "held"), [("2", [2]), (" 2 – 3 ", [2, 3]), ("3-", [3, 4]), ("-2", [0, 1, 2])])
def test_a_range_as_people_type_it(typed, held):
    assert [turn for turn in range(5) if turn in Turns.parse(typed)] == held


@pytest.mark.parametrize("typed", ["0-2", "3-2", "1,3", "two", "1-2-3"])
def test_what_is_no_range_is_refused(typed):
    with pytest.raises(BadInput, match="no range"):
        Turns.parse(typed)


def test_a_range_past_the_end_and_a_text_too_long_are_told(tmp_path):
    source = write_jsonl(tmp_path / "s.jsonl", [*fruit(), prompt("More"), reply("So it goes. " * 6000)])
    past, short, long = (
        donate("export", source, "--out", "-", "--format", "markdown", "--turns", turns) for turns in ("6-7", "1", "5")
    )
    assert (past.returncode, past.stdout) == (2, "") and "only 5 turns" in past.stderr
    assert "too long for an issue" in long.stderr and "too long" not in short.stderr + long.stdout


class OutsideCode(HTMLParser):
    """The text in which GitHub looks for mentions, references and addresses."""

    def __init__(self, markdown):
        super().__init__()
        self.text, self.depth, self.languages = "", 0, []
        self.feed(MarkdownIt("js-default", {"html": True}).render(markdown))

    def handle_starttag(self, tag, attributes):
        self.depth += tag == "code"
        self.languages += [value for name, value in attributes if name == "class"]

    def handle_endtag(self, tag):
        self.depth -= tag == "code"

    def handle_data(self, data):
        self.text += "" if self.depth else data


def test_markdown_pings_links_and_draws_nothing(tmp_path):
    live = ["@types", "@types/node", "#12", "python/cpython#34", "GH-56", "https://docs.python.org/3/", ":tada:"]
    live += ["www.python.org"]
    said = f"See {', '.join(live)}. (**{live[0]}**)\n\n| a |\n|---|\n| {live[2]} |\n\n```Mermaid\ngraph TD\n```"
    use = {"type": "tool_use", "id": "t1", "name": "@types", "input": {"command": "echo @types #12"}}
    call = reply("") | {"message": {"role": "assistant", "content": [use]}}
    source = write_jsonl(tmp_path / "s.jsonl", [prompt(said), reply(said), call])
    text = donate("export", source, "--out", "-", "--format", "markdown").stdout
    seen = OutsideCode(text)
    assert all(f"`{one}`" in text for one in live) and "graph TD" in text
    assert not re.search(r"@\w|#\d|GH-|://|www\.|:tada", seen.text) and seen.languages == ["language-text"]


def test_in_the_browser_a_range_is_picked_at_a_prompt(visit, home):
    install(home, fruit())
    page = visit()
    page.locator("#sessions .title").click()
    press(page, "Redact and review")
    (entry := page.locator(".kind-prompt", has_text="Turn 3")).hover()
    press(entry, "Share from here")
    expect(page.get_by_label("Turns")).to_have_value("3-")
    page.get_by_label("Turns").fill("3-3")
    with page.expect_download() as saved:
        press(page.locator("#question"), "Save")
    assert mentioned(saved.value.path().read_text("utf-8")) == ["plums"]


def test_in_the_terminal_a_range_is_typed(home, tmp_path, monkeypatch):
    async def story(user):
        await user.sees("You (2)  Count the pears.")
        await user.presses("e", then="Turns")
        await user.presses("tab", "2", "enter", then="Saved as")

    monkeypatch.chdir(tmp_path)
    with Wizard() as flow:
        review(flow, install(home, fruit()))
        drive(flow, story)
    assert mentioned((tmp_path / "session.html").read_text("utf-8")) == ["pears"]
