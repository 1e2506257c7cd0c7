"""One analysis serves every choice, and what it keeps changes no result."""

import pickle
from dataclasses import replace

import pytest

from contextecho_discovery import open_session, read_messages
from contextecho_discovery.lines import Lines
from contextecho_discovery.source import Source
from contextecho_redaction import ChangedSinceAudit, Drops, Knowledge, Options, Origin, Place, redact_file
from contextecho_redaction.analysis import analyse
from contextecho_redaction.audit.checks import Inspect, audit_changes, run_audit
from contextecho_redaction.detect import scans
from contextecho_redaction.detect.detector import Detector
from contextecho_redaction.records import chunks
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.renderer import Renderer
from contextecho_redaction.values import literals
from contextecho_schemas import Scope
from tests.discovery.specimens import SPECIMENS
from tests.support import prompt, reply, shared_transcripts, tool_result, write_jsonl
from tests.wizard.sessions import EMAIL, TERM, claude_records, linked

PLAIN = Options(name_model=False)
DROPS = [
    Drops(),
    Drops(messages=(Place(5, 0), Place(11, 0))),
    Drops(origins=(Origin("tool", "Bash"),)),
    Drops(cut=Place(10, 0)),
]


def renderer_of(source, folder):
    renderer = Renderer(analyse(open_session(source), PLAIN, None, Pool(1)), folder)
    return lambda options, drops=DROPS[0]: renderer.render(folder / "edited.jsonl", options, drops, None, Pool(1))


def outcome(done):
    counts = sorted((item.placeholder, item.count) for item in done.removed)
    return done.path.read_bytes(), done.report.passed, done.terms_not_found, done.line_map, counts


def compare(source, folder, term, scope, monkeypatch):
    """With every rule run on every text in every pass, and needles looked up by their endings."""
    options = replace(PLAIN, terms=(term,), scope=scope)
    with monkeypatch.context() as off:
        off.setattr(scans, "MOST_BYTES", 0)
        off.setattr(literals, "MANY", 0)
        wanted = outcome(redact_file(source, folder / "long.jsonl", options))
    render = renderer_of(source, folder)
    render(replace(PLAIN, scope=scope))
    assert wanted[1] and outcome(render(options)) == wanted, source.name


@pytest.mark.parametrize("scope", Scope)
@pytest.mark.parametrize("agent", [name for name in SPECIMENS if name != "quill"])
def test_for_every_agent(tmp_path, monkeypatch, agent, scope):
    compare(SPECIMENS[agent](), tmp_path, "salary table", scope, monkeypatch)


@pytest.mark.parametrize("term", [TERM, "only-in-bookkeeping", "fjordpost", "zorbix", "nowhere at all"])
def test_for_terms_that_are_encoded_hidden_or_tie_a_link_to_the_donor(tmp_path, monkeypatch, term):
    more = [prompt("See %53traw%62erry and Stra\x1b[1mwberry"), reply("https://github.com/zorbix/quarn, or quarn")]
    source = write_jsonl(tmp_path / "source.jsonl", claude_records() + linked(more))
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 3000)
    compare(source, tmp_path, term, Scope.CONVERSATION, monkeypatch)


def test_on_real_sessions(tmp_path, monkeypatch):
    for number, path in enumerate(sorted(shared_transcripts().rglob("*.jsonl"))):
        if path.stat().st_size < 150_000:
            words = [word for message in read_messages(path) for word in message.text.split() if word.isalpha()]
            compare(path, tmp_path, max(words[:40] or ["none"], key=len), list(Scope)[number % 4], monkeypatch)


def test_any_order_of_edits_gives_what_each_gives_at_once(tmp_path):
    source = write_jsonl(tmp_path / "source.jsonl", claude_records())
    render = renderer_of(source, tmp_path)
    for terms in ((TERM,), (), ("layoffs", "table.txt")):
        for scope, drops in ((scope, drops) for drops in DROPS for scope in Scope):
            options = replace(PLAIN, terms=terms, scope=scope)
            assert outcome(render(options, drops)) == outcome(
                redact_file(source, tmp_path / "at_once", options, None, drops)
            )


def test_the_rules_read_a_text_once_and_the_analysis_holds_none(tmp_path, monkeypatch):
    text = "An ordinary line of output, which no rule has anything to say about."
    source = write_jsonl(tmp_path / "s.jsonl", [prompt(f"Mail {EMAIL}"), tool_result(text), tool_result(text)])
    read, texts = Detector._read, []
    monkeypatch.setattr(Detector, "_read", lambda self, one: texts.append(one) or read(self, one))
    renderer = Renderer(analyse(open_session(source), PLAIN, None, Pool(1)), tmp_path)
    for terms in ((), ("Mail",)):
        assert renderer.render(tmp_path / "out", replace(PLAIN, terms=terms), Drops(), None, Pool(1)).report.passed
    assert texts.count(text) == 1
    assert b"ordinary line" not in pickle.dumps((renderer.analysis.scans, renderer.analysis.seen))


def test_an_audit_of_changes_reads_them_and_checks_what_they_are_changes_of(tmp_path):
    before = write_jsonl(tmp_path / "before", [prompt("Fine."), prompt("Fine too.")])
    job = Inspect(open_session(before).agent, Knowledge.given(PLAIN), False)
    earlier = run_audit(Source(Lines(before)), job, None, Pool(1))

    def changed_to(text):
        after = write_jsonl(tmp_path / "after", [prompt("Fine."), prompt(text)])
        return audit_changes(earlier, before, after, job, Pool(1))

    assert list(changed_to("Still fine.").audited().read_records())[1] == prompt("Still fine.")
    assert not changed_to(f"Mail {EMAIL}").passed
    write_jsonl(before, [prompt("Fine."), prompt(f"Mail {EMAIL}")])
    with pytest.raises(ChangedSinceAudit):
        changed_to(f"Mail {EMAIL}")
