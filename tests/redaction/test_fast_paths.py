"""Each quick way of reading text agrees with the plain one, and each cache with what it stands for."""

import json
import os
import re
import subprocess
import sys
from contextlib import nullcontext
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spellchecker import SpellChecker

from contextecho_redaction import Kind, Options, Rule, redact_records, redact_text, rule_cache
from contextecho_redaction.text import decoding
from contextecho_redaction.values import literals
from contextecho_redaction.words import languages
from contextecho_redaction.words.characters import fold, unusual_in
from contextecho_redaction.words.lexicon import in_dictionary
from tests.support import prompt, write_jsonl


def texts(*pieces, most=12):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


LETTERS = (*"aAkKiİ-—'’ \xa0éÉσςΣ→密🙂\u212a\ud800", "\n")


@settings(deadline=None, max_examples=100)
@given(st.lists(texts(*LETTERS, most=3).filter(bool).map(fold), min_size=1, max_size=4, unique=True), texts(*LETTERS))
def test_needles_are_found_in_bytes_as_in_folded_text(needles, text):
    wanted = sorted(
        (start, start + len(needle), needle)
        for needle in needles
        for start in range(len(text))
        if fold(text).startswith(needle, start)
    )
    for limit, value in (("_WORTH_COMPILING", 0), ("_WORTH_COMPILING", 10**9), ("MANY", 0)):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(literals, limit, value)
            assert literals.Literals(needles).find(text) == wanted


@given(texts("\x1b", "[", "1;31", "m", "(B", "\u200b", "\0", "\xa0", "Ａ", "a", "→"))
def test_invisible_characters_are_found_alike_by_both_patterns(text):
    plain, quick = (
        [(match.span(), match.lastgroup) for match in pattern.finditer(text)]
        for pattern in (decoding._UNSEEN, decoding._UNSEEN_WITHOUT_MARKS)
    )
    assert quick == plain
    assert unusual_in(text) == re.sub(r"[\x01-\x1a\x1c-\x7f]", "", text)


@given(texts(*"abZ1_ .'’/-(→—\n", "the"))
def test_lower_case_words_are_found_alike_by_both_patterns(text):
    assert languages._ASCII_LOWER_CASE.findall(text) == languages._LOWER_CASE.findall(text)


def test_a_stored_dictionary_holds_exactly_its_words():
    words = sorted(SpellChecker(language="es").word_frequency.dictionary)
    some = [*words[::200], words[-1]]
    assert all(in_dictionary("es", word) for word in some)
    others = {"", "\U0010ffff", *(word[:-1] for word in some), *(f"{word}q" for word in some)} - set(words)
    assert not any(in_dictionary("es", word) for word in others)


def test_a_stored_pattern_matches_as_a_compiled_one_and_a_damaged_one_is_replaced(tmp_path, monkeypatch):
    monkeypatch.setenv("CONTEXTECHO_RULE_CACHE", str(tmp_path))
    pattern, text = r"^(?P<value>\p{Lu}\w++)$", "a\nÉcole\nb"
    assert rule_cache.compiled.__wrapped__(pattern).search(text)["value"] == "École"
    (stored,) = tmp_path.iterdir()
    whole = stored.read_bytes()
    assert rule_cache.compiled.__wrapped__(pattern).search(text)["value"] == "École"
    stored.write_bytes(whole[:30])
    assert rule_cache.compiled.__wrapped__(pattern).search(text)["value"] == "École"
    assert len(stored.read_bytes()) == len(whole)


def test_a_callers_own_rule_is_not_stored(monkeypatch):
    text = "badge Quarnwick-48213"
    redact_text(text, Options(name_model=False))
    written = []
    monkeypatch.setattr(
        rule_cache, "atomic_writer", lambda path, **_: written.append(path.name) or nullcontext(BytesIO())
    )
    rule = Rule("badge", Kind.CREDENTIAL, r"Quarnwick-\d{5}", "Quarnwick-")
    assert "Quarnwick" not in redact_text(text, Options(name_model=False, rules=(rule,)))
    assert written == []


def test_counts_of_tokens_stay_while_a_number_that_is_a_secret_goes():
    usage = {"input_tokens": 48213, "totalTokens": 90417, "pin": 48213, "api_token": 482139041775}
    (record,) = redact_records([{"type": "x", "usage": usage}], Options(name_model=False))
    assert [type(value) for value in record["usage"].values()] == [int, int, str, str]
    quoted = json.loads(redact_text(json.dumps(usage), Options(name_model=False)))  # where the rules read each one
    assert quoted == record["usage"]


def test_the_questions_do_not_depend_on_the_hash_seed(tmp_path):
    said = "We talked of Zorbix and Quarnel and Vlintok and Drabnix and Klemvor again."
    source = write_jsonl(tmp_path / "s.jsonl", [prompt(said), prompt(said.replace(" and ", " or "))])
    program = (
        "import sys, pathlib; from contextecho_redaction import audit_file\n"
        "print(*(one.text for one in audit_file(pathlib.Path(sys.argv[1]), suspects=True).suspects))"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", program, source], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert first == second and len(first.split()) > 3
