"""Rarer awkward files and awkward users, for oddfiles.py, written without sight of the redactor.

The marks are those of common_oddities.py: «…» must be gone, ‹…› must be kept, and a text with no mark
must survive unchanged. All people, firms and hosts are made up, and the cases are model-labelled.
"""

from __future__ import annotations

import base64
import codecs
import gzip
import json
from random import Random

from oddfiles import TOKEN, Case, Draft, dump, zstd
from transcripts import ClaudeCode, Codex

# Other ways to save a transcript


def utf16_big_endian(rng: Random) -> Case:
    """In UTF-16, one byte of each of the two Han characters is that of a newline."""
    draft = Draft(rng, Codex)
    draft.say("reply", "上 and 吊 both render, and so does 🎉")
    return draft.case(lambda data: codecs.BOM_UTF16_BE + data.decode().encode("utf-16-be"))


def utf16_without_a_mark(rng: Random) -> Case:
    """Read rightly or refused; never passed on with a NUL between the letters of a token."""
    return Draft(rng, ClaudeCode).case(lambda data: data.decode().encode("utf-16-le"), may_refuse=True)


def utf32_save(rng: Random) -> Case:
    """Its byte order mark starts with that of UTF-16."""
    draft = Draft(rng, ClaudeCode)
    return draft.case(lambda data: codecs.BOM_UTF32_LE + data.decode().encode("utf-32-le"), may_refuse=True)


def windows_1252_save(rng: Random) -> Case:
    draft = Draft(rng, ClaudeCode, cwd=r"C:\Users\Jø«rgensholm»\source\shop")
    draft.say("prompt", f"‹the plan costs› 20 € – “{TOKEN}” ‹is the one to use›")
    return draft.case(lambda data: data.decode().replace("\n", "\r\n").encode("cp1252"))


def carriage_returns_only(rng: Random) -> Case:
    return Draft(rng, Codex).case(lambda data: data.replace(b"\n", b"\r"), may_refuse=True)


def joined_saves(rng: Random) -> Case:
    """Files joined with cat: byte order marks in the middle, mixed line ends, no final newline."""
    draft = Draft(rng, ClaudeCode)
    draft.lines.append(codecs.BOM_UTF8 + draft.line("prompt", f"‹the second file opens with› {TOKEN}") + b"\r")
    draft.kept.append("content\nthe second file opens with")
    return draft.case(lambda data: codecs.BOM_UTF8 + data.rstrip(b"\n"))


def every_character_escaped(rng: Random) -> Case:
    """Valid JSON in which nothing private can be seen before parsing."""
    draft = Draft(rng, Codex)
    text = draft.mark(f"‹sign in with› {TOKEN} ‹as› «{{{{email}}}}» ‹from› /home/«{{{{word}}}}»/src")
    escaped = "".join(f"\\u{ord(character):04x}" for character in text)
    draft.lines.append(dump(draft.writer.record("prompt", "<text>")).replace(b"<text>", escaped.encode()))
    return draft.case()


def gzip_in_two_members(rng: Random) -> Case:
    """Appending to a gzip file adds a member; here the join falls inside a record."""
    draft = Draft(rng, ClaudeCode)
    return draft.case(lambda data: gzip.compress(data[:700]) + gzip.compress(data[700:]), suffix=".jsonl.gz")


def zstd_in_two_frames(rng: Random) -> Case:
    return Draft(rng, Codex).case(lambda data: zstd(data[:500]) + zstd(data[500:]), suffix=".jsonl.zst")


def awkward_file_names(rng: Random) -> Case:
    """Spaces, accents and what a terminal library might take for markup."""
    return Draft(rng, Codex).case(suffix=" [bold] copié (2).JSONL", out="[red]résultat 100% {final}.jsonl")


# Other damage from a crash


def cut_zstd_archive(rng: Random) -> Case:
    """Only the end of the last record is lost: refused, or the rest comes through."""
    draft = Draft(rng, Codex)
    tail = draft.line("reply", "‹The last›") + b"\n"
    draft.kept.pop()
    case = draft.case(lambda data: zstd(data + tail)[:-40], suffix=".jsonl.zst", may_refuse=True)
    case.spare = 1
    return case


def first_line_has_no_start(rng: Random) -> Case:
    """What `tail -c` leaves: the format cannot be told from line 1."""
    draft = Draft(rng, ClaudeCode)
    draft.lines.insert(0, draft.line("prompt", f"<cut>and then\n{TOKEN} for «{{{{email}}}}»").partition(b"<cut>")[2])
    return draft.case()


