"""What an earlier release let through can be taken out in the one step that the error names."""

import hashlib
import json
import os
import shlex
import shutil
import sqlite3
from contextlib import closing

import pytest

import contextecho_relay_client as client
from contextecho_consent import open_bundle, swap
from contextecho_consent.again import redact_bundle_again
from contextecho_redaction import AuditFailed
from contextecho_redaction.render import rewrite
from contextecho_relay_server.donations import scrubbing
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.storage.tables import Status, Submission
from contextecho_schemas import DonateError
from tests.compatibility.specimens import thaw
from tests.donate.test_donating import run  # noqa: F401
from tests.relay_server.kit import SESSION, STRAY_EMAIL, bundle, command, new_secret, ok, relay_here, snapshot, traces
from tests.support import github_token, read_jsonl

LEAK = github_token()
PROMOTED = "submission-e4c3a859"
LEDGER = "data/donations/ledger.jsonl"


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def plant(root, text):
    """Make the specimens what they would be had that release not seen `text`: every copy and digest agrees."""
    session = root / "bundle" / SESSION
    old = session.read_bytes()
    records = read_jsonl(session)
    records[0]["message"]["content"] += f" {text}"
    new = "".join(json.dumps(record) + "\n" for record in records).encode()
    was, now = (hashlib.sha256(data).hexdigest() for data in (old, new))
    for file in filter(lambda path: path.is_file() and path.suffix != ".sqlite3", root.rglob("*")):
        data = file.read_bytes().replace(was.encode(), now.encode()).replace(was[:12].encode(), now[:12].encode())
        file.write_bytes(new if data == old else data)
    local = json.loads((root / "bundle/local-only.json").read_bytes())
    local["sha256"] = {name: digest(root / "bundle" / name) for name in local["sha256"]}
    (root / "bundle/local-only.json").write_text(json.dumps(local))
    with closing(sqlite3.connect(root / "store/index.sqlite3")) as index, index:
        for column in ("sha256", "received_sha256", "approved_sha256", "promoted_sha256"):
            index.execute(f"UPDATE submissions SET {column} = ? WHERE {column} = ?", (now, was))


@pytest.fixture
def v1(tmp_path):
    root = thaw("v1", tmp_path / "v1")
    plant(root, f"Use {LEAK} at https://counter.dev/ for Zanzibar.")
    (root / "session.jsonl").unlink()
    return root


def test_a_bundle_is_refused_and_then_sent_with_the_flag_that_the_error_names(v1, tmp_path, run):  # noqa: F811
    old = open_bundle(folder := v1 / "bundle")
    with relay_here(tmp_path / "new") as relay:
        for extra in ([], ["--dry-run"]):
            refused = run("submit", folder, "--relay-url", relay.url, *extra)
            assert (refused.returncode, "--redact-again" in refused.stderr, relay.staged()) == (1, True, [])
        assert open_bundle(folder) == old
        sent = run("submit", folder, "--relay-url", relay.url, "--redact-again", "--json")
        assert sent.returncode == 0, sent.stderr
        receipt = json.loads(sent.stdout)
        assert receipt["redacted_again"] == {"Provider tokens": 1, "Your terms": 1}
        assert LEAK not in sent.stdout + sent.stderr and "change those credentials" in sent.stderr
        assert traces(relay.store, LEAK, "zanzibar") == traces(folder, LEAK) == []
        assert b"counter.dev" in relay.file(receipt["submission_id"])
        arrived = [relay.file(receipt["submission_id"], name).decode() for name in ("manifest.json", "CONSENT.md")]
    new_id = f"donation-{receipt['sha256'][:12]}"
    assert new_id != old.manifest.session_id
    assert arrived == [text.replace(old.manifest.session_id, new_id) for text in old.texts.values()]


