"""Turns items into outcomes, paying only for what the cell store lacks."""

from __future__ import annotations

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from contextecho_drift.calls.cells import Call, Cell, CellStore
from contextecho_drift.calls.costs import Estimate, Limits, PlannedCalls, Usage
from contextecho_drift.calls.cut_context import ContextCut, TokenCounts
from contextecho_drift.calls.judges import parse_verdict
from contextecho_drift.calls.scheduling import run_grouped
from contextecho_drift.calls.sender import Sender
from contextecho_drift.calls.work import Outcome, WorkItem
from contextecho_drift.models import Endpoint
from contextecho_drift.models.connection import Connection
from contextecho_drift.models.tags import answer_in, sendable_answer_in
from contextecho_drift.sendable import (
    require,
)
from contextecho_schemas import Blocked, Cancelled, DonateError, Progress

TRIES = 2
"""How often one run asks for a reply that comes back empty, or a verdict that cannot be read."""
REASONING_TOKENS = 8192
"""The output limit for a model that spent the usual one on reasoning."""
TYPICAL_REPLY_TOKENS = 150
AGAIN = "run the same command again"
STOPPING = "Stopping, once the replies that are already paid for have come"

Fetch = Callable[[Call, Callable[[str], object]], Cell | None]
"""Gets a call's cell, given a test of whether a text is usable."""


class Runner:
    """Use it in a `with` block. The caps, and the models given up on, carry over from one `run` to the next."""

    def __init__(self, store: CellStore, limits: Limits = Limits()) -> None:  # noqa: B008 - frozen
        self._store = store
        self._sender = Sender(limits)
        self._locks: dict[str, threading.Lock] = {}
        self._counts: dict[Endpoint, TokenCounts] = {}
        self._tried: set[str] = set()
        self._reasoners: set[Endpoint] = set()
        self._closed = False  # a reply that was given up, and comes after all, is not stored

    def __enter__(self) -> Runner:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        self._sender.close()

    def client(self, endpoint: Endpoint) -> Connection:
        """For a call that is streamed, and neither stored nor retried."""
        return self._sender.client(endpoint)

    @property
    def calls(self) -> int:
        """Requests sent so far, retries included."""
        return self._sender.calls

    def problem(self, *endpoints: Endpoint) -> DonateError | None:
        """Why calls to these models went unanswered, if any did."""
        halted, errors = self._sender.halted, self._sender.last_errors
        causes = [*map(halted.get, endpoints), self._sender.capped, *map(errors.get, endpoints)]
        return next(filter(None, causes), None)

    def has_stopped(self, *endpoints: Endpoint) -> bool:
        """Whether a cap was reached, or one of these models was given up on."""
        return bool(self._sender.capped or self._sender.halted.keys() & endpoints)

    def forget_failures(self) -> None:
        """Give every model another chance. The caps still hold."""
        self._sender.forget_failures()

    def check(self, *endpoints: Endpoint) -> None:
        """Raise `BadInput` if a key or a program is missing. Sends nothing."""
        for endpoint in endpoints:
            self._sender.client(endpoint)

    def recall(self, items: Sequence[WorkItem]) -> list[Outcome]:
        """What the store already holds. Sends nothing."""
        # A cut context can show in one reply and have spoilt others, so all are looked at first.
        cells = {call.key: self._stored(call) for call in _calls(items)}

        def fetch(call: Call, _: object) -> Cell | None:
            if call.key not in cells:  # a judge's
                return self._store.get(call.key)
            return None if self._counts_of(call).cut else cells[call.key]

        return [_carry_out(item, fetch) for item in items]

    def estimate(self, items: Sequence[WorkItem]) -> Estimate:
        """What `run` would send. Sends nothing and needs no key."""
        usage: dict[tuple[Endpoint, Literal["target", "judge"]], Usage] = defaultdict(Usage)
        counted: set[str] = set()
        stored: set[str] = set()
        for item, outcome in zip(items, self.recall(items), strict=True):
            if outcome.cell and outcome.reply:
                stored.add(outcome.cell.key)
            elif isinstance(item.source, Call) and item.source.key not in counted:
                counted.add(item.source.key)
                request = item.source.request
                usage[item.source.endpoint, "target"] += Usage(1, request.estimated_tokens, 0, request.max_tokens)
            if outcome.judge_cell and outcome.verdict:
                stored.add(outcome.judge_cell.key)
            elif item.judge:
                request = item.judge.request(item.shown, outcome.reply)
                tokens = request.estimated_tokens + (0 if outcome.reply else TYPICAL_REPLY_TOKENS)
                usage[item.judge.endpoint, "judge"] += Usage(1, tokens, 0, request.max_tokens)
        planned = [PlannedCalls(endpoint, role, amount) for (endpoint, role), amount in usage.items()]
        return Estimate(tuple(sorted(planned, key=lambda part: part.role != "target")), len(stored))

    def run(self, items: Sequence[WorkItem], progress: Progress | None = None, stage: str = "Asking") -> list[Outcome]:
        """An outcome for each item, in order. A model's failure raises nothing: see `Outcome.missing` and `problem`."""
        outcomes = self.recall(items)
        self._discard_cut_replies(_calls(items))
        todo = [n for n, outcome in enumerate(outcomes) if outcome.missing]

        def work(index: int) -> None:
            item = items[todo[index]]
            if not (item.judge and item.judge.endpoint in self._sender.halted):
                outcomes[todo[index]] = _carry_out(item, self._fetch)

        def report(done: int) -> None:
            if progress and todo:
                progress(stage, done, len(todo))

        def on_stop() -> None:
            if progress:
                with suppress(Cancelled):
                    progress(f"{STOPPING} (Ctrl-C again gives them up)", 0, 0)

        groups = [source.group if isinstance(source := items[n].source, Call) else str(n) for n in todo]
        limits = self._sender.limits
        run_grouped(groups, work, limits.concurrency, self._sender.stopping, report, on_stop, limits.given_up)
        return outcomes

    def _counts_of(self, call: Call) -> TokenCounts:
        return self._counts.setdefault(call.endpoint, TokenCounts(call.endpoint))

    def _stored(self, call: Call) -> Cell | None:
        if cell := self._store.get(call.key):
            self._counts_of(call).note(call.request, cell.tokens_read)
        return cell

    def _discard_cut_replies(self, calls: Sequence[Call]) -> None:
        """A server that cut an earlier run gets another chance. Not every cut reply shows it, so all go."""
        for call in [call for call in calls if self._counts_of(call).cut and call.endpoint not in self._sender.halted]:
            self._store.discard(call.key)
            self._tried.discard(call.key)
            self._counts.pop(call.endpoint, None)

    def _fetch(self, call: Call, usable: Callable[[str], object]) -> Cell | None:
        with self._locks.setdefault(call.key, threading.Lock()):  # equal calls are made once
            cell, counts = self._store.get(call.key), self._counts_of(call)
            for _ in range(0 if call.key in self._tried else TRIES):
                if (cell and usable(cell.text)) or not (newer := self._ask(call, cell)) or self._closed:
                    break
                self._store.put(cell := newer)
                self._tried.add(call.key)
                counts.note(call.request, newer.tokens_read)
                if cut := counts.cut:
                    self._sender.halt(call.endpoint, cut)
                    return None
            return cell

    def _ask(self, call: Call, failed: Cell | None) -> Cell | None:
        """Ask for the first time, or again in a way that may go better than what `failed`."""
        endpoint, request = call.endpoint, call.request
        if failed:
            request = replace(request, temperature=request.temperature or None)  # at 0 it would only repeat itself
            if failed.finish == "length" and not answer_in(failed.text):
                self._reasoners.add(endpoint)
        if endpoint in self._reasoners:
            request = replace(request, max_tokens=max(request.max_tokens, REASONING_TOKENS))
        started = time.monotonic()
        if not (reply := self._sender.send(endpoint, request)):
            return None
        spent = Usage.of([failed]) + Usage(1, reply.input_tokens, reply.cached_tokens, reply.output_tokens)
        read = reply.input_tokens or (failed.tokens_read if failed else 0)  # an attempt may come with no count
        return Cell(
            key=call.key,
            provider=endpoint.provider.value,
            model=endpoint.name,
            labels=call.labels,
            text=require(reply.text),
            finish=reply.finish,
            attempts=spent.calls,
            input_tokens=spent.calls * read,
            cached_tokens=spent.cached_tokens,
            output_tokens=spent.output_tokens,
            seconds=round(time.monotonic() - started, 3),
        )


