import codecs
import gzip
import json

import pytest
import zstandard

from contextecho_discovery import dump_record, lines, parse_line, read_messages, read_records
from contextecho_schemas import BadInput
from tests.discovery.packings import PACKED
from tests.support import prompt, reply, tool_result, write_jsonl

RECORDS = [prompt("café {\n}"), reply("déjà vu")]
TEXT = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)
DATA = TEXT.encode()

SAVED = {
    **{name: pack(DATA) for name, pack in PACKED.items()},
    **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "cp1252")},
    "two zstd frames": zstandard.compress(DATA[:30]) + zstandard.compress(DATA[30:]),
    "packed utf-16": gzip.compress(TEXT.encode("utf-16")),
    "crlf and blanks": DATA.replace(b"\n", b"\r\n \r\n"),
    "cr": DATA.replace(b"\n", b"\r"),
    "no last newline": DATA.rstrip(),
    "joined files": b"".join(codecs.BOM_UTF8 + line for line in DATA.splitlines(keepends=True)),
    "glued records": DATA.replace(b"}\n", b"}"),
    "nul padding": DATA + bytes(9000),
    "indented": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "not indented": "\n".join(json.dumps(record, indent=0) for record in RECORDS).encode(),
    "indented array": json.dumps(RECORDS, indent=4).encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_transcript_reads_the_same_however_it_was_saved(tmp_path, how):
    (path := tmp_path / "s").write_bytes(SAVED[how])
    assert list(read_records(path)) == RECORDS


@pytest.mark.parametrize("how", PACKED)
def test_a_cut_archive_is_refused(tmp_path, how):
    (path := tmp_path / "s").write_bytes(PACKED[how](DATA)[:-12])
    with pytest.raises(BadInput, match="cut short"):
        list(read_records(path))


@pytest.mark.parametrize(
    ("limit", "data", "message"),
    [
        ("MAX_LINE_BYTES", b"a" * 5000, "line longer"),
        ("MAX_FILE_BYTES", gzip.compress(b"{}\n" * 9000), "unpacks"),
    ],
    ids=["line", "size"],
)
def test_past_a_limit_the_file_is_refused(tmp_path, monkeypatch, limit, data, message):
    monkeypatch.setattr(lines, limit, 1000)
    (path := tmp_path / "s").write_bytes(data)
    with pytest.raises(BadInput, match=message):
        list(read_records(path))


@pytest.mark.parametrize("line", [b'{"a":"torn', b"42", b'{"a":' * 300 + b"1" + b"}" * 300])
def test_what_is_no_usable_object_is_kept_as_text(line):
    assert parse_line(line, 7) == ([{"type": "redacted_raw_line", "line_number": 7, "text": line.decode()}], True)


def test_numbers_and_line_breaks_survive_as_strict_json():
    (record,), damaged = parse_line('{"big":123456789012345678901234567890,"n":NaN,"t":"a\u2028b\\ud83d"}'.encode())
    assert damaged
    assert dump_record(record) == '{"big":123456789012345678901234567890,"n":null,"t":"a\\u2028b\ufffd"}\n'.encode()


def test_the_conversation_tells_typed_text_from_the_clients(tmp_path):
    blocks = [{"type": "text", "text": "<ide_opened_file>a.py"}, {"type": "text", "text": "Why?"}]
    path = write_jsonl(tmp_path / "s", [prompt(blocks), reply("Because."), tool_result("out"), {"type": "progress"}])
    assert [(m.line, m.kind, m.text) for m in read_messages(path)] == [
        (1, "context", "<ide_opened_file>a.py"),
        (1, "prompt", "Why?"),
        (2, "reply", "Because."),
        (3, "tool_result", "out"),
    ]
