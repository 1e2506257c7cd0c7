"""What the released docs/python-api.md shows still works, called as it shows it."""

from pathlib import Path

import pytest

from contextecho_discovery import Adapter, list_sessions, open_session, read_messages, read_records, summarize
from contextecho_redaction import (
    Audited,
    AuditFailed,
    Check,
    Drops,
    Evidence,
    Kind,
    Knowledge,
    Options,
    Origin,
    Place,
    Rule,
    audit_file,
    audit_texts,
    name_model_ready,
    parse_terms,
    redact_file,
    redact_records,
    redact_text,
    redact_texts,
)
from contextecho_schemas import Cancelled, DonateError, Identity, Scope, Tier
from tests.support import prompt, reply, write_jsonl

RECORDS = [prompt("Ping 52.14.200.9 for Osprey."), reply("It answers."), prompt("A secret plan."), reply("Late.")]


@pytest.fixture
def source():
    return write_jsonl(Path.home() / ".claude/projects/shop/session.jsonl", RECORDS)


def test_strings_and_records():
    options = Options(terms=parse_terms("Osprey, Heron"), keep=("52.14.200.9",), identity=Identity())
    assert redact_text("osprey at 52.14.200.9", options) == "<TERM_1> at 52.14.200.9"
    assert list(redact_records([{"cwd": "/home/ivarga"}])) == [{"cwd": "/home/<USER_1>"}]
    assert redact_texts(["ines@tavolino.io"]).audited() == audit_texts(["<EMAIL_1>"])


def test_a_file(source, tmp_path):
    chosen = {"tier": Tier.FULL_REDACTED, "scope": Scope.EVERYTHING, "name_model": name_model_ready()}
    options = Options(terms=("Heron",), workers=1, project_folder=False, **chosen).on_this_machine()
    drops = Drops(messages=(Place(line=2, part=0),), origins=(Origin(kind="tool", name="Bash"),), cut=Place(3, 0))
    result = redact_file(source, tmp_path / "out.jsonl", options, drops=drops)
    (ip,) = (one for one in result.removed if one.placeholder == "<IP_1>")
    assert (ip.kind, ip.count, ip.lines, ip.evidence, bool(ip.reason)) == (Kind.IP, 1, (1,), Evidence.STRONG, True)
    assert options.local and result.names and result.counts()["IP addresses"] == 1
    assert (result.damaged_lines, result.terms_not_found, result.folders_read) == (0, ("Heron",), ())
    report = result.report
    assert report.passed and report.as_json()["passed"] and len(report.checks) == 13 and not report.findings
    assert len(report.suspects) == report.as_json()["suspects"] and isinstance(report.audited(), Audited)
    sent = b"".join(report.audited().chunks())
    assert b"<IP_1>" in sent and b"It answers" not in sent and b"Late" not in sent
    assert not audit_file(source, result.knowledge).passed


def test_progress_may_cancel(source, tmp_path):
    def progress(stage, done, total):
        raise Cancelled

    with pytest.raises(DonateError) as raised:
        redact_file(source, tmp_path / "out.jsonl", progress=progress)
    assert raised.type is Cancelled and raised.value.cause and isinstance(raised.value.remedy, str)


def test_an_audit(source):
    report = audit_file(source, Knowledge.given(Options(terms=("osprey",))))
    assert (1, Check.TERM) in [(finding.line, finding.check) for finding in report.findings]
    with pytest.raises(AuditFailed):
        report.audited()


@pytest.mark.parametrize(("evidence", "shown"), [(Evidence.WEAK, "<PERSONAL_ID_1>"), (Evidence.DOUBTFUL, "<VALUE_1>")])
def test_a_rule_of_your_own(evidence, shown):
    parts = {"id": "badge", "kind": Kind.GOVERNMENT_ID, "pattern": r"badge (?P<value>B\d{5})", "trigger": "badge B"}
    badge = Rule(**parts, accept=lambda value: value != "B00000", evidence=evidence)
    assert redact_text("badge B40417, badge B00000", Options(rules=(badge,))) == f"badge {shown}, badge B00000"


def test_reading_sessions(source):
    (session,), unreadable = list_sessions()
    prompts = [message.text for message in read_messages(session.path) if message.kind == "prompt"]
    assert (prompts[1:], unreadable, list(read_records(source))) == (["A secret plan."], [], RECORDS)
    assert summarize(source).turns == 2 and summarize(source).title
    assert isinstance(open_session(source).agent, Adapter)
