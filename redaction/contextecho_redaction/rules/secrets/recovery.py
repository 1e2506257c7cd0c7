"""What opens an account without its password: a wallet's phrase, an authenticator's seed, and backup codes."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import groupby

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import GUTTER, Match, Rule, has
from contextecho_redaction.rules.rows import either
from contextecho_redaction.rules.samples import UPPER, noise
from contextecho_redaction.rules.secrets.stand_ins import is_dummy
from contextecho_redaction.text.spans import Span
from contextecho_redaction.words.lexicon import is_known, is_wordy, looks_random

_SHORTEST_PHRASE = 12
_PHRASE = r"(?i:mnemonic|(?:seed|recovery)[ _](?:phrase|words))"
_WORD = r"(?P<word>[\p{L}\p{M}]{1,12}+)(?!\w)"
_BETWEEN_WORDS = r"""(?:[\s,|"'`*→-]|\d{1,2}[.):]?){1,24}+"""
_SHORT = "[a-z]{3,8}"
_LISTED = rf"""[ "'-]*{_SHORT}["',]*\r?\n"""
_EXAMPLE = "ribbon crater melt napkin oyster vendor glimpse tuna harvest orbit canvas fossil".split()

_SECOND_FACTOR = r"(?i:[th]otp|\botp|2fa|mfa|two[ _-]?(?:factor|step)|authenticator|setup key|manual entry)"
_SEED = either(r"[A-Z2-7]{16,104}+=*", r"[a-z2-7]{16,104}+", r"(?i:[a-z2-7]{4}(?:[ -][a-z2-7]{4}\b){3,15})")

_CODES = "(?i:" + either(
    r"(?:backup|recovery|scratch|emergency|rescue|wiederherstellungs|herstel)[ _-]?codes?",
    r"c(?:ó|o)digos de (?:respaldo|recupera|backup)|codes de (?:secours|récupération)|codici di (?:backup|recupero)",
    r"езервные коды|оды восстановления|恢复码|备用码|バックアップコード|リカバリーコード|백업 코드|복구 코드",
) + ")"  # fmt: skip
_CODE = (
    r"(?<![\w-])(?P<code>\d{4} \d{4}(?: \d{4}(?! \d))?|[A-Za-z0-9]{4,10}(?:-[A-Za-z0-9]{4,10}){1,7}|[A-Za-z0-9]{8,20})"
)
_BETWEEN_CODES = rf"""(?![\w-])(?:\r?\n{GUTTER}(?<!\w)|[\s,;|"'`*•\[\]-]|\d{{1,2}}[.)]){{1,40}}?"""


@cache
def _wallet_words() -> list[frozenset[str]]:
    """The lists of BIP-39, one for each language."""
    from mnemonic import Mnemonic

    return [frozenset(Mnemonic(language).wordlist) for language in sorted(Mnemonic.list_languages())]


def _phrases(match: Match) -> Iterator[Span]:
    """The checksum is not asked for: a phrase with a slip in it gives the wallet away too."""
    words = unicodedata.normalize("NFKD", " ".join(match.captures("word")).lower()).split(" ")
    for listed in _wallet_words():
        if len(listed.intersection(words)) < 9:  # a phrase for tests repeats one word
            continue
        for is_listed, group in groupby(range(len(words)), [word in listed for word in words].__getitem__):
            numbers = list(group)
            run = [words[number] for number in numbers]
            if is_listed and len(run) >= _SHORTEST_PHRASE and run != sorted(run):  # or it is the list itself
                start, end = match.starts("word")[numbers[0]], match.ends("word")[numbers[-1]]
                yield Span(start, end, Kind.CREDENTIAL, match.string[start:end])


def _is_a_seed(value: str) -> bool:
    return not is_wordy(value) and (has(r"\d", value) or (has("[^AEIOUYa-z ]{4}", value) and looks_random(value)))


def _backup_codes(match: Match) -> Iterator[Span]:
    """They have one length, and most have a digit. One alone counts only right after its name."""
    places = [(start, end) for start, end in match.spans("code") if end - start == len(match.captures("code")[0])]
    codes = [match.string[start:end] for start, end in places]
    drawn = [code for code in codes if has(r"\d", code) and len(set(code)) > 3 and not has(r"^[a-z]{5,}\d+$", code)]
    if 2 * len(drawn) >= len(codes) and (codes[1:] or has(r"\A(?: is| are)?\W+\Z", match["between"])):
        for (start, end), code in zip(places, codes, strict=True):
            if not is_wordy(code) and not has(r"^(?:1234.?5678|(?:19|20)\d\d-(?:19|20)\d\d)", code):
                yield Span(start, end, Kind.CREDENTIAL, code)


_WALLET_PHRASE = Rule(
    "wallet-phrase",
    Kind.CREDENTIAL,
    rf"(?<!\w){_WORD}(?:{_BETWEEN_WORDS}{_WORD}){{{_SHORTEST_PHRASE - 1},}}",
    trigger=rf"[a-z]{{3}}(?: {_SHORT}){{11}}",
    refine=_phrases,
    must_catch=(f"import: «{' '.join(_EXAMPLE)}»",),
    must_keep=("test " * 11 + "junk", " ".join(sorted(_EXAMPLE))),
)

RULES = (
    _WALLET_PHRASE,
    replace(
        _WALLET_PHRASE,
        id="wallet-phrase-in-a-list",
        trigger=(
            f"{_PHRASE}|助记词|semilla|semente|phrase de récupération",
            rf"""(?:["']?, ?["']?{_SHORT}){{6}}""",
            rf"(?:^|\n){_LISTED}{_LISTED}",
            rf"(?i)\b0?1[.):→]?[ \t|]*{_SHORT}[\s,|]+\d\d?[.):→]?[ \t|]*{_SHORT}[\s,|]",
            rf"(?: +{_SHORT}){{2}}\r?\n *{_SHORT}(?: +{_SHORT}){{2,9}}\r?\n",
        ),
        lines=26,
        must_catch=("1. «" + "".join(f"{word}\n{n}. " for n, word in enumerate(_EXAMPLE[:-1], 2)) + "fossil»",),
    ),
    Rule(
        "named-phrase",  # other wallets have other lists
        Kind.CREDENTIAL,
        rf"""{_PHRASE}(?: is)?["':=\s]{{1,80}}(?P<value>(?:[a-z]{{3,12}}[ \t]+){{11,32}}[a-z]{{3,12}})\b""",
        trigger=_PHRASE,
        lines=2,
        accept=lambda phrase: all(map(is_known, phrase.split())),
        unless=r"\b(?:the|and|that|with|for|are)\b",
        must_catch=(f"seed phrase: «{' '.join(['lamp', 'river', 'orbit'] * 4)}»",),
        must_keep=("seed phrase: the words that you wrote down and kept safe from other people here",),
    ),
    Rule(
        "authenticator-seed",
        Kind.CREDENTIAL,
        rf"{_SECOND_FACTOR}[\s\S]{{1,120}}?(?<![\w/+.-])(?P<value>(?=[^\n]{{0,4}}[A-Z2-7]|\w*\d|\w{{4}} \w*\d){_SEED})(?![\w/+])",
        trigger=_SECOND_FACTOR,
        lines=3,
        accept=_is_a_seed,
        unless=is_dummy,
        distinct=8,
        must_catch=(f"totp = pyotp.TOTP('«{noise(16, UPPER)}»')",),
        must_keep=("with TOTP each user will have some code", "MFA: NOTAUTHORIZEDEXCEPTION"),
    ),
    Rule(
        "backup-codes",
        Kind.CREDENTIAL,
        rf"{_CODES}(?P<between>[\s\S]{{1,240}}?)(?=[\w-]{{0,20}}\d){_CODE}(?:{_BETWEEN_CODES}{_CODE}){{0,30}}(?![\w-])",
        trigger=_CODES,
        lines=30,
        refine=_backup_codes,
        must_catch=("recovery codes: «o3pxa-70e4h» «fi4zv-tmdr1»", "Backup codes\n1. «4821 9035»\n2. «7710 2648»"),
        must_keep=('backup_codes = ["first-entry", "other-entry"]', "Backup codes came with release 20240117."),
    ),
)
