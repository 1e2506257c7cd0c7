"""Turn a sentence into the plain words that the topic files are written in."""

from __future__ import annotations

import re
import unicodedata

from contextecho_redaction.kinds import PLACEHOLDER_PATTERN

START, END = "^", "$"
CODE, NAME, NUMBER, AMOUNT = "_code", "_name", "_number", "_amount"

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese: each character counts as a word
_LETTER = rf"[^\W{_UNSPACED}]"
_TOKEN = re.compile(
    rf"(?P<name>{PLACEHOLDER_PATTERN})"
    r"|(?P<code>`[^`\n]{1,300}`)"
    r"|(?P<amount>[$€£¥₹] ?\d[\d,.]{0,15}[kKmMbB]?\b|\d[\d,.]{0,15}[kK]? ?[$€£])"
    rf"|(?P<word>{_LETTER}+(?:(?:['./\\]|\*{{1,4}}|(?<=\d),(?=\d)){_LETTER}+)*(?:(?<=\b[fFsS])\*{{3}})?)"
    rf"|(?P<other>[{_UNSPACED}]|[,;:()—–?!]|(?<= )-(?= ))"
)
_IDENTIFIER = re.compile(r"_|\\|/.*/|[a-z]{2}[A-Z][a-z]|\w\w\.[a-z]")
_NUMBER = re.compile(r"\d[\d,.]*(k|mg|mcg|kg|lbs|yo|st|nd|rd|th|am|pm)?")
_QUOTATION = re.compile(r"""["“«„「][^"“”«»「」]{1,400}["”“»」]|(?<!\w)['‘](?:[^'‘’]|['’](?=\w)){1,400}['’](?!\w)""")
_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d]")
_APOSTROPHES = re.compile("[’‘ʼ´]")
_STARRED = {
    "fuck": re.compile(r"f(?:\*\*\*|\*\*k|u\*k|\*ck)(?:ing?|ed|er)?"),
    "shit": re.compile(r"(?:bull)?s(?:\*\*\*|\*\*t|h\*t)(?:ty)?"),
    "bitch": re.compile(r"b\*tch|b\*\*\*h"),
}
_ENDINGS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "'s"}
_NEGATED = ("do", "does", "did", "is", "are", "was", "were", "has", "have", "had", "could", "should", "would")
_SHORT_FORMS = {
    **{f"{verb}{ending}": f"{verb} not" for verb in _NEGATED for ending in ("n't", "nt")},
    **dict.fromkeys(("can't", "cant", "cannot"), "can not"),
    **dict.fromkeys(("won't", "wont"), "will not"),
    **dict.fromkeys(("youre", "ur"), "you are"),
    **dict.fromkeys(("bc", "cuz", "coz"), "because"),
    "im": "i am",
    "ive": "i have",
    "u": "you",
    "gonna": "going to",
    "wanna": "want to",
    "gotta": "have to",
}


def without_quotations(sentence: str) -> str:
    return _QUOTATION.sub(" quoted ", sentence)


def words_of(text: str) -> list[str]:
    """Lower case, without accents or contractions. Pauses become a comma; code, names and numbers a stand-in."""
    if not text.isascii():
        bare = _MARKS.sub("", unicodedata.normalize("NFKD", _APOSTROPHES.sub("'", text)))
        text = unicodedata.normalize("NFC", bare)
    words = []
    for token in _TOKEN.finditer(text):
        if token.lastgroup == "word":
            words += _spell_out(token[0])
        elif token.lastgroup == "other":
            words.append(token[0] if token[0] >= "\u3040" else ",")
        else:
            words.append({"name": NAME, "code": CODE, "amount": AMOUNT}[str(token.lastgroup)])
    return words


def _spell_out(token: str) -> list[str]:
    word = token.casefold()
    if word in _SHORT_FORMS:
        return _SHORT_FORMS[word].split()
    if number := _NUMBER.fullmatch(word):
        return [NUMBER, number[1]] if number[1] else [NUMBER]
    if _IDENTIFIER.search(token.strip("_")):
        return [CODE]
    if "*" in word:
        return [next((plain for plain, starred in _STARRED.items() if starred.fullmatch(word)), CODE)]
    stem, _, ending = word.strip("_").rpartition("'")
    if stem and ending in _ENDINGS:
        return [stem, _ENDINGS[ending]]
    return re.split("['./]", word.strip("_"))
