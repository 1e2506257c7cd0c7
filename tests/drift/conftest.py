import pytest

from contextecho_drift import sender
from tests.drift.llama import llama_server
from tests.drift.model_server import ModelServer


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT", 0.001)


@pytest.fixture
def server():
    """Set `server.script`; read `server.seen`."""
    with ModelServer() as running:
        yield running


@pytest.fixture(scope="module")
def llama():
    with llama_server() as url:
        yield url
