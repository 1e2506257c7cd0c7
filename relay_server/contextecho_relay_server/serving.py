"""Running the relay on uvicorn: as a command, or on a thread of another program."""

from __future__ import annotations

import gc
import logging
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import uvicorn
from starlette.applications import Starlette
from uvicorn.supervisors import Multiprocess

from contextecho_relay_client.handout import handout
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.sync.backfill import Backfill
from contextecho_relay_server.web.app import create_app
from contextecho_relay_server.web.audit_pool import follow_parent
from contextecho_relay_server.web.connections import WatchedConnection
from contextecho_schemas import BadInput, Blocked

log = logging.getLogger("contextecho.relay")

RESTORE_WAIT_SECONDS = 10
"""How long the start waits for a backfill from the Hub, which then goes on beside the relay."""


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    log.setLevel(logging.INFO)


def _worker_app(settings: Settings) -> Starlette:
    start_logging()
    follow_parent(lambda: signal.raise_signal(signal.SIGTERM))
    # Keeps /health quick under load: busy threads hand the event loop its turn sooner, and the collector skips imports.
    sys.setswitchinterval(0.001)
    gc.freeze()
    return create_app(settings)


def _config(app: Any, settings: Settings, **options: Any) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        access_log=False,  # it would record every donor's address
        log_config=None,
        lifespan="on",
        http=WatchedConnection,
        ws="none",
        server_header=False,
        proxy_headers=bool(settings.trusted_proxies),
        forwarded_allow_ips=list(settings.trusted_proxies),
        timeout_graceful_shutdown=30,
        **options,
    )


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Blocked(f"Could not listen on {host} port {port}: {error}.", "Choose another --host or --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _prepare(settings: Settings) -> None:
    """Migrate and recover once, here, where an error can still be a plain message."""
    with Store(settings) as store:
        for error in Backfill(store).from_folder().errors:
            log.warning("%s", error)


def _check_handouts(settings: Settings) -> None:
    if settings.public_url or settings.install_spec:
        try:
            handout("index.html", settings.public_url or "http://127.0.0.1", settings.install_spec)
        except BadInput as error:
            raise BadInput(f"--public-url or --install-spec cannot be used. {error.cause}", error.remedy) from None


def _restore_from_hub(settings: Settings) -> None:
    with Store(settings) as store:
        for error in Backfill(store).from_hubs().errors:
            log.warning("%s", error)


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    start_logging()
    _check_handouts(settings)
    _prepare(settings)
    if settings.backfill_at_start and (settings.hub_repo or settings.backfill_repos):
        restoring = threading.Thread(target=_restore_from_hub, args=(settings,), daemon=True)
        restoring.start()
        restoring.join(RESTORE_WAIT_SECONDS)
    config = _config(partial(_worker_app, settings), settings, factory=True, workers=workers)
    with _listen(host, port) as listener:
        log.info("The relay is at %s and keeps donations in %s", _url(listener), settings.store)
        if settings.admin_token:
            log.info("The console is at %s/admin", _url(listener))
        else:
            log.info("Set CONTEXTECHO_RELAY_ADMIN_TOKEN to turn the console on")
        if not settings.install_spec:
            log.warning("The donor page's line cannot install the wizard until you pass --install-spec: a git URL")
        if not settings.operator:
            log.warning("The donor page cannot say who runs this relay until you pass --operator")
        if settings.hub_repo:
            log.info("Donations are copied to the Hub dataset %s", settings.hub_repo)
        if workers > 1:
            Multiprocess(config, sockets=[listener]).run()
        else:
            uvicorn.Server(config).run([listener])


@contextmanager
def in_background(settings: Settings) -> Iterator[str]:
    _prepare(settings)
    server = uvicorn.Server(_config(create_app(settings), settings))
    with _listen("127.0.0.1", 0) as listener:
        url = _url(listener)
        thread = threading.Thread(target=server.run, args=([listener],), name="relay", daemon=True)
        thread.start()
        try:
            while not server.started:
                thread.join(0.01)
                if not thread.is_alive():
                    raise Blocked("The relay did not start.", f"Check that {settings.store} can be written.")
            yield url
        finally:
            server.should_exit = True
            thread.join()
