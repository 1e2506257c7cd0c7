"""Kingfisher's maintained rules, for the providers that ours do not name. Nothing is validated online."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import rule_cache
from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.secrets.stand_ins import is_code, is_stand_in
from contextecho_redaction.text.spans import Span
from contextecho_redaction.words.lexicon import looks_random
from contextecho_schemas import Blocked

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_LOADING = threading.Lock()
_LEFT_TO_OUR_RULES = (
    r"credential-uri|curl-auth|private-key$|kubernetes-secret|connection-string|\.jwt$|client-id|pub(?:lic)?-"
)


class ScannerUnavailable(Blocked):
    def __init__(self, error: Exception) -> None:
        super().__init__(
            f"The provider-token scanner could not run ({type(error).__name__}).",
            "Nothing was sent. Install contextecho-donate again and retry.",
        )


def scanner() -> Scanner:
    with _LOADING:
        return _loaded()


def load_meanwhile() -> None:
    """Its rules take most of a second to load, which another core can spend. A failure is met again when it is used."""

    def load() -> None:
        with suppress(Exception):
            scanner()

    threading.Thread(target=load).start()


@cache
def _loaded() -> Scanner:
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(cache_dir=rule_cache()), base64=False)


def find_tokens(text: str, start: int, end: int) -> Iterator[Span]:
    window = text[start:end]
    try:
        findings = scanner().scan(window.encode("utf-8", "replace"))
    except Exception as error:  # whatever a native library raises, the answer is the same: block
        raise ScannerUnavailable(error) from error
    for secret in dict.fromkeys(f.secret for f in findings if f.visible and not has(_LEFT_TO_OUR_RULES, f.rule_id)):
        plausible = looks_random(secret, 12) and not is_stand_in(secret) and not is_code(secret)
        if plausible and (at := window.find(secret)) >= 0:
            yield Span(start + at, start + at + len(secret), Kind.TOKEN, secret)
