"""The same bytes come out with every shortcut off."""

from dataclasses import replace

import pytest

from contextecho_discovery import open_session, read_messages
from contextecho_redaction import Drops, Options, Origin, Place, audit_file, redact_file
from contextecho_redaction.audit import checks
from contextecho_redaction.detect import memo
from contextecho_redaction.records import chunks
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.render import rewrite
from contextecho_redaction.render.narrowing import Narrowing
from contextecho_redaction.values import literals
from contextecho_redaction.whole import Whole
from contextecho_schemas import Scope
from tests.discovery.specimens import SPECIMENS
from tests.support import prompt, reply, shared_transcripts, write_jsonl
from tests.wizard.sessions import EMAIL, TERM, claude_records, linked, long_records

PLAIN = Options(name_model=False)


def counts(redaction):
    return sorted((item.placeholder, item.count) for item in redaction.removed)


def the_long_way(source, folder, options, monkeypatch):
    """Every rule on every text in every pass, on the whole session, with needles looked up by their endings."""
    with monkeypatch.context() as off:
        off.setattr(memo, "MOST", 0)
        off.setattr(literals, "MANY", 0)
        off.setattr(rewrite.Writer, "_has_finds", lambda *_: True)
        whole = Whole.write(open_session(source), folder / "long.jsonl", options, None, Pool(1))
        out = whole.path if options.scope is Scope.EVERYTHING else folder / "cut.jsonl"
        return whole.select(out, options.scope, Drops(), None, Pool(1))


def compare(source, folder, term, scope, monkeypatch):
    options = replace(PLAIN, terms=(term,), scope=scope)
    wanted = the_long_way(source, folder, options, monkeypatch)
    first = Whole.write(open_session(source), folder / "1.jsonl", PLAIN, None, Pool(1), for_review=True)
    first.select(folder / "2.jsonl", scope, Drops(), None, Pool(1))
    reviewed = first.under(options, folder / "3.jsonl", None, Pool(1)).select(
        folder / "4.jsonl", scope, Drops(), None, Pool(1)
    )
    for done in (redact_file(source, folder / "5.jsonl", options), reviewed):
        assert done.path.read_bytes() == wanted.path.read_bytes(), source.name
        assert (done.report.passed, done.terms_not_found) == (True, wanted.terms_not_found), source.name
        assert counts(done) == counts(wanted), source.name


@pytest.mark.parametrize("scope", Scope)
@pytest.mark.parametrize("agent", [name for name in SPECIMENS if name != "quill"])
def test_for_every_agent(tmp_path, monkeypatch, agent, scope):
    compare(SPECIMENS[agent](), tmp_path, "salary table", scope, monkeypatch)


@pytest.mark.parametrize("term", [TERM, "only-in-bookkeeping", "fjordpost", "zorbix", "nowhere at all"])
def test_for_terms_that_are_encoded_hidden_or_tie_a_link_to_the_donor(tmp_path, monkeypatch, term):
    more = [prompt("See %51uill%66eather and Qui\x1b[1mllfeather"), reply("https://github.com/zorbix/quarn, or quarn")]
    source = write_jsonl(tmp_path / "source.jsonl", claude_records() + linked(more))
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 3000)
    compare(source, tmp_path, term, Scope.CONVERSATION, monkeypatch)


def test_on_real_sessions(tmp_path, monkeypatch):
    for number, path in enumerate(sorted(shared_transcripts().rglob("*.jsonl"))):
        if path.stat().st_size < 150_000:
            words = [word for message in read_messages(path) for word in message.text.split() if word.isalpha()]
            compare(path, tmp_path, max(words[:40] or ["none"], key=len), list(Scope)[number % 3], monkeypatch)


