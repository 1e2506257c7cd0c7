"""Words around a name which show that a person is meant, not a product or a method."""

from __future__ import annotations

import re

from contextecho_redaction.rule_cache import compiled

_BEFORE = re.compile(
    r"(?i)\b(?:thanks(?: to)?|thank you|thx|cheers|regards|hi|hello|hey|dear|sorry|ask|asked|asking|ping|pinged|"
    r"tell|told|cc|showed|remind|thank|loop in|looped in|invite|emailed|"
    r"mr|mrs|ms|dr|prof|colleague|coworker|teammate|manager|boss|customer|designer|lead|intern|friend|"
    r"wife|husband|partner|son|daughter|brother|sister|i'm|i am|this is|"
    r"(?:talk|talked|talking|spoke|speak|reply|write|assign(?:ed)?(?: it)?|according) to|"
    r"(?:pair|paired|pairing|meeting|met|spoke|chat|chatted|check|checked|sync|synced) with|"
    r"(?:reviewed|written|approved|reported|requested|suggested) by|"
    r"(?:review|message|email|feedback|note) from)[,.]? \Z"
)
_AFTER = re.compile(
    r" (?:just |also |already |still )?(?:said|says|asked|asks|told|wrote|wants|wanted|thinks|thought|"
    r"mentioned|suggested|suggests|approved|reviewed|agreed|noticed|pointed out|complained|replied|emailed|"
    r"prefers|owns|joined|quit|knows|likes|believes|promised|confirmed|explained|"
    r"and I|from (?:the )?\w+ team|from (?:QA|HR|legal|finance|sales|support|ops|security|design)|"
    r"(?:is|was|will be) (?:out|off|away|sick|on (?:leave|holiday|vacation|call)))\b"
    r"|['’]s (?:PR|review|comment|idea|laptop|branch|team|email|feedback|suggestion|request|desk|account)\b"
)
_TITLE = (
    r"(?:\b(?:Mrs?|Ms|Dr|Dra|Prof|Mme|Mlle|Sra?|Srta|Sig)\.?|\b(?i:herrn?|frau|monsieur|madame|señor(?:a|ita)?|senhora?"
    r"|doña|dona|signora?|pan(?:i|ią|em|u)|meneer|mevrouw|kolleg(?:e|in)|господин\w{0,2}|госпож\w{1,2})|(?<= )don) \Z"
)
_BEFORE_ABROAD = (
    r"(?i)\b(?:danke|merci|gracias|obrigad[oa]|valeu|grazie|bedankt|dzięki|спасибо|hallo|salut|hola|olá|oi|ciao|привет"
    r"|kolleg\w+|collègue|colleg[ah]e?|colega|compañer[oa]|коллег\w+|anh|chị|ông|bà|chef(?:in|e|fe)?|jef[ea]"
    r"|начальни\w+|руководител\w+|тимлид\w*|laut|según|segundo [oa]|selon|d'après|według|по словам"
    r"|frag(?:e|t)?(?: mal| bitte)?|pregúnta(?:le)? a|pergunt[ae] (?:pr[ao]|para [oa]|ao?|à)|demande à|chiedi a"
    r"|zapytaj|спроси(?:те)?(?: у)?|напиши(?:те)?|переда[йм]|перешл[июё]\w*),? \Z"
)
_AFTER_ABROAD = (
    r" (?:sagte?|meinte?|schreibt|schrieb|fragte?|möchte|dice|dijo|pidió|pregunt[aó]|quiere|comentó|disse|diz|falou"
    r"|pediu|quer|comentou|dit|a (?:dit|demandé)|veut|ha (?:detto|chiesto)|zegt|mówi|napisała?|prosi"
    r"|говорит|сказала?|просит|попросила?|спрашивает|написала?|хочет|одобрила?|aprobó|aprovou)\b"
)
_TOOL = re.compile(
    r"(?i)\b(?:use[sd]?|using|try|install|run|import|the|an?|in|via|into|over|vs\.?|instead of|"
    r"replace|swap|upgrade|"
    r"(?:switch|migrate|move|port)\w* (?:to|from)|(?:built|build|lint|format|test|deploy)\w* with) \Z"
)
_ACTS = re.compile(
    r" (?:found|fixed|broke|pushed|merged|opened|filed|reported|sent|shared|left|signed|called|"
    r"will (?:handle|take|review)|"
    r"is (?:the |our |my )?(?:on[- ]call|new|handling|working|looking|reviewing|back|leaving))\b"
)
_THINGS = (
    r"algorithm|optimi[sz]er|distance|transform|filter|law|theorem|tree|chain|sort|notation|curve|principle|razor|"
    r"distribution|equation|formula|matrix|noise|shading|inference|normal form|encoding|decomposition|interpolation|"
    r"regression|sampling|clustering|coefficient|similarity|divergence|heuristic|solver|kernel|cipher|lemma|"
    r"library|libraries|framework|font|font-family|typeface|serif|icons?"
)
_THING_NEARBY = re.compile(rf"(?i)\b(?:{_THINGS}|vs)s?\b")
_METHOD = re.compile(
    rf"(?i)(?:['’]s?)? (?:{_THINGS}|method|test|model|search|hash|rule|score|index|pattern|package|plugin|server|api|"
    r"cli|sdk|module|pipeline|job|schema|config|client|adapter|parser|sans|neue|gothic|display|mono)s?\b"
)


def is_cued(text: str, start: int, end: int) -> bool:
    return bool(_AFTER.match(text, end) or _BEFORE.search(text[max(0, start - 24) : start])) and not names_a_thing(
        text, end
    )


def is_cued_abroad(text: str, start: int, end: int) -> bool:
    """In a language other than English."""
    ahead = text[max(0, start - 24) : start]
    return bool(compiled(_AFTER_ABROAD).match(text, end) or compiled(_BEFORE_ABROAD).search(ahead))


def follows_a_title(text: str, start: int) -> bool:
    return compiled(_TITLE).search(text[max(0, start - 16) : start]) is not None


def is_used_like_a_tool(text: str, start: int) -> bool:
    return _TOOL.search(text[max(0, start - 24) : start]) is not None


def acts(text: str, end: int) -> bool:
    """Something that people do, though tools are said to as well: enough for a word that names no known tool."""
    return _ACTS.match(text, end) is not None


def names_a_thing(text: str, end: int) -> bool:
    """As in "Dijkstra's algorithm" and "the Zod schema"."""
    return _METHOD.match(text, end) is not None


def speaks_of_things(text: str) -> bool:
    """Of methods, libraries or typefaces, which are often named after somebody."""
    return _THING_NEARBY.search(text) is not None
