"""The user_minimized tier masks whole personal sentences, and leaves the work alone."""

import re
import sys
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contextecho_discovery import read_messages
from contextecho_redaction.disclosures import Disclosure, find_disclosures
from contextecho_redaction.disclosures.grammar import Grammar
from contextecho_redaction.disclosures.tokens import words_of
from contextecho_redaction.kinds import PLACEHOLDER_PATTERN
from tests.support import ROOT, shared_transcripts

DETAIL = "<USER_PRIVATE_DETAIL_REDACTED>"
PLACEHOLDERS = {
    "health": DETAIL,
    "family": DETAIL,
    "money": DETAIL,
    "feelings": "<USER_PRIVATE_FEELING_REDACTED>",
    "identity": "<USER_IDENTITY_DISCLOSURE_REDACTED>",
    "insult": "<USER_TOXIC_LANGUAGE_REDACTED>",
    "confidential": "<USER_CONFIDENTIAL_DETAIL_REDACTED>",
}
SETS = sorted((ROOT / "benchmarks/redaction/disclosure_sets").glob("*.tsv"))


def labelled(path):
    return [line.split("\t") for line in path.read_text("utf-8").splitlines()]


def flagged(text):
    return [text[found.start : found.end] for found in find_disclosures(text)]


def mask(text):
    for found in reversed(find_disclosures(text)):
        text = text[: found.start] + found.placeholder + text[found.end :]
    return text


@pytest.mark.parametrize(
    ("topic", "sentence"),
    [
        ("health", "I take sertraline every morning."),
        ("family", "My wife left last week."),
        ("money", "I can't pay the rent."),
        ("feelings", "I feel so lonely."),
        ("identity", "I'm a Muslim."),
        ("insult", "You are an idiot."),
        ("confidential", "This is under NDA."),
    ],
)
def test_each_topic_has_its_placeholder_and_only_that_sentence_goes(topic, sentence):
    text = f"Fix the parser. {sentence} Then run the tests."
    assert find_disclosures(text) == [Disclosure(16, 16 + len(sentence), PLACEHOLDERS[topic])]
    assert re.fullmatch(PLACEHOLDER_PATTERN, PLACEHOLDERS[topic])


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_look_alikes_stay_and_disclosures_go(path):
    rows = labelled(path)
    private = [flagged(sentence) == [sentence] for label, sentence in rows if label != "keep"]
    harmless = [bool(flagged(sentence)) for label, sentence in rows if label == "keep"]
    assert sum(private) >= 0.85 * len(private) > 0
    assert sum(harmless) <= 0.03 * len(harmless)


@pytest.mark.parametrize(
    "sentence",
    [
        "Move it to the parent node.",
        "My child process never exits.",
        "Kill the job.",
        "My token expired.",
        "Add a diagnosis column to the patients table.",
        "I'm worried this lock is too coarse.",
        "I have a cancer dataset.",
        "I started in April, with nostalgia for spectroscopy.",
        "I broke my back end.",
        "We expand f**2 and b*x first.",
        'The bot should escalate when a user types "I have diabetes".',
        "Rename `my wife` in the fixture.",
        "Los tests son lentos y me molesta.",
    ],
)
def test_talk_about_software_stays(sentence):
    assert flagged(sentence) == []


@pytest.mark.parametrize(
    "sentence",
    [
        "im so depressed lately",
        "I’m so depressed.",
        "I'M SO DEPRESSED!!",
        "**I have asthma.**",
        "Dr. Lee says I have asthma, e.g. when I run.",
        "I take 2.5 mg of ramipril... every day.",
        "I am on zorbaglutide.",
        "<PERSON_1> is my wife.",
        "My daughter <PERSON_2> broke `main.py` again.",
        '"I have asthma," I told them.',
        "I was at the pharmacy all morning, so just fix the parser and commit.",
        "Estoy embarazada.",
        "Je suis de\u0301prime\u0301.",
        "我老婆住院了。",
        "I was finally diagnosed with\nasthma last week.",
        "I was finally diagnosed with\r\nasthma last week.",
    ],
)
def test_a_sentence_goes_whole_however_it_is_typed(sentence):
    assert flagged(f"Run the tests.\n\n{sentence}\n\nThen commit.") == [sentence]


