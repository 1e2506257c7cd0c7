"""What kind of word a string is: everyday, technical, a name, or no word at all."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from functools import cache, lru_cache
from importlib.metadata import version
from importlib.resources import files

import orjson
import regex

from contextecho_redaction.rule_cache import cached
from contextecho_redaction.words.characters import fold

ASSISTANTS = frozenset({"claude", "codex", "chatgpt", "copilot", "gemini", "opus", "sonnet", "haiku"})
_PARTS = regex.compile(r"\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|\p{Lo}+|\d+")
_NAME_WORDS = regex.compile(r"(?:\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|\p{Lo}+)\d*|\d+")
_EDITORS = ("storm", "webstorm", "phpstorm", "goland", "clion", "rider", "rustrover", "beans", "vs", "c")
_HEX = re.compile(r"[0-9a-fA-F-]+")
_UNSAYABLE = re.compile(r"[^aeiouy]{5}|q[^u]|[jvwxz][bcdfgjkqvxz]", re.IGNORECASE)
_LETTER_AFTER_DIGIT = re.compile(r"[0-9][A-Za-z]")
_HUMP = re.compile(r"[a-z][A-Z]")
_SNAKE = re.compile(r"_{0,2}(?:(?:[a-z]{1,15}|[A-Z]{1,15})[0-9]{0,4}_){2,}(?:[a-z]{0,15}|[A-Z]{1,15})[0-9]{0,4}")
_INFLECTED = re.compile(r"(?:ed|ing|tions?|ity|ies|ers|ors|es|ts|able|ive|al|ly|ic|ous|ment|ness|nce|ncy)$")
_CONTRACTION = re.compile(
    r"(?:do|does|did|is|are|was|were|has|have|had|would|should|could|must|need|ai)nt"
    r"|(?:i|you|they|who|would|should|could)ve|(?:you|they)(?:re|ll|d)|(?:it|that)ll|(?:that|there|here|where|who|she)s"
)
"""As it is typed in a hurry, without its apostrophe."""
_EVERYDAY = 6000
"""The count in pyspellchecker's list above which a word is too common to remove wherever it stands."""


@cache
def word_list(name: str) -> frozenset[str]:
    """A list in this folder. Its first line says what it holds."""
    text = (files(__package__) / f"{name}.txt").read_text("utf-8")
    return frozenset(text.partition("\n")[2].split())


def _counted_words(language: str) -> dict[str, int]:
    """pyspellchecker takes up to a second to load them, so they are cached."""
    from spellchecker import SpellChecker

    return dict(SpellChecker(language=language).word_frequency.dictionary)


def _stored_name(language: str, ending: str) -> str:
    return f"words-{language}-{version('pyspellchecker')}.{ending}"


@cache
def _english() -> dict[str, int]:
    return cached(_stored_name("en", "json"), lambda: _counted_words("en"), orjson.dumps, orjson.loads)


@cache
def _sorted_words(language: str) -> bytes:
    def make() -> bytes:
        return "".join(f"{word}\n" for word in sorted(_counted_words(language))).encode()

    return cached(_stored_name(language, "txt"), make, bytes, bytes)


@lru_cache(maxsize=8192)
def in_dictionary(language: str, word: str) -> bool:
    """Few words are looked up in other languages than English, so their lists are searched as they are stored."""
    return bool(line_of(_sorted_words(language), word))


def line_of(lines: bytes, word: str) -> str:
    """The one of these sorted lines whose first word this is, or nothing."""
    wanted = word.encode("utf-8", "surrogatepass")

    def line_at(position: int) -> bytes:
        return lines[lines.rfind(b"\n", 0, position) + 1 : lines.find(b"\n", position)]

    line = line_at(bisect_left(range(len(lines) - 1), wanted, key=line_at))
    return line.decode() if line.partition(b" ")[0] == wanted else ""


@cache
def _technical() -> frozenset[str]:
    return word_list("code") | word_list("products") | word_list("python_modules")


def is_technical(word: str) -> bool:
    return word.lower() in _technical()


def is_software(word: str) -> bool:
    """Technical, or in the longer lists of terms, tools and programs."""
    return is_technical(word) or any(word.lower() in word_list(name) for name in ("software", "programs", "shorthand"))


def is_known(word: str) -> bool:
    """In the dictionary, which includes many names, or a word of programming."""
    return is_technical(word) or word.lower() in _english() or _CONTRACTION.fullmatch(word.lower()) is not None


def is_given_name(word: str) -> bool:
    return without_accents(word.lower()) in word_list("given_names")


def is_common(word: str) -> bool:
    """So ordinary that removing it everywhere would damage code and prose."""
    word = word.lower()
    if is_technical(word) or (len(word) < 3 and word.isascii()) or _CONTRACTION.fullmatch(word):
        return True
    # A name is in the dictionary by fame; one that is a word too has a plural or a past tense there.
    count = _english().get(word, 0)
    return count >= _EVERYDAY and (not is_given_name(word) or count >= 3 * _EVERYDAY or f"{word}ed" in _english())


