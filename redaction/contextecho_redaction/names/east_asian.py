"""People in Chinese, Japanese and Korean: a surname and the characters of a given name, where they make no word."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import has
from contextecho_redaction.text.spans import DOUBTFUL, WEAK, Evidence
from contextecho_redaction.words.people import GIVEN, SURNAME, listed, weights

_LIKELY = {1: 23, 2: 28}
"""What a surname and a given name of one or two characters must weigh together."""

_USUAL_SURNAME = 14
_UNSEEN = -15

_CHINESE_TITLE = r"先生(?![成效产產])|女士|小姐|老师|老師|经理|經理|教授|同[学學]|[总總工哥姐](?=[～~，,、！!说說让讓])"
_JAPANESE_TITLE = r"さん|くん|ちゃん(?!と)|様(?![々子式])|氏(?!名)|部長|課長|先生|先輩"
_JAPANESE = (
    r"(?<![\p{Han}\p{Katakana}])(?P<first>\p{Han}{1,6}+|[\p{Katakana}ー]{2,8}+)"
    r"(?:[ 　・](?P<second>\p{Han}{1,3}+|[\p{Katakana}ー]{2,8}+))?"
)
_NO_PERSON = r"(?:[皆客者員屋師母父兄姉供奥娘家業同仕多模異一各]|ユーザー?|クライアント|ベンダー|エンジニア|ナー|ター)$"
_CALLED = r"(?:^|[。！？～~，]\s?)(\p{Han}{1,2}[醬酱]|\p{Han}{1,2}[桑哥姐](?=[～~，,、！!]))"
_KOREAN_TITLE = r" ?(?:님|씨(?!앗))| (?:팀장|대리|과장|차장|부장|대표|이사|선배|책임|매니저|교수)"
_KOREAN_PARTICLE = r"(?:이?(?:가|는|를|랑|한테|에게|도|의)|[이은을과와께]|님|씨)\p{Hangul}{0,3}\b|\b"
_KOREAN_FAMILIAR = r" ?(?:님|씨(?!앗))|이(?:가|는|를|랑|한테|도)|한테|에게"


def east_asian_names(line: str, language: str) -> Iterator[tuple[str, Evidence]]:
    if has(r"\p{Hangul}", line):
        yield from _korean(line)
    if has(r"[\p{Han}\p{Katakana}\p{Hiragana}]", line):
        yield from _japanese(line) if language == "Japanese" else _chinese(line)
        yield from ((name, DOUBTFUL) for name in compiled(_CALLED).findall(line))


def _weight(given: str, language: str) -> int:
    return sum(weights(language, GIVEN).get(character, _UNSEEN) for character in given)


def _is_a_word(text: str, language: str) -> bool:
    return len(text) > 1 and language in listed(text).frequent_in


def _cuts_a_word(line: str, at: int) -> bool:
    """Whether an everyday word of Chinese lies across this place."""
    spans = ((start, end) for start in range(max(0, at - 3), at) for end in range(at + 1, start + 5))
    return any(_is_a_word(line[start:end], "zh") for start, end in spans if end <= len(line))


@cache
def _chinese_surname() -> str:
    return rf"欧阳|歐陽|司马|司馬|诸葛|上官|[{''.join(c for c, n in weights('zh', SURNAME).items() if n > 0)}]"


def _chinese(line: str) -> Iterator[tuple[str, Evidence]]:
    end = 0
    for surname in compiled(_chinese_surname()).finditer(line):
        if surname.start() >= end and (found := _chinese_name(line, *surname.span())):
            start, end, evidence = found
            yield line[start:end], evidence


def _chinese_name(line: str, start: int, after: int) -> tuple[int, int, Evidence] | None:
    weight = weights("zh", SURNAME).get(line[start:after], 30)
    for end in (after + 2, after + 1):
        given = line[after:end]
        if end > len(line) or not has(r"^\p{Han}+$", given):
            continue
        titled = compiled(_CHINESE_TITLE).match(line, end) is not None
        total = weight + _weight(given, "zh") + 10 * (len(given) > 1 and listed(given).given) + 20 * titled
        if total < _LIKELY[len(given)] or _weight(given[-1], "zh") < -5 - 10 * titled:
            continue
        a_word = _is_a_word(given, "zh") and not listed(given).given and total < 2 * _LIKELY[2]
        famous = after - start > 1 or (weight >= 20 and total >= 36)  # and so as frequent as a word
        edges = (start, end) if famous else (start, after, end)
        if not (a_word or any(_cuts_a_word(line, edge) for edge in edges)):
            return start, end, WEAK if titled else DOUBTFUL
    if weight >= _USUAL_SURNAME - 10 and (title := compiled(_CHINESE_TITLE).match(line, after)):
        return None if _cuts_a_word(line, start) else (start, title.end(), WEAK)
    if weight >= _USUAL_SURNAME and line[start - 1 : start] in ("老", "小", "阿"):
        return None if _cuts_a_word(line, start - 1) or _cuts_a_word(line, after) else (start - 1, after, DOUBTFUL)
    return None


def _japanese(line: str) -> Iterator[tuple[str, Evidence]]:
    for found in compiled(_JAPANESE).finditer(line):
        first, second = compiled(rf"(?:{_JAPANESE_TITLE})$").sub("", found["first"]), found["second"]
        name, start = first, found.start()
        if second and listed(first).surname and not _is_a_word(second := second.removesuffix("様"), "ja"):
            kana = has(r"\p{Katakana}", second)
            if kana == has(r"\p{Katakana}", first) and (kana or _weight(second, "ja") > 0):
                name = line[start : found.start("second")] + second
        title = compiled(_JAPANESE_TITLE).match(line, start + len(name))
        if title and name and (listed(name).familiar or not has(_NO_PERSON, name)):
            if len(name) > 1 or listed(name).a_name:
                yield name if len(name) > 1 else name + title[0], WEAK
        elif name != first or _is_a_japanese_name(name):
            yield name, DOUBTFUL
        elif _is_a_word(name[:2], "ja") and listed(name[2:4]).familiar and _is_a_japanese_name(name[2:]):
            yield name[2:], DOUBTFUL
    for found in compiled(r"\p{Hiragana}{2,4}(?=さん|くん|ちゃん(?!と))").finditer(line, overlapped=True):
        if listed(found[0]).given and found[0] not in ("みな", "たく"):
            yield found[0], DOUBTFUL


def _is_a_japanese_name(text: str) -> bool:
    if len(text) < 2 or not has(r"^\p{Han}", text) or _is_a_word(text, "ja"):
        return False
    return listed(text).surname or any(
        listed(text[:cut]).surname
        and not (_is_a_word(text[:cut], "ja") or _is_a_word(text[cut:], "ja"))
        and (listed(text[cut:]).given or _weight(text[cut:], "ja") >= 12)
        for cut in (2, 3)
        if 0 < len(text) - cut <= 3
    )


def _korean(line: str) -> Iterator[tuple[str, Evidence]]:
    for found in compiled(r"(?<!\p{Hangul})\p{Hangul}{2,3}").finditer(line):
        text, start = found[0], found.start()
        if len(text) == 3 and (evidence := _korean_full_name(line, text, found.end())) is not None:
            yield text, evidence
        elif (weight := _weight(given := text[:2], "ko")) >= 5 and listed(given).given:
            a_subject = weight >= 16 and line[start + 2 : start + 4] in ("가 ", "는 ", "랑 ")
            if a_subject or compiled(_KOREAN_FAMILIAR).match(line, start + 2):
                yield given, DOUBTFUL


def _korean_full_name(line: str, text: str, end: int) -> Evidence | None:
    weight, given = weights("ko", SURNAME).get(text[0]), text[1:]
    if weight is None or (weight < 18 and _is_a_word(text, "ko")) or not compiled(_KOREAN_PARTICLE).match(line, end):
        return None
    if compiled(_KOREAN_TITLE).match(line, end):
        return WEAK if listed(given).given or text[2] not in "자원객생장" else None
    of_words = _is_a_word(text[:2], "ko") or (_is_a_word(given, "ko") and not listed(given).given)
    total = weight + _weight(given, "ko") + 20 * listed(given).given - 20 * of_words
    return DOUBTFUL if total >= _LIKELY[2] and _weight(text[2], "ko") > -5 else None
