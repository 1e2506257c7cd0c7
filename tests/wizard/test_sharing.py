"""Copies to share hold the conversation, nothing private, and nothing that a reader's program would act on."""

import json
import re
import tracemalloc
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from contextecho_donate.sharing import Format, copy_in_parts, copy_of, talk
from contextecho_donate.sharing.markdown import written
from contextecho_redaction import Options, redact_file
from contextecho_redaction.markup import rendered
from contextecho_schemas import BadInput, Scope
from tests.discovery.specimens import SPECIMENS
from tests.support import donate, prompt, read_jsonl, reply, write_jsonl
from tests.wizard.browsing import press
from tests.wizard.sessions import (
    EMAIL,
    HOSTILE,
    TERM,
    TOKEN,
    call,
    hostile_records,
    install,
    linked,
    place_of,
    result,
    review,
    settled,
)
from tests.wizard.terminal_user import drive

READER = MarkdownIt("commonmark").enable("table")
OURS = {
    *[
        "html",
        "head",
        "meta",
        "title",
        "style",
        "body",
        "header",
        "main",
        "section",
        "time",
        "details",
        "summary",
        "b",
        "span",
        "small",
        "br",
        "h1",
        "h2",
        "h3",
        "h4",
    ]
}
OURS |= {
    *[
        "p",
        "ul",
        "ol",
        "li",
        "blockquote",
        "pre",
        "code",
        "em",
        "strong",
        "s",
        "hr",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    ]
}


class Seen(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes if name in ("src", "href") or name.startswith("on"))}

    def handle_data(self, data):
        self.text += data


def copy(source, folder, wanted):
    done = redact_file(source, folder / "redacted.jsonl", Options(name_model=False, scope=Scope.CONVERSATION))
    return copy_of(done.report.audited(), wanted)


@pytest.mark.parametrize("wanted", [Format.HTML, Format.MARKDOWN])
def test_transcript_text_stays_text(home, tmp_path, wanted):
    breakout = f"```\n</details></pre>{HOSTILE} ![x](/beacon)\n````"
    more = linked([prompt(breakout), reply(f"**Look** {breakout}"), call("t2", breakout), result("t2", breakout)])
    text = copy(install(home, hostile_records() + more), tmp_path, wanted)
    seen = Seen(text if wanted is Format.HTML else READER.render(text))
    assert {"strong", "details"} <= seen.tags <= OURS and not re.search("[\x1b\x07\u202e]", text)
    assert seen.text.count("<script>window.ran = 1</script>") >= 8


MARKS = [
    *"`*_[]<>!()|#-+\\& \n",
    "```",
    "**",
    "\n\n",
    "    ",
    "1. ",
    "a",
    "<img src=x>",
    "<USER_1>",
    "![a](b)",
    "|-|\n",
]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(MARKS), max_size=25).map("".join))
def test_no_reply_becomes_html_a_link_or_an_image_in_markdown(text):
    seen = Seen(READER.render(written(rendered(text))))
    assert seen.tags <= OURS - {"details", "b"}
    assert not rendered(text) or seen.text.count("img") == text.count("img") or "```" in text


@pytest.mark.parametrize("agent", [name for name in SPECIMENS if name != "quill"])
def test_every_agents_session_becomes_a_trajectory_and_a_trace(tmp_path, agent):
    source = SPECIMENS[agent]()
    steps = json.loads(copy(source, tmp_path, Format.ATIF))["steps"]
    assert [step["step_id"] for step in steps] == list(range(1, len(steps) + 1))
    assert [step["source"] for step in steps] == ["user", "agent", "user", "agent"]
    ((made,), (answer,)) = steps[1]["tool_calls"], steps[1]["observation"]["results"]
    assert answer["source_call_id"] == made["tool_call_id"] and "salary" in answer["content"]
    assert "cat pay" in made["arguments"].values() and steps[1]["message"] == "Looking."
    trace = copy(source, tmp_path, Format.TRACES)
    assert trace.isascii() and trace.count("layoffs") == 1 and "ibrandvold" not in trace
    assert all(isinstance(json.loads(line)["type"], str) for line in trace.splitlines())


