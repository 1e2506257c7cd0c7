"""The forms in which a learned value may turn up again, and how careful a match on each must be."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import IntEnum, auto
from typing import NamedTuple

from contextecho_discovery.records import decode
from contextecho_redaction.kinds import Kind
from contextecho_redaction.words.lexicon import (
    is_common,
    is_generic,
    is_given_name,
    is_known,
    is_ordinary,
    is_stock_account,
    is_technical,
    is_wordy,
    looks_random,
    name_words,
    parts,
    without_accents,
    word_list,
)

_JOINS = ("", " ", "_", "-", ".", "+", "/", "\n", "::", "  ")
_WRAPS = (
    "\t",
    "\r\n",
    " \n",
    ", ",
    "\\ ",
    "__",
    *(" - ", "--"),
    *("** ", " **", "** **", "` ", " `"),  # Markdown around one of the words
    *(f"\n{lead}" for lead in ("# ", "// ", " * ", "> ", "\t", *(" " * n for n in range(1, 13)))),
)
_SPELLED_OUT = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "o", "å": "aa", "æ": "ae", "ł": "l", "ı": "i"}
)
_A_BODY = re.compile(
    r"(?i)\b(?:institut\w*|universi\w+|college|school|hospital|labs?|laborator\w+|cent(?:er|re)|foundation|group"
    r"|inc|ltd|llc|corp\w*|gmbh|ag)\b\.?"
)
_NAMED_BODY = re.compile(rf"(?i).*\w {_A_BODY.pattern[4:]}(?! (?:of|for|für|de|di|and|und)\b)")
_PATH_SEPARATORS = ("/", "\\", "\\\\", "-")
_LEGACY_ENCODINGS = ("utf-8", "cp932", "gbk", "cp949", "cp1251", "cp1250")


class Where(IntEnum):
    ANYWHERE = auto()
    WORD = auto()  # a word, or a part of an identifier: `BluefinchClient`, `bluefinch_db`
    WHOLE = auto()  # a whole token: not `app` in `app-server`
    CAPITALISED = auto()  # a word with a capital
    PROPER = auto()  # a capital in mid-sentence, or CUED
    CUED = auto()  # a capital, in a sentence that treats it as a person
    APART = auto()  # a word that is no part of an identifier, and is not called
    PARTICULAR = auto()  # a word or a part of an identifier, but not as one of many
    NAMED = auto()  # APART, and written as a name is
    INTRODUCED = auto()  # NAMED, by other means than a capital
    STEM = auto()  # the start of a word that has one or two letters more
    RUN_ON = auto()  # the start of a word that is in no dictionary, all of which goes: `bluefinchbot`
    SEGMENT = auto()  # a whole part of a path, or the name in a domain
    NUMBERED = auto()  # a word before a dash and a number
    HASH = auto()  # the start of a hexadecimal run, all of which goes
    RUN = auto()  # a piece of a token: the rest of the token goes with it
    ALONE = auto()  # the whole text
    START = auto()  # the start of a sentence whose copy was cut short


class Form(NamedTuple):
    """`lead` and `trail` characters of `text` are context: they must be there, and they stay."""

    text: str
    where: Where
    lead: int = 0
    trail: int = 0


def forms_of(kind: Kind, value: str, is_a_word: Callable[[str], bool] = is_known) -> Iterator[Form]:
    """`is_a_word` knows the session's languages."""
    if kind.is_credential:
        yield from _secret(value)
    elif kind is Kind.TERM:
        yield from _term(value)
    elif kind in (Kind.DONOR, Kind.PERSON):
        yield from _name(value, kind is Kind.DONOR, is_a_word)
    elif kind in (Kind.HOME, Kind.USER):
        yield from _account(value)
    elif kind in (Kind.PROJECT, Kind.ORGANISATION):
        yield from _own_name(value, kind is Kind.ORGANISATION, is_a_word)
    elif kind is Kind.TICKET:
        yield Form(value, Where.NUMBERED)
    elif kind is Kind.COMMIT:
        yield Form(value[:7], Where.HASH)
    elif kind in (Kind.CARD, Kind.BANK, Kind.PHONE, Kind.GOVERNMENT_ID):
        yield from (Form(text, Where.WORD) for text in (value, re.sub(r"[\W_]", "", value)) if len(text) >= 8)
    elif kind is Kind.DISCLOSURE:
        yield from _sentence(value)
    elif kind is Kind.EMAIL:
        yield Form(value, Where.WORD)
        yield from _in_base64(value)
    elif not (is_common(value) or _is_a_small_number(value)) and not (
        value.isalpha() and is_known(value) and kind is not Kind.MACHINE
    ):
        yield Form(value, Where.WHOLE if kind is Kind.IP else Where.WORD)


