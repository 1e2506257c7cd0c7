"""Every rule's own examples, through the whole table, so that one rule cannot spoil another's near miss."""

import pytest

from contextecho_redaction.detect.detector import detector_for
from contextecho_redaction.detect.spans import settle
from contextecho_redaction.rules import RULES


def marked(text):
    out, position = "", 0
    for span in settle(detector_for().spans(text)):
        out += f"{text[position : span.start]}«{text[span.start : span.end]}»"
        position = span.end
    return out + text[position:]


def unmarked(example):
    return example.replace("«", "").replace("»", "")


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_a_rule_catches_its_examples_exactly(rule):
    assert rule.must_catch
    for example in rule.must_catch:
        text = unmarked(example)
        assert marked(text) == example
        assert list(rule.spans(text, 0, len(text))), "another rule caught it, not this one"


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)
def test_near_misses_stay(rule):
    assert rule.must_keep
    for example in rule.must_keep:
        assert marked(example) == example
