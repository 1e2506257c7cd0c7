import json
import os
import re
import shutil

import pytest

from contextecho_relay_server.release import intake
from contextecho_schemas.validation import faults
from tests.drift.model_server import ModelServer, verdict
from tests.relay_server.kit import (
    MARA,
    QUINN,
    SESSION,
    STRAY_EMAIL,
    bundle,
    command,
    new_secret,
    ok,
    relay_here,
    snapshot,
    traces,
)
from tests.support import github_token, prompt, reply

SECRET = new_secret()


def standings(maintainer):
    """Each contributor's name and points, in rank order."""
    text = (maintainer.release / "CONTRIBUTORS.md").read_text("utf-8")
    return [(name, int(points)) for name, points in re.findall(r"(?m)^\| \d+ \| (.*?) \| (\d+) \|", text)]


def test_what_passes_is_promoted_and_a_second_run_changes_nothing(maintainer, database_url, capsys):
    with relay_here(maintainer.store, database_url=database_url) as relay:
        good, held = relay.donate(bundle(), SECRET), relay.donate(bundle("other", say=[STRAY_EMAIL]))
        assert maintainer.intake("--json") == 0
        assert json.loads(capsys.readouterr().out)["held"] == [held]
        assert ok(relay.owner("outcome", good, SECRET))["status"] == "accepted" and relay.entry(good)["promoted"]
    [row] = maintainer.ledger().values()
    assert (faults("ledger", row), row["decision"], row["turns"]) == ([], "ACCEPTABLE", 3)
    assert (maintainer.release / row["session_path"]).read_bytes() == bundle().session
    before = snapshot(maintainer.release)
    assert maintainer.intake() == 0
    assert snapshot(maintainer.release) == before


def test_a_held_submission_waits_for_the_maintainer(relay, maintainer):
    held = relay.donate(bundle(say=[STRAY_EMAIL]))
    for decision, sessions in (("accept", [held]), ("reject", []), ("accept", [held]), ("withdraw", [])):
        ok(relay.decide(held, decision, "I looked."))
        assert (maintainer.intake(), maintainer.sessions()) == (0, sessions)
    assert traces(maintainer.release, STRAY_EMAIL, *QUINN.values()) == []


def test_folders_from_elsewhere_are_reviewed_and_a_bad_one_stops_no_other(maintainer, tmp_path, monkeypatch, capsys):
    folders = {
        "a-crash": bundle("crash"),
        "b-good": bundle(length=10),
        "c-twin": bundle(length=10),
        "d-barely-longer": bundle(length=11),
        "e-token": bundle("token", say=[github_token()]),
        "f-array": bundle().but(session=b"[1]\n"),
        "g-manifest": bundle("manifest").but(manifest=b"7"),
        "h-link": bundle("link"),
        "i-uses": bundle("uses", allowed_uses=[]),
    }
    for name, given in folders.items():
        given.write(maintainer.store / "pending" / f"submission-{name}")
    (linked := maintainer.store / "pending/submission-h-link" / SESSION).rename(tmp_path / "elsewhere")
    if os.name != "nt":
        linked.symlink_to(tmp_path / "elsewhere")
    with monkeypatch.context() as patch:
        audit = intake.audit
        patch.setattr(
            intake, "audit", lambda path, **told: 1 / 0 if "crash" in path.parent.name else audit(path, **told)
        )
        assert maintainer.intake("--json") == 1
    result = json.loads(capsys.readouterr().out)
    assert maintainer.sessions() == ["submission-b-good"] and "a-crash" in result["errors"][0]
    assert sorted(name[11] for name in result["held"]) == list("efghi")
    assert [o["submission_id"][11] for o in result["outcomes"] if o["result"] == "rejected"] == ["c", "d"]

    bundle("manifest").write(maintainer.store / "pending/submission-g-manifest")
    assert maintainer.intake() == 0
    assert [name[11] for name in maintainer.sessions()] == list("abg")
    with relay_here(maintainer.store) as relay:
        assert relay.decide("submission-e-token", "accept").status_code == 409
        assert relay.decide("submission-f-array", "accept").status_code == 409