@pytest.fixture(scope="module")
def long_copy(tmp_path_factory):
    """The first call is answered twice, the second time at the very end."""
    folder, records = tmp_path_factory.mktemp("long"), [prompt("Look"), call("first", "sleep"), result("first", "soon")]
    for n in range(1500):
        records += [reply("Next"), call(f"t{n}", "cat notes"), result(f"t{n}", "a line of words\n" * 1000)]
    write_jsonl(source := folder / "s.jsonl", linked([*records, result("first", "at last")]))
    options = Options(name_model=False, scope=Scope.CONVERSATION)
    return redact_file(source, folder / "redacted.jsonl", options).report.audited()


@pytest.mark.parametrize("wanted", Format)
def test_a_copy_is_never_in_memory_whole(long_copy, wanted):
    tracemalloc.start()
    try:
        length = sum(map(len, copy_in_parts(long_copy, wanted)))
        assert tracemalloc.get_traced_memory()[1] < length / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("kept_bytes", [0, 1 << 30], ids=["read twice", "read once"])
def test_a_result_stands_with_its_call_however_late_it_comes(long_copy, monkeypatch, kept_bytes):
    monkeypatch.setattr(talk, "_KEPT_BYTES", kept_bytes)
    steps = json.loads(copy_of(long_copy, Format.ATIF))["steps"]
    assert [one["content"] for one in steps[1]["observation"]["results"]] == ["soon", "at last"]
    assert [len(step["observation"]["results"]) for step in steps[2:]] == [1] * 1500


def test_export_writes_a_dataset_and_a_second_run_replaces_its_copies(source, tmp_path):
    (bad := tmp_path / "bad.jsonl").write_text('{"note": 1}\n')
    first = donate("export", source, bad, "--out", tmp_path / "hub", "--format", "traces")
    assert first.returncode == 1 and "No conversation was recognised" in first.stderr
    second = donate("export", source, "--out", tmp_path / "hub", "--format", "traces", "--scrub", TERM, "--json")
    (trace,) = (tmp_path / "hub" / "traces").iterdir()
    assert [row["out"] for row in json.loads(second.stdout)["sessions"]] == [str(trace)]
    text = str(read_jsonl(trace))
    assert "changelog" in text and not any(private in text for private in (TERM, EMAIL, TOKEN, "only-in-bookkeeping"))
    assert 'path: "traces/*.jsonl"' in (tmp_path / "hub" / "README.md").read_text("utf-8")


def test_a_wizard_and_its_copy_tell_of_a_damaged_line(flow, source, tmp_path):
    with source.open("a") as file:
        file.write('{"type": "user", "message"\n')
    review(flow, source)
    assert any("1 damaged line" in note for note in flow.review.view().notes)
    flow.review.save_copy(str(tmp_path / "copy.html"))
    assert "1 damaged line" in (tmp_path / "copy.html").read_text("utf-8")


def test_both_wizards_save_a_copy_with_the_donors_choices(visit, flow, source, tmp_path):
    async def story(user):
        await user.sees("e saves a copy")
        await user.presses("e", then="Save a copy to share")
        user.app.screen.query_one("Input").value = str(tmp_path / "copy.md")
        await user.presses("enter", then="Saved as")

    review(flow, source, TERM).drop(place_of(flow, "layoffs", "prompt"))
    settled(flow)
    drive(flow, story)
    page = visit(flow)
    press(page, "Save a copy to share")
    page.get_by_label("Markdown").check()
    with page.expect_download() as download:
        press(page, "Save")
    text = download.value.path().read_text("utf-8")
    assert text == (tmp_path / "copy.md").read_text("utf-8")
    assert "changelog" in text and TERM not in text and "layoffs" not in text
    for refused in (source, tmp_path / "copy.pdf"):
        with pytest.raises(BadInput):
            flow.review.save_copy(str(refused))
