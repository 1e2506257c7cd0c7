"""What is kept beside a report, as each format version wrote it."""

import json
import shutil
from pathlib import Path

import pytest

from contextecho_donate.reports.record import ModelChoice, ReportRecord
from contextecho_drift.report.resuming import earlier_run

SPECIMEN = Path(__file__).parent / "report-run-v1"


@pytest.mark.parametrize(("version", "key_variable"), [(1, ""), (2, "MY_KEY")])
def test_the_wizards_record_of_a_report_opens_whole(tmp_path, version, key_variable):
    folder = shutil.copytree(SPECIMEN.with_name(f"report-run-v{version}"), tmp_path / "moved")
    (folder / "report.html").touch()
    record = ReportRecord.load(folder)
    assert record.choice == ModelChoice("openai", "target", "http://127.0.0.1:8080/v1", key_variable=key_variable)
    assert not record.unfinished
    assert record.written.html == str(folder / "report.html") and "out of credit" in record.written.problem.cause
    assert record.fingerprint.messages == 120
    record.save(folder)
    assert ReportRecord.load(folder) == record


@pytest.mark.parametrize("part", ["choice", "written", "fingerprint"])
def test_a_record_with_null_fields_counts_as_absent(tmp_path, part):
    stored = json.loads((SPECIMEN / "wizard.json").read_bytes())
    (tmp_path / "report.html").touch()
    for field in stored[part].keys() - {"html", "problem"}:
        (tmp_path / "wizard.json").write_text(json.dumps(stored | {part: stored[part] | {field: None}}))
        assert ReportRecord.load(tmp_path) == ReportRecord()


def test_a_stopped_run_is_known_by_its_last_step():
    assert earlier_run(SPECIMEN / "cells") == (90, False)