def torn_record_then_resumed(rng: Random) -> Case:
    """The client died inside a string, and its next run wrote on from there."""
    draft = Draft(rng, Codex)
    torn = draft.line("tool_call", 'export DB_PASSWORD="«{{password}}»" && mak<cut>').partition(b"<cut>")[0]
    draft.lines.append(torn + draft.line("prompt", f"‹carry on from before with› {TOKEN}"))
    return draft.case(spare=1)


def cut_inside_escapes(rng: Random) -> Case:
    draft = Draft(rng, ClaudeCode)
    for end in (b"\\", b"\\u00", b"\\ud83d"):
        line = draft.line("prompt", f"see C:\\Users\\«{{{{word}}}}»\\a.txt\t{TOKEN} <cut>")
        draft.lines.append(line.partition(b"<cut>")[0] + end)
    return draft.case()


def raw_control_characters(rng: Random) -> Case:
    """A tab, an escape and a form feed that the writer did not escape."""
    draft = Draft(rng, ClaudeCode)
    line = draft.line("prompt", f"‹first column›<raw>{TOKEN} ‹last column›")
    draft.lines.append(line.replace(b"<raw>", b"\t\x1b[0m\x0c"))
    return draft.case()


def merge_conflict_markers(rng: Random) -> Case:
    draft = Draft(rng, ClaudeCode)
    draft.add("<" * 7 + " HEAD")
    draft.say("prompt", f"‹on the laptop I used› {TOKEN}")
    draft.add("=" * 7)
    draft.say("prompt", f"‹on the desktop I used› {TOKEN}")
    draft.add(">" * 7 + " «{{user}}»/sync")
    return draft.case()


# Other sizes and shapes


def fields_of_the_wrong_type(rng: Random) -> Case:
    draft = Draft(rng, ClaudeCode)
    draft.add(
        "{}",
        '{"type":"user","cwd":null,"message":"‹a bare message› ' + TOKEN + '"}',
        '{"type":["user"],"cwd":{"path":"/home/«{{word}}»/src"},"sessionId":7,"message":null}',
        '{"type":"assistant","message":{"content":[null,3,["' + TOKEN + '"],{"type":"image","source":5}]}}',
        '{"type":"response_item","payload":[{"type":{},"":"‹under an empty key› «{{email}}»"}]}',
    )
    return draft.case()


def private_text_in_structural_fields(rng: Random) -> Case:
    """Fields that usually hold an id or a label are read like any other."""
    draft = Draft(rng, ClaudeCode)
    fields = {"version": TOKEN, "timestamp": "«{{email}}»", "subtype": "/home/«{{word}}»/x", "requestId": TOKEN}
    draft.say("reply", "Nothing unusual here.", **{key: draft.mark(value) for key, value in fields.items()})
    return draft.case()


def json_in_strings_five_deep(rng: Random) -> Case:
    draft = Draft(rng, Codex)
    text = draft.mark('‹the innermost note›\n«{{email}}»\nDB_PASSWORD="«{{password}}»"\n' + TOKEN)
    for _ in range(4):
        text = json.dumps({"body": text})
    draft.lines.append(dump(draft.writer.record("tool_result", text)))
    draft.kept.append("body\nthe innermost note")
    return draft.case()


def many_tiny_records(rng: Random) -> Case:
    """The password is bare at the start and is named 150,000 records later."""
    draft = Draft(rng, ClaudeCode)
    password = draft.mark("«{{password}}»")
    draft.say("prompt", f"‹I tried› {password} ‹twice›")
    draft.lines += [dump({"type": "progress", "n": n}) for n in range(150_000)]
    draft.say("tool_result", f"‹SMTP_PASSWORD›={password}")
    return draft.case()


def one_very_wide_record(rng: Random) -> Case:
    """40,000 keys that differ only after the private part."""
    draft = Draft(rng, ClaudeCode)
    home = draft.mark("/home/«{{word}}»")
    backups = {f"{home}/notes/page_{n}.md": {"version": n} for n in range(40_000)}
    draft.lines.append(dump({"type": "file-history-snapshot", "snapshot": {"trackedFileBackups": backups}}))
    draft.kept += ["version\n0\n", "version\n20000\n", "version\n39999\n"]
    return draft.case()


def thousands_of_addresses(rng: Random) -> Case:
    """A dump of 8,000 different emails, of which a sample is checked."""
    draft = Draft(rng, Codex)
    emails = [draft.writer.values.draw("email", "") for _ in range(8_000)]
    draft.gone += emails[::200] + emails[-1:]
    draft.say("tool_result", "‹subscribers›\n" + "\n".join(emails) + "\n‹8000 rows›")
    return draft.case()


