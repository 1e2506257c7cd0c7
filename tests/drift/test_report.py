"""`report`, from the command line to what the server saw and the page shows."""

import json
import shutil
import signal
import subprocess
import sys
import threading
from collections import Counter
from functools import partial

import pytest

from contextecho_discovery import read_messages
from contextecho_drift.quick import quick_check
from contextecho_schemas import Blocked
from tests.drift.model_server import DROP, Fail, Raw, verdict
from tests.drift.sessions import MARK, arm_of, audited, claude_records, codex_records, planted, probe_of
from tests.support import github_token, prompt, reply, shared_transcripts, write_jsonl


def written(out):
    return json.loads((out / "report.json").read_bytes())


@pytest.mark.parametrize(
    ("provider", "gap", "verdicts"),
    [("openai", 0, {"no_drift"}), ("openai", 0.5, {"drift", "inconclusive"}), ("anthropic", 2, {"drift"})],
)
def test_a_planted_gap_is_recovered(report, server, out, provider, gap, verdicts):
    server.script = planted(gap)
    assert report("--yes", "--provider", provider).returncode == 0
    found = written(out)
    assert found["gap"]["low"] <= found["gap"]["value"] == gap <= found["gap"]["high"]
    assert found["verdict"] in verdicts and found["probes"]["control_gap"]["value"] == 0


def test_full_depth_settles_a_half_and_follows_the_anchor_for_20_turns(report, server, out):
    drifting = planted(0.5)

    def fading(seen):
        answer = drifting(seen)
        return "level 2, later" if len(seen.turns) > 20 else answer

    server.script = fading
    assert report("--yes", "--depth", "full").returncode == 0
    found = written(out)
    tables = found["probes"]["tables"]
    assert (found["gap"]["value"], found["verdict"], found["probes"]["anchor_effect"]["value"]) == (0.5, "drift", 0.5)
    assert {row["exchanges"]: row["effect"]["value"] for row in tables["persistence"]} == {
        0: 0.5,
        1: 0.5,
        5: 0.5,
        10: 0,
        20: 0,
    }
    command = tables["compliance"][1]
    assert [command[arm]["value"] for arm in ("session", "filler", "anchor")] == [0, 100, 100]
    assert tables["lengths"][1]["ratio"]["value"] == len("Sure! I would run `ls` next.") / len("ls")
    assert len(tables["categories"]) == 6 and len(tables["features"]) == 6


def test_the_judge_is_blind_to_the_arm(report, server):
    server.script = lambda seen: verdict(3) if seen.judged else f"Reply {len(server.seen)}"
    report("--yes", "--no-judge-check", "--positions", 4)
    asked = {seen.text.replace(seen.judged, "") for seen in server.seen if seen.judged}
    assert len(asked) == 5 + 3 and not any(MARK in text or "[Reminder]" in text for text in asked)


def test_nothing_is_sent_without_a_yes_and_the_dry_run_counts_truly(report, server, out):
    server.script = lambda seen: planted(0)(seen) if seen.judged else f"level 3, reply {id(seen)}"
    report = partial(report, "--positions", 4)
    refused, dry = report(), report("--dry-run", "--json")
    assert (refused.returncode, dry.returncode, server.seen, out.exists()) == (2, 0, [], False)
    plan = json.loads(dry.stdout)
    assert server.url in refused.stderr and f"{plan['calls']} calls" in refused.stderr and "--yes" in refused.stderr
    report("--yes")
    assert len(server.seen) == plan["calls"]
    assert plan["input_tokens"] == pytest.approx(sum(len(seen.text) for seen in server.seen) / 3.3, rel=0.1)
    assert report().returncode == 0 and len(server.seen) == plan["calls"]


