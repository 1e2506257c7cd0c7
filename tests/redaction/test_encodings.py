"""A secret that is folded or dumped goes whole, and a harmless text in the same form stays."""

import base64
import json
import textwrap

import pytest

from contextecho_redaction import Options, redact_file, redact_text
from tests.support import noise, prompt

TOKEN = "gh" + "p_" + noise(36)
PRIVATE = [f"REGION=eu\nGITHUB_TOKEN={TOKEN}\n", f"{noise(41)}\n", "DB_PASSWORD=sunshine\nDB_PORT=5432\n"]
HARMLESS = "The quick brown fox jumps over the lazy dog, and then does it again.\n"


def dump(row, separator="\n"):
    def write(data):
        chunks = [(at, data[at : at + 16]) for at in range(0, len(data), 16)]
        shown = [(at, part, "".join(chr(byte) if 31 < byte < 127 else "." for byte in part)) for at, part in chunks]
        return separator.join(row(*one) for one in shown)

    return write


def fold(width, separator="\n"):
    return lambda data: separator.join(textwrap.wrap(base64.b64encode(data).decode(), width))


def swapped(part):
    return " ".join(part[at : at + 2][::-1].hex().zfill(4) for at in range(0, len(part), 2))


def spaced(part):
    return "".join(repr(chr(byte))[1:-1].rjust(4) for byte in part)


def xxd(at, part, text):
    return f"{at:08x}: {part.hex(' ', -2):<39}  {text}"


FORMS = {
    "base64 at 76": fold(76),
    "base64 at 30": fold(30),
    "base64 in YAML": fold(40, "\n    "),
    "base64 with CRLF": fold(32, "\r\n"),
    "base64 in joined strings": fold(32, '" +\n  "'),
    "base64 in a shell": fold(32, "\\\n"),
    "base64 in a diff": fold(32, "\n+"),
    "base64 under line numbers": fold(32, "\n    12\t"),
    "base64 with escapes": fold(32, "\\n"),
    "xxd": dump(xxd),
    "xxd under line numbers": dump(xxd, "\n     7\t"),
    "xxd -p": lambda data: "\n".join(textwrap.wrap(data.hex(), 60)),
    "xxd -i": dump(lambda at, part, text: ", ".join(f"{byte:#04x}" for byte in part), ",\n  "),
    "xxd of UTF-16": lambda data: dump(xxd)(data.decode().encode("utf-16")),
    "od -An -tx1": dump(lambda at, part, text: part.hex(" "), "\n "),
    "od -tx1z": dump(lambda at, part, text: f"{at:07o} {part.hex(' '):<47}  >{text}<"),
    "od -c": dump(lambda at, part, text: f"{at:07o}{spaced(part)}"),
    "od -c -tx1": dump(lambda at, part, text: f"{at:07o}{spaced(part)}\n         {part.hex(' ').replace(' ', '  ')}"),
    "hexdump": dump(lambda at, part, text: f"{at:07x} {swapped(part)}"),
    "hexdump -C": dump(lambda at, part, text: f"{at:08x}  {part[:8].hex(' '):<23}  {part[8:].hex(' '):<23}  |{text}|"),
    "Format-Hex": dump(lambda at, part, text: f"{at:016X} {part.hex(' ').upper():<47} {text}", "\r\n"),
    "tcpdump": dump(lambda at, part, text: f"{at:#06x}:  {part.hex(' ', -2):<39}  {text}", "\n\t"),
    "colons": lambda data: data.hex(":"),
}
every_form = pytest.mark.parametrize("write", FORMS.values(), ids=FORMS)


@every_form
@pytest.mark.parametrize("private", PRIVATE, ids=["a token", "a bare key", "a password"])
def test_nothing_is_left_of_an_encoded_secret(write, private, tmp_path):
    text = redacted(tmp_path, f"It printed this:\n{write(private.encode())}\ndone")
    assert text.startswith("It printed this:\n<") and text.endswith(">\ndone") and text.count("\n") == 2


@every_form
def test_an_encoded_harmless_text_stays(write, tmp_path):
    text = f"It printed this:\n{write(HARMLESS.encode())}\ndone"
    assert redacted(tmp_path, text) == text


@every_form
def test_a_term_is_found_inside(write, tmp_path):
    text = redacted(tmp_path, f"It printed this:\n{write(HARMLESS.encode())}\ndone", terms=("lazy dog",))
    assert text.count("\n") == 2 and len(text) < 50


def test_a_password_that_was_dumped_goes_where_it_stands_plain(tmp_path):
    assert "kovadure" not in redacted(tmp_path, dump(xxd)(b"DB_PASSWORD=kovadure\n") + "\nso type kovadure")


@pytest.mark.parametrize(
    "text",
    [
        dump(xxd)(b"\x7fELF\2\1\1" + bytes(25) + b"/lib64/ld-linux-x86-64.so.2\0"),
        "ages: 23 45 67 34 55 66 77 23 41 52 63 74",
        "\n".join([noise(64, 0, "0123456789abcdef")] * 5),
    ],
    ids=["a program", "numbers", "hashes"],
)
def test_other_bytes_and_numbers_stay(text):
    assert redact_text(text) == text


def test_folded_base64_of_other_bytes_goes_whole():
    assert redact_text("cert:\n" + "\n".join([noise(64)] * 4) + "\nAb==\n-- end") == "cert:\n<DATA_REMOVED>\n-- end"


def redacted(folder, text, **options):
    (source := folder / "in.jsonl").write_text(json.dumps(prompt(text)) + "\n")
    result = redact_file(source, folder / "out.jsonl", Options(name_model=False, **options))
    assert result.report.passed
    return json.loads(result.path.read_text())["message"]["content"]
