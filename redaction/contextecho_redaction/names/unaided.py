"""Names in prose that the English model must not read, found by a title or a known given name beside them."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.personal.people import KOREAN_SURNAMES
from contextecho_redaction.rules.rows import either
from contextecho_redaction.text.spans import DOUBTFUL, STRONG, WEAK, Evidence
from contextecho_redaction.words.languages import has_dictionary, is_small_word, is_word_of
from contextecho_redaction.words.lexicon import is_common, is_given_name, is_known, is_ordinary, is_technical, word_list

_WORD = r"\p{Lu}\p{Ll}{1,24}+(?:-\p{Lu}\p{Ll}{1,24}+)?"
_PARTICLE = r"(?:(?:van|von|der|de|da|dos|del|di|la|le) ){1,2}"
_RUN = compiled(rf"(?<![\w<./\\-]){_WORD}(?: (?:{_PARTICLE})?{_WORD}){{0,3}}(?![\p{{LC}}\d_(]|\.\w)")
_TITLES = either(
    r"Herrn?|Frau|Dr|Prof|Mme|Mlle|Monsieur|Madame|Sra?|Señora?|Senhora?|Dona|Doña|Sig|Signora?|Pani?|Panem",
    r"Meneer|Mevrouw|Kollegin|Kollege",
)
_TITLED = compiled(rf"\b{_TITLES}\.? (?:Dr\. )?(?P<name>{_WORD}(?: {_WORD})?)(?![\w(])")
_ADDRESSING = either(
    r"anh|chị|ông|bà|kolleg\w+|collègue|colega|коллег\w+|господин\w*",
    r"danke|merci|gracias|obrigad[oa]|спасибо",
)
_ADDRESSED = compiled(rf"(?i)\b{_ADDRESSING},? \Z")
_VIETNAMESE = frozenset("Nguyễn Trần Lê Phạm Huỳnh Vũ Võ Đặng Bùi Đỗ Ngô".split())  # noqa: SIM905
_CHINESE = (
    "王李张張刘劉陈陳杨楊黄黃赵趙吴吳周徐孙孫马馬朱胡郭何林罗羅郑鄭梁谢謝宋唐许許韩韓"
    "冯馮邓鄧曹彭曾肖田董袁潘蒋蔣蔡杜叶葉苏蘇魏吕呂丁沈姚卢盧姜崔谭譚陆陸汪廖贾賈"
)
_HONOURED = compiled(
    either(
        r"(?<!\p{Han})(?P<name>\p{Han}{2,5})(?<!皆|[客者員屋師母父兄姉供奥娘子家業]|[同仕多模異一各])(?:さん|くん|様|氏(?!名)|部長|課長)",
        rf"(?P<name>[{_CHINESE}]\p{{Han}}{{0,2}}?)(?<!.[的和与與给給是在让讓]|[优優首事预預])(?:先生(?![成效产產])|女士|老师|老師|经理|經理|教授)",
        rf"(?<!\p{{Hangul}})(?P<name>[{KOREAN_SURNAMES}]\p{{Hangul}}{{2}})(?<![자원객생장])(?: ?님| ?씨(?!앗))",
    )
)
_CALLED = compiled(
    r"(?:^|[。！？～~，]\s?)(?P<name>\p{Han}{1,2}[醬酱]|[\p{Han}\p{Katakana}ー]{1,6}ちゃん(?!と)"
    r"|(?:\p{Han}{1,2}[桑哥姐]|[\p{Katakana}ー]{2,8}(?:さん|くん)"
    rf"|[老小阿][{_CHINESE}]|[{_CHINESE}][总總工])(?=[～~，,、！!]))",
)
"""A familiar name, by which somebody is addressed at the start of a clause."""
_AN_ARTICLE = compiled(r"(?i)\b(?:d(?:e[mnrs]|ie|as)|k?eine?[mnrs]?|[ai]m|zu[mr]|vom|beim) \Z")
_INSIDE = compiled(r"[\p{Ll}\p{Lo},] ?\Z")
_WORDS_TOO = frozenset(
    {"mai", "mais", "sera", "clara", "rosa", "marco", "dan", "kim", "anh", "roman", "martin", "sana", "vera"}
)


def names_without_the_model(text: str, language: str) -> Iterator[tuple[str, Evidence]]:
    for found in _HONOURED.finditer(text) if not text.isascii() else ():
        yield (found["name"], WEAK) if len(found["name"]) > 1 else (found[0], WEAK)
    for found in _CALLED.finditer(text) if not text.isascii() else ():
        yield found["name"], DOUBTFUL
    for found in _TITLED.finditer(text):
        first, *rest = found["name"].split()
        if not is_technical(first) and not is_small_word(first):
            yield found["name"] if rest and is_given_name(first) else first, WEAK
    for found in _RUN.finditer(text):
        ahead = text[max(0, found.start() - 16) : found.start()]
        yield from _in_a_run(found[0], ahead, language)


def _in_a_run(run: str, ahead: str, language: str) -> Iterator[tuple[str, Evidence]]:
    """German gives every noun a capital, and headings do in any language, so capitals alone only raise a question."""
    words, inside = run.split(), _INSIDE.search(ahead) is not None
    if words[0] in _VIETNAMESE and len(words) > 1 and (inside or len(words) > 2):
        yield run, WEAK
        return
    for index, word in enumerate(words):
        if _is_a_first_name(word):
            name = (
                words[index : index + 2]
                if language == "German" and len(words) > index + 1 and words[index + 1][0].isupper()
                else words[index:]
            )
            if len(name) > 1 and is_common(word) and is_known(name[-1]) and not is_given_name(name[-1]):
                continue  # "Mark Criteria"
            if len(name) > 1 and not any(is_technical(w) or (w.istitle() and is_small_word(w)) for w in name[1:]):
                yield " ".join(name), WEAK if is_ordinary(name[-1]) or not (inside or index) else STRONG
            elif _ADDRESSED.search(ahead):
                yield word, WEAK
            elif inside or index:
                yield word, DOUBTFUL
            return
    plain = any(is_ordinary(word) or is_small_word(word) for word in words if word.istitle())
    if not inside or plain:
        return
    if len(words) == 1:
        if _ADDRESSED.search(ahead):
            yield run, DOUBTFUL
    elif language != "German":
        coined = has_dictionary(language) and not any(is_word_of(language, w.lower()) for w in words if w.istitle())
        yield run, WEAK if coined else DOUBTFUL
    elif not (_AN_ARTICLE.search(ahead) or "-" in run or any(is_word_of(language, word.lower()) for word in words)):
        yield run, DOUBTFUL


def _is_a_first_name(word: str) -> bool:
    """In Cyrillic, in any of its cases."""
    first = word.partition("-")[0].lower()
    borrowed = is_technical(first) or first in word_list("eponyms") or first in _WORDS_TOO
    forms = (
        [first, *(first[:cut] + end for cut in (-1, -2) for end in ("", "а", "я", "й"))] if first >= "а" else [first]
    )
    return any(is_given_name(form) for form in forms if len(form) > 3 or form == first) and not borrowed