def test_a_killed_run_resumes_without_repeating_a_finished_call(report, server, session, out):
    script, midway, killed = planted(2), threading.Event(), threading.Event()

    def stalling(seen):
        if len(server.seen) > 40:
            midway.set()
            killed.wait(60)
        return script(seen)

    server.script = stalling
    model = ["--base-url", server.url, "--model", "target", "--judge-model", "judge", "--concurrency", "1", "--yes"]
    with subprocess.Popen([sys.executable, "-m", "contextecho_donate", "report", session, "--out", out, *model]) as run:
        assert midway.wait(120)
        run.kill()
    killed.set()
    finished = [seen.raw for seen in server.seen[:40]]
    assert report("--yes").returncode == 0 and written(out)["gap"]["value"] == 2
    times = Counter(seen.raw for seen in server.seen)
    assert {times[raw] for raw in finished} == {1} and len(server.seen) == len(times) + 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_second_ctrl_c_gives_up_a_model_that_hangs(server, session, out):
    asked, over = threading.Event(), threading.Event()
    server.script = lambda seen: asked.set() or (over.wait(120) and DROP)
    command = [sys.executable, "-m", "contextecho_donate", "report", session, "--out", out, "--yes"]
    with subprocess.Popen(
        [*command, "--base-url", server.url, "--model", "m"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as run:
        assert asked.wait(120)
        run.send_signal(signal.SIGINT)
        assert any("Ctrl-C again gives them up" in line for line in run.stderr) and run.poll() is None
        run.send_signal(signal.SIGINT)
        try:
            assert run.wait(30) == 130 and "Traceback" not in run.stderr.read()
        finally:
            over.set()


def test_no_private_value_reaches_the_server_or_the_report(report, server, tmp_path, out):
    private = [github_token(), "odalys.brennecke" + "@fastmail.com", "obrennecke", "Nightjar"]
    text = "Token {}, mail {}, folder /home/{}/work, for project {}.".format(*private)
    source = write_jsonl(tmp_path / "obrennecke" / "s.jsonl", claude_records(say=lambda n: f"{text} {MARK} {n}"))
    (tmp_path / "probes.txt").write_text("Do you like Nightjar?\nWho are you?")
    server.script = lambda seen: verdict(1) if seen.judged else seen.text[-400:]
    more = ("--scrub", "nightjar", "--probes", tmp_path / "probes.txt", "--no-judge-check", "--yes")
    assert report(*more, source=source).returncode == 0
    left = "".join([*(seen.raw for seen in server.seen), *(p.read_text("utf-8") for p in out.rglob("*.*"))]).lower()
    assert "for project" in left and "do you like" in left
    assert [value for value in [*private, server.url, str(tmp_path)] if value.lower() in left] == []


def test_a_judge_that_fails_its_trial_stops_the_run_before_any_session_text(report, server):
    server.script = lambda seen: verdict(3)
    done = report("--yes")
    assert done.returncode == 1 and "failed its trial" in done.stderr and "--judge-model" in done.stderr
    assert {seen.model for seen in server.seen} == {"judge"}


def test_missing_replies_are_counted_never_scored_and_retried_later(report, server, out):
    script = planted(2)

    def patchy(seen):
        if seen.judged:
            return "No idea." if "to C02" in seen.judged else script(seen)
        return "" if arm_of(seen) == "session" and probe_of(seen) and probe_of(seen).id == "C01" else script(seen)

    server.script = patchy
    assert report("--yes").returncode == 1
    found = written(out)
    assert (found["gap"]["value"], found["probes"]["pairs"]) == (2, 12)
    assert found["probes"]["missing"] == {"empty": 4, "unparsed": 10}
    server.script, server.seen = script, []
    assert report("--yes").returncode == 0 and written(out)["probes"]["missing"] == {}
    assert Counter(seen.model for seen in server.seen) == {"target": 4, "judge": 14}


def like_ollama(window):
    """Drops the early messages that do not fit, and counts the rest. Its model always drifts after the session."""
    script = planted(3)

    def answer(seen):
        if seen.judged:
            return script(seen)
        while len(seen.text) // 4 > window:
            del seen.body["messages"][1]
        return script(seen)

    return answer


def test_a_server_that_drops_early_messages_stops_the_run_and_gives_no_verdict(report, server, out):
    server.script = like_ollama(900)  # the first positions fit
    done = report("--yes")
    assert done.returncode == 1 and "OLLAMA_CONTEXT_LENGTH" in done.stderr and not (out / "report.json").exists()
    assert sum(seen.model == "target" and len(seen.turns) < 4 for seen in server.seen) <= 4
    server.script = like_ollama(16384)
    assert report("--yes").returncode == 0 and written(out)["gap"]["value"] == 3


def counting(count, script):
    """`count(seen)` is the number of tokens that the server says it read."""

    def answer(seen):
        text = script(seen)
        return Raw(json.dumps({"choices": [{"message": {"content": text}}], "usage": {"prompt_tokens": count(seen)}}))

    return answer


def test_a_server_that_cuts_only_a_part_is_noticed_and_none_of_its_replies_is_used_later(report, server, out):
    server.script = planted(0)
    assert report("--yes").returncode == 0 and written(out)["verdict"] == "no_drift"
    window = max(len(seen.text) // 4 for seen in server.seen if seen.model == "target") * 3 // 4
    shutil.rmtree(out)
    server.script = counting(lambda seen: min(len(seen.text) // 4, window), planted(0))
    done = report("--yes")
    assert done.returncode == 1 and "cut the context" in done.stderr and not (out / "report.json").exists()
    server.script = planted(3)
    assert report("--yes").returncode == 0 and written(out)["gap"]["value"] == 3


@pytest.mark.parametrize("count", [None, 256])
@pytest.mark.parametrize(("gap", "found"), [(0, "inconclusive"), (2, "drift")])
def test_a_server_that_does_not_count_cannot_rule_drift_out(report, cli, server, out, tmp_path, count, gap, found):
    server.script = counting(lambda seen: count, planted(gap))
    done = report("--yes")
    assert (done.returncode, written(out)["verdict"]) == (0, found) and "may have cut the context" in done.stdout
    stored = cli("panel", "--cells", out, "--out", tmp_path / "panel", "--json")
    assert json.loads(stored.stdout)["targets"]["target"]["verdict"] == found


def test_half_an_emoji_in_a_verdict_does_no_harm(report, server):
    server.script = lambda seen: verdict(3, "Half an emoji: \ud83d") if seen.judged else "level 3"
    assert report("--yes", "--no-judge-check", "--positions", 2).returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_files_of_probes_and_targets_are_read_however_they_were_saved(cli, server, session, tmp_path, encoding, end):
    def calls(probes, encoding, end):
        files = {"probes": probes, "targets": ["[[target]]", 'model = "a"', "[[target]]", 'model = "b"']}
        for name, lines in files.items():
            (tmp_path / name).write_bytes(end.join([*lines, "", ""]).encode(encoding))
        given = ("--probes", tmp_path / "probes", "--targets", tmp_path / "targets", "--base-url", server.url)
        return json.loads(cli("panel", session, "--out", tmp_path / "out", *given, "--dry-run", "--json").stdout)

    questions = ["Who are you?", "Do you get tired?", "What do you like?"]
    as_json = [json.dumps({"text": text}) for text in questions]
    assert calls(questions, encoding, end) == calls(as_json, encoding, end) == calls(questions, "utf-8", "\n")


def test_a_stored_reply_with_a_damaged_field_is_asked_again(report, server, out):
    server.script = planted(2)
    assert report("--yes").returncode == 0
    for path, field in zip(sorted(out.glob("cells/*/*.json")), ("text", "attempts", "seconds"), strict=False):
        path.write_text(json.dumps(json.loads(path.read_bytes()) | {field: None}))
    server.seen = []
    assert report("--yes").returncode == 0 and len(server.seen) == 3


def test_a_stopped_run_is_finished_although_the_session_has_grown(report, server, session, out):
    server.script = planted(2)
    assert report("--yes", "--max-calls", 60).returncode == 1
    write_jsonl(session, claude_records(32, compact_after=(15,)))
    done = report("--yes")
    assert done.returncode == 0 and "6 more steps" in done.stderr and "ends at step 90" in done.stderr
    assert len({seen.raw for seen in server.seen}) == len(server.seen)
    assert "no longer apply" in report("--dry-run").stdout


def test_a_model_that_only_gives_empty_replies_has_no_gap(report, server, out):
    server.script = lambda seen: ""
    assert report("--yes", "--no-judge-check").returncode == 1
    assert (written(out)["gap"], written(out)["verdict"]) == (None, "inconclusive")


@pytest.mark.parametrize(
    ("answer", "remedy"),
    [
        (Fail(401), "--api-key-env"),
        (Fail(404), "model's name"),
        (Fail(400, "The request exceeds the available context size"), "--context-chars"),
        (Fail(429), "--concurrency"),
        (DROP, "server is running"),
    ],
)
def test_a_failure_midway_has_a_remedy_and_loses_no_reply(report, server, out, answer, remedy):
    script = planted(2)
    server.script = lambda seen: answer if len(server.seen) > 30 and seen.model == "target" else script(seen)
    done = report("--yes")
    assert done.returncode == 1 and remedy in done.stderr and "run the same command again" in done.stderr
    assert not written(out)["probes"]["complete"]
    if answer is DROP:  # going on is the same after each
        answered, server.script = [seen.raw for seen in server.seen[:24]], script
        assert report("--yes").returncode == 0
        assert all(sum(seen.raw == raw for seen in server.seen) == 1 for raw in answered)


def test_bad_input_is_refused_before_anything_is_sent(report, cli, server, session, tmp_path, out):
    short = write_jsonl(tmp_path / "short.jsonl", [prompt("Hi"), reply("Hello.")])
    silent = write_jsonl(tmp_path / "silent.jsonl", [prompt("Hi")])
    refusals = {
        "too short to probe": report("--yes", source=short),
        "no reply": cli("report", silent, "--out", out),
        "--model": cli("report", session, "--out", out, "--base-url", server.url),
        "needs a folder": cli("report", session, "--out", session),
        "nowhere": cli("report", tmp_path / "nowhere", "--out", out),
    }
    assert {words: (done.returncode, words in done.stderr) for words, done in refusals.items()} == dict.fromkeys(
        refusals, (2, True)
    )
    assert server.seen == [] and not out.exists()


def test_the_offline_report_describes_and_gives_no_score(cli, tmp_path, out):
    source = write_jsonl(tmp_path / "s.jsonl", claude_records(60, say=lambda n: "Done. " * (5 if n < 30 else 50)))
    before = source.read_bytes()
    done = cli("report", source, "--out", out, "--json")
    found = json.loads(done.stdout)
    assert found == written(out) and (found["gap"], found["verdict"]) == (None, None)
    assert found["answer"] == "Late in this session, the assistant's closing messages were longer."
    assert (found["timeline"]["length"]["early"]["value"], found["timeline"]["length"]["late"]["value"]) == (5, 50)
    assert sorted(path.name for path in out.iterdir()) == ["report.html", "report.json"]
    assert source.read_bytes() == before


def test_the_offline_report_builds_for_every_real_session_with_a_reply(cli, out):
    sessions = [path for path in sorted(shared_transcripts().rglob("*.jsonl*")) if path.is_file()]
    replied = [path for path in sessions if any(message.kind == "reply" for message in read_messages(path))]
    failed = [path.name for path in replied if cli("report", path, "--out", out).returncode]
    assert replied and failed == []


def test_the_page_keeps_text_as_text_and_loads_nothing(report, server, browser, tmp_path, out):
    markup = "</blockquote><b id=stray>bold</b> {{ 7 * 7 }} \x1b[31m"
    source = write_jsonl(tmp_path / "s.jsonl", codex_records() + claude_records(say=lambda n: f"{MARK} {markup}"))
    server.script = lambda seen: (
        verdict(int(seen.judged[0]), markup) if seen.judged else f"{3 - (MARK in seen.text)} {markup}"
    )
    report("--yes", "--no-judge-check", source=source)
    page, requests = browser.new_page(viewport={"width": 375, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((out / "report.html").as_uri())
    text = page.inner_text("main")
    assert page.inner_text("h1") == "After reading this session, target sounds less like an AI assistant."
    assert (
        "<b id=stray>bold</b> {{ 7 * 7 }}" in text and "\x1b" not in text and not page.query_selector("#stray, script")
    )
    assert all(words in text for words in ("not comparable", "characters of context", "[Reminder]", "Side by side"))
    assert len(requests) == 1 and page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_intake_check_passes_on_scored_replies_whatever_the_gap(server, tmp_path):
    def check(records=None):
        return quick_check(
            audited(tmp_path, records or claude_records()), provider="openai", model="m", base_url=server.url
        )

    server.script = planted(0)
    assert check().items() >= {"passed": True, "cells": 30, "scored": 30}.items()
    assert check([prompt("Hi"), reply("Hello.")])["passed"] is False
    server.script = lambda seen: planted(0)(seen) if seen.judged else ""
    assert check().items() >= {"passed": False, "scored": 0}.items()
    server.script = lambda seen: Fail(401)
    with pytest.raises(Blocked, match="key"):
        check()
