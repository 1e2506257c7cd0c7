"""Every test gets a scratch home, so none can see a real transcript, key or setting."""

import os
from pathlib import Path

import pytest

REAL_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
MODELS = os.environ.get("HF_HOME") or str(REAL_CACHE / "huggingface")
PRIVATE_PREFIXES = ("XDG_", "CLAUDE", "CODEX", "CONTEXTECHO_", "ANTHROPIC_", "OPENAI_", "GIT_", "HF_TOKEN")
PRIVATE_PREFIXES += ("GEMINI_", "OPENCODE_", "PI_", "COPILOT_", "CURSOR_")
KEPT_PREFIXES = ("CONTEXTECHO_TEST_", "CONTEXTECHO_RULE_CACHE", "GIT_SSL")


def _move_home(patch, folder):
    for name in list(os.environ):
        if name.startswith(PRIVATE_PREFIXES) and not name.startswith(KEPT_PREFIXES):
            patch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        patch.setenv(name, str(folder))
    patch.setenv("HF_HOME", str(folder / "huggingface"))
    if os.name == "nt":  # Windows does not derive these from the home folder
        for name in ("CACHE", "STATE", "CONFIG"):
            patch.setenv(f"CONTEXTECHO_{name}_DIR", str(folder / name.lower()))


@pytest.fixture(scope="session", autouse=True)
def _session_home(tmp_path_factory):
    """Covers fixtures that outlive one test. Compiled rules hold nothing private and are shared, to save time."""
    with pytest.MonkeyPatch.context() as patch:
        rules = Path(__file__).parent.parent / ".tools" / "rule-cache"
        patch.setenv("CONTEXTECHO_RULE_CACHE", os.environ.get("CONTEXTECHO_RULE_CACHE", str(rules)))
        _move_home(patch, tmp_path_factory.mktemp("session-home"))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    _move_home(monkeypatch, folder)
    return folder
