"""Seeded searches for input that breaks a promise."""

import itertools
import json
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from contextecho_redaction import Options, redact_file
from contextecho_redaction.detect import detector
from contextecho_redaction.rules import RULES
from contextecho_redaction.rules.samples import PASSWORD
from contextecho_schemas import BadInput
from tests.support import github_token, prompt

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=250, suppress_health_check=list(HealthCheck)
)
EXAMPLES = [text.replace("«", "").replace("»", "") for rule in RULES for text in rule.must_catch + rule.must_keep]
GLUE = [
    "",
    " ",
    "\n",
    '"',
    "'",
    "\\",
    "\\n",
    "%20",
    "\x1b[0m",
    "=",
    ": ",
    "/",
    "@",
    "<",
    ">",
    "é",
    "密",
    "{",
    "}",
    "<USER_1>",
]
texts = st.lists(st.sampled_from(EXAMPLES) | st.sampled_from(GLUE) | st.text(max_size=6), max_size=6).map("".join)
values = st.recursive(
    st.none() | st.integers() | st.floats() | texts,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(texts | st.just("password"), inner, max_size=3)
        | inner.map(json.dumps)
    ),
    max_leaves=5,
)
lines = values.map(lambda value: json.dumps({"v": value}).encode()) | texts.map(str.encode) | st.binary(max_size=20)


def redacted(data):
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "in")).write_bytes(data)
        result = redact_file(source, Path(folder, "out"), Options(terms=("Amberlark",)))
        return result.path.read_bytes(), result.report


@seeded
@given(st.lists(lines, max_size=4))
def test_output_is_strict_jsonl_that_passes_its_audit_and_is_a_fixed_point(extra):
    try:
        once, report = redacted(b"\n".join([json.dumps(prompt("Start here. " * 30)).encode(), *extra]))
    except BadInput:
        return
    assert all(type(json.loads(line, parse_constant=int)) is dict for line in once.decode().splitlines())
    assert report.findings == ()
    assert redacted(once)[0] == once


PLANTS = [
    (github_token(),) * 2,
    ("olu88@gmail.com",) * 2,
    ("AmberLark",) * 2,
    ("/home/ivarga/x", "ivarga"),
    (f"password={PASSWORD}", PASSWORD),
]
WRAPS = {
    "key": lambda value: {value if isinstance(value, str) else json.dumps(value): 1},
    "value": lambda value: {"k": value},
    "id": lambda value: {"id": value},
    "type": lambda value: {"type": value},
    "list": lambda value: [0, value],
    "json": json.dumps,
    "cut json": lambda value: json.dumps([value, "rest"])[:-3],
}


@seeded
@given(st.sampled_from(PLANTS), texts, texts, st.lists(st.sampled_from(sorted(WRAPS)), max_size=4))
def test_a_planted_value_never_survives_wherever_it_is_put(plant, before, after, wraps):
    value = f"{before}\n{plant[0]}\n{after}"
    for name in wraps:
        value = WRAPS[name](value)
    assert plant[1].encode() not in redacted(json.dumps({"v": value}).encode())[0]


@seeded
@given(st.text("ab \n", max_size=3000), st.lists(st.integers(1, 3000)), st.integers(0, 6))
def test_no_rule_is_given_any_character_twice(text, offsets, more_lines):
    """With bounded patterns, this is what keeps every rule linear. benchmarks/speed/linearity.py times them."""
    offsets = sorted(offset for offset in offsets if offset <= len(text))
    windows = list(detector._windows(text, offsets, more_lines))
    assert all(one[1] < other[0] for one, other in itertools.pairwise(windows))
    assert all(any(start < offset <= end for start, end in windows) for offset in offsets)
