"""An archive that unpacks out of all proportion is refused early, however it is packed, and a session is not."""

import gzip
import json
import random
import tracemalloc

import pytest
import zstandard

from contextecho_discovery import lines, open_session, summarize
from contextecho_schemas import BadInput
from tests.discovery.packings import PACKED
from tests.discovery.specimens import GEMINI_HEADER
from tests.support import donate, prompt

every_packing = pytest.mark.parametrize("how", PACKED)


def line(text, **more):
    return json.dumps(prompt(text, **more)).encode() + b"\n"


def read_until_refused(path):
    read = 0
    with pytest.raises(BadInput, match="unpacks to over 100 times"):
        for _ in open_session(path).lines:
            read += 1
    return read


@every_packing
def test_long_lines_are_refused_early_and_never_held(tmp_path, monkeypatch, how):
    monkeypatch.setattr(lines, "_SPARE_BYTES", 2 << 20)
    (path := tmp_path / "s").write_bytes(PACKED[how](line("a" * 1_000_000) * 80))
    tracemalloc.start()
    try:
        assert read_until_refused(path) < 5
        assert tracemalloc.get_traced_memory()[1] < 75_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("how", ["gzip", "zstd", "zip"])
@pytest.mark.parametrize(
    ("head", "piece"),
    [
        (b"", line("again")),
        (b"", b"\n"),
        (b"", b"{}"),
        (json.dumps(GEMINI_HEADER).encode()[:-1] + b', "messages": [', b'{"id": 1},'),
    ],
    ids=["records", "blank lines", "one line", "messages"],
)
def test_short_pieces_are_refused_early(tmp_path, how, head, piece):
    (path := tmp_path / "s").write_bytes(PACKED[how](head + piece * (20_000_000 // len(piece))))
    assert read_until_refused(path) < 50_000


def test_the_command_gives_cause_and_remedy(tmp_path):
    (path := tmp_path / "s.jsonl.gz").write_bytes(gzip.compress(line("a few words " * 400) * 1000) * 1000)
    done = donate("redact", path, "--out", out := tmp_path / "out.jsonl")
    assert "over 100 times" in done.stderr and "unpack it yourself" in done.stderr
    assert done.returncode and not out.exists()


@every_packing
def test_records_that_differ_only_in_their_ids_are_read(tmp_path, how):
    chance = random.Random(0)
    data = b"".join(line("again " * 20, uuid=f"{chance.getrandbits(32):x}") for _ in range(30_000))
    (path := tmp_path / "s").write_bytes(PACKED[how](data))
    assert summarize(path).turns == 30_000


def test_a_short_session_is_read_however_well_it_packs(tmp_path):
    (path := tmp_path / "s").write_bytes(zstandard.compress(line("the same output\n" * 1000) * 1000))
    assert summarize(path).turns == 1000


@pytest.mark.parametrize("how", [how for how in PACKED if how.startswith("zip")])
def test_damage_inside_a_zip_is_told(tmp_path, how):
    data = bytearray(PACKED[how](b"".join(line(str(n)) for n in range(1000))))
    data[len(data) // 2] ^= 0xFF
    (path := tmp_path / "s").write_bytes(data)
    with pytest.raises(BadInput, match="cut short or damaged"):
        summarize(path)