def test_a_dry_run_mends_the_bundle_once_and_keeps_the_choices(v1, run):  # noqa: F811
    old = open_bundle(folder := v1 / "bundle")
    first = run("submit", folder, "--redact-again", "--dry-run")
    assert (first.returncode, "Provider tokens" in first.stdout, "Nothing was sent" in first.stdout) == (0, True, True)
    new, mended = open_bundle(folder), snapshot(folder)
    assert (new.terms, new.keep, new.source_bytes) == (old.terms, old.keep, old.source_bytes)
    assert "nothing more" in run("submit", folder, "--redact-again", "--dry-run").stdout
    assert snapshot(folder) == mended and len(list(folder.iterdir())) == 4 and client.receipts() == []


def test_the_three_sent_files_are_enough(v1):
    (v1 / "bundle/local-only.json").unlink()
    assert redact_bundle_again(v1 / "bundle")[0].audit().records == 6
    assert traces(v1 / "bundle", LEAK) == []


def test_a_bundle_that_was_edited_is_not_made_good(v1, run):  # noqa: F811
    with (v1 / "bundle" / SESSION).open("a") as session:
        session.write('{"type":"user","message":{"role":"user","content":"never agreed to"}}\n')
    edited = snapshot(v1 / "bundle")
    refused = run("submit", v1 / "bundle", "--redact-again", "--dry-run")
    assert (refused.returncode, "changed after its audit" in refused.stderr) == (1, True)
    assert snapshot(v1 / "bundle") == edited


def test_a_redaction_that_fails_leaves_the_bundle_as_it_was(v1, monkeypatch):
    before = snapshot(v1 / "bundle")
    monkeypatch.setattr(rewrite.Rewrite, "__call__", lambda *_: (before[SESSION], rewrite.Tally(), b""))
    with pytest.raises(AuditFailed):
        redact_bundle_again(v1 / "bundle")
    assert snapshot(v1 / "bundle") == before


@pytest.mark.parametrize("moves", range(4))
def test_a_swap_that_is_cut_short_is_finished_by_the_next_submit(v1, monkeypatch, run, moves):  # noqa: F811
    left, replace = iter(range(moves)), os.replace

    def until_the_disk_goes(source, target):
        if os.path.dirname(target) == str(v1 / "bundle") and next(left, None) is None:
            raise OSError(5, "Input/output error")
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(DonateError):
        patch.setattr(swap.os, "replace", until_the_disk_goes)
        redact_bundle_again(v1 / "bundle")
    assert run("submit", v1 / "bundle", "--dry-run").returncode == 0
    assert traces(v1 / "bundle", LEAK) == [] and len(list((v1 / "bundle").iterdir())) == 4


def intake(root, *options, release="release"):
    return command("intake", "--store", root / "store", "--release", root / release, *options)


def export(root):
    pytest.importorskip("pyarrow")
    return command("export", "--release", root / "release", "--out", root.parent / "public")


def promoted(root):
    return {row["submission_id"]: row for row in read_jsonl(root / "release" / LEDGER)}[PROMOTED]


def change_row(root, **fields):
    with Store(Settings(store=root / "store")) as store, store.changing() as session:
        row = session.get_one(Submission, PROMOTED)
        for name, value in fields.items():
            setattr(row, name, value)
        row.touch()


@pytest.mark.parametrize("index_lost", [False, True], ids=["by its index", "by its notes"])
@pytest.mark.parametrize("approved", [False, True], ids=["by intake", "by a maintainer"])
def test_a_release_is_mended_by_the_command_that_export_names(v1, capsys, approved, index_lost):
    before = promoted(v1)
    change_row(v1, approved_sha256=before["session_sha256"] * approved)
    if index_lost:
        (v1 / "store/index.sqlite3").unlink()
    assert (intake(v1), export(v1), promoted(v1)) == (0, 1, before)
    program, *named = shlex.split(capsys.readouterr().err.splitlines()[-1], posix=os.name != "nt")
    assert (program, command(*named)) == ("contextecho-relay", 0)
    assert f"{PROMOTED}: redacted again" in capsys.readouterr().err
    stored = v1 / "store/pending" / PROMOTED
    assert promoted(v1) == before | {"session_sha256": digest(stored / SESSION)}
    assert digest(v1 / "release" / before["session_path"]) == digest(stored / SESSION)
    assert json.loads((stored / "manifest.json").read_bytes())["session_id"].endswith(digest(stored / SESSION)[:12])
    assert export(v1) == 0 and len(read_jsonl(v1.parent / "public" / LEDGER)) == 1
    assert [traces(folder, LEAK) for folder in (v1 / "store", v1 / "release", v1.parent / "public")] == [[], [], []]
    mended = snapshot(v1 / "release"), snapshot(v1 / "store/pending")
    assert intake(v1, "--redact-again") == 0
    assert (snapshot(v1 / "release"), snapshot(v1 / "store/pending")) == mended


