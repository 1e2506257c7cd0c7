"""Private keys, whole or cut, under line numbers or inside string literals."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import GUTTER, Match, Rule, has
from contextecho_redaction.rules.rows import Row, rows, with_any_spacing
from contextecho_redaction.rules.samples import HEX, armour, b64, noise
from contextecho_redaction.text.spans import WEAK, Span, clue
from contextecho_redaction.words.lexicon import looks_random

_LABEL = r"[A-Z0-9 ]{0,24}(?:PRIVATE KEY(?: BLOCK)?|Static key V1) ?-{2,5}"
_RUN = r"(?:[A-Za-z0-9+/=]|\\/){20,}+"
_LINE = r"\G(?P<line>(?:[^\n\\]++|\\++(?!n))*+)(?:\n|\\++n|\Z)"
_BASE64 = r"[A-Za-z0-9+/=]"
_FARTHEST = 30_000


def _material(line: str) -> list[Match]:
    return [run for run in compiled(_RUN).finditer(line) if looks_random(run[0]) or "AAAA" in run[0]]


def _whole(text: str, start: int, end: int) -> Iterator[Span]:
    yield Span(start, end, Kind.PRIVATE_KEY, text[start:end], evidence=WEAK)
    for run in _material(text[start:end]):
        yield clue(Kind.PRIVATE_KEY, run[0])


def _from_header(match: Match) -> Iterator[Span]:
    """A header with no key after it is code that handles keys, and stays."""
    text, end, spare = match.string, 0, 6
    next_header = text.find("BEGIN ", match.end(), match.end() + _FARTHEST)
    for line in compiled(_LINE).finditer(
        text, match.end(), next_header if next_header > 0 else match.end() + _FARTHEST
    ):
        footer = compiled(rf"-{{2,5}} ?END {_LABEL}").search(line["line"])
        runs = _material(line["line"][: footer.start()] if footer else line["line"])
        if runs:
            end, spare = line.start() + runs[-1].end(), 3
        elif end and (short := compiled(rf"{GUTTER}[A-Za-z0-9+/=]*[0-9+/=A-Z][A-Za-z0-9+/=]*").fullmatch(line["line"])):
            end, spare = line.start() + short.end(), spare - 1
        else:
            spare -= 1
        if footer and end:
            end = line.start() + footer.end()
        if footer or spare <= 0:
            break
    if end:
        yield from _whole(text, match.start(), end)


def _from_footer(match: Match) -> Iterator[Span]:
    """What `tail` shows of a key."""
    text, start, position = match.string, -1, match.start()
    floor = max(0, position - _FARTHEST)
    floor = max(floor, *(text.rfind(edge, floor, position) for edge in ("BEGIN ", "END ")))
    lines = text[floor:position].rsplit("\n", 200)
    for number, line in enumerate(reversed(lines)):
        position -= len(line) + bool(number)
        if "BEGIN" in line or "END " in line:
            break
        if runs := _material(line):
            start = position + runs[0].start()
        elif number > 1:
            break
    if start >= 0:
        yield from _whole(text, start, match.end())


def _starting(name: str, start: str) -> Row:
    """Each format's first bytes are fixed, and so is their base64."""
    return Row(name, rf"(?P<value>{start}{_BASE64}{{20,}}+)", start, f"«{start}{noise(40)}» is its start")


RULES = with_any_spacing(
    Rule(
        "key-block",
        Kind.PRIVATE_KEY,
        rf"-{{2,5}} ?BEGIN {_LABEL}",
        trigger=r"BEGIN [A-Za-z0-9 ]{0,24}(?:PRIVATE KEY|Static key)",
        refine=_from_header,
        must_catch=(
            f"«{armour('BEGIN')}\n{noise(64)}\nAbC3==\n{armour('END')}»\nnext",
            f"  1\t«{armour('BEGIN')}\n  2\tProc-Type: 4,ENCRYPTED\n  3\t\n  4\t{noise(64)}»\n... cut",
            f'KEY = "«{armour("BEGIN")}\\n{noise(64)}\\n{armour("END")}»"',
        ),
        must_keep=(f'if pem.startswith("{armour("BEGIN")}"):\n    return load_pem_private_key(pem)',),
    ),
    Rule(
        "key-tail",
        Kind.PRIVATE_KEY,
        rf"-{{2,5}} ?END {_LABEL}",
        trigger=r"END [A-Za-z0-9 ]{0,24}(?:PRIVATE KEY|Static key)",
        refine=_from_footer,
        must_catch=(f"$ tail id_rsa\n«{noise(64)}\nAb3=\n{armour('END')}»",),
        must_keep=(f'FOOTER = "{armour("END")}"',),
    ),
    *rows(
        Rule(
            "key",
            Kind.PRIVATE_KEY,
            "",
            lines=80,
            accept=lambda value: has(r"[A-Z]", value) or len(value) == 64,
            must_keep=('{"q": "how-to-write-a-parser-for-a-small-language-in-rust"}',),
        ),
        Row(
            "of-putty",
            rf"Private-Lines: \d+\r?\n{GUTTER}(?P<value>(?:{_BASE64}{{4,80}}\r?\n{GUTTER}){{0,80}}{_BASE64}{{4,80}}$)",
            r"Private-Lines:",
            f"Private-Lines: 1\n«{noise(44)}»\n",
        ),
        Row(
            "check-of-putty",
            r"Private-MAC: (?P<value>[0-9a-f]{40,64})",
            r"Private-MAC:",
            f"Private-MAC: «{noise(64, HEX)}»",
        ),
        _starting("of-openssh", "b3BlbnNzaC1rZXktdjE"),
        _starting("ed25519", "MC4CAQAwBQYDK2V"),
        _starting("elliptic", "MHcCAQEEI"),
        _starting("elliptic-in-pkcs8", "MIGHAgEAMB"),
        Row(
            "rsa",
            rf"(?P<value>MII[A-Za-z0-9+/]{{3}}(?:IBAAK|IBADAN){_BASE64}{{20,}}+)",
            r"IBAAK|IBADAN",
            f"«MIIEowIBAAK{noise(40)}» is its start",
        ),
        Row(
            "armoured-then-encoded",
            rf"(?P<value>LS0tLS1CRUdJTiB(?:SU0Eg(?!UFVC)|QUklW|FQyBQ|PUEVO|FTkNS){_BASE64}{{20,}}+)",
            r"LS0tLS1CRUdJTiB",
            f"data «{b64(armour('BEGIN') + noise(20))}»",
        ),
        Row(
            "in-a-jwk",
            r'"(?:d|p|q|dp|dq|qi|k)": ?"(?P<value>[\w-]{40,}+)"',
            r'"[dpqki]{1,2}": ?"[\w-]{20}',
            f'{{"kty": "EC", "d": "«{noise(43)}»"}}',
        ),
    ),
    Rule(
        "ssh-public-key",  # no secret, but code hosts publish whose it is
        Kind.BLOB,
        r"(?:ssh-(?:rsa|ed25519|dss)|ecdsa-sha2-nistp\d{3}) (?P<value>AAAA[A-Za-z0-9+/]{30,}+={0,2})",
        trigger=r"(?:ssh-(?:rsa|ed25519|dss)|nistp\d{3}) AAAA",
        evidence=WEAK,
        must_catch=(f"ssh-ed25519 «AAAA{noise(64)}» ci",),
        must_keep=("ssh-ed25519 AAAA... comment",),
    ),
)
