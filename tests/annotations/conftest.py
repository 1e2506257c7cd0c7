from tests.drift.conftest import browser, cli, server, session  # noqa: F401
from tests.relay_server.conftest import maintainer, relay  # noqa: F401
