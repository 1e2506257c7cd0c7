"""The model that wrote the session is the one that is probed, or the user is told."""

import json

import pytest

from contextecho_donate.reports.cards import Topic
from contextecho_donate.wizard.wizard import Wizard
from contextecho_drift.choices import choose_models
from contextecho_drift.models import Endpoint, Provider
from contextecho_drift.models.authors import is_author
from contextecho_schemas import BadInput
from tests.drift.sessions import codex_records, planted
from tests.drift.test_report import written
from tests.support import write_jsonl
from tests.wizard.sessions import review

CLAUDE = "claude-sonnet-4-5-20250929"


@pytest.fixture
def codex_session(tmp_path):
    return write_jsonl(tmp_path / "codex.jsonl", codex_records())


@pytest.mark.parametrize(
    ("provider", "model", "written_by", "chosen"),
    [
        ("claude-cli", None, ["qwen3", CLAUDE], CLAUDE),
        ("anthropic", None, [CLAUDE], CLAUDE),
        ("codex-cli", None, ["gpt-5-codex"], "gpt-5-codex"),
        ("claude-cli", None, ["gpt-5"], ""),
        ("claude-cli", None, ["claude-x --tools all"], ""),
        ("claude-cli", "", [CLAUDE], ""),
        ("claude-cli", "opus", [CLAUDE], "opus"),
    ],
)
def test_a_provider_alone_means_the_sessions_model(provider, model, written_by, chosen):
    assert choose_models(provider, model, written_by=written_by).target.model == chosen


def test_no_service_is_chosen_for_the_user_and_another_server_is_not_taken_to_have_the_model(monkeypatch):
    with pytest.raises(BadInput, match="written by gpt-5"):
        choose_models(None, None, written_by=["gpt-5"])
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:8080/v1")
    with pytest.raises(BadInput, match="No model is named"):
        choose_models("openai", None, written_by=["gpt-5"])


@pytest.mark.parametrize(("name", "same"), [("anthropic/claude-sonnet-4.5", True), ("claude-sonnet-4", False)])
def test_a_routers_name_for_the_model_is_recognised(name, same):
    assert is_author(Endpoint(Provider.OPENAI, name), [CLAUDE]) is same


@pytest.mark.parametrize("command", ["report", "live"])
def test_the_plan_says_whose_model_it_probes(cli, codex_session, out, command):
    words = [command, codex_session, "--dry-run", *["--out", out] * (command == "report"), "--provider"]
    own, other = cli(*words, "codex-cli").stdout, cli(*words, "claude-cli").stdout
    assert "Target gpt-5 at" in own and "another model" not in own
    assert "written by gpt-5, but another model is probed" in other


@pytest.mark.parametrize(("model", "own"), [("gpt-5", True), ("target", False)])
def test_the_report_says_so_too(report, server, codex_session, out, model, own):
    server.script = planted(2)
    done = report("--yes", "--model", model, source=codex_session)
    assert written(out)["probes"]["wrote_the_session"] is own
    for text in (done.stdout, (out / "report.html").read_text("utf-8"), json.dumps(written(out))):
        assert ("but another model is probed" not in text) is own


def test_the_wizard_offers_the_client_of_the_sessions_agent(home, codex_session):
    with Wizard() as wizard:
        review(wizard, codex_session)
        assert wizard.reports.view()[Topic.PROBES].choice.provider == "codex-cli"
