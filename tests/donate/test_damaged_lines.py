"""Every command says what became of a damaged line."""

import json

import pytest

from tests.donate.test_donating import contents, run  # noqa: F401 - a fixture
from tests.support import prompt, reply, write_jsonl

LOST = "Left out, with any message there: 1 damaged line that could not be read (line 2)."
KEPT = "Kept as redacted text: 1 damaged line that could not be read (line 2)."
REPAIRED = "Repaired: 1 damaged line."


@pytest.fixture
def source(tmp_path):
    path = write_jsonl(tmp_path / "in" / "s.jsonl", [prompt("first"), reply("IMPORTANT"), prompt("café"), reply("ok")])
    lines = path.read_text("utf-8").splitlines()
    path.write_text("\n".join([lines[0], lines[1][:-5], *lines[2:]]), "cp1252")
    return path


@pytest.mark.parametrize("scope", ["everything", "conversation", "outline"])
@pytest.mark.parametrize(
    "command",
    [
        "redact",
        "redact DIR",
        "prepare --agree",
        "prepare --agree DIR",
        "export --format traces",
        "export --format html",
    ],
)
def test_what_is_said_is_what_happened(run, source, tmp_path, command, scope):  # noqa: F811
    words = command.removesuffix(" DIR").split()
    line = (*words, source.parent if "DIR" in command else source, "--out", tmp_path / "to" / "out", "--scope", scope)
    plain, as_json = run(*line), run(*line, "--json")
    kept = b"IMPORTANT" in b"".join(contents(tmp_path / "to").values())
    assert kept == (scope == "everything" and "html" not in command)
    note, told = f"{KEPT if kept else LOST} {REPAIRED}", json.loads(as_json.stdout)
    assert note in plain.stdout and note in as_json.stderr
    assert told.get("sessions", [told])[0]["damage_note"] == note


@pytest.mark.parametrize("wanted", ["html", "markdown", "atif"])
def test_a_copy_tells_its_reader_of_what_is_missing_and_of_no_repair(run, source, tmp_path, wanted):  # noqa: F811
    run("redact", source, "--out", redacted := tmp_path / "redacted.jsonl")
    for session in (source, redacted):
        run("export", session, "--out", tmp_path / "out", "--format", wanted)
        (page,) = contents(tmp_path / "out").values()
        assert LOST in page.decode() and b"Repaired" not in page
