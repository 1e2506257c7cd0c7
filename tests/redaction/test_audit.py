import gzip
import json
from dataclasses import replace

import pytest

from contextecho_redaction import (
    Audited,
    AuditedTexts,
    AuditFailed,
    AuditReport,
    ChangedSinceAudit,
    Check,
    CheckResult,
    Knowledge,
    Options,
    audit_file,
    audit_texts,
    redact_texts,
)
from contextecho_redaction.detect import kingfisher
from contextecho_redaction.detect.detector import Detector
from contextecho_redaction.render import rewrite
from contextecho_redaction.rules.samples import PASSWORD, armour
from contextecho_schemas import Blocked, Identity
from tests.support import github_token, noise, prompt, write_jsonl

OPTIONS = {"terms": ("Amberlark",), "identity": Identity("Ingrid Kovarik")}
PLANTED = {
    Check.EMAIL: "olu8@gmail.com",
    Check.HOME_PATH: "/home/ivarga/notes",
    Check.USERNAME: "-rw-r--r-- 1 tbrindle staff 12 a.txt",
    Check.IDENTITY: "thanks Kovarik",
    Check.TERM: "amberlark ships",
    Check.PROVIDER_TOKEN: github_token(),
    Check.PRIVATE_KEY: f"{armour('BEGIN')}\n{noise(64)}\n{armour('END')}",
    Check.CREDENTIAL: f"DB_PASSWORD={PASSWORD}",
    Check.BEARER: f"curl -H 'X: Bearer {noise(40)}'",
    Check.ADDRESS: "52.14.200.9",
    Check.PHONE: "+44 20 7946 0123",
    Check.PAYMENT: "4539 1488 0343 6467",
    Check.URL: "https://wiki.tavolino.dev/",
}
RECORDS = [prompt(text) for text in PLANTED.values()]


def test_a_full_redaction_passes_all_thirteen(redact):
    report = redact(RECORDS, **OPTIONS)[0].report
    assert [(check.name, check.findings) for check in report.checks] == [(check.value, 0) for check in Check]
    assert len(report.checks) == 13 and report.audited().records == 13


@pytest.mark.parametrize("check", Check, ids=lambda check: check.value)
def test_with_its_redaction_switched_off_a_check_blocks(redact, monkeypatch, check):
    settle = rewrite.settle
    monkeypatch.setattr(rewrite, "settle", lambda spans: settle(s for s in spans if s.kind.check is not check))
    report = redact(RECORDS, **OPTIONS)[0].report
    assert {(finding.line, finding.check) for finding in report.findings} == {(list(Check).index(check) + 1, check)}
    with pytest.raises(AuditFailed):
        report.audited()


def test_findings_never_hold_the_value(tmp_path):
    report = audit_file(write_jsonl(tmp_path / "raw", RECORDS), Knowledge.given(Options(**OPTIONS)), suspects=True)
    assert all(check.findings for check in report.checks)
    shown = json.dumps(report.as_json()) + repr(report) + str(AuditFailed(report))
    assert [value for value in (PASSWORD, github_token(), "ivarga", "olu8") if value in shown] == []


def test_a_token_is_found_though_every_rule_is_blind(tmp_path, monkeypatch):
    monkeypatch.setattr(Detector, "spans", lambda *_: [])
    report = audit_file(write_jsonl(tmp_path / "raw", [prompt("fine"), prompt(github_token())]))
    assert [(finding.line, finding.check) for finding in report.findings] == [(2, Check.PROVIDER_TOKEN)]


@pytest.mark.parametrize(
    "line",
    [
        '{"a": "torn',
        '{"a": NaN}',
        "[1]",
        json.dumps({"a": noise(400)}),
        '{"encrypted_content": "gAAA"}',
        '{"a": "olu88@gmail.com", "a": "hidden by the second"}',
    ],
    ids=["torn", "nan", "no object", "blob", "encrypted", "repeated key"],
)
def test_what_cannot_be_read_or_is_hidden_fails(tmp_path, line):
    (path := tmp_path / "f").write_text('{"ok": 1}\n' + line + "\n")
    assert [finding.line for finding in audit_file(path).findings] == [2]


def test_a_check_that_could_not_run_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(kingfisher, "scanner", lambda: 1 / 0)
    report = audit_file(write_jsonl(tmp_path / "f", [prompt(f"build {noise(30)}")]))
    assert [check.name for check in report.checks if not check.ran] == ["provider token"]
    with pytest.raises(AuditFailed, match="could not run"):
        report.audited()


def test_a_check_with_nothing_to_look_for_says_so_and_passes(tmp_path):
    report = audit_file(write_jsonl(tmp_path / "f", [prompt("fine")]))
    assert report.passed and report.checks[4].note == "no terms were given"


def test_only_the_audit_makes_a_proof_and_an_edit_voids_it(tmp_path):
    path = write_jsonl(tmp_path / "f", [prompt("fine")])
    with pytest.raises(TypeError):
        Audited(path, "0" * 64, 1, 1, object())
    audited = audit_file(path).audited()
    assert list(audited.read_records()) == [prompt("fine")]
    write_jsonl(path, [prompt("edit")])
    with pytest.raises(ChangedSinceAudit):
        next(audited.chunks())


def test_with_the_redactors_detection_blinded_the_audit_still_reports_every_check(tmp_path, monkeypatch):
    monkeypatch.setattr(Knowledge, "findings", lambda *_, **__: [])
    planted = PLANTED | {Check.USERNAME: "tbrindle@tarn-x1:~/src$ ls", Check.EMAIL: "olu.kovarik@gmail.com"}
    report = audit_file(write_jsonl(tmp_path / "raw", [prompt(text) for text in planted.values()]), suspects=True)
    reported = {one.check for one in (*report.findings, *report.suspects)}
    assert reported - {None} == set(Check) - {Check.IDENTITY, Check.TERM}


def test_no_report_but_that_of_a_whole_audit_yields_the_proof(tmp_path):
    failed = audit_file(write_jsonl(tmp_path / "raw.jsonl", [{"to": "ines@tavolino.io"}]))
    passed = audit_file(write_jsonl(tmp_path / "clean.jsonl", [{"to": "nobody"}]))
    all_clear = tuple(CheckResult(check.value, 0) for check in Check)
    for forged in (
        AuditReport(failed.path, failed.sha256, failed.size, 1, (), 0, ()),
        AuditReport(failed.path, failed.sha256, failed.size, 1, all_clear, 0, ()),
        replace(failed, checks=all_clear, findings=()),
        replace(passed, path=failed.path, sha256=failed.sha256),
    ):
        with pytest.raises(Blocked):
            forged.audited()


def test_a_packed_file_can_pass_but_cannot_leave(tmp_path):
    with gzip.GzipFile("ines@tavolino.io", "wb", fileobj=(packed := (tmp_path / "s.gz").open("wb"))) as file:
        file.write(b'{"to": "nobody"}\n')
    packed.close()
    report = audit_file(tmp_path / "s.gz")
    assert report.passed
    with pytest.raises(Blocked, match="packed"):
        report.audited()


def test_strings_are_audited_in_memory():
    texts = ["Mail ines@tavolino.io", "", "ines@tavolino.io again"]
    assert redact_texts(texts).audited().texts == ("Mail <EMAIL_1>", "", "<EMAIL_1> again")
    with pytest.raises(AuditFailed, match="line 1"):
        audit_texts(texts)
    with pytest.raises(TypeError):
        AuditedTexts(tuple(texts), object())
