"""The manual says what is so."""

import json
import re
import textwrap

import pytest

from contextecho_discovery import read_messages
from tests.any_agent import Turn, write_session
from tests.support import ROOT, donate

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("benchmarks/**/*.md")])


def read(path):
    return path.read_text("utf-8")


def anchors(page):
    return {
        re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", read(page))
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_every_privacy_promise_names_a_test_that_exists():
    defined = {name for path in ROOT.glob("tests/**/*.py") for name in re.findall(r"def (test_\w+)", read(path))}
    cited = set(re.findall(r"`(test_\w+)`", read(ROOT / "DONOR_PRIVACY.md")))
    assert cited and cited - defined == set()


def test_the_readme_shows_what_a_donation_really_holds(tmp_path):
    def parts(block):
        return [textwrap.dedent(" " * 11 + part).strip() for part in re.split(r"(?m)^\w+ +", block)[1:]]

    before, after = map(parts, re.findall(r"(?s)````text\n(.*?)````", read(ROOT / "README.md")))
    command, output = before[1].split("\n", 1)
    source = write_session("claude-code", tmp_path, [Turn(before[0], before[2], command, output)])
    assert donate("prepare", source, "--out", tmp_path / "bundle", "--agree").returncode == 0
    asked, call, result, answer = (one.text for one in read_messages(next((tmp_path / "bundle").glob("*.jsonl"))))
    assert [asked, f"{' '.join(json.loads(call).values())}\n{result}", answer] == after


def test_the_readmes_figures_are_those_of_the_benchmarks_page():
    def figures(text):
        return set(re.findall(r"\d+(?:[,.]\d+)*(?: \(\d+%\)|%| s\b| [MG]B\b)?", text))

    sections = re.findall(
        r"(?s)## (?:What a donation holds|Speed and limits)(.*?)(?:````|\n## )", read(ROOT / "README.md")
    )
    assert len(sections) == 2
    headline = figures("".join(sections))
    assert headline and headline - figures(read(ROOT / "docs/benchmarks.md")) == set()


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"(?s)```python\n(.*?)```", read(ROOT / "docs/python-api.md"))
    assert len(examples) == 5
    for example in examples:
        exec(example, {})
