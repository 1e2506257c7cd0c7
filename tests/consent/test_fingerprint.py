import gzip
import hashlib
import json
from pathlib import Path

import pytest
import zstandard

from contextecho_consent.fingerprint import conversation_fingerprint, hashed
from contextecho_consent.original_fingerprint import shape_of, signature
from contextecho_discovery import open_session
from tests.support import prompt, reply, tool_result, write_jsonl

VECTORS = Path(__file__).with_name("fingerprints.json")


def test_every_published_vector_matches(tmp_path):
    for case in json.loads(VECTORS.read_bytes())["cases"]:
        lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) + "\n" for record in case["records"])
        (path := tmp_path / "session.jsonl").write_bytes("".join(lines).encode())
        assert conversation_fingerprint(path) == (case["fingerprint"], "structure-v1"), case["name"]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (prompt("Hello", timestamp="T1"), "user|user||T1|s|u|n"),
        (prompt("  "), "user|user|||s|n|n"),
        (prompt("😀" * 63), "user|user|||s|u|n"),
        (prompt("x" * 4096, isCompactSummary=True), "user|user|||xl|u|c"),
        (reply("x" * 60), "assistant|assistant|claude-sonnet-4-6||m|n|n"),
        (tool_result("a.py"), "user|user|||s|n|n"),
        ({"a": [{"Time": "inner"}], "timestamp": "outer"}, "|||inner|0|n|n"),
        ({"type": "event_msg", "payload": {"type": "user_message", "message": "Go"}}, "event_msg||||s|u|n"),
        ({"type": "attachment", "attachment": {"type": "compact_file_reference"}}, "attachment||||0|n|n"),
        ({"type": 7, "name": "compact_db"}, "7||||0|n|c"),
        (["x" * 300], "raw:1"),
    ],
)
def test_a_line_signs_by_its_shape(record, expected):
    assert signature(json.dumps(record)) == expected


def test_lines_split_at_unicode_breaks_and_a_byte_order_mark_spoils_the_first(tmp_path):
    (path := tmp_path / "s.jsonl").write_bytes('\ufeff{}\r\n \n{"a":"x\u2028y"}\n'.encode())
    assert hashed(shape_of(open_session(path))) == "conv-" + hashlib.sha256(b"raw:0\n" * 3).hexdigest()[:16]


def test_only_the_first_48_lines_count(tmp_path):
    short, full, longer = (
        conversation_fingerprint(write_jsonl(tmp_path / "s.jsonl", [prompt("Go")] * count)) for count in (47, 48, 90)
    )
    assert short != full == longer


@pytest.mark.parametrize("pack", [zstandard.compress, gzip.compress])
def test_packing_a_session_keeps_its_fingerprint(tmp_path, pack):
    plain = write_jsonl(tmp_path / "s.jsonl", [prompt("Go", timestamp="T1"), reply("Done")])
    (packed := tmp_path / "packed").write_bytes(pack(plain.read_bytes()))
    assert conversation_fingerprint(packed) == conversation_fingerprint(plain)
