"""Secrets that people write out in words."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.detect.spans import Span
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Match, Rule, after, compiled, has, span_of
from contextecho_redaction.rules.rows import Row, rows
from contextecho_redaction.rules.samples import HEX, PASSWORD, noise
from contextecho_redaction.rules.secrets.values import (
    KEY_WORDS,
    PASSWORD_WORDS,
    SEGMENTED,
    is_chosen_password,
    is_code,
    is_odd_password,
    is_password_like,
    is_stand_in,
)
from contextecho_redaction.words.lexicon import is_known, is_wordy, looks_random

_LOG_IN = r"(?i:log ?in|creds|credentials|sign in)"
_CODE = r"(?:verification|one-time|2fa|mfa|security|login|recovery|backup) code"
_BACKUP_CODES = r"(?:\w{4,5}-\w{4,5}\b[ ,\n]{0,2}){1,16}(?<=\w)"
_IS_THE = r"(?:is|as|was) (?:[a-z']{1,12} ){0,3}"
_BETWEEN = r"""(?:[ ,:=(*-]{1,4}+(?:\w+@[\w.-]++|[\p{L}'’-]{1,20}+)){0,7}?[ \t,:=*>→-]{0,5}+(?:\n{1,2} {0,8})?"""


def _in_a_sentence(match: Match) -> Iterator[Span]:
    """The first odd-looking word soon after "password" or "key", with only plain words between."""
    password = match["password"] is not None
    candidates = compiled(r"""(?P<quote>["'`“‘]?)(?P<value>[!#-&(*+A-Za-z0-9@_~^][!#-&(-;=?-_a-~]{3,300}+)""")
    for found in candidates.finditer(match.string, match.end(), match.end() + 400):
        between = match.string[match.end() : found.start()]
        if not compiled(_BETWEEN).fullmatch(between) and not has(r"^[\p{Lo}\p{Lm} :「『【]{0,10}$", between):
            return
        value = found["value"].rstrip(".,;:)?*")
        said = has(r"(?i)(?:\b(?:is|was|to|be|now|ist|lautet|est|es|é|use|try)|[:=是为は는은])[ :「『【\n]*$", between)
        if has(
            r"(?i)commit|hash|sha|\bid\b|uuid|version|file|line|fingerprint|checksum|column|field|named?\b", between
        ):
            return
        if "\n" in between and not said:
            said = password and has(r"^\W+$", between) and has(r"^\W?$", after(found, 3))  # alone under a heading
            if not said:
                return
        if between.endswith("["):
            return  # the next section of an INI file
        if has(r"[=(]", between) and "密" not in between:
            return  # code, which other rules read
        if found["value"].endswith(":") and "@" in value:
            continue  # whose password it is
        if is_stand_in(value) or is_code(found["value"]) or has(r"=[^=]|^[\w+]+:|,", value):
            continue
        if password:
            strong = is_password_like(value) and (said or (has(r"[A-Z]", value) and has(r"\d", value)))
            strong = strong and not has(r"^[a-z]+(?:_[a-z0-9]+)+$", value)
            named = has(r"(?i)\b(?:is|was)[ :]+$", between) and len(value) >= 6 and value.isalnum()
            secret = strong or (named and (bool(found["quote"]) or not is_wordy(value)) and is_chosen_password(value))
            secret = secret or (said and value.isdigit() and len(between) < 8 and "\n" not in between)
        else:
            secret = looks_random(value, 16) and has(r"^[\w+/=.-]+$", value) and (said or len(between) < 12)
            secret = secret and has(r"\d", value) and not has(SEGMENTED, value)
        if secret:
            yield Span(found.start("value"), found.start("value") + len(value), Kind.CREDENTIAL, value)
            return


def _before_its_name(match: Match) -> Iterator[Span]:
    value = match["value"]
    odd = looks_random(value, 20) or (match["word"].startswith("pass") and is_odd_password(value))
    if odd and not is_code(value) and not is_stand_in(value):
        yield span_of(match, Kind.CREDENTIAL)


def _seed_phrase(match: Match) -> Iterator[Span]:
    words = match["value"].split()
    if all(map(is_known, words)) and not {"the", "and", "that", "with", "for", "are"} & set(words):
        yield span_of(match, Kind.CREDENTIAL)


RULES = (
    *rows(
        Rule(
            "user-and-password",
            Kind.CREDENTIAL,
            "",
            accept=lambda value: is_odd_password(value) and not is_code(value) and not is_wordy(value),
            must_keep=("log in with the oauth2/oidc flow", "login and src/auth.py"),
        ),
        Row(
            "in-pgpass",
            r"^[\w.*-]{1,99}:(?:\d{4,5}|\*):[\w*-]{1,63}:[\w-]{1,63}:(?P<value>\S{6,200})$",
            r":(?:\d{4,5}|\*):[\w*-]+:[\w-]+:",
            f"db:5432:shop:app:«{PASSWORD}»",
        ),
        Row(
            "in-a-sentence",
            rf"\b{_LOG_IN}\b[\w :]{{0,24}}? `?[\w.@+-]{{2,60}}`?(?: ?/ ?|:| and )`?(?P<value>[^\s`/]{{6,99}})(?<![.,;)])",
            rf"{_LOG_IN}[ :]",
            f"log in with admin / «{PASSWORD}».",
        ),
        Row(
            "for-go-and-mysql",
            r"\b[\w.-]{1,60}:(?P<value>[^\s@:]{6,99})@tcp\(",
            r"@tcp\(",
            f"app:«{PASSWORD}»@tcp(db)/x",
        ),
        Row(
            "for-java-and-oracle",
            r"jdbc:oracle:\w{1,8}:\w{1,40}/(?P<value>[^\s@]{6,99})@",
            r"jdbc:oracle:",
            f"jdbc:oracle:thin:app/«{PASSWORD}»@//localhost:1521/XE",
        ),
    ),
    Rule(
        "sentence",
        Kind.CREDENTIAL,
        rf"(?i)(?<![a-z_.<])(?:(?P<password>{PASSWORD_WORDS}|pw|pwd|pin(?: code)?(?= is))|{KEY_WORDS}|token|key|secret)s?(?![a-z_])",
        trigger=(
            rf"(?i){PASSWORD_WORDS}|{KEY_WORDS}|\bpwd?\b|\bpin (?:code )?is",
            r"(?i)(?:token|key|secret)s?[ :,][^\n]*[\w+/-]{16}|(?:token|key|secret)(?: is)?: ?\n",
        ),
        refine=_in_a_sentence,
        must_catch=(
            f"the password for the staging box is «{PASSWORD}», try again",
            "I changed my password to «hunter22».",
            f"here is the API key:\n«{noise(32, HEX)}»",
            f"密码是«{PASSWORD}»，别外传",
        ),
        must_keep=(
            "The password is wrong, and the token is expired.",
            "The password is hashed with bcrypt and sha256.",
            f"the token fix has the digest {noise(40, HEX)}",
        ),
    ),
    Rule(
        "password-then-its-name",
        Kind.CREDENTIAL,
        rf"""(?<!\S)["'`]?(?P<value>[^\s"'`]{{6,200}}+)["'`]? {_IS_THE}(?P<word>password|passphrase|token|key)\b""",
        trigger=r" (?:is|as|was) [a-z' ]*(?:password|passphrase|token|key)",
        refine=_before_its_name,
        must_catch=(f"use «{PASSWORD}» as the admin password",),
        must_keep=("use user_id2 as the key, and argon2 as the password hash",),
    ),
    Rule(
        "one-time-code",
        Kind.CREDENTIAL,
        rf"(?i){_CODE}s?(?: is| are)?[: \n]{{1,4}}(?P<value>\d{{3}} ?\d{{3,5}}\b|{_BACKUP_CODES})",
        trigger=f"(?i){_CODE}",
        lines=16,
        accept=lambda value: not is_wordy(value) and value != "123456",
        must_catch=("Your verification code is «598 321».", "recovery codes: «o3pxa-70e4h fi4zv-tmdr1»"),
        must_keep=("the login code works-fine here",),
    ),
    Rule(
        "seed-phrase",
        Kind.CREDENTIAL,
        r"""(?i:mnemonic|(?:seed|recovery)[ _](?:phrase|words))(?: is)?["':= \n]{1,6}(?P<value>(?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b""",
        trigger=r"(?i)mnemonic|(?:seed|recovery)[ _](?:phrase|words)",
        lines=2,
        refine=_seed_phrase,
        must_catch=(f"seed phrase: «{' '.join(['lamp', 'river', 'orbit'] * 4)}»",),
        must_keep=("seed phrase: the words that you wrote down and kept safe from other people here",),
    ),
)
