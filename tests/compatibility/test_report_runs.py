"""What is kept beside a report, as format version 1 wrote it."""

import shutil
from pathlib import Path

from contextecho_donate.flow.report_record import ModelChoice, ReportRecord
from contextecho_drift.report.resuming import earlier_run

SPECIMEN = Path(__file__).parent / "report-run-v1"


def test_the_wizards_record_of_a_report_opens_whole(tmp_path):
    folder = shutil.copytree(SPECIMEN, tmp_path / "moved")
    (folder / "report.html").touch()
    record = ReportRecord.load(folder)
    assert record.choice == ModelChoice("openai", "target", "http://127.0.0.1:8080/v1") and not record.unfinished
    assert record.written.html == str(folder / "report.html") and "out of credit" in record.written.problem.cause
    assert record.fingerprint.messages == 120
    record.save(folder)
    assert ReportRecord.load(folder) == record


def test_a_stopped_run_is_known_by_its_last_step():
    assert earlier_run(SPECIMEN / "cells") == (90, False)