def resumable(problem: DonateError) -> DonateError:
    """Adds how to go on, unless the user must first change the command."""
    if not isinstance(problem, Blocked) or isinstance(problem, ContextCut):
        return problem
    return Blocked(problem.cause, f"{problem.remedy} Every reply so far is saved: {AGAIN} to finish.")


def _calls(items: Sequence[WorkItem]) -> list[Call]:
    return [item.source for item in items if isinstance(item.source, Call)]


def _carry_out(item: WorkItem, fetch: Fetch) -> Outcome:
    """The reply is in the store before the judge is asked, so a judge's failure loses nothing."""
    if isinstance(item.source, str):
        cell, reply = None, item.source
    elif not (cell := fetch(item.source, answer_in)):
        return Outcome(missing="not_run")
    elif not (reply := sendable_answer_in(cell.text)):
        return Outcome(missing="refused" if cell.finish == "refusal" else "empty", cell=cell)
    if not (judge := item.judge):
        return Outcome(reply, cell=cell)
    call = Call(judge.endpoint, judge.request(item.shown, reply), {"role": "judge"})
    if not (judged := fetch(call, lambda text: parse_verdict(text, judge.scores))):
        return Outcome(reply, missing="not_judged", cell=cell)
    verdict = parse_verdict(judged.text, judge.scores)
    return Outcome(reply, verdict, None if verdict else "unparsed", cell, judged)