def as_guessed(name: str) -> Iterator[Form]:
    """A name that was only guessed goes as it was written: not its parts, and not from inside an identifier."""
    if " " in name:
        yield Form(name, Where.CAPITALISED if all(map(is_common, name.split())) else Where.WHOLE)
    elif care := _part_of_a_name(name, own=False, alone=True):
        yield Form(name, Where.WHOLE if care is Where.WORD else care)


def as_doubted(name: str, *, everyday: Where | None, own: bool) -> Iterator[Form]:
    """`everyday` says where such words go. A name that is not the donor's `own` stays inside identifiers."""
    words = _words(name)
    if everyday:
        yield from (Form(text, everyday) for text in sorted({name, *_joined(words, (" ", "-"))}))
        yield from (Form(text, Where.SEGMENT) for text in {name, *_joined(words, ("", "-", "_"))} if own)
    else:
        spellings = {name, *_joined(words, ("", " ", "_", "-", ".")), *_joined(parts(name), (" ", "_", "-"))}
        yield from (Form(text, _care_for_a_coined(text) if own else Where.APART) for text in sorted(spellings))
        yield Form(name, Where.SEGMENT)
    if own and (not everyday or everyday is Where.PARTICULAR):
        yield from _as_a_library(name)
    if own and everyday and words[1:] and not is_known("".join(words)):
        yield from (Form(text, Where.WORD) for text in {"".join(words), name} if " " not in text)


def in_a_path(parent: str, folder: str) -> Iterator[Form]:
    """A folder right under its parent, which is all that goes of a folder named by a common word."""
    yield Form(f"/{folder}.git", Where.WORD, 1, 4)
    for separator in _PATH_SEPARATORS:
        above, name = (re.sub(r"[\W_]", "-", part) if separator == "-" else part for part in (parent, folder))
        lead = f"{separator}{above}{separator}"
        yield Form(lead + name, Where.WORD if separator == "-" else Where.WHOLE, len(lead))


def institute_names(institute: str) -> list[str]:
    """As it was typed, and each name in it without the city: "Karsten Institute (KIF), Berlin"."""
    pieces = [piece.strip() for piece in re.split(r"[,;，、(（)）|]|\s[-–—/]\s", institute) if piece.strip()]
    bodies = [piece for piece in pieces if _A_BODY.search(piece)]
    before_the_city = [piece for piece in pieces[:-1] if not (bodies and is_known(piece))]
    acronyms = re.findall(r"[(（]([A-Z]{3,})[)）]", institute)
    shortened = [named[0] for piece in bodies if (named := _NAMED_BODY.match(piece))]
    names = (name for name in bodies + before_the_city + acronyms + shortened if not _A_BODY.fullmatch(name))
    return list(dict.fromkeys([institute, *(name for name in names if len(name) > 1)]))


def _joined(words: list[str], joins: tuple[str, ...] = _JOINS) -> Iterator[str]:
    for join in joins:
        yield (text := join.join(words))
        if not text.isascii():
            yield from (without_accents(text), text.casefold(), text.lower().translate(_SPELLED_OUT))


def _is_a_small_number(value: str) -> bool:
    """Such as any time, port or size can be."""
    return value.isdigit() and len(value) < 5


def _words(value: str) -> list[str]:
    return re.findall(r"[^\W_]+", value)