def test_a_new_term_is_checked_only_where_it_stands(tmp_path, monkeypatch):
    source = write_jsonl(tmp_path / "source.jsonl", [*long_records(50), prompt(f"{TERM} goes to {EMAIL}")])
    whole = Whole.write(open_session(source), tmp_path / "1.jsonl", PLAIN, None, Pool(1), for_review=True)
    whole.select(whole.path, Scope.EVERYTHING, Drops(), None, Pool(1))
    read, lines = checks._Inspector.read, []
    monkeypatch.setattr(
        checks._Inspector, "read", lambda self, line, kinds: lines.append(line) or read(self, line, kinds)
    )
    options = replace(PLAIN, terms=(TERM,))
    again = whole.under(options, tmp_path / "2.jsonl", None, Pool(1))
    assert again.select(again.path, Scope.EVERYTHING, Drops(), None, Pool(1)).report.passed
    assert len(lines) == 1 and b"<TERM_1> goes" in lines[0]
    assert audit_file(again.path).passed and len(lines) == 102


def fresh_and_edited(source, folder, first, second):
    """Each choice is terms, a scope and drops. The second is applied at once, and after the first."""
    options = replace(PLAIN, terms=second[0])
    fresh = Whole.write(open_session(source), folder / "1.jsonl", options, None, Pool(1))
    wanted = fresh.select(folder / "2.jsonl", *second[1:], None, Pool(1))
    whole = Whole.write(
        open_session(source), folder / "3.jsonl", replace(PLAIN, terms=first[0]), None, Pool(1), for_review=True
    )
    whole.select(folder / "4.jsonl", *first[1:], None, Pool(1))
    again = whole.under(options, folder / "5.jsonl", None, Pool(1))
    return wanted, lambda: again.select(folder / "6.jsonl", *second[1:], None, Pool(1))


DROPS = [
    Drops(),
    Drops(messages=(Place(5, 0), Place(11, 0))),
    Drops(origins=(Origin("tool", "Bash"),)),
    Drops(cut=Place(10, 0)),
]


@pytest.mark.parametrize("scope", Scope)
@pytest.mark.parametrize("term", [TERM, "layoffs", "table.txt", "kestrelnode"])
def test_a_selection_that_is_carried_over_is_the_same(tmp_path, scope, term):
    """The terms stand in a message that stays, in one that is dropped, in a dropped result's call, and in a link."""
    hops = [
        prompt("Go on.", uuid="kestrelnode"),
        {"type": "progress", "sessionId": "s", "uuid": "hop", "parentUuid": "kestrelnode"},
        reply("Done.") | {"uuid": "last", "parentUuid": "hop"},
    ]
    source = write_jsonl(tmp_path / "source.jsonl", claude_records() + hops)
    for before, after in [*zip(DROPS, DROPS, strict=True), (DROPS[0], DROPS[1]), (DROPS[1], DROPS[0])]:
        wanted, edit = fresh_and_edited(source, tmp_path, ((), scope, before), ((term,), scope, after))
        done = edit()
        assert done.path.read_bytes() == wanted.path.read_bytes()
        assert (done.line_map, counts(done)) == (wanted.line_map, counts(wanted))


def test_a_new_term_is_narrowed_only_where_it_stands(tmp_path, monkeypatch):
    source = write_jsonl(tmp_path / "source.jsonl", [*long_records(50), prompt(f"{TERM} goes")])
    choice = (Scope.CONVERSATION, Drops(messages=(Place(3, 0),)))
    _, edit = fresh_and_edited(source, tmp_path, ((), *choice), ((TERM,), *choice))
    narrow, lines = Narrowing.of, []
    monkeypatch.setattr(Narrowing, "of", lambda self, record, line: lines.append(line) or narrow(self, record, line))
    assert edit().report.passed and lines == [101]


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("{}\n")])
def test_an_earlier_selection_that_is_gone_or_changed_is_not_used(tmp_path, spoil):
    source, choice = write_jsonl(tmp_path / "source.jsonl", claude_records()), (Scope.CONVERSATION, Drops())
    wanted, edit = fresh_and_edited(source, tmp_path, ((), *choice), ((TERM,), *choice))
    spoil(tmp_path / "4.jsonl")
    assert edit().path.read_bytes() == wanted.path.read_bytes()
