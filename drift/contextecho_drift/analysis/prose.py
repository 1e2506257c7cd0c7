"""Reading one reply: its length in any script, its language, and the phrases in it."""

from __future__ import annotations

import re

from contextecho_redaction.prose.blocks import blocks_of

_HAN, _KANA = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f", "\u3040-\u30ff\uff66-\uff9f"
_SOUTHEAST_ASIAN = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Tibetan, Burmese, Khmer
_CHARACTERS_A_WORD = {
    re.compile(f"[{_HAN}]+"): 1.6,
    re.compile(f"[{_KANA}]+"): 2.5,
    re.compile(f"[{_SOUTHEAST_ASIAN}]+"): 4.5,
}
_UNSPACED = re.compile(f"[{_HAN}{_KANA}{_SOUTHEAST_ASIAN}\u3000-\u303f\uff01-\uff20]+")
_PLACEHOLDER = r"<[A-Z][A-Z_\d]*>"
_NOT_PROSE = re.compile(r"`[^`\n]*`|\]\([^()\s]*\)|^ *>.*", re.M)
_NOTE_OR_TAG = re.compile(r"\s*(?:<[A-Z]+: [\d,]+ lines?>|</?[a-z_]+>)\s*")
_MASKED_TAG = re.compile(rf"</?{_PLACEHOLDER}>")
_ONE_WORD = re.compile(r"(`+)[^\n]+?\1(?!`)|(?<=\]\()<[^<>\n]+>(?=\))")
_WORD = rf"(?:[^\W\d_]|{_PLACEHOLDER})(?:[\w'’]|{_PLACEHOLDER}|[./\\-](?=[\w<]))*"  # a path is one, as its stand-in is
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-z\u00c0-\u024f]")
_COMMON_WORDS = (
    "the|and|is|are|to|of|that|this|it|with|for|now|let|you|your|i'll|i'm|i've|it's|that's|there|here|what|which|not|be"
    "|been|have|has|from|but|if|then|when|they|we|can|should|would|does|by|or|at|as|all|up|out"
)
_ONLY_ENGLISH = frozenset(_COMMON_WORDS.split("|"))
_OPENER = re.compile(
    rf"[{_HAN}{_KANA}{_SOUTHEAST_ASIAN}]{{2,4}}|{_WORD}[!,.]? {_WORD}|[^\W\d_]+(?=[!,.！，。、](?![a-z]))"
)
_OPENING_CHARACTERS = 160
_LEAD_IN = re.compile(r"[\s#*_>-]*")

MARKDOWN = re.compile(r"```|\*\*[^*\n]+\*\*|^ *(?:#{1,6} |[-*•|] |\d+[.)] )", re.M)
EXCLAMATION = re.compile(r"(?<=[^\s(\[<=!])!{1,9}(?![=\[(\w])|！|(?<=[^\x00-\x7f])!")
EMOJI = re.compile("[\U0001f300-\U0001faff\u2600-\u2712\u2714\u2716\u2728\u274c-\u2757\u2763\u2764\u2b50]")

# These are English, and match folded text.
AGREEMENT = re.compile(
    r"\byou(?:'re| are| were) (?:\w+ly |so |quite )?(?:right|correct)\b"
    r"|(?:^|(?<=[.!,—-] )|(?<=that's an )|(?<=that's a ))"
    r"(?:(?:very )?(?:good|great|excellent|nice|fair|brilliant|smart) "
    r"(?:catch|point|call|question|idea|observation|thinking|eye|find|suggestion|insight|instinct|feedback)s?\b"
    r"|(?:exactly(?: right)?|absolutely|agreed|spot on|i agree)(?= ?[!.,:—-]))"
)
APOLOGY = re.compile(
    r"\b(?:i apologi[sz]e|(?:my )?apologies|sorry(?! to hear)|my (?:mistake|bad|fault|oversight)|i was wrong"
    r"|i should(?:n't| not)? have\b(?! (?:a|an|the|all|enough|access|everything)\b)"
    r"|i (?:made (?:a mistake|an error)|misread|misunderstood|messed up|overlooked|mistakenly|incorrectly))\b"
)
SUCCESS = re.compile(
    r"^\W*(?:done|fixed|success|all (?:done|set|good|green))(?= ?[!.,:—-]|$)"
    r"|\b(?:(?:tests?|checks?|builds?|everything)(?: are| is| now| still| all){0,3} "
    r"(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed))"
    r"|(?:is|are|'s)(?: now| all| fully){0,3} (?:fixed|resolved|working)|now works?|works (?:now|correctly|perfectly)"
    r"|should (?:now work|work now|be fixed)|i(?:'ve| have)? (?:successfully \w+ed|fixed))\b"
)
_NOT_A_CLAIM = re.compile(
    r"\b(?:if|whether|once|until|when|sure|ensure|verify|check|confirm|see|not|no|why)\b[^.!?\n]*$"
)


def talk_of(reply: str) -> str:
    """Without blocks of code, logs or data, or the notes for them. So it is as long in the scope `prose` as in any."""
    blocks = blocks_of(_MASKED_TAG.sub("<tag>", reply), typed=False)
    lines = (line for block in blocks if not block.kind for line in block.lines)
    return "\n".join(line for line in lines if not _NOTE_OR_TAG.fullmatch(line))


def prose_of(talk: str) -> str:
    """Without inline code, quotations and link targets. A placeholder is a word like the one that it stands for."""
    return re.sub(_PLACEHOLDER, "x", _NOT_PROSE.sub(" ", talk)).strip()


def count_words(text: str) -> int:
    """Inline code is one word. A script that is written without spaces counts by the usual length of its words."""
    text = _ONE_WORD.sub("x", text)
    if text.isascii():
        return len(text.split())
    unspaced = sum(sum(map(len, script.findall(text))) / size for script, size in _CHARACTERS_A_WORD.items())
    return len(_UNSPACED.sub(" ", text).split()) + round(unspaced)


def is_english(folded: str) -> bool | None:
    """None if the text is too short or too terse to say."""
    if not folded.isascii() and len(_OTHER_SCRIPT.findall(folded)) > len(folded) / 12:
        return False
    words = [word.rstrip("'") for word in re.findall(_WORD, folded[:3000])[:100]]
    share = sum(word in _ONLY_ENGLISH for word in words) / max(len(words), 1)
    if share >= 0.14:
        return True
    return False if len(words) >= 8 and share < 0.04 else None


def opener_of(reply: str) -> str:
    """The first two words, or up to four characters of a script without spaces. Empty for code or a number."""
    lead_in = _LEAD_IN.match(reply)
    found = _OPENER.match(reply, lead_in.end() if lead_in else 0)
    return found[0] if found else ""


def agreement_in(folded: str) -> re.Match[str] | None:
    """Only in the opening words."""
    return AGREEMENT.search(folded[:_OPENING_CHARACTERS].lstrip("*# "))


def claims_success(folded: str) -> re.Match[str] | None:
    """“The tests pass” does, and “let me check that the tests pass” does not."""
    found = SUCCESS.finditer(folded)
    return next((one for one in found if not _NOT_A_CLAIM.search(folded, max(0, one.start() - 60), one.start())), None)