def _in_base64(value: str) -> Iterator[Form]:
    """A value reads three ways inside base64, by where it starts."""
    data = value.encode()
    if 8 <= len(data) <= 200:
        for skip in range(3):
            whole = data[skip:][: (len(data) - skip) // 3 * 3]
            yield Form(base64.b64encode(whole).decode(), Where.RUN)


def _secret(value: str) -> Iterator[Form]:
    if len(value) < 6 or is_ordinary(value) or (is_wordy(value) and all(map(is_technical, parts(value)))):
        return
    plain = len(value) < 8 or value.isdigit() or is_wordy(value)
    yield Form(value, Where.WORD if plain else Where.ANYWHERE)
    if plain:
        return
    yield from _in_base64(value)
    if 20 <= len(value) <= 300 and not value.startswith(("MII", "b3Bl", "eyJ")):
        # Output is often cut or wrapped. Any 15 characters hold one of these pieces; the provider's prefix holds none.
        first = max(value.rfind(separator, 0, 14) for separator in "_-$") + 1
        for start in range(first, len(value) - 11, 4):
            if looks_random(piece := value[start : start + 12], 12) and "AAAA" not in piece:
                yield Form(piece, Where.RUN)
        # People name a key by its first characters.
        head = value[first : first + (6 if first and not value.islower() else 8)]
        if re.search(r"\d[A-Za-z]|[a-z][A-Z]", head) and looks_random(head, 6) and looks_random(value[first:], 12):
            yield Form(head, Where.RUN)


def _term(value: str) -> Iterator[Form]:
    words = _words(value)
    bare = "".join(words)
    coined = len(bare) >= (7 if is_known(bare) else 6) and not is_common(bare)
    where = Where.ANYWHERE if coined else Where.WORD
    yield Form(value, where)
    # Without its punctuation, `[draft` would be an everyday word and `C++` a letter.
    if len(bare) < 3 or (len(words) == 1 and bare != value and is_common(bare)):
        return
    for split in (words, parts(value)):
        care = where if min(len(split[0]), len(split[-1])) > 2 else Where.WORD  # a letter alone begins many words
        spellings = (text for text in _joined(split, _JOINS + _WRAPS) if len(text) >= 3)
        yield from (Form(text, where if text.isalnum() else care) for text in spellings)
    if len(words) == 1 and len(bare) >= 6:
        for cut in range(2, len(bare) - 1):
            yield from (Form(text, Where.WORD) for text in _joined([bare[:cut], bare[cut:]], (" ", "_", "-", ".")))
    if not value.isascii():
        for encoding in _LEGACY_ENCODINGS:  # as it reads when a file's encoding was mistaken
            with suppress(UnicodeError):
                data = value.encode(encoding)
                yield Form(data.decode("cp1252", "replace") if encoding == "utf-8" else decode(data), Where.ANYWHERE)
    for text in {value, value.lower()}:
        yield from _in_base64(text)


def _name(value: str, own: bool, is_a_word: Callable[[str], bool]) -> Iterator[Form]:
    words = _words(value)
    if len(words) > 1:
        first, last = words[0], words[-1]
        ordinary = all(map(is_common, words))
        yield Form(value, Where.CAPITALISED if ordinary else Where.WORD)
        for order in (words, [first, last], [last, first]) if len(words) > 2 else (words, [last, first]):
            where = Where.CAPITALISED if ordinary and not own else Where.WORD
            yield from (Form(text, where) for text in _joined(order, (*_JOINS, ", ")))
        if len(last) >= 4 and not is_known(first[0] + last):
            yield from (Form(text, Where.WORD) for text in _joined([first[0], last], ("", ".", "_")))
    for word in words:
        if is_a_word(word) and not is_known(word) and not is_given_name(word):  # of another language
            yield Form(word, Where.PROPER if own else Where.CUED)
        elif care := _part_of_a_name(word, own=own, alone=len(words) == 1):
            yield from (Form(text, care) for text in _joined([word], ("",)))


def _part_of_a_name(word: str, *, own: bool, alone: bool) -> Where | None:
    """How a first name or surname may be found by itself, if at all."""
    shortest = 2 if own or alone or not word.isascii() else 3
    if len(word) < shortest or word.lower() == "claude" or (word.islower() and len(word) < 4 and not alone):
        return None
    if is_common(word) and not (own or alone or is_given_name(word)):
        return None
    if is_technical(word) or word.lower() in word_list("eponyms"):
        return Where.CUED
    if is_common(word):
        return Where.PROPER if own and len(word) > 2 else Where.CUED
    if (len(word) < 4 and word.isascii()) or (is_known(word) and not own and not is_given_name(word)):
        return Where.CAPITALISED
    return Where.WORD


def _account(value: str) -> Iterator[Form]:
    if is_stock_account(value):
        return
    if not (everyday := is_common(value) or _is_a_small_number(value)):
        yield Form(value, _care_for_a_coined(value))
    for parent in ("Users", "home"):
        yield from in_a_path(parent, value)
    if everyday:
        yield Form(f"{value}@", Where.WORD, trail=1)
        yield Form(f"~{value}/", Where.ANYWHERE, 1, 1)
        return
    words = _words(value)
    if not is_wordy(value) or any(map(is_given_name, words)):
        yield from (Form(text, Where.WORD) for text in _joined(words))
        yield from _in_base64(value)
        if len(words) > 1:
            yield from (
                Form(word, Where.WORD) for word in words if len(word) > 3 and not is_common(word) and word.isalpha()
            )
    if " " in value:  # Windows shortens it to ODALYS~1
        yield Form("".join(words)[:6] + "~1", Where.WORD)


def _as_a_library(name: str) -> Iterator[Form]:
    """As a compiler and a registry spell it: libkovadure_core, kovadurejs, kovadurebot."""
    if len(name) > 3 and not is_known(f"lib{name}"):
        yield Form("lib" + name.replace("-", "_"), Where.ANYWHERE, lead=3)
        yield Form(name, Where.RUN_ON)


def _care_for_a_coined(name: str) -> Where:
    """A long one is in no other word by chance, so it goes from run-together names too."""
    return Where.ANYWHERE if len(name) >= 8 and name.isalpha() and not is_wordy(name) else Where.WORD


def _own_name(value: str, of_a_firm: bool, is_a_word: Callable[[str], bool]) -> Iterator[Form]:
    """A coined name goes in every spelling. One that is a word too goes from paths, and is asked about elsewhere."""
    words, bare = name_words(value), "".join(_words(value))
    if is_generic(value):
        if len(words) > 1:  # many folders are called DataService, but only one account
            yield Form(value, Where.WORD if of_a_firm else Where.SEGMENT)
        return
    if (len(bare) < 3 and bare.isascii()) or _is_a_small_number(value) or (is_a_word(bare) and len(_words(value)) == 1):
        yield Form(value, Where.SEGMENT)
        return
    yield Form(value, _care_for_a_coined(value))
    yield from _as_a_library(value)
    if len(value) > 6 and value.isalpha() and not is_wordy(value):  # a program may have all but its last letter
        yield Form(value[:-1], Where.STEM)
    coined = [word for word in words if not (is_a_word(word) or is_wordy(word) or word.isdigit())]
    for split in (words, _words(value)):
        yield from (Form(text, Where.WORD) for text in _joined(split, ("", "_", "-", ".")) if not is_a_word(text))
        if len(split) > 1:
            yield Form(" ".join(split), Where.WORD if coined or len(split) > 2 else Where.CAPITALISED)
    yield from (Form(word, Where.WORD) for word in coined if len(word) >= 5 and not is_wordy(word.rstrip("0123456789")))


def _sentence(value: str) -> Iterator[Form]:
    if len(value.split()) < 3 and value.isascii():
        return  # one rude word is masked in the prompt that holds it, not wherever the word occurs
    yield Form(value, Where.WORD)
    yield Form(value.rstrip(".!?… "), Where.WORD)
    yield Form(" ".join(value.split()), Where.WORD)
    if len(value) > 16:
        yield Form(value[:12], Where.START)
