"""Sends calls within the user's caps, retries what may pass, and gives up on a model that keeps failing."""

from __future__ import annotations

import random
import threading
import time
from collections import Counter

from contextecho_drift.calls.costs import Limits
from contextecho_drift.models import Endpoint, ModelError, Reply, Request
from contextecho_drift.models.connection import Connection
from contextecho_schemas import Blocked, Cancelled, DonateError

ATTEMPTS = {"rate_limit": 7, "server": 6, "connection": 5, "request": 1, "setup": 1}
FIRST_WAIT = 0.5
LONGEST_WAIT = 120.0
FAILURES_IN_A_ROW = 3


class Sender:
    """Thread-safe."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.calls = 0
        self.tokens = 0
        self.stopping = threading.Event()
        self.capped: DonateError | None = None
        self.halted: dict[Endpoint, DonateError] = {}
        self.last_errors: dict[Endpoint, DonateError] = {}
        self._lock = threading.Lock()
        self._clients: dict[Endpoint, Connection] = {}
        self._failures: Counter[Endpoint] = Counter()
        self._not_before: dict[Endpoint, float] = {}

    def client(self, endpoint: Endpoint) -> Connection:
        with self._lock:
            if endpoint not in self._clients:
                self._clients[endpoint] = Connection(endpoint)
            return self._clients[endpoint]

    def close(self) -> None:
        while self._clients:
            self._clients.popitem()[1].close()

    def forget_failures(self) -> None:
        for record in (self.halted, self.last_errors, self._failures):
            record.clear()

    def send(self, endpoint: Endpoint, request: Request) -> Reply | None:
        """None if there is no reply to be had; `capped`, `halted` or `last_errors` then says why."""
        attempt, resume_at = 0, 0.0
        most = request.estimated_tokens + request.max_tokens
        while self._wait(endpoint, resume_at) and self._reserve(most):
            attempt += 1
            used = 0
            try:
                client = self.client(endpoint)
                if self.limits.before_each:
                    self.limits.before_each()
                reply = client.ask(request)
                used = reply.input_tokens + reply.output_tokens or most
                self._failures[endpoint] = 0
                return reply
            except Cancelled:
                raise
            except ModelError as error:
                backoff = FIRST_WAIT * 2 ** (attempt - 1) * random.uniform(0.75, 1.25)
                wait = backoff if error.wait is None else error.wait
                if attempt >= ATTEMPTS[error.trouble] or wait > LONGEST_WAIT:
                    self._give_up(endpoint, error, for_good=error.trouble == "setup" or wait > LONGEST_WAIT)
                    return None
                resume_at = time.monotonic() + wait
                if error.trouble == "rate_limit":  # the limit holds for every thread
                    self._not_before[endpoint] = resume_at
            except DonateError as error:
                self.halt(endpoint, error)
            finally:
                with self._lock:
                    self.tokens += used - most
        return None

    def halt(self, endpoint: Endpoint, error: DonateError) -> None:
        self._give_up(endpoint, error, for_good=True)

    def _wait(self, endpoint: Endpoint, resume_at: float) -> bool:
        """Sleep out any backoff, and say whether sending should go on."""
        while not self.stopping.is_set() and endpoint not in self.halted:
            left = max(resume_at, self._not_before.get(endpoint, 0)) - time.monotonic()
            if left <= 0:
                return True
            self.stopping.wait(min(left, 0.5))
        return False

    def _reserve(self, tokens: int) -> bool:
        calls_cap, tokens_cap = self.limits.max_calls, self.limits.max_tokens
        with self._lock:
            if calls_cap is not None and self.calls >= calls_cap:
                self.capped = Blocked(f"The cap of {calls_cap:,} calls was reached.", "--max-calls sets it.")
            elif tokens_cap is not None and self.tokens + tokens > tokens_cap:
                self.capped = Blocked(
                    f"The next call could pass the cap of {tokens_cap:,} tokens.", "--max-tokens sets it."
                )
            if self.capped:
                return False
            self.calls += 1
            self.tokens += tokens
            return True

    def _give_up(self, endpoint: Endpoint, error: DonateError, for_good: bool) -> None:
        with self._lock:
            self._failures[endpoint] += 1
            self.last_errors[endpoint] = error
            if for_good or self._failures[endpoint] >= FAILURES_IN_A_ROW:
                self.halted.setdefault(endpoint, error)