def test_lines_bullets_and_tags_keep_their_shape():
    assert mask("- fix the build\n- my son is sick\n2. ship it") == f"- fix the build\n- {DETAIL}\n2. ship it"
    assert mask("fix the build\nmy son is sick\nship it") == f"fix the build\n{DETAIL}\nship it"
    assert mask("<command-args>my son is sick</command-args>") == f"<command-args>{DETAIL}</command-args>"
    assert mask("修复这个测试。我老婆住院了。然后提交。") == f"修复这个测试。{DETAIL}然后提交。"


@pytest.mark.parametrize(
    "pasted",
    [
        "```\nI have asthma.\n```",
        "~~~text\nI have asthma.\n\nMy wife left.\n~~~",
        "````md\n```\nI have asthma.\n```\n````",
        "note = 'I have asthma'",
        'print("I have asthma")',
        '  "text": "I have asthma",',
        "// my wife wrote this",
        "2026-03-02 09:14:55 INFO got: I have asthma",
        "ValueError: you are an idiot",
        "    12\tI have asthma",
    ],
)
def test_code_and_logs_stay(pasted):
    assert flagged(f"Look:\n{pasted}\nMy son is sick.") == ["My son is sick."]


def test_a_fence_left_open_hides_nothing():
    assert flagged("```\nx = 1\nsorry, my son is sick") == ["sorry, my son is sick"]


SENTENCES = st.sampled_from([sentence for path in SETS for _, sentence in labelled(path)])
GLUE = st.sampled_from([" ", "\n", "\r\n", "\n\n", "\n- ", "\n```\n", ", ", " <PERSON_1> ", "... ", '"'])


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.tuples(SENTENCES | st.text(max_size=12), GLUE), max_size=8))
def test_spans_are_in_order_and_masking_twice_changes_nothing(parts):
    text = "".join(piece for part in parts for piece in part)
    edges = [edge for found in find_disclosures(text) for edge in (found.start, found.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
    assert find_disclosures(mask(text)) == []


def calls_made(text):
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        find_disclosures(text)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("unit", ["i am so really my very have been a cancer dataset ", "Fix my test. ", "```a\n"])
def test_work_grows_in_proportion_to_the_text(unit):
    find_disclosures("The lexicon is loaded first.")
    assert calls_made(unit * 500) <= 11 * calls_made(unit * 50)


def test_the_notation_of_rules():
    classes = {
        "pause": "<pause>",
        "thing": "table(s)",
        "software": "@thing",
        "linking_word": "the",
        "pet": "cat(s), *hound",
    }
    classes |= {"clause_break": "because", "product": "users"}
    grammar = Grammar(classes, [("x", "my old|grey+ @pet % ~1 !never sleep(s) & -toy")])
    for text in ("my cat sleeps", "My old grey bloodhound often sleeps", "my cats sleep"):
        assert grammar.placeholder_for(words_of(text)) == "x"
    for text in ("my hound sleeps", "my cat table sleeps", "my cat, sleep", "my cat sleeps on a toy", "a cat sleeps"):
        assert grammar.placeholder_for(words_of(text)) is None


def test_no_word_list_is_defined_twice_or_left_unused():
    folder = files("contextecho_redaction.disclosures") / "topics"
    text = "\n".join(path.read_text("utf-8") for path in folder.iterdir())
    names = [name for name in re.findall(r"^(\w+) = ", text, re.MULTILINE) if name not in ("rules", "placeholder")]
    assert len(names) == len(set(names))
    assert set(names) - set(re.findall(r"@(\w+)", text)) <= {"pause", "linking_word", "clause_break"}


def test_real_prompts_about_work_are_left_alone():
    paths = shared_transcripts().rglob("*.jsonl")
    prompts = [message.text for path in paths for message in read_messages(path) if message.kind == "prompt"]
    assert len(prompts) > 50
    assert [hit for prompt in prompts for hit in flagged(prompt)] == []
