"""Work between requests: clean up after a dead worker, and bring the Hub up to date."""

from __future__ import annotations

import logging
import threading
import time

from contextecho_relay_server.errors import for_the_log
from contextecho_relay_server.hub import push_changes
from contextecho_relay_server.store import Store
from contextecho_relay_server.web.limits import forget_old_addresses

log = logging.getLogger("contextecho.relay")

ROUND_SECONDS = 30
FIRST_RETRY_SECONDS = 1
LONGEST_RETRY_SECONDS = 300


class BackgroundWork:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="background", daemon=True)

    def __enter__(self) -> BackgroundWork:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._woken.set()
        self._thread.join(5)  # a push that is cut short is made again at the next start

    def wake(self) -> None:
        self._woken.set()

    def _work(self) -> None:
        tidied, pause = time.monotonic(), FIRST_RETRY_SECONDS
        while not self._stopped.is_set():
            self._woken.clear()
            try:
                if time.monotonic() - tidied >= ROUND_SECONDS:
                    self._store.recover()
                    forget_old_addresses(self._store)
                    tidied = time.monotonic()
                if self._store.settings.hub_repo:
                    push_changes(self._store)
            except Exception as error:
                log.warning("Trying again in %s s: %s", pause, getattr(error, "cause", None) or for_the_log(error))
                self._stopped.wait(pause)
                pause = min(2 * pause, LONGEST_RETRY_SECONDS)
            else:
                pause = FIRST_RETRY_SECONDS
                self._woken.wait(ROUND_SECONDS)
