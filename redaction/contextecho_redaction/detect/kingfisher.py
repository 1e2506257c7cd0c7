"""Kingfisher's maintained rules, for the providers that ours do not name. Nothing is validated online."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.secrets.stand_ins import is_code, is_stand_in
from contextecho_redaction.text.spans import Span
from contextecho_redaction.token_scanner import ScannerUnavailable, scanner
from contextecho_redaction.words.lexicon import looks_random

_LEFT_TO_OUR_RULES = (
    r"credential-uri|curl-auth|private-key$|kubernetes-secret|connection-string|\.jwt$|client-id|pub(?:lic)?-"
)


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
