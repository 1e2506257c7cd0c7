"""Every rule's own examples, through the whole table, so that one rule cannot spoil another's near miss."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from contextecho_redaction import rules
from contextecho_redaction.detect.detector import detector_for
from contextecho_redaction.rules import RULES
from contextecho_redaction.text.spans import settle, to_remove

LONGEST_LITERAL = 120


def marked(text):
    out, position = "", 0
    for span in settle(to_remove(detector_for().spans(text))):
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


@pytest.mark.parametrize("rule", {rule.must_keep: rule for rule in RULES}.values(), ids=lambda rule: rule.id)
def test_near_misses_stay(rule):
    assert rule.must_keep
    for example in rule.must_keep:
        assert marked(example) == example


@pytest.mark.parametrize(
    ("country", "account"),
    [
        ("DE", "470500130648489890"),
        ("NO", "86011117947"),
        ("LC", "HEMM000100010012001200023015"),
        ("AZ", "PAHA40060AZNHC0100012345"),
        ("RU", "04452522540817810538091310419"),
        ("SV", "CENR" + "0" * 14 + "700025"),
    ],
)
def test_an_iban_goes_whether_or_not_presidio_knows_its_form(country, account):
    remainder = int("".join(str(int(c, 36)) for c in f"{account}{country}00")) % 97
    assert marked(iban := f"{country}{98 - remainder:02}{account}") == f"«{iban}»"


def test_presidio_is_loaded_only_for_a_candidate_and_opens_no_socket():
    program = (
        "import sys; from contextecho_redaction import redact_text\n"
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and sys.exit(event))\n"
        "for text in sys.argv[1:]: print(redact_text(text) != text, 'presidio_analyzer' in sys.modules)"
    )
    plain = "order SO20240101000123, id 4728779608739021, 000-00-0000, 123-45-6789, 20260302T091455Z, 10000000L"
    ids = ["536-41-7203", "40391830N", "X1234567L", "131052-308T", "NL91ABNA0417164300"]
    done = subprocess.run([sys.executable, "-c", program, plain, *ids], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["False False"] + ["True True"] * len(ids), done.stderr


def test_every_rule_has_a_name_of_its_own():
    names = [rule.id for rule in RULES]
    assert len(set(names)) == len(names)
    assert not [name for name in names if re.search(r"-\d+$", name)]


def long_patterns(source):
    """Lines with a long string. Adjacent strings are one; docstrings and lists of words are no patterns."""
    tree = ast.parse(source)
    prose = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    prose |= {node.value for node in ast.walk(tree) if isinstance(node, ast.Attribute) and node.attr == "split"}
    for node in set(ast.walk(tree)) - prose:
        pieces = node.values if isinstance(node, ast.JoinedStr) else [node] if isinstance(node, ast.Constant) else []
        written = (
            str(one.value) if isinstance(one, ast.Constant) else f"{{{ast.unparse(one.value)}}}" for one in pieces
        )
        if sum(map(len, written)) > LONGEST_LITERAL:
            yield node.lineno


def test_no_pattern_or_trigger_is_too_long_to_read():
    """Split a long one into rows if it holds several contexts, and into named parts if it holds one."""
    assert list(long_patterns(f"x = (r'{'a' * 70}'\n rf'{{y}}{'b' * 70}')")) == [1]
    sources = [path for path in Path(rules.__file__).parent.rglob("*.py") if path.name != "opaque.py"]
    assert not {f"{path.name}:{line}" for path in sources for line in long_patterns(path.read_text("utf-8"))}