@pytest.mark.parametrize("approved", [False, True], ids=["by intake", "by a maintainer"])
def test_a_rebuilt_release_holds_the_session_and_names_the_step(v1, capsys, approved):
    change_row(v1, approved_sha256=promoted(v1)["session_sha256"] * approved)
    shutil.rmtree(v1 / "release")
    assert (intake(v1), read_jsonl(v1 / "release" / LEDGER)) == (0, [])
    assert capsys.readouterr().err.rstrip().endswith("--redact-again")
    assert (intake(v1, "--redact-again"), promoted(v1)["decision"], export(v1)) == (0, "ACCEPTABLE", 0)


def test_a_promoted_session_that_cannot_be_mended_is_named_and_stays(v1, capsys, monkeypatch):
    monkeypatch.setattr(scrubbing, "scrub", lambda *_, **__: None)
    before = promoted(v1)
    assert (intake(v1, "--redact-again"), promoted(v1)) == (1, before)
    assert f"{PROMOTED}: Redacting it again does not satisfy" in capsys.readouterr().err


def test_a_promoted_session_is_not_judged_against_a_later_one_of_its_lineage(v1):
    with relay_here(v1 / "store") as relay:
        other = relay.donate(bundle(length=9, conversation_fingerprint=promoted(v1)["conversation_fingerprint"]))
        ok(relay.decide(other, "accept"))
        assert (intake(v1), intake(v1, "--redact-again")) == (0, 0)
        assert [relay.entry(name)["promoted"] for name in (PROMOTED, other)] == [True, True]


def test_only_the_audits_own_holds_are_lifted_and_accepted_findings_stay(tmp_path):
    with relay_here(tmp_path / "store") as relay:
        plain, accepted = (relay.donate(bundle(topic, say=[STRAY_EMAIL])) for topic in ("plain", "accepted"))
        ok(relay.decide(accepted, "accept"))
        ok(relay.decide(relay.donate(bundle("refused")), "reject", "Not yours to give."))
        resent = relay.donate(bundle("refused", say=[STRAY_EMAIL]))
        replaced = relay.donate(bundle("replaced"), secret := new_secret())
        ok(relay.decide(replaced, "reject", "Not yours to give."))
        relay.donate(bundle("replaced", say=[STRAY_EMAIL]), secret, replaces=replaced)
        for _ in range(2):
            assert intake(tmp_path, "--redact-again") == 0
            statuses = [relay.entry(name)["status"] for name in (plain, accepted, resent, replaced)]
            assert statuses == ["accepted", "accepted", "held", "held"]
        assert traces(relay.store / "pending", STRAY_EMAIL) == [f"{accepted}/{SESSION}"]


def test_a_withdrawal_during_the_redaction_brings_no_file_back(v1, monkeypatch):
    scrub = scrubbing.scrub

    def slowly(*args, **options):
        scrubbed = scrub(*args, **options)
        change_row(v1, status=Status.WITHDRAWN)
        return scrubbed

    monkeypatch.setattr(scrubbing, "scrub", slowly)
    intake(v1, "--redact-again")
    assert (promoted(v1)["decision"], snapshot(v1 / "store/pending")) == ("WITHDRAWN", {})
