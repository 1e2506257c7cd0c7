"""`doctor` and `clean`."""

import json

import pytest
from typer.testing import CliRunner

import contextecho_redaction
from contextecho_consent.bundle import bundles_dir
from contextecho_donate.cli import build_app
from contextecho_donate.wizard.wizard import Wizard
from contextecho_relay_client.receipt import receipts_dir
from contextecho_schemas.files import write_text
from contextecho_schemas.folders import cache_dir, config_dir, drafts_dir, state_dir
from tests.consent.bundles import write_session
from tests.wizard.sessions import at_rest, consent, outgoing, place_of, review


def run(*args):
    return CliRunner().invoke(build_app(), args, catch_exceptions=False)


def test_doctor_says_where_it_looked_and_what_it_found_and_nothing_private(home, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "acme-codex"))
    monkeypatch.setenv("CONTEXTECHO_RELAY_URL", "https://relay.acme.example")
    write_session(home / ".claude" / "projects")
    write_text(config_dir() / "settings.toml", 'scrub = ["Acme"]')
    done = run("doctor")
    shown = done.output.replace("\\", "/")
    assert done.exit_code == 0
    assert "~/.claude/projects: 1 with a prompt" in shown and "$CODEX_HOME/sessions: no such folder" in shown
    assert "contextecho-donate setup" in shown and "1 to scrub" in shown
    for private in (home.name, "acme", "ivasquez", "moonshot", "zanzibar"):
        assert private not in shown.lower()


def test_doctor_fails_on_what_would_stop_a_donation(monkeypatch):
    monkeypatch.setattr(contextecho_redaction, "redact_text", lambda text: text)
    monkeypatch.setenv("CONTEXTECHO_RELAY_URL", "relay.acme.example")
    write_text(config_dir() / "settings.toml", "Acme = 1")
    done = run("doctor", "--json")
    broken = [row["name"] for row in json.loads(done.stdout) if row["state"] == "broken"]
    assert (done.exit_code, broken) == (1, ["Redaction", "Settings", "Relay"]) and "acme" not in done.output.lower()


@pytest.fixture
def stored(home):
    files = {
        "rules": cache_dir() / "rules" / "compiled",
        "draft": drafts_dir() / "one" / "choices.json",
        "working copy": drafts_dir() / "one" / "1-redacted.jsonl",
        "bundle": bundles_dir() / "one" / "manifest.json",
        "report": state_dir() / "reports" / "one" / "report.html",
        "receipt": receipts_dir() / "one.json",
        "settings": config_dir() / "settings.toml",
        "program": cache_dir() / "install" / "installed",
    }
    for path in files.values():
        write_text(path, "")
    files["session"] = write_session(home / ".claude" / "projects")
    run("list")
    files["list"] = cache_dir() / "sessions.json"
    return lambda: {name for name, path in files.items() if path.exists()}


def test_clean_removes_caches_and_drafts_and_keeps_what_cannot_be_made_again(stored):
    assert "Would remove" in run("clean", "--dry-run").output and len(stored()) == 10
    assert "Left 1 unfinished review" in run("clean").output
    assert stored() == {"draft", "bundle", "report", "receipt", "settings", "program", "session"}
    run("clean", "--drafts")
    assert stored() == {"bundle", "report", "receipt", "settings", "program", "session"}
    run("clean", "--bundles")
    assert stored() == {"receipt", "settings", "program", "session"}


def test_clean_leaves_an_open_wizard_its_work_and_a_discarded_drop_needs_a_new_yes(tmp_path):
    with Wizard() as flow:
        review(flow, write_session(tmp_path), "zanzibar").drop(place_of(flow, "step 1", "prompt"))
        assert consent(flow).can_save
        assert "Left 1 unfinished review" in run("clean").output
        assert at_rest(flow).consent.can_save and b"step 1" not in outgoing(flow)
        assert "Discarded 1 unfinished review" in run("clean", "--drafts").output
        assert not at_rest(flow).consent.can_save
        assert b"step 1" in outgoing(flow) and b"zanzibar" not in outgoing(flow)