def pdf_stored_twice(rng: Random) -> Case:
    draft = Draft(rng, ClaudeCode)
    pdf = base64.b64encode(b"%PDF-1.7\n" + rng.randbytes(4_000_000)).decode()
    draft.gone += [pdf[40:56], pdf[2_000_000:2_000_016], pdf[-24:-8]]
    record = draft.writer.record("prompt", "")
    record["message"]["content"] = [
        {"type": "document", "source": {"type": "base64", "media_type": "application/pdf", "data": pdf}},
        {"type": "text", "text": draft.mark("‹summarise the second page›")},
    ]
    draft.lines.append(dump(record | {"toolUseResult": {"type": "pdf", "file": {"base64": pdf}}}))
    return draft.case()


def unfinished_openers(rng: Random) -> Case:
    """Long runs of things that start and never end."""
    draft = Draft(rng, Codex)
    for n, unit in enumerate(('password="', "http://", "a@", "%25", "\x1b[", "\\", '{"a":', "/home/", "1.", "e\u0301")):
        draft.say("tool_result", f"‹start of part {n}›\n{unit * (100_000 // len(unit))}\n{TOKEN}")
    return draft.case()


# Other awkward users


def user_is_named_like_a_role(rng: Random) -> Case:
    """The account and the project are words of the format itself, which must stay readable."""
    draft = Draft(rng, ClaudeCode, cwd="«/home/assistant/»code/message")
    draft.say("reply", "As your assistant, I would shorten that message.")
    draft.kept += ["role\nassistant", "type\nassistant", "message\nrole"]
    return draft.case()


def user_in_another_script(rng: Random) -> Case:
    draft = Draft(rng, Codex, cwd=r"C:\Users\«Всеволод»\Documents\shop")
    draft.say("tool_result", "‹не найден файл› /home/«佐々木»/src/a.py")
    draft.say("tool_result", "‹opened› file:///C:/Users/«%D0%92%D1%81%D0%B5%D0%B2%D0%BE%D0%BB%D0%BE%D0%B4»/a.txt")
    return draft.case()


def user_with_punctuation(rng: Random) -> Case:
    """The project's folder is no valid pattern, and the name has an apostrophe and a dot."""
    draft = Draft(rng, ClaudeCode, cwd="/Users/t.o'«hanrahan»/c++ (old/[«wrenfield»")
    draft.say("tool_call", "‹ls› ~/.claude/projects/-Users-t-o-hanrahan-c----old--wrenfield")
    draft.say("reply", "The c++ build is the old one.")
    return draft.case()


def session_run_from_the_root(rng: Random) -> Case:
    """With / as the project's folder, not every path is the project's."""
    draft = Draft(rng, Codex, cwd="/")
    draft.say("tool_call", "cat /etc/os-release src/main.rs; echo $((6 / 2))")
    draft.say("tool_result", "‹found› /home/«{{word}}»/.bashrc")
    return draft.case()


def overlapping_terms(rng: Random) -> Case:
    """The shorter term must not leave the rest of the longer one behind."""
    draft = Draft(rng, ClaudeCode)
    draft.say("prompt", "‹merge› «Skua» «Hollowby» «Shipping» ‹into› Skua ‹today›")
    return draft.case(scrub=["Skua", "Skua Hollowby", "Hollowby Shipping", "skua hollowby"])


def terms_whose_case_is_irregular(rng: Random) -> Case:
    """Changing the case of these letters changes the length of the text."""
    draft = Draft(rng, Codex)
    draft.say("prompt", "‹İİİ ßßß before› «WEISSDORN» ‹and› İ«ZMİRGAZ» ‹and› «ΟΔΥΣΣΕΑΣ» ‹after›")
    return draft.case(scrub=["Weißdorn", "İzmirgaz", "Οδυσσεας"])


def a_thousand_terms(rng: Random) -> Case:
    draft = Draft(rng, ClaudeCode)
    terms = [draft.writer.values.draw("word", "") for _ in range(1_000)]
    draft.say("prompt", f"‹compare› «{terms[0]}» ‹with› «{terms[500].title()}» ‹and› «{terms[-1].upper()}»")
    return draft.case(scrub=terms)


# Other bad input


def out_is_the_source_by_a_link(rng: Random) -> Case:
    return Draft(rng, Codex).case(out="link/link/in.jsonl", must_refuse=True)


def out_is_a_folder(rng: Random) -> Case:
    return Draft(rng, ClaudeCode).case(out="home", must_refuse=True)


def out_is_under_a_file(rng: Random) -> Case:
    return Draft(rng, ClaudeCode).case(out="in.jsonl/out.jsonl", must_refuse=True)


def binary_file_in_an_archive(rng: Random) -> Case:
    data = gzip.compress(b"SQLite format 3\x00" + bytes(80) + rng.randbytes(30_000))
    return Case(data, suffix=".jsonl.gz", must_refuse=True)
