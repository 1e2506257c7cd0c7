from types import SimpleNamespace

import pytest

from contextecho_relay_client import transport
from tests.consent.bundles import make_bundle
from tests.relay_client.stand_ins import Line, OriginalRelay, serving
from tests.relay_server.kit import relay_here


@pytest.fixture(autouse=True)
def _short_pauses(monkeypatch):
    monkeypatch.setattr(transport, "PAUSES", (0.0,) * len(transport.PAUSES))


@pytest.fixture
def bundle(tmp_path):
    return make_bundle(tmp_path / "bundle")


@pytest.fixture
def original():
    with serving(OriginalRelay()) as relay:
        yield relay


@pytest.fixture
def relay(tmp_path, request):
    """Our own relay, reached through a line that the test can watch and break."""
    store = tmp_path / "store"
    with relay_here(store) as real, serving(getattr(request, "param", Line)(real.url)) as line:
        yield SimpleNamespace(url=line.url, line=line, real=real, staged=lambda: sorted(store.glob("pending/*")))
