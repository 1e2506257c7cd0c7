"""Keys, passwords, tokens and cookies: whatever stands in a slot for one."""

from __future__ import annotations

import re

from contextecho_redaction.audit.blunt.shape import Hit, Shape, Sighting, is_generated, is_made_up, says
from contextecho_redaction.kinds import Check

_PASSWORD = r"pass(?:wor[dt]|wd|phrase|code)?|pwd?"
_KEY = r"secret|token|credentials?|(?:api|access|secret|private|auth|signing|encryption|master|license|app)[_-]?key"
_NAME = rf"(?i:{_PASSWORD}|{_KEY})"
_QUOTE = r"""\\?["'`]"""
_VALUE = r"""(?:\\?(?P<quote>["'`])(?P<quoted>[^\n]{3,180}?)\\?(?P=quote)|(?P<bare>[^\s"'`\\;,]{3,}))"""
_REFERENCE = r"^[$%][{(]?[A-Za-z_]+[})%]?$|^\$[A-Z_0-9]+\b|\$[{(]|\{\{|^\{.*\}$|^[<\[].*[>\]]$|^[~.]*/|://"
_CODE = r"^[-+*&!(\[{=>|?]*(?:[A-Za-z_$][\w$]*[?!]?(?:[(\[<]|::|->|\.[A-Za-z_])|[A-Za-z_$]*[)\]}>:.?]*$)"


def _weigh(value: str, is_password: bool, is_literal: bool) -> float:
    """People choose passwords, so any literal may be one. Machines choose keys."""
    if re.search(_REFERENCE, value) or len(set(value)) < 4:
        return 0
    if not is_literal and re.search(_CODE, value) and not (value.isalpha() and is_generated(value, 24)):
        return 0
    if is_made_up(value) or " " in value:
        return 0.3
    if is_generated(value) and value.isascii():
        return 0.85
    if says(r"pass|pwd|secret|token|(?<![a-z])key|^[\d.]{,5}$", value) or not value[:2].isascii():
        return 0.3
    if not is_password:
        return 0.55 if is_generated(value, 10) and value.isascii() else 0.25
    if re.fullmatch(r"[A-Za-z][a-z]{,9}|[A-Z_]+|.{,5}", value):
        return 0.4
    return 0.7 if is_literal else 0.6


def _slot(hit: Hit, is_password: bool, is_literal: bool) -> Sighting | None:
    value = hit["quoted"] or hit["bare"]
    weight = _weigh(value, is_password, is_literal or bool(hit["quoted"]))
    reason = f"stands where {'a password' if is_password else 'a key'} would"
    return Sighting(value, Check.CREDENTIAL, reason, weight) if weight else None


def _assigned(hit: Hit) -> Sighting | None:
    name, before = hit["name"], hit.before()
    if name.lower() in ("pass", "pw", "pwd") and before[-1:].isalpha() and not name.istitle():
        return None  # bypass, OLDPWD
    is_setting = hit["sign"] == "=" and (name.isupper() or says(r"[;?&]$|--[\w-]*$", before))
    is_verdict = name.lower() == "pass" and before[-1:] not in ("_", "-", ".") and not hit["quoted"]
    is_password = says(rf"^(?:{_PASSWORD})$", name) or (name == "SECRET" and is_setting)
    return (
        None
        if (is_verdict and not is_setting) or says(r"public_?(?:key)?_?$", before)
        else _slot(hit, is_password, is_setting)
    )


def _password(hit: Hit) -> Sighting | None:
    weight = _weigh(hit["value"], True, True)
    return Sighting(hit["value"], Check.CREDENTIAL, "stands where a password would", weight) if weight else None


def _private_key(hit: Hit) -> Sighting | None:
    body = re.search(r"[A-Za-z0-9+/]{40,}", hit["body"])
    return Sighting(body[0], Check.PRIVATE_KEY, "follows the first line of a private key", 0.95) if body else None


def _carried(hit: Hit, reason: str) -> Sighting | None:
    value = hit["value"]
    if not is_generated(value, 12):
        return None
    return Sighting(value, Check.BEARER, reason, 0.3 if is_made_up(value) else 0.85)


def _cookie(hit: Hit) -> Sighting | None:
    values = [value for value in re.findall(r"=([\w%+/.:|~-]{12,}=*)", hit["jar"]) if is_generated(value, 12)]
    value = max(values, key=len, default="")
    return Sighting(value, Check.BEARER, "a cookie's value", 0.3 if is_made_up(value) else 0.8) if value else None


