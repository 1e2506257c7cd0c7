"""Each thing the page can ask for, as one call into the flow."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict

from contextecho_consent import CONDITIONS, STATEMENTS
from contextecho_donate.flow import wording
from contextecho_donate.flow.catalog import ROWS_A_PAGE
from contextecho_donate.flow.choices import Setup
from contextecho_donate.flow.preview import Credit
from contextecho_donate.flow.reader import Show
from contextecho_donate.flow.reports import ModelChoice, Topic
from contextecho_donate.flow.review_view import QUESTIONS_AT_ONCE
from contextecho_donate.flow.selections import whole_words
from contextecho_donate.flow.sharing import copy_to_share
from contextecho_donate.flow.wizard import Step, Wizard
from contextecho_donate.sharing import Format
from contextecho_donate.web.fields import Fields
from contextecho_redaction.term_lists import format_terms, terms_in_file
from contextecho_schemas import Scope, Tier

Call = Callable[[Wizard, Fields], object]


def _wording() -> dict[str, object]:
    sentences = {name.lower(): text for name, text in vars(wording).items() if name.isupper() and isinstance(text, str)}
    options: tuple[tuple[Tier | Scope, tuple[str, str]], ...] = (*wording.TIERS.items(), *wording.SCOPES.items())
    tiers = {f"{option.value}_{n}": text for option, texts in options for n, text in enumerate(texts)}
    return {
        "sentences": sentences | tiers,
        "menus": {"provider": wording.PROVIDERS, "depth": wording.DEPTHS},
        "questions_at_once": QUESTIONS_AT_ONCE,
        "conditions": CONDITIONS,
        "terms": CONDITIONS,  # their released name
        "statements": [asdict(statement) for statement in STATEMENTS],
    }


def _setup(fields: Fields) -> Setup:
    scope = fields.choice("scope", Scope) if fields.has("scope") else Scope.EVERYTHING
    model, folder = fields.flag("name_model"), fields.flag("project_folder", True)
    return Setup(fields.choice("tier", Tier), fields.identity(), model, folder, scope)


def _model(fields: Fields) -> ModelChoice:
    return ModelChoice(**{name: fields.text(name, default) for name, default in asdict(ModelChoice()).items()})


QUESTIONS: dict[str, Call] = {
    "wording": lambda w, f: _wording(),
    "state": lambda w, f: w.view(),
    "sessions": lambda w, f: w.catalog.listing(
        f.text("query"), f.text("sort", "date"), not f.flag("ascending"), f.number("limit", ROWS_A_PAGE)
    ),
    "page": lambda w, f: w.review.reader().page(
        f.number("line"), f.choice("show", Show), backward=f.flag("backward"), query=f.text("query")
    ),
    "around": lambda w, f: w.review.reader().around(f.number("line"), f.choice("show", Show), f.text("query")),
    "text": lambda w, f: w.review.reader().text(f.place(), f.number("start", 0), f.text("query")),
    "raw": lambda w, f: w.review.reader().raw(
        f.number("line"), f.number("start") if f.has("start") else None, f.text("query")
    ),
    "search": lambda w, f: w.review.reader().search(f.text("query"), f.number("after", 0)),
    "removed": lambda w, f: w.review.removed(f.text("kind"), f.number("start", 0)),
    "terms-in-file": lambda w, f: format_terms(
        terms_in_file(f.text("bytes").encode("latin-1", "replace"), f.text("name"))
    ),
    "share": lambda w, f: copy_to_share(w.review, f.choice("format", Format)),
    "sources": lambda w, f: w.review.sources(),
    "next-unread": lambda w, f: w.review.next_unread(f.place()),
    "reveal": lambda w, f: w.review.reveal(f.text("id")),
    "start-scan": lambda w, f: w.catalog.credentials.start(again=f.flag("again")),
    "scan": lambda w, f: w.catalog.credentials.view(f.number("limit", ROWS_A_PAGE)),
    "cancel-scan": lambda w, f: w.catalog.credentials.job.cancel(),
    "donations": lambda w, f: w.donations.listing(),
    "check-outcome": lambda w, f: w.donations.check_outcome(f.text("id")),
    "change-credit": lambda w, f: w.donations.change_credit(f.text("id"), f.identity(), f.flag("public")),
    "withdraw": lambda w, f: w.donations.withdraw(f.text("id"), f.flag("this_copy")),
    "one-copy-note": lambda w, f: w.donations.one_copy_note(f.text("id")),
    "check-all": lambda w, f: w.donations.check_all(),
}
"""Answered with what the call returns."""

ACTIONS: dict[str, Call] = {
    "choose": lambda w, f: w.choose(f.number("id")),
    "open": lambda w, f: w.open_path(f.text("path")),
    "tick": lambda w, f: w.catalog.tick(f.numbers("ids"), f.flag("wanted")),
    "choose-ticked": lambda w, f: w.choose_ticked(),
    "visit": lambda w, f: w.visit(f.number("number")),
    "include": lambda w, f: w.among_several(lambda batch: batch.include(f.number("number"), f.flag("wanted"))),
    "retry": lambda w, f: w.among_several(lambda batch: batch.retry(f.number("number"))),
    "remove-from-all": lambda w, f: w.among_several(lambda batch: batch.remove(f.texts("texts"))),
    "keep-in-all": lambda w, f: w.among_several(lambda batch: batch.keep(f.text("text"))),
    "undo-answer": lambda w, f: w.among_several(lambda batch: batch.undo(f.number("id"))),
    "sample": lambda w, f: w.try_sample(),
    "take-along": lambda w, f: w.take_along(f.flag("wanted")),
    "discard": lambda w, f: w.discard(),
    "go": lambda w, f: w.go(f.choice("step", Step)),
    "download-model": lambda w, f: w.name_model.download(),
    "decline-model": lambda w, f: w.name_model.decline(),
    "redact": lambda w, f: w.redact(_setup(f), f.text("terms"), stay=f.flag("stay")),
    "note-form": lambda w, f: w.note_form(_setup(f), f.text("terms")),
    "cancel": lambda w, f: w.cancel(),
    "recheck": lambda w, f: w.review.retry(),
    "scrub": lambda w, f: w.review.scrub(whole_words(f.text("before"), f.text("text"), f.text("after")), f.lines()),
    "scrub-typed": lambda w, f: w.review.scrub_typed(f.text("text")),
    "scrub-matches": lambda w, f: w.review.scrub_matches(f.text("text")),
    "scrub-suspects": lambda w, f: w.review.scrub_suspects(f.texts("texts")),
    "unscrub": lambda w, f: w.review.unscrub(f.text("text")),
    "dismiss": lambda w, f: w.review.dismiss(f.text("text")),
    "undismiss": lambda w, f: w.review.undismiss(f.text("text")),
    "restore": lambda w, f: w.review.restore(f.text("id")),
    "unrestore": lambda w, f: w.review.unrestore(f.text("text")),
    "drop": lambda w, f: w.review.drop(f.place()),
    "undrop": lambda w, f: w.review.undrop(f.place()),
    "drop-source": lambda w, f: w.review.drop_source(f.text("id")),
    "undrop-source": lambda w, f: w.review.undrop_source(f.text("id")),
    "read": lambda w, f: w.review.mark_read(f.places()),
    "cut": lambda w, f: w.review.cut(f.place()),
    "uncut": lambda w, f: w.review.cut(None),
    "undo": lambda w, f: w.review.undo(),
    "credit": lambda w, f: w.set_credit(Credit(f.identity(), f.flag("public"))),
    "send": lambda w, f: w.send(f.texts("agreed"), f.text("sha256"), f.text("relay")),
    "save": lambda w, f: w.save(f.texts("agreed"), f.text("sha256")),
    "send-again": lambda w, f: w.send_again(f.number("number", 0) or None),
    "send-in-place": lambda w, f: w.send_in_place(f.number("number", 0) or None),
    "save-instead": lambda w, f: w.save_instead(),
    "make-overview": lambda w, f: w.overview.make(),
    "cancel-overview": lambda w, f: w.overview.job.cancel(),
    "open-suggested": lambda w, f: w.open_suggested(f.number("number")),
    "describe": lambda w, f: w.reports.describe(),
    "plan-report": lambda w, f: w.reports.plan(f.choice("topic", Topic), _model(f)),
    "run-report": lambda w, f: w.run_report(f.choice("topic", Topic), f.text("id")),
    "cancel-report": lambda w, f: w.reports.cancel(f.choice("topic", Topic)),
    "replace": lambda w, f: w.replace_donation(f.text("id")),
}
"""Answered with the wizard's view afterwards."""