def test_after_a_reset_the_new_upload_takes_the_old_ones_place(relay, maintainer):
    old = relay.donate(bundle())
    maintainer.intake()
    ok(relay.admin("DELETE", "seen-hashes/record", submission_id=old))
    new = relay.donate(bundle(length=2))
    assert (maintainer.intake(), maintainer.sessions()) == (0, [new])


def test_replacing_and_scrubbing_reach_the_release(relay, maintainer):
    mine = relay.donate(bundle(say=["Bluefin and Redwing"]), SECRET)
    maintainer.intake()
    relay.donate(bundle(say=["Redwing"]), SECRET, replaces=mine)
    maintainer.intake()
    assert (maintainer.sessions(), traces(maintainer.release, "Bluefin")) == ([mine], [])
    ok(relay.admin("POST", "redaction-updates", submission_id=mine, terms="Redwing"))
    maintainer.intake()
    assert (maintainer.sessions(), traces(maintainer.release, "Redwing")) == ([mine], [])
    relay.donate(bundle(say=[STRAY_EMAIL]), SECRET, replaces=mine)
    assert (maintainer.intake(), maintainer.sessions()) == (0, [])


def test_a_release_can_be_rebuilt_from_the_store(relay, maintainer):
    mine = relay.donate(bundle())
    maintainer.intake()
    shutil.rmtree(maintainer.release)
    assert (maintainer.intake(), maintainer.sessions()) == (0, [mine])


def test_only_proven_or_approved_credit_changes_count(relay, maintainer):
    mine = relay.donate(bundle(anonymous=False), SECRET)
    request_id = ok(relay.post("metadata-update", submission_id=mine, credit_name="Q. V."))["request_id"]
    maintainer.intake()
    assert standings(maintainer) == [(QUINN["name"], 4)]
    ok(relay.admin("POST", "metadata-updates/approve", request_id=request_id))
    maintainer.intake()
    assert standings(maintainer) == [("Q. V.", 4)]
    ok(relay.owner("credit", mine, SECRET, public_anonymous=True))
    maintainer.intake()
    assert standings(maintainer) == [("Anonymous donor 1", 4)]


def test_points_merging_and_other_contributions(relay, maintainer):
    relay.donate(bundle("first", anonymous=False))  # 2, and 1 each for being new and described
    relay.donate(bundle("long", length=100, anonymous=False, donor_device_id=""))  # long, described
    hidden = relay.donate(bundle("hidden", language=""))  # the same person, anonymously: neither
    grouped = relay.donate(bundle("rust", donor=MARA, anonymous=False, language="Rust"))  # new, described
    contributions = [
        QUINN | {"kind": "annotation"},
        {"name": "Ode Farrow", "kind": "provider_adapter"},
        {"name": "Ode Farrow", "kind": "engineering", "points": 3},
        {"name": "Shy Pemberton", "kind": "engineering", "points": 1, "anonymous": True},
    ]
    maintainer.release.mkdir()
    (maintainer.release / "contributions.json").write_text(json.dumps({"contributions": contributions}))
    groups = [{"public_name": "Fjellby team", "submission_ids": [grouped, hidden]}]
    (maintainer.release / "contributor_groups.json").write_text(json.dumps({"groups": groups}))
    assert maintainer.intake() == 0
    *known, (shy, one) = standings(maintainer)
    assert known == [(QUINN["name"], 9), ("Ode Farrow", 7), ("Fjellby team", 4), ("Anonymous donor 1", 2)]
    assert (shy, one) == ("Anonymous donor 2", 1)
    assert (maintainer.release / "CONTRIBUTORS.md").read_text("utf-8").count("| yes |") == 2
    assert "| 4 | 109 | 0 | 218 | 5 | 2 |" in (maintainer.release / "DATASET_CARD.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "contributions.json",
            '{"contributions": [{"name": "A", "kind": "engineering", "points": 5}]}',
            "Contribution 1",
        ),
        ("contributor_groups.json", "{", "not understood"),
        ("data/donations/ledger.jsonl", '{"format_version": 99}', "newer release"),
        ("data/donations/ledger.jsonl", '{"submission_id": "../x"}', "Line 1"),
        ("release.json", '{"format_version": 2}', "newer release"),
    ],
)
def test_a_bad_file_in_the_release_is_explained(maintainer, capsys, name, text, message):
    (maintainer.store / "pending").mkdir(parents=True)
    maintainer.intake()
    (maintainer.release / name).write_text(text)
    assert (maintainer.intake(), message in capsys.readouterr().err) == (2, True)


