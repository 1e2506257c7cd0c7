"""Secrets that people write out in words."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, after, has
from contextecho_redaction.rules.rows import Row, either, rows, with_any_spacing
from contextecho_redaction.rules.samples import HEX, PASSWORD, noise
from contextecho_redaction.rules.secrets.names import KEY_WORDS, PASSWORD_WORDS, SlotKind
from contextecho_redaction.rules.secrets.stand_ins import describes, is_code, is_stand_in, is_state, is_variable
from contextecho_redaction.rules.secrets.values import (
    SEGMENTED,
    found,
    in_a_password_slot,
    is_coined,
    is_passphrase,
    is_password_like,
    shaped_like_a_password,
    weigh,
)
from contextecho_redaction.text.spans import DOUBTFUL, STRONG, Evidence, Span
from contextecho_redaction.words.lexicon import is_technical, is_wordy, looks_random, word_list

_LOG_IN = r"(?i:log ?in|creds|credentials|sign in)"
_CODE = either(
    r"(?:verification|confirmation|one[ -]time|2fa|mfa|security|login|sms|auth\w{0,10}|recovery|backup) (?:code|pin)s?",
    r"\b[th]?otp(?: code)?\b|one[ -]time pass(?:word|code)|验证码|認証コード|인증번호|bestätigungscode",
    r"c[óo]digo de verifica\w{3,4}|code de vérification|код подтверждения",
)
_DIGITS = r"(?P<value>\d{3}(?:[ -]?\d{3}|\d{1,5}))(?![\w-]|[.,]\d| ?(?:ms|s|sec\w*|min\w*|times)\b)"
_OPENS = r"""[\s:=*`"'是为は]{1,40}"""
_IS_THE = r"(?:is|as|was) (?:[a-z']{1,12} ){0,3}"
_WORD_BETWEEN = r"""(?:[ ,:=(*-]{1,4}+|\. (?=It\b|The new\b))(?:\w+@[\w.-]++|[\p{L}'’-]{1,20}+)"""
_BETWEEN = rf"(?:{_WORD_BETWEEN}){{0,16}}?[ \t,:=*>→-]{{0,5}}+(?:\n{{1,2}} ?)?"
_NEAR = 7
"""After more words than these, only what is shaped as people coin passwords counts."""

_INFLECTED = r"passw[oö]rt|kennwort|wachtwoord|lösenord|salasan|парол|Парол|hasł|hesl|şifre|Şifre|jelsz"
_CLAVE = r"(?<!palabras? )clave(?! (?:primaria|for[aá]nea|externa|p[uú]blica|[uú]nica|compuesta))"
_ALONE = rf"(?<![a-z_.<])(?:{PASSWORD_WORDS}|{_CLAVE}|mdp|pwd?|pin(?: code)?(?= is))"
_PASSWORD = rf"(?:{_INFLECTED})(?!feld|veld)\p{{L}}{{0,4}}+(?!\p{{L}})|{_ALONE}"
_TO = r"(?i) (?:a|en|por|para|in|na|на|auf|zu|naar|till?) $"
_SAYS = r"(?i)(?:\b(?:is|was|to|be|now|ist|lautet|est|es|é|è|är|er|là|это|use|try)|[:=是为は는은—])[ :*「『【\n]*$"
_OF_SOMETHING_ELSE = r"(?i)commit|hash|sha|\bid\b|uuid|version|file|line|fingerprint|checksum|column|field|named?\b"
_MAY_BE_A_KEY = r"\d(?:(?<=[\w+/=.-]{8})|[\w+/=.-]{8})"  # a digit in a run of sixteen
_WORD = r"""(?P<quote>["'`“‘]?)(?P<value>[!#-&(*+\p{LC}0-9@_~^][!#-&(-;=?-_\p{LC}{-~]{3,300}+)"""


def _in_a_sentence(match: Match) -> Iterator[Span]:
    """The first odd-looking word soon after "password" or "key", with only plain words between."""
    password = match["password"] is not None
    if not password and not has(_MAY_BE_A_KEY, match.string[match.end() : match.end() + 400]):
        return
    for word in compiled(_WORD).finditer(match.string, match.end(), match.end() + 400):
        between = compiled(r"[ \t]+").sub(" ", match.string[match.end() : word.start()])
        if not compiled(_BETWEEN).fullmatch(between) and not has(r"^[\p{Lo}\p{Lm} :「『【]{0,10}$", between):
            return
        if has(_OF_SOMETHING_ELSE, between) or between.endswith("[") or (has(r"[=(]", between) and "密" not in between):
            return  # the last two are an INI file and code, which other rules read
        said = has(_SAYS, between)
        if "\n" in between and not said:
            said = password and has(r"^\W+$", between) and has(r"^\W?$", after(word, 3))  # alone under a heading
            if not said:
                return
        start, value = word.start("value"), word["value"].rstrip(".,;:)?*")
        if len(compiled(_WORD_BETWEEN).findall(between)) > _NEAR and not (password and said and is_coined(value)):
            continue
        said = said or (
            password and has(_TO, between) and has(r"^\p{L}{4,}\W?\d{2,}\W?$", value) and not is_technical(value)
        )
        if value.startswith("**"):
            start, value = start + 2, value[2:]
        evidence = _said_password(word, value, between, said=said) if password else _said_key(value, between, said=said)
        if evidence is None or (is_code(word["value"]) and not is_passphrase(value)):
            continue
        if (word["value"].endswith(":") and "@" in value) or is_stand_in(value) or has(r"=[^=]|^[\w+]+:|,", value):
            continue  # the first says whose password it is
        yield from found(start, value, evidence)
        return


def _said_password(word: Match, value: str, between: str, *, said: bool) -> Evidence | None:
    if word["quote"] and after(word, 1) == " " and value in word_list("programs"):
        return None  # a command that makes one
    if is_passphrase(value):
        return STRONG if said and not is_state(value) else None
    if is_password_like(value) and not has(r"^[a-z]+(?:_[a-z0-9]+)+$", value):
        return weigh(value, SlotKind.PASSWORD) if said or (has(r"[A-Z]", value) and has(r"\d", value)) else None
    if value.isdigit():
        return STRONG if said and (len(between) < 8 or len(value) > 6) and "\n" not in between else None
    if not has(r"(?i)^(?: (?:for|of|on) [\w .@-]{1,40})? (?:is|was)(?: now)?[ :*]+$", between):
        return None
    if (is_wordy(value) and describes(value)) or is_variable(value) or not has(r"^[\w-]{4,}$", value):
        return None
    if word["quote"] or not is_wordy(value):
        return weigh(value, SlotKind.PASSWORD)
    ends_the_clause = has(r"[.,;]$", word["value"]) or not after(word, 1)
    return DOUBTFUL if ends_the_clause and not value.isupper() else None


def _said_key(value: str, between: str, *, said: bool) -> Evidence | None:
    generated = looks_random(value, 16) and has(r"^[\w+/=.-]+$", value) and has(r"\d", value)
    return STRONG if generated and (said or len(between) < 12) and not has(SEGMENTED, value) else None


def _before_its_name(value: str, name: str) -> Evidence | None:
    if name.startswith("pass"):
        return shaped_like_a_password(value, name)
    return STRONG if looks_random(value, 20) and not is_code(value) and not is_stand_in(value) else None


def _is_a_dummy_code(value: str) -> bool:
    return len(set(value) - {" ", "-"}) < 3 or value in "0123456789"


RULES = with_any_spacing(
    *rows(
        Rule(
            "user-and-password",
            Kind.CREDENTIAL,
            "",
            weigh=shaped_like_a_password,
            must_keep=("log in with the oauth2/oidc flow", "login and src/auth.py"),
        ),
        Row(
            "in-a-sentence",
            rf"\b{_LOG_IN}\b[\w :]{{0,24}}? `?[\w.@+-]{{2,60}}`?(?: ?/ ?|:| and )`?(?P<value>[^\s`/]{{6,99}})(?<![.,;)])",
            rf"{_LOG_IN}[ :]",
            f"log in with admin / «{PASSWORD}».",
        ),
    ),
    *rows(
        Rule(
            "user-and-password",
            Kind.CREDENTIAL,
            "",
            weigh=in_a_password_slot,
            must_keep=("hostname:5432:database:username:password", 'Sprintf("%s:%s@tcp(%s)/%s")'),
        ),
        Row(
            "in-pgpass",
            r"^[\w.*-]{1,99}:(?:\d{4,5}|\*):[\w*-]{1,63}:[\w-]{1,63}:(?P<value>\S{4,200})$",
            r":(?:\d{4,5}|\*):[\w*-]+:[\w-]+:",
            f"db:5432:shop:app:«{PASSWORD}»",
        ),
        Row(
            "for-go-and-mysql",
            r"\b[\w.-]{1,60}:(?P<value>[^\s:]{6,99})@tcp\(",
            r"@tcp\(",
            f"app:«{PASSWORD}»@tcp(db)/x",
        ),
        Row(
            "for-neo4j",
            r"NEO4J_AUTH ?[:=] ?[\"']?\w{1,40}/(?P<value>[^\s\"']{4,99}+)",
            r"NEO4J_AUTH",
            "NEO4J_AUTH: ops/«lime»",
        ),
        Row(
            "for-bundler",
            r"""\bBUNDLE_(?=\w{1,100}?__\w)\w{1,200}+ ?[:=] ?["']?(?P<value>[\w.@-]{1,99}+:[\w-]{4,200}+)""",
            r"BUNDLE_\w{1,100}__",
            "BUNDLE_GEMS__TAVOLINO__IO: «ops:sunshine»",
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
        rf"(?i)(?:(?P<password>{_PASSWORD})|(?<![a-z_.<]|public )(?:{KEY_WORDS}|token|key|secret))s?(?![a-z_])",
        trigger=(
            rf"(?i){PASSWORD_WORDS}|{KEY_WORDS}|\bpwd?\b|\bpin (?:code )?is",
            rf"(?i){_INFLECTED}|clave |\bmdp\b",
            r"(?i)(?:token|key|secret)s?[ :,](?:[^\n]*[^\w\n+/-])?[\w+/-]{16}|(?:token|key|secret)(?: is)?: ?\n",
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
        rf"""(?<!\S)["'`]?(?P<value>[^\s"'`]{{6,200}}+)["'`]? {_IS_THE}(?P<name>password|passphrase|token|key)\b""",
        trigger=r" (?:is|as|was) [a-z' ]*(?:password|passphrase|token|key)",
        weigh=_before_its_name,
        must_catch=(f"use «{PASSWORD}» as the admin password",),
        must_keep=("use user_id2 as the key, and argon2 as the password hash",),
    ),
    *rows(
        Rule(
            "one-time-code",
            Kind.CREDENTIAL,
            "",
            lines=16,
            unless=(_is_a_dummy_code, r"^(?:19|20)\d\d$|000$", is_wordy),
            must_keep=(
                "the login code works-fine here",
                "Erlang/OTP 26, OTP valid for: 300000 ms",
                "Your OTP is 123456",
            ),
        ),
        Row(
            "after-its-name",
            rf"""(?i){_CODE}(?: (?:sent |generated )?(?:for|to) [^\n:=]{{1,60}}?)?(?: (?:is|was|ist|lautet|es|est|é))?{_OPENS}{_DIGITS}""",
            f"(?i){_CODE}",
            ("Your verification code is «598 321».", "OTP for the admin: **«481920»**"),
        ),
        Row(
            "before-its-name",
            rf"(?i)(?<![\w.]){_DIGITS}\W{{0,2}} is (?:your|the) (?:\w{{1,20}} ){{0,2}}{_CODE}",
            r"\d\W{0,2} is (?:your|the) ",
            "«598321» is your login code",
        ),
        Row(
            "before-its-use",
            rf"(?i)\bcode{_OPENS}{_DIGITS}\W{{1,3}}(?:to (?:sign|log|verify|confirm)|valid for|expires in)",
            r"\d\W{1,3}(?:to (?:sign|log|verify|confirm)|valid for|expires in)",
            "use code «598321» to sign in",
        ),
        Row(
            "in-two-groups",
            rf"(?i){_CODE}(?: is| are)?{_OPENS}(?P<value>\w{{4,5}}-\w{{4,5}})\b",
            r"(?i)(?:login|verification|security) code",
            "login code: «o3pxa-70e4h»",
        ),
    ),
)
