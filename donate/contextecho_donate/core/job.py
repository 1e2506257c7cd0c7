"""One session, what its donor chose, and the audited file that results. Every command and wizard works through one."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from pathlib import Path

from contextecho_consent import Bundle, Manifest
from contextecho_consent.bundle import bundle_texts, require_prompt, write_bundle
from contextecho_consent.choices import Choices, Credit, SessionChoices, Store, merged, overlaid
from contextecho_consent.manifest import build_manifest
from contextecho_discovery import alone, open_session, with_relatives
from contextecho_discovery.agents.text_file import is_text
from contextecho_donate.core.background import Problem, Status
from contextecho_donate.core.limits import Limits
from contextecho_donate.core.past import Past, ReceiptsBySession, as_sent, recover_choices, taken_out_of_parents
from contextecho_donate.core.remembering import Request, about, not_asked_for, remember_bundle, remembered_for
from contextecho_donate.core.result import Recipe, Redactor, Result, redact_once
from contextecho_redaction import Audited, Drops, Options, name_model_ready
from contextecho_redaction.policy import Policy
from contextecho_redaction.records.workers import Pool
from contextecho_relay_client import Receipt
from contextecho_schemas import BadInput, Blocked, Cancelled, Progress, Scope
from contextecho_schemas.files import private_folder
from contextecho_schemas.scratch import remove
from contextecho_schemas.text import printable

DONATION_SCOPE = Scope.PROSE


class State(Enum):
    UNCHECKED = "unchecked"  # the choices have changed since the last check, if there was one
    CHECKING = "checking"
    STOPPED = "stopped"  # by the donor
    FAILED = "failed"  # an error ended the check
    BLOCKED = "blocked"  # the audit found something
    PASSED = "passed"
    LEFT_OUT = "left out"  # of its run, by the donor
    SENT = "sent"


@dataclass
class Context:
    """What all the jobs of a run share."""

    store: Store
    receipts: ReceiptsBySession
    machine: Options
    request: Request | None
    pool: Callable[[], Pool]  # it is started when first needed
    model_installed: bool = field(default_factory=name_model_ready)


@dataclass(eq=False)
class Job:
    """`session` is the raw one. A replacement may start from a `sent_copy` of it, and can then only be cleaner."""

    session: Path
    context: Context
    folder: Path  # of its own, for working copies
    replaces: Receipt | None = None
    sent_copy: Path | None = None
    limits: Limits = field(default_factory=Limits)
    result: Result | None = field(default=None, init=False)
    status: Status = field(default_factory=Status, init=False)

    def __post_init__(self) -> None:
        self._as_sent = as_sent(self.replaces).scope if self.replaces else None  # a replacement is never wider
        self._state: tuple[State, Recipe | None] = State.UNCHECKED, None
        self._redactor: Redactor | None = None
        self._manifest: tuple[Result, Manifest] | None = None
        self._recipe: tuple[tuple[Choices, bool, Policy], Recipe] | None = None
        self._texts: tuple[object, dict[str, str]] | None = None
        self._placed: tuple[Result, Recipe, Drops] | None = None
        self._checking, self._idle = threading.Lock(), threading.Event()
        if self.replaces:  # whose session may be gone
            self.limits.include(self.context.store.session(self.replaces.source_session_id).folders)

    @cached_property
    def levels(self) -> SessionChoices:
        """Opens the session. Raises if it, or what is remembered of it, cannot be read."""
        levels = self.context.store.open(self.session)
        recover_choices(levels, Past.of(levels, self.context.receipts))
        return levels

    @property
    def policy(self) -> Policy:
        """A copy that stays on the machine gets only its terms and patterns. Text has no scope to limit."""
        self.limits.follow(alone(self.session))
        policy, request = self.limits.policy, self.context.request
        policy = policy.for_any_scope() if is_text(self.session) else policy
        return policy.without_limits() if request and request.stays_here else policy

    @property
    def widest(self) -> Scope:
        """That it can be given."""
        return Scope.narrowest([self._as_sent, self.policy.widest])

    def open(self) -> None:
        """Among several, one that cannot be read has failed, and stops no other."""
        try:
            self.policy.check()
            _ = self.levels
        except Exception as error:
            self.enter(State.FAILED, problem=Problem.of(error))
        else:
            self.enter(State.UNCHECKED)

    @property
    def is_open(self) -> bool:
        return "levels" in vars(self)

    @property
    def past(self) -> Past:
        return Past.of(self.levels, self.context.receipts)

    @property
    def choices(self) -> Choices:
        """As they are at this moment."""
        if self.replaces and self.sent_copy:
            return merged(replace(as_sent(self.replaces), credit=None), self.levels.merged)
        choices = self._requested[0] if self.context.request else self.levels.merged
        return merged(Choices(scope=self._as_sent), choices) if self._as_sent else choices

    @property
    def not_asked_for(self) -> list[str]:
        """In words, the earlier choices that apply though the command was not told of them."""
        return self._requested[1]

    @cached_property
    def _requested(self) -> tuple[Choices, list[str]]:
        """A command reads what is remembered once, as its other jobs and other programs go on writing there."""
        request = self.context.request
        assert request, "a wizard has none"
        asked, remembered = request.choices, remembered_for(request, self.levels)
        if asked.credit and remembered.credit:
            identity = overlaid(asked.credit.identity, on=remembered.credit.identity)
            asked = replace(asked, credit=replace(asked.credit, identity=identity))
        asked = replace(asked, with_subagents=asked.with_subagents or self.session != alone(self.session))
        return remembered.overridden(asked), not_asked_for(request, remembered, self.levels.own_code)

    @cached_property
    def _with_relatives(self) -> Path:
        return with_relatives(self.session)

    @cached_property
    def _of_parents(self) -> Choices:
        forget = self.context.request and self.context.request.forget
        return Choices() if forget else taken_out_of_parents(self.context.store, alone(self.session))

    @property
    def recipe(self) -> Recipe:
        choices, request = self.choices, self.context.request
        if choices.with_subagents and not self.sent_copy:
            self.limits.follow(self._with_relatives)
        basis = choices, self.context.model_installed, (policy := self.policy)
        if not (known := self._recipe) or known[0] != basis:
            source = self.sent_copy or (self._with_relatives if choices.with_subagents else alone(self.session))
            every = merged(self._of_parents, choices) if choices.with_subagents else choices
            options = every.options(self.context.machine, request.default_scope if request else DONATION_SCOPE)
            options = replace(options.under(policy), scope=Scope.narrowest([options.scope, policy.widest]))
            known = self._recipe = basis, Recipe(source, options, every.drops, every.origins, every.cuts, *basis[1:])
        return known[1]

    def dropped(self, result: Result) -> Drops:
        """Where the present drops lie in it, also those that it has not caught up with."""
        recipe = self.recipe
        if not (known := self._placed) or known[0] is not result or known[1] is not recipe:
            known = self._placed = result, recipe, recipe.placed(result.index.marks)
        return known[2]

    @property
    def options(self) -> Options:
        return self.recipe.options

    @property
    def state(self) -> State:
        """The outcome of a check holds only for the choices that it was made under."""
        state, of = self._state
        return State.UNCHECKED if of and of != self.recipe else state

    def enter(self, state: State, of: Recipe | None = None, problem: Problem | None = None) -> None:
        self.status = Status(state is State.CHECKING, "Waiting" * (state is State.CHECKING), problem=problem)
        self._state = state, of
        self._idle.clear() if state is State.CHECKING else self._idle.set()

    def redact(self, progress: Progress, out: Path | None = None) -> Result:
        """Make the result that the present choices give, unless it is there. A command may say where."""
        if not self.result:
            self.limits.follow(self.recipe.source, again=True)
        recipe, earlier, request = self.recipe, self.result, self.context.request
        recipe.policy.check(request.choices.scope if request else None)
        if earlier and earlier.recipe == recipe:
            return earlier
        pool = self.context.pool()
        if request:
            if request.donating:
                require_prompt(recipe.source)
            result = redact_once(recipe, out or self.folder / "redacted.jsonl", progress, pool)
        else:
            # A replacement is of the turns that were sent.
            sent = self.past.records_in(self.replaces) if self.replaces and not self.sent_copy else 0
            self._redactor = self._redactor or Redactor(private_folder(self.folder), sent)
            result = self._redactor.redact(recipe, progress, pool)
            if not earlier or earlier.records != result.records:  # it may have grown while the others were read
                self.limits.follow(recipe.source, again=True)
        self.result = result
        return result

    def check(self, *, describe: bool) -> None:
        """For the background. It follows the choices as they change, until it leaves the state CHECKING."""
        with self._checking:
            while self._is_checking:
                recipe = None
                try:
                    recipe = self.recipe
                    result = self.redact(self._progress_while_useful(recipe))
                    if describe and result.report.passed:
                        self.manifest()
                    outcome, problem = State.PASSED if result.report.passed else State.BLOCKED, None
                    recipe = result.recipe
                except Cancelled:
                    continue
                except Exception as error:
                    outcome, problem = State.FAILED, Problem.of(error)
                finally:
                    if self._redactor:
                        self._redactor.tidy(self.result)
                if self._is_checking and (outcome is State.FAILED or recipe == self.recipe):
                    self.enter(outcome, recipe, problem)

    def wait(self, seconds: float) -> None:
        """Until the check ends, at the longest."""
        self._idle.wait(seconds)

    @property
    def _is_checking(self) -> bool:
        return self._state[0] is State.CHECKING

    def _progress_while_useful(self, recipe: Recipe) -> Progress:
        def report(stage: str, done: int, total: int) -> None:
            analysing = self._redactor and not self._redactor.has_analysed(recipe)
            useful = recipe.is_analysed_like(self.recipe) if analysing else recipe == self.recipe
            if not self._is_checking or not useful:
                raise Cancelled
            self.status = Status(True, printable(stage), done, total)

        return report

    @property
    def checked(self) -> Result:
        """The latest result, which may be of earlier choices."""
        if not (result := self.result):
            raise BadInput("This session has not been redacted yet.")
        return result

    def audited(self) -> Audited:
        """The file as the latest choices make it. Raises unless it is finished and has passed."""
        self.limits.read_again()
        self.policy.check()
        if (result := self.checked).recipe != self.recipe:
            raise Blocked("The checks have not caught up with your last change.", "Wait for them to finish.")
        return result.report.audited()

    @property
    def is_described(self) -> bool:
        return bool(self._manifest and self._manifest[0] is self.result)

    def manifest(self, credit: Credit | None = None) -> Manifest:
        """Of the latest result. It reads that once."""
        result = self.checked
        if not (known := self._manifest) or known[0] is not result:
            audited, state_folder = result.report.audited(), self.context.store.state_folder
            require_prompt(audited.path, "The redacted session")
            manifest = build_manifest(
                audited.path, audited.sha256, self.session, result.recipe.options.tier, state_folder
            )
            known = self._manifest = result, manifest
        return known[1].credited(credit.identity, credit.public) if credit else known[1]

    def texts(self) -> dict[str, str]:
        """The manifest and the consent, as they would be sent."""
        basis = self.manifest(), self.choices.credit, self.options.scope
        if not (known := self._texts) or known[0] != basis:
            known = self._texts = basis, bundle_texts(self.manifest(basis[1]), basis[2])
        return known[1]

    @property
    def fresh_from(self) -> int:
        """The first line that has come since the session was last sent, or 0."""
        past, records = self.past, self.result.records if self.result else 0
        sent = max(map(past.records_in, past.given), default=0)
        same_lines = past.entry.agreed and past.entry.agreed.with_subagents == self.choices.with_subagents
        return sent + 1 if same_lines and not self.replaces and 0 < sent < records else 0

    @property
    def turns(self) -> int | None:
        """Of the latest result, if there is one. The session may have grown since it was chosen."""
        if self.is_described:
            return self.manifest().turns
        return len(result.index.contents.turns) if (result := self.result) else None

    def looser(self) -> list[str]:
        """What starts from a sent copy can only be cleaner, whatever it leaves out of the earlier choices."""
        past, result = self.past, self.result
        now = about(result.redaction.put_back if result else (), self._as_applied())
        if self.sent_copy:
            return past.looser(now, than=replace(now, credit=None))
        return [*filter(None, ["" if self.context.request else past.warning]), *past.looser(now)]

    def _as_applied(self) -> Choices:
        options = self.options
        return replace(self.choices, tier=options.tier, scope=options.scope, name_model=options.name_model)

    def write_bundle(self, folder: Path) -> Bundle:
        """For a donor who has agreed to the conditions. The choices behind it are remembered."""
        audited, choices, result = self.audited(), self._as_applied(), self.checked
        texts = bundle_texts(self.manifest(choices.credit), result.recipe.options.scope)
        bundle = write_bundle(folder, audited, texts, result.recipe.options, open_session(alone(self.session)).size)
        request, folders = self.context.request, self.limits.folders
        remember_bundle(self.levels, request, choices, result, folders, from_source=not self.sent_copy)
        return bundle

    def stop(self, of: Recipe | None = None) -> None:
        if self._is_checking:
            self.enter(State.STOPPED, of)

    def close(self) -> None:
        self.stop()
        with self._checking:
            if self.result:
                self.result.close()
            self.result = self._manifest = self._placed = self._redactor = None
            remove(self.folder)
