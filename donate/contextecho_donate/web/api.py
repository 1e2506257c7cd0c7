"""Each thing that the page can ask for. A request's fields are the arguments of one of the wizard's methods."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from inspect import Parameter, signature
from typing import Any, get_type_hints

import msgspec

from contextecho_consent import CONDITIONS, STATEMENTS
from contextecho_donate.views import wording
from contextecho_donate.wizard.wizard import Wizard
from contextecho_redaction.term_lists import format_terms, terms_in_file
from contextecho_schemas import BadInput, Scope, Tier

Method = Callable[[Wizard], Callable[..., object]]


def call(method: Callable[..., object], body: bytes) -> object:
    try:
        fields = msgspec.json.decode(body or b"{}", type=_request_type(getattr(method, "__func__", method)))
    except (msgspec.DecodeError, UnicodeError, RecursionError):  # its message can quote the request
        raise BadInput("The page sent a request that is not understood.", "Reload the page.") from None
    return method(**msgspec.structs.asdict(fields))


@cache
def _request_type(function: Callable[..., object]) -> Any:
    hints = get_type_hints(function)
    fields: list[Any] = [
        (name, hints[name]) if parameter.default is Parameter.empty else (name, hints[name], parameter.default)
        for name, parameter in signature(function).parameters.items()
        if name != "self"
    ]
    return msgspec.defstruct("Request", fields, kw_only=True, forbid_unknown_fields=True)


def _wording() -> dict[str, object]:
    sentences = {name.lower(): text for name, text in vars(wording).items() if name.isupper() and isinstance(text, str)}
    options: tuple[tuple[Tier | Scope, tuple[str, str]], ...] = (*wording.TIERS.items(), *wording.SCOPES.items())
    tiers = {f"{option.value}_{n}": text for option, texts in options for n, text in enumerate(texts)}
    return {
        "sentences": sentences | tiers,
        "menus": {"provider": wording.PROVIDERS, "depth": wording.DEPTHS},
        "levels": wording.LEVELS,
        "conditions": CONDITIONS,
        "statements": [asdict(statement) for statement in STATEMENTS],
    }


def _terms_in_file(name: str, content: bytes) -> str:
    return format_terms(terms_in_file(content, name))


QUESTIONS: dict[str, Method] = {
    "wording": lambda _: _wording,
    "terms-in-file": lambda _: _terms_in_file,
    "state": lambda w: w.view,
    "sessions": lambda w: w.catalog.listing,
    "page": lambda w: w.review.reader().page,
    "around": lambda w: w.review.reader().around,
    "text": lambda w: w.review.reader().text,
    "raw": lambda w: w.review.reader().raw,
    "search": lambda w: w.review.reader().search,
    "search-all": lambda w: w.search.find,
    "removed-as": lambda w: w.review.removed_as,
    "removed": lambda w: w.review.removed,
    "share": lambda w: w.review.copy_to_share,
    "sources": lambda w: w.review.sources,
    "next-unread": lambda w: w.review.next_unread,
    "reveal": lambda w: w.review.reveal,
    "quotes": lambda w: w.reports.quotes,
    "start-scan": lambda w: w.catalog.credentials.start,
    "scan": lambda w: w.catalog.credentials.view,
    "mark-credential": lambda w: w.catalog.credentials.mark,
    "cancel-scan": lambda w: w.catalog.credentials.task.cancel,
    "donations": lambda w: w.donations.listing,
    "check-outcome": lambda w: w.donations.check_outcome,
    "change-credit": lambda w: w.donations.change_credit,
    "withdraw": lambda w: w.donations.withdraw,
    "withdrawal-notes": lambda w: w.donations.withdrawal_notes,
    "check-all": lambda w: w.donations.check_all,
}
"""Answered with what the method returns."""

ACTIONS: dict[str, Method] = {
    "choose": lambda w: w.choose,
    "open": lambda w: w.open_path,
    "tick": lambda w: w.catalog.tick,
    "never-send": lambda w: w.catalog.never_send,
    "choose-ticked": lambda w: w.choose_ticked,
    "sample": lambda w: w.try_sample,
    "replace": lambda w: w.replace_donation,
    "replace-outdated": lambda w: w.replace_outdated,
    "go": lambda w: w.go,
    "cancel": lambda w: w.cancel,
    "edit-form": lambda w: w.form.edit,
    "answer-own-code": lambda w: w.form.projects.answer,
    "pick-scope": lambda w: w.form.projects.pick_scope,
    "discard": lambda w: w.discard,
    "download-model": lambda w: w.name_model.download,
    "decline-model": lambda w: w.name_model.decline,
    "visit": lambda w: w.visit,
    "include": lambda w: w.include,
    "retry": lambda w: w.retry,
    "undo-answer": lambda w: w.undo_answer,
    "scrub-typed": lambda w: w.answers.scrub_typed,
    "unscrub": lambda w: w.answers.unscrub,
    "put-back": lambda w: w.answers.put_back,
    "keep-out": lambda w: w.answers.keep_out,
    "ask-again": lambda w: w.answers.ask_again,
    "set-level": lambda w: w.answers.set_level,
    "scrub": lambda w: w.review.scrub,
    "scrub-matches": lambda w: w.review.scrub_matches,
    "scrub-all": lambda w: w.search.scrub_matches,
    "restore": lambda w: w.review.restore,
    "unrestore": lambda w: w.review.unrestore,
    "drop": lambda w: w.review.drop,
    "drop-leftovers": lambda w: w.review.drop_leftovers,
    "undrop": lambda w: w.review.undrop,
    "drop-source": lambda w: w.review.drop_source,
    "undrop-source": lambda w: w.review.undrop_source,
    "read": lambda w: w.review.mark_read,
    "cut": lambda w: w.review.cut,
    "uncut": lambda w: w.review.uncut,
    "undo": lambda w: w.review.undo,
    "edit-consent": lambda w: w.consent.edit,
    "tick-consent": lambda w: w.consent.tick,
    "send": lambda w: w.send,
    "save": lambda w: w.save,
    "send-again": lambda w: w.send_again,
    "save-instead": lambda w: w.save_instead,
    "make-overview": lambda w: w.overview.make,
    "cancel-overview": lambda w: w.overview.task.cancel,
    "open-suggested": lambda w: w.open_suggested,
    "describe": lambda w: w.reports.describe,
    "plan-report": lambda w: w.plan_report,
    "run-report": lambda w: w.run_report,
    "cancel-report": lambda w: w.reports.cancel,
}
"""Answered with the wizard's view afterwards."""
