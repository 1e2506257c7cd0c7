"""Work between requests: clean up after a dead worker, and bring the Hub up to date."""

from __future__ import annotations

import logging
import threading
import time

from contextecho_relay_server.donations.ownership import forget_old_bars
from contextecho_relay_server.errors import for_the_log
from contextecho_relay_server.storage import space
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.sync.mirror import push_changes
from contextecho_relay_server.web.limits import forget_old_addresses

log = logging.getLogger("contextecho.relay")

ROUND_SECONDS = 30
FIRST_RETRY_SECONDS = 1
LONGEST_RETRY_SECONDS = 300


class BackgroundWork:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.used = 0  # measured here, so that /health never waits for the index
        self._woken, self._stopped = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="background", daemon=True)

    def __enter__(self) -> BackgroundWork:
        self._measure()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        self._woken.set()
        self._thread.join(5)  # a push that is cut short is made again at the next start

    def wake(self) -> None:
        self._woken.set()

    def _work(self) -> None:
        tidied, pause, next_push = time.monotonic(), FIRST_RETRY_SECONDS, 0.0
        while not self._stopped.is_set():
            self._woken.clear()
            try:
                self._measure()
                if time.monotonic() - tidied >= ROUND_SECONDS:
                    tidied = time.monotonic()
                    self._tidy()
                if self._store.settings.hub_repo and time.monotonic() >= next_push:
                    asked = push_changes(self._store)
                    next_push, pause = time.monotonic() + asked, FIRST_RETRY_SECONDS
            except Exception as error:
                log.warning("Trying again in %s s: %s", pause, getattr(error, "cause", None) or for_the_log(error))
                next_push, pause = time.monotonic() + pause, min(2 * pause, LONGEST_RETRY_SECONDS)
            wait = next_push - time.monotonic()
            self._woken.wait(wait if 0 < wait < ROUND_SECONDS else ROUND_SECONDS)

    def _measure(self) -> None:
        with self._store.db.reading() as session:
            self.used = space.used(session)

    def _tidy(self) -> None:
        self._store.recover()
        with self._store.db.writing() as session:
            forget_old_addresses(session)
            forget_old_bars(session)
