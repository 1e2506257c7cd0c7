"""The manual says what is so."""

import re

import pytest

from tests.support import ROOT, donate, prompt, read_jsonl, write_jsonl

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


def test_the_readme_shows_what_redaction_really_gives(tmp_path):
    section = read(ROOT / "README.md").split("## What redaction does")[1]
    folder, option = re.findall(r"`([^`]+)`", section)[:2]
    before, after = re.findall(r"(?s)```text\n(.*?)```", section)[:2]
    source, out = write_jsonl(tmp_path / "in.jsonl", [prompt(before, cwd=folder)]), tmp_path / "out.jsonl"
    assert donate("redact", source, "--out", out, *option.split()).returncode == 0
    assert read_jsonl(out)[0]["message"]["content"] == after != before


def test_the_readmes_figures_are_those_of_the_benchmarks_page():
    def figures(text):
        return set(re.findall(r"\d+(?:[,.]\d+)*(?: \(\d+%\)|%| s\b| [MG]B\b)?", text))

    headline = figures(read(ROOT / "README.md").split("## How well it works")[1].split("\n## ")[0])
    assert headline and headline - figures(read(ROOT / "docs/benchmarks.md")) == set()


def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"(?s)```python\n(.*?)```", read(ROOT / "docs/python-api.md"))
    assert len(examples) == 5
    for example in examples:
        exec(example, {})