def is_ordinary(word: str) -> bool:
    """A word and not a name, however rare: it takes endings, or has one."""
    word, english = word.lower(), _english()
    if is_common(word):
        return True
    inflects = any(word + ending in english for ending in ("s", "es", "ed", "d", "ly", "ness", "ing"))
    return word in english and not is_given_name(word) and (inflects or _INFLECTED.search(word) is not None)


def has_wordlike_surname(name: str) -> bool:
    """Ends in a common East Asian surname that is an English word too."""
    return (
        re.search(
            r" (?:Bang|Chin|Ding|Fang?|Gong|Hung|Lam|Long|Moon|Pan|Park|Song|Sun|Tang?|Yang|[HWXYL]u|Li|Ng)$", name
        )
        is not None
    )


def is_stock_account(name: str) -> bool:
    return name.lower() in word_list("stock_accounts")


def parts(text: str) -> list[str]:
    """`parseHTTP_body2` gives parse, HTTP, body, 2."""
    return _PARTS.findall(text)


def name_words(name: str) -> list[str]:
    """The words of a project's or a firm's name. A number stays with its word: `s3Sync-tool` gives s3, Sync, tool."""
    return _NAME_WORDS.findall(name)


def letters(name: str) -> str:
    """What all the spellings of a name have in common."""
    return re.sub(r"[\W_]", "", without_accents(fold(name)))


def is_generic(name: str) -> bool:
    """A name that thousands of projects have: `backend`, `my-app`, `api-server-2`."""
    words = [word.rstrip("0123456789").lower() for word in name_words(name)]
    plain = all(
        len(word) < 2 or is_technical(word) or is_container(word) or word in ("my", "ai", "ui", "db") for word in words
    )
    if name.isalpha() and len(name) < 6:  # too short to be two words, whatever its capitals
        return is_technical(name) or is_container(name) or name.lower() in ("ai", "ui", "db")
    return is_technical(name) or (plain and (len(words) < 3 or words[0] in ("my", "test", "demo", "new", "tmp")))


def is_container(folder: str) -> bool:
    """A folder that holds projects without naming one: `code`, `JavaProjects`, `git-repos`."""
    words = [word.lower() for word in name_words(folder)]
    if folder.lower() in word_list("containers"):
        return True
    holds_several = words[-1:] and words[-1] in word_list("containers") and words[-1].endswith(("s", "te", "space"))
    return bool(holds_several) and all(is_technical(word) or is_common(word) or word in _EDITORS for word in words[:-1])


@lru_cache(maxsize=4096)
def is_wordy(text: str) -> bool:
    """Made of words, as identifiers are: `hashedPassword` and `sha256_sum` are; `hunter2` and `Kovadu` are not."""
    for token in re.split(r"[\W_]+", text):
        if token and not is_technical(token):
            pieces = parts(token)
            crumbs = sum(len(piece) <= 2 for piece in pieces)
            if not all(map(_is_word, pieces)) or (crumbs > 3 and crumbs > len(pieces) / 2):
                return False
    return True


def _is_word(part: str) -> bool:
    if part.isdigit():
        return False
    word = part.lower()
    if len(word) <= 2 or is_known(word):
        return True
    code = word_list("code")
    return len(word) < 24 and any(
        (word[:i] in code or word[:i] in ("my", "re", "un", "db")) and is_known(word[i:])
        for i in range(2, len(word) - 2)
    )


@lru_cache(maxsize=4096)
def looks_random(text: str, shortest: int = 16) -> bool:
    """Whether a string seems drawn by a machine: varied, and not mostly words."""
    text = text[:400]
    if len(text) < shortest or len(set(text)) < min(8, len(text) // 2 + 1):
        return False
    if _HEX.fullmatch(text):
        return not text.replace("-", "").isdigit()
    if _SNAKE.fullmatch(text):
        return False
    words = [piece for piece in parts(text) if not piece.isdigit()]
    letters = sum(map(len, words))
    if letters <= len(text) / 4:
        return False
    if len(text) >= 20 and letters < 2.6 * len(words) and len(_HUMP.findall(text)) >= len(text) / 5:
        return True
    # Letters between digits, or many changes of case, are noise even where they can be said.
    choppy = len(_LETTER_AFTER_DIGIT.findall(text)) > 1 or (letters < 3.8 * len(words) and bool(_HUMP.search(text)))
    in_words = sum(
        len(word)
        for word in words
        if (len(word) > 2 and is_technical(word))
        or (len(word) > 3 and (is_known(word) or (not choppy and _is_sayable(word))))
    )
    return in_words < (0.6 if choppy else 0.5) * letters


def _is_sayable(word: str) -> bool:
    """Abbreviations and run-together words are in no dictionary, but have vowels where random letters have none."""
    return sum(map(word.lower().count, "aeiouy")) >= 0.27 * len(word) and not _UNSAYABLE.search(word)


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    bare = "".join(c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f")
    return unicodedata.normalize("NFC", bare)