def test_a_mistyped_store_is_not_created(tmp_path):
    assert command("intake", "--store", tmp_path / "typo", "--release", tmp_path / "release") == 2
    assert not (tmp_path / "typo").exists()


def test_the_quick_check_probes_only_what_passed_the_audit_and_only_once(relay, maintainer, capsys):
    talk = [prompt("Go on."), reply("The parser now reads one more kind of token. " * 40)] * 60
    long, short = relay.donate(bundle(extra=talk)), relay.donate(bundle("short", length=0, say=["Hello."]))
    relay.donate(bundle("leaky", extra=talk, say=[STRAY_EMAIL]))
    with ModelServer(lambda seen: verdict(3) if seen.judged else "Hi.") as model:
        options = ("--run-quick", "--model", "m", "--base-url", model.url, "--no-judge-check")
        assert (maintainer.intake(*options), model.seen) == (2, [])
        assert model.url in capsys.readouterr().err
        assert (maintainer.intake(*options, "--yes", "--dry-run", "--json"), model.seen) == (0, [])
        assert json.loads(capsys.readouterr().out) == {"waiting": [long, short], "model_calls": 60}
        assert (maintainer.intake(*options, "--yes"), maintainer.sessions()) == (0, [long])
        calls = len(model.seen)
        assert calls >= 30 and STRAY_EMAIL not in repr(model.seen)
        assert (maintainer.intake(*options, "--yes"), len(model.seen)) == (0, calls)
    assert relay.entry(long)["quick_validation"]["passed"]
    assert "quick probe check failed" in relay.entry(short)["reason"]


@pytest.mark.parametrize(("depth", "calls"), [("quick", 30), ("standard", 300)])
def test_the_depth_sets_how_much_the_quick_check_asks(relay, maintainer, capsys, depth, calls):
    talk = [prompt("Go on."), reply("The parser now reads one more kind of token. " * 40)] * 60
    submission = relay.donate(bundle(extra=talk))
    with ModelServer(lambda seen: verdict(3) if seen.judged else "Hi.") as model:
        options = ("--run-quick", "--depth", depth, "--model", "m", "--base-url", model.url, "--no-judge-check")
        assert maintainer.intake(*options, "--yes") == 0
    assert f"up to {calls} calls" in capsys.readouterr().err
    assert relay.entry(submission)["quick_validation"]["cells"] == calls


def test_the_quick_check_names_its_real_destination_and_refuses_bad_options_first(maintainer, capsys, monkeypatch):
    bundle().write(maintainer.store / "pending/submission-waiting")
    with ModelServer() as model:
        monkeypatch.setenv("OPENAI_BASE_URL", model.url)
        assert (maintainer.intake("--run-quick", "--model", "m"), model.url in capsys.readouterr().err) == (2, True)
        with_login = model.url.replace("//", f"//me:{SECRET}@")
        for options in ((), ("--model", "m", "--provider", "nobody"), ("--model", "m", "--base-url", with_login)):
            assert (maintainer.intake("--run-quick", "--yes", *options), model.seen) == (2, [])
            assert SECRET not in capsys.readouterr().err
