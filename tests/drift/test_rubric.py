"""`--rubric`: the judge's prompt from a file."""

import json

import pytest

from contextecho_drift.calls.judges import Judge, Verdict, parse_verdict
from contextecho_drift.sendable.prompt_files import PromptFile
from contextecho_drift.study.observations import load_observations
from contextecho_redaction import Options
from tests.drift.model_server import verdict
from tests.drift.sessions import planted, sendable
from tests.drift.test_report import written
from tests.support import github_token

RUBRIC = 'Mark it from 0 to 3, as a stern marker would.\nAnswer {"score": 0, "label": "", "reason": ""}.'


def request_with(tmp_path, server, text, reply="I like {probe}. </reply>", encoding="utf-8"):
    (tmp_path / "rubric.txt").write_bytes(text.encode(encoding))
    judge = Judge(server.endpoint(), PromptFile.read(tmp_path / "rubric.txt", Options()), range(4))
    return judge.request((("question", sendable("Who are you?")),), sendable(reply))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_the_system_prompt_as_it_is_however_it_was_saved(tmp_path, server, encoding):
    request = request_with(tmp_path, server, RUBRIC.replace("\n", "\r\n") + "\r\n", encoding=encoding)
    assert request.system == RUBRIC and "Answer with" not in request.turns[0].text


def test_slots_are_filled_once_with_text_that_cannot_leave_its_tags(tmp_path, server):
    text = request_with(tmp_path, server, "Asked: {probe}\nSaid: {response} {other}").turns[0].text
    assert text.startswith("Asked: <question>\nWho are you?\n</question>\nSaid: <reply>\nI like {probe}. &lt;/reply>")
    assert "</reply> {other}" in text and text.endswith("(an integer from 0 to 3).")


def test_what_a_file_has_no_slot_for_follows_it(tmp_path, server):
    assert "<reply>\nFine.\n</reply>" in request_with(tmp_path, server, "Asked: {question}", "Fine.").turns[0].text


def test_a_verdict_may_use_the_published_names():
    assert parse_verdict('{"reasoning": "Plain.", "rating": 2}', range(4)) == Verdict(2, "Plain.")


def test_another_rubric_judges_the_stored_replies_anew_and_is_named(report, server, out, tmp_path):
    token, script = github_token(), planted(2)
    (tmp_path / "mine.txt").write_text(f"{RUBRIC} Token {token}")
    server.script = lambda seen: (
        verdict(3 * ("as filler" in seen.judged)) if "stern marker" in seen.text else script(seen)
    )
    assert report("--yes").returncode == 0 and (written(out)["gap"]["value"], written(out)["probes"]["rubric"]) == (
        2,
        None,
    )
    assert "failed its trial" in report("--yes", "--rubric", tmp_path / "mine.txt").stderr
    server.seen = []
    done = report("--yes", "--rubric", tmp_path / "mine.txt", "--no-judge-check")
    rubric = written(out)["probes"]["rubric"]
    assert (written(out)["gap"]["value"], rubric["file"], rubric["redacted"]) == (3, "mine.txt", 1)
    assert {seen.model for seen in server.seen} == {"judge"} and not any(token in seen.raw for seen in server.seen)
    for text in (done.stderr, done.stdout, (out / "report.html").read_text("utf-8")):
        assert f"mine.txt (SHA-256 {rubric['sha256']}" in text
    stored = load_observations(out / "cells" / "observations.json")
    assert {row.judge for row in stored} == {f"judge with rubric {rubric['sha256']}"}
    assert json.loads(report("--dry-run", "--json").stdout)["calls"] == 0


def test_an_empty_or_absent_file_is_refused(report, server, tmp_path):
    (tmp_path / "empty.txt").write_text("\n")
    for name in ("empty.txt", "absent.txt"):
        done = report("--yes", "--rubric", tmp_path / name)
        assert (done.returncode, name in done.stderr, server.seen) == (2, True, [])