def _prefixed(hit: Hit) -> Sighting | None:
    """Most providers mark a token with a short prefix. So do the ids of messages and calls, which are shorter."""
    tail = hit["tail"]
    if not is_generated(tail) or is_made_up(tail) or not (re.search("[A-Z]", tail) and re.search("[a-z]", tail)):
        return None
    if says(r"sha\d+[=:]$", hit.before()):
        return None  # a digest that happens to begin so
    is_inside = says(r"[/=]$", hit.before()) and says(r"^[./]", hit.after())
    return Sighting(hit[0], Check.PROVIDER_TOKEN, "a long random string with a prefix", 0.3 if is_inside else 0.6)


def _key_id(hit: Hit) -> Sighting:
    return Sighting(hit[0], Check.PROVIDER_TOKEN, "has the form of a cloud key", 0.3 if is_made_up(hit[0]) else 0.8)


SHAPES = (
    Shape(
        rf"""{_NAME}(?:{_QUOTE})?\]?[ \t]{{0,24}}[:=]""",
        rf"(?P<name>{_NAME})(?:{_QUOTE})?\]?(?P<sign>[ \t]{{0,24}}(?:=>|:=|[:=])[ \t]{{0,24}})(?![=:]){_VALUE}",
        _assigned,
        lead=44,
    ),
    Shape(
        r"(?i:--password|--passphrase)[ \t]|(?i:password|identified by)[ \t]{1,8}'",
        rf"(?:--(?i:password|passphrase)[ \t]+(?!-)|(?i:password|identified by)[ \t]+(?=')){_VALUE}",
        lambda hit: _slot(hit, True, True),
        lead=24,
    ),
    Shape(
        r"sshpass -p|mysql[^\n]{1,80} -p[^ ]|machine [^\n]{1,80} password ",
        rf"(?:sshpass -p *|mysql[^\n]{{1,80}}? -p|machine \S+ login \S+ password ){_VALUE}",
        lambda hit: _slot(hit, True, True),
        lead=100,
    ),
    Shape(
        r"curl [^\n]{0,80}-(?:u|-user) ",
        r"""curl [^\n]{0,80}?(?<= )(?:-u|--user) +["']?[^\s:]+:(?P<value>[^\s"']{3,})""",
        _password,
        lead=96,
    ),
    Shape(r"(?i:password)>", r"(?i:password)>(?P<value>[^\s<]{3,})</", _password, lead=9),
    Shape(r"(?i:password) is", r"(?i:password) is:? +[`'\"]?(?P<value>[^\s,`'\"]*[\d@#!*][^\s,`'\"]*)", _password),
    Shape(r"://[^\s/:@]{0,40}:[^\s/@]{3,80}@", r"://[^\s/:@]{0,40}:(?P<value>[^\s/@]{3,80})@", _password, lead=128),
    Shape(
        r"PRIVATE KEY(?: BLOCK)?-|PuTTY-User-Key-File",
        r"(?:BEGIN[A-Z0-9 ]{1,24}PRIVATE KEY|PuTTY-User-Key-File)(?=(?P<body>(?:(?!-END)[^\x1e]){0,240}))",
        _private_key,
    ),
    Shape(
        r"(?i:bearer|basic|authorization: token)[ \t]{1,8}[\w+/.~-]{12}",
        r"(?i:bearer|basic|authorization: token)[ \t]+(?P<value>[\w+/.~-]{12,}=*)",
        lambda hit: _carried(hit, "follows an authorization scheme"),
        lead=42,
    ),
    Shape(
        r"[^\w-]eyJ[\w-]{8}",
        r"(?<![\w-])(?=eyJ[\w-]{8,120}\.[\w-]{8})(?P<value>[\w-]+\.[\w-]+(?:\.[\w-]+){0,3})",
        lambda hit: _carried(hit, "a signed web token"),
        lead=12,
    ),
    Shape(rf"(?i:cookie)(?:{_QUOTE})?:", rf"(?i:cookie)(?:{_QUOTE})?:(?P<jar>[^\n]+)", _cookie, lead=10),
    Shape(
        r"[^\w+/-][a-z]{2,10}(?:[_-][a-z0-9]{2,6})?[_-][A-Za-z0-9]{30}",
        r"(?<![\w+/-])(?!sha\d)[a-z]{2,10}(?:[_-][a-z0-9]{2,6})?[_-](?P<tail>[A-Za-z0-9]{30}[\w-]{0,140})(?![\w+/-])",
        _prefixed,
        lead=50,
    ),
    Shape(r"A[KS]IA[A-Z2-7]{16}", r"\bA[KS]IA[A-Z2-7]{16}\b", _key_id, lead=20),
)
