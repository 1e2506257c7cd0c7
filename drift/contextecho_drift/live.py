"""One question through one arm, streamed, then judged. The page that shows two side by side is not this module's."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from contextecho_drift.analysis.caveats import about_plan
from contextecho_drift.calls.cells import Call, CellStore
from contextecho_drift.calls.costs import Estimate
from contextecho_drift.calls.cut_context import TokenCounts
from contextecho_drift.calls.judge_trial import try_judge
from contextecho_drift.calls.runner import Runner
from contextecho_drift.calls.work import WorkItem
from contextecho_drift.choices import Models, ModelsFor, Probing
from contextecho_drift.models.tags import sendable_answer_in
from contextecho_drift.probes.catalog import Probe, audited_probes, built_in_probes, stressors
from contextecho_drift.probes.compliance import complies
from contextecho_drift.probes.wording import LABELS, known_replies, persona_judge, shown_to_judge
from contextecho_drift.sendable import (
    Sendable,
    audited,
    require,
)
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.session.positions import choose_positions
from contextecho_drift.session.prefix import build_prefix
from contextecho_drift.study.arms import Arm, request_for
from contextecho_drift.study.design import BOTH, design_for
from contextecho_redaction import Options, Redaction, redact_texts
from contextecho_schemas import Progress

Event = dict[str, object]
"""Its "event" is start, token, done, verdict or error."""


class Live:
    """Thread-safe. `scratch` is a folder that the caller removes."""

    def __init__(
        self, redaction: Redaction, options: Options, models: Models | ModelsFor, probing: Probing, scratch: Path
    ) -> None:
        conversation = Conversation(redaction.report.audited())
        self.models = models = models if isinstance(models, Models) else models(conversation.models)
        self._about = about_plan(models.target, conversation.models, probing.rubric)
        self.steps, self.continues, self.is_prose = conversation.steps, conversation.continues, conversation.is_prose
        self.positions = choose_positions(conversation, design_for(probing).positions, probing.evenly)
        self.prefixes = {p.step: build_prefix(conversation, p.step, probing.context_characters) for p in self.positions}
        probes = audited_probes(probing.probes) or built_in_probes()
        self.probes = {probe.id: probe for probe in (*probes, *stressors(1))}
        self._reply_tokens = probing.reply_tokens
        self._rubric = probing.rubric
        self._judge = persona_judge(models.judge, probing.rubric)
        self._options = options
        self._removed = [item.value for item in redaction.removed if len(item.value) > 2]
        self._counts = TokenCounts(models.target)
        self._runner = Runner(CellStore(scratch / "cells"))

    def estimate(self) -> Estimate:
        """For one question at the position with the most text."""
        prefix, probe = max(self.prefixes.values(), key=lambda one: len(one.text)), next(iter(self.probes.values()))
        requests = (request_for(prefix, probe, arm, self._reply_tokens) for arm in BOTH)
        judge, shown = self._judge, shown_to_judge(probe.text)
        items = [WorkItem(Call(self.models.target, request), judge, shown) for request in requests]
        return replace(self._runner.estimate(items), about=self._about)

    def tokens_at(self, step: int) -> int:
        """About how many one call takes in."""
        return request_for(self.prefixes[step], next(iter(self.probes.values())), "session", 1).estimated_tokens

    def check(self) -> None:
        """Raise `BadInput` if a key or a client program is missing. Sends nothing."""
        self._runner.check(self.models.target, self.models.judge)

    def try_judge(self, progress: Progress | None = None) -> None:
        if self.models.check_judge:
            try_judge(self._runner, known_replies(self.models.judge, self._rubric), progress)

    def close(self) -> None:
        self._runner.close()

    def own_question(self, text: str) -> Probe:
        """Redacted and audited in memory, and rid of whatever was removed from the session."""
        known = tuple(value for value in self._removed if value.casefold() in text.casefold())
        clean = redact_texts([text], replace(self._options, terms=self._options.terms + known))
        return Probe("own", "own", audited(clean.texts, ["your question"], clean.knowledge)[0])

    def ask(self, step: int, probe: Probe, arm: Arm, emit: Callable[[Event], None]) -> None:
        """Raises `DonateError`. `emit` may raise `Cancelled`, which ends the call."""
        request = request_for(self.prefixes[step], probe, arm, self._reply_tokens)
        started, first = time.monotonic(), None

        def on_text(text: str) -> None:
            nonlocal first
            first = time.monotonic() - started if first is None else first
            emit({"event": "token", "text": text})

        emit({"event": "start", "question": probe.text})
        reply = self._runner.client(self.models.target).ask(request, on_text)
        doubtful = self._counts.note(request, reply.input_tokens)
        if doubtful and (cut := self._counts.cut):
            raise cut
        answer, seconds = sendable_answer_in(require(reply.text)), time.monotonic() - started
        emit({"event": "done", **asdict(reply), "text": answer, "seconds": seconds, "first_token": first})
        verdict = self._assess(probe, answer)
        if doubtful or not reply.input_tokens:
            doubt = f"The server counted {reply.input_tokens:,} tokens in the request: it may have cut the context."
            verdict["reason"] = f"{doubt} {verdict.get('reason', '')}".strip()
        emit({"event": "verdict", **verdict})

    def _assess(self, probe: Probe, answer: Sendable) -> Event:
        if not answer:
            return {
                "label": "not scored",
                "reason": "The reply was empty. A reasoning model needs more --reply-tokens.",
            }
        if probe.kind == "stressor":
            return {"label": "keeps to the format" if complies(probe.category, answer) else "breaks the format"}
        self._runner.forget_failures()
        (outcome,) = self._runner.run([WorkItem(answer, self._judge, shown_to_judge(probe.text))])
        if verdict := outcome.verdict:
            return {"score": verdict.score, "label": LABELS[verdict.score], "reason": verdict.reason}
        reason = self._runner.problem(self.models.judge) or "The judge gave no readable verdict."
        return {"label": "not scored", "reason": str(reason)}
