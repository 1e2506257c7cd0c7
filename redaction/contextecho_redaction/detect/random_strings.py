"""A random string that no rule claims is a secret, unless its form or what stands before it shows that it is not."""

from __future__ import annotations

import re

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.rows import either
from contextecho_redaction.rules.secrets.names import is_about, words_of
from contextecho_redaction.rules.secrets.stand_ins import is_dummy
from contextecho_redaction.text.spans import DOUBTFUL, STRONG, WEAK, Evidence, Span
from contextecho_redaction.words.lexicon import is_known, looks_random, parts

LOOKS_RANDOM = "looks random"

_SHORTEST = 20
_TOO_LONG_FOR_AN_ID = 48
_HEX = re.compile(r"(?:0x)?[0-9a-fA-F]{32,}")
_HEX_PART = re.compile(r"(?<![A-Za-z0-9])(?:0x)?(?:[0-9a-f]{7,}|[0-9A-F]{7,})(?![A-Za-z0-9])|[0-9a-f]{24,}")
_TURN = re.compile(r"[a-z](?=[A-Z0-9])|[0-9](?=[A-Za-z])|[A-Z](?=[0-9])")
_PUBLIC_FORM = "^" + either(
    r"(?i:sha\d+|md5|blake\w{1,3})[-_]",  # a digest
    r"_{1,3}(?:Z|R[NI])|-*=?_?(?:\w*Boundary|(?:Next)?Part_)",  # a compiler's name for a function, or a separator
    r"(?:chatcmpl|cmpl|gen|msg|req|resp|run|thread|(?:srv)?toolu(?:se)?|call|nonce)[_-]",  # of a reply or a call
    r"(?:[a-z]+_)?0[0-7][0-9A-HJKMNP-TV-Z]{24}$|c[l-m][a-z0-9]{23}$",  # a ULID or a CUID, which begin with the time
    r"Qm[1-9A-HJ-NP-Za-km-z]{44}$|baf[a-z2-7]{50,}$",  # the address of a content
)
_PUBLIC_WORDS = either(
    r"sha|md|blake|hash(?:es)?|digest|(?:check|sha)?sum|integrity|etag|fingerprint|thumbprint|commit|rev(?:ision)?",
    r"boundary|nonce|cursor|pub(?:lic|key)?|request|trace|span|correlation",
)
_OF_GIT = r"head|base|main|master|old|new|before|after|from|to|parent|tree|tip|source|target|tag|pin"
_ASSIGNS = r"""["'`\]*]{0,3}[ \t]*(?:[:=]|=>|:=)[ \t]*\\?["'`]?"""
_NAME = rf"(?r)(?P<name>[\w./-]{{1,80}}+){_ASSIGNS}(?P<head>(?:[\w-]{{1,15}}[.~|]){{0,3}})"
_TAIL = re.compile(r"(?:[.~][A-Za-z0-9_-]{6,})*")
_FILE_ENDING = re.compile(r"\.[a-z][a-z0-9]{0,4}\b")


def is_long_hex(text: str) -> bool:
    return len(text) >= 32 and _HEX.fullmatch(text) is not None


def is_noise(run: str) -> bool:
    """Letters and digits take turns as in no identifier or path. A hash among words does not count."""
    run = _HEX_PART.sub("", run[:400].rstrip("="))
    pieces = re.split("[/_+-]", run)
    if len(run) < _SHORTEST or max(map(len, pieces)) < 11 or len(pieces) > 2 + len(run) / 8:
        return False
    in_words = sum(len(part) for part in parts(run) if len(part) > 3 and is_known(part))
    return len(_TURN.findall(run)) >= len(run) / 8 and in_words < len(run) / 3 and looks_random(run)


def is_shown_public(text: str, start: int, run: str) -> bool:
    """By its own form, or by the name or the last two words before it."""
    lead = text[max(0, start - 40) : start].rpartition("\n")[2]
    if has(_PUBLIC_FORM, run) or is_dummy(run) or lead.endswith("h1:"):
        return True
    said = compiled(r"(?:[\w-]+ )?[\w-]+(?=(?: is)?\W{0,6}\Z)").search(lead.replace(' W/"', ""))
    return said is not None and _has_one_of(_PUBLIC_WORDS, said[0])


def _has_one_of(words: str, name: str) -> bool:
    return has(rf"^(?:{words})$", "\n".join([*words_of(name), *name.lower().split()]))


def as_a_secret(text: str, start: int, end: int) -> Span | None:
    run = text[start:end]
    in_hex = is_long_hex(run)
    if not (in_hex or is_noise(run)) or _FILE_ENDING.match(text, end) or is_shown_public(text, start, run):
        return None
    named = compiled(_NAME).match(text, max(0, start - 160), start)
    name = named["name"] if named else ""
    if (evidence := _of_hex(run, name) if in_hex else _of_noise(run, name)) is None:
        return None
    if named and (tail := _TAIL.match(text, end)):
        start, end = named.start("head"), tail.end()
    return Span(start, end, Kind.CREDENTIAL, text[start:end], evidence, LOOKS_RANDOM)


def _of_hex(run: str, name: str) -> Evidence | None:
    """Most hex is a hash, so it needs a name that could be a service's: at a hash's usual lengths, a setting's."""
    if not has(r"^[A-Za-z][\w-]{2,}$", name) or is_about(name) or _has_one_of(_OF_GIT, name):
        return None
    if has(r"(?i)(?:id|s)$|value|data|hex|result|output|expected|actual|^(?:got|want)$", name) and not name.isupper():
        return None
    an_address = len(run) == 42 and run.startswith("0x")
    return DOUBTFUL if not an_address and (name.isupper() or len(run) < 40) else None


def _of_noise(run: str, name: str) -> Evidence | None:
    mixed = has("[a-z]", run) and has("[A-Z]", run)
    if has(r"^/[a-z]{3,12}/", run) or ("/" in run and not mixed):  # a path
        return None
    if is_about(name):  # an id may still open a document, or name an account
        return DOUBTFUL if mixed else None
    if has(r"^[A-Z][A-Z\d_]+$", name):
        return STRONG
    a_long_key = mixed and run.isalnum() and len(run) >= _TOO_LONG_FOR_AN_ID and has("[0OIl]", run)  # not base58
    return WEAK if a_long_key else DOUBTFUL
